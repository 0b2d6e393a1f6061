import json
import logging
import traceback

import pytest

from bytesaw.aws.failures import ServiceError
from bytesaw.aws.observability import logger
from bytesaw.pipeline import steps
from bytesaw.stores.s3 import S3Store
from scripts import emulator, seed
from tests.aws.cloud import sample_event
from tests.aws.inventory import error_of, inventory, kinds

STEPS = ["scan", "survey", "process", "merge", "seal", "deliver", "publish", "finish"]


def test_every_sample_event_runs_through_its_handler(cloud):
    names = {"start", *STEPS, "fail", "webhooks", "api", "collect"}
    assert {path.stem for path in (emulator.ROOT / "events").iterdir()} == names
    assert {path.parent.name for path in emulator.ROOT.glob("functions/*/handler.py")} == names
    whole = {"transaction.processed": 1, "fragment.processed": 1, "file.processed": 1}

    cloud.wait(cloud.invoke("start", sample_event("start"))["runId"])
    assert kinds(cloud.events()) == whole
    for name in STEPS:
        cloud.invoke(name, sample_event(name))
    merged = S3Store(seed.VARIABLES["OUTPUT_BUCKET"], f"runs/{seed.PARTITION_RUN_ID}")
    assert list(merged.keys("")) == ["A.json", "B.json"]
    assert kinds(cloud.events()) == whole
    # An attempt has one outcome, however its execution ends afterwards.
    cloud.invoke("fail", sample_event("fail"))
    assert kinds(cloud.events()) == {"file.processed": 1}
    assert cloud.invoke("webhooks", sample_event("webhooks")) == {"batchItemFailures": []}
    assert cloud.invoke("collect", sample_event("collect")) == {"collected": 0}
    assert cloud.invoke("api", sample_event("api"))["statusCode"] == 200


@pytest.mark.parametrize(("status", "words"), [("TIMED_OUT", "timed out"), ("ABORTED", "was stopped")])
def test_an_execution_that_was_cut_short_is_announced(cloud, status, words):
    event = sample_event("fail")
    event["detail"]["status"] = status
    cloud.invoke("fail", event)
    assert error_of(cloud.events()) == f"Execution {seed.RUN_ID}-1 {words}."


def test_a_failed_child_is_left_to_its_parent(cloud):
    event = sample_event("fail")
    event["detail"]["input"] = json.dumps(sample_event("process"))
    cloud.invoke("fail", event)
    assert cloud.events() == []


@pytest.mark.parametrize("key", ["inbound/", "a.edi.part", "a.edi.filepart", "A.EDI.PART"])
def test_folder_markers_and_temporary_uploads_start_nothing(cloud, key):
    cloud.invoke("start", cloud.upload(key, inventory(1)))
    assert cloud.executions() == cloud.events() == []


def test_a_repeated_notification_starts_nothing_but_a_new_upload_does(cloud):
    event = cloud.upload("a.edi", inventory(1))
    for _ in range(2):
        cloud.wait(cloud.invoke("start", event)["runId"])
    assert len(cloud.executions()) == 1
    event["detail"]["object"]["sequencer"] = "00617F08299329D190"
    cloud.wait(cloud.invoke("start", event)["runId"])
    assert len(cloud.executions()) == 2


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("rutes: []", "no setting `rutes`"),
        ("routes: [{match: '*.x12', job: fragment}]", "No route in bytesaw.yaml takes in/a.edi"),
    ],
)
def test_a_drop_that_the_settings_cannot_take_fails(cloud, settings, words):
    cloud.configure("bytesaw.yaml", settings)
    cloud.invoke("start", cloud.upload("in/a.edi", inventory(1)))
    assert words in error_of(cloud.events())
    assert cloud.executions() == []


def test_an_unexpected_error_is_named_but_never_quoted(cloud, monkeypatch, caplog):
    def crash(*arguments, **options):
        raise ValueError("private".upper())

    monkeypatch.setattr(steps, "scan", crash)
    logging.getLogger(logger.name).addHandler(caplog.handler)
    with pytest.raises(ServiceError) as raised:
        cloud.invoke("scan", sample_event("scan"))
    logging.getLogger(logger.name).removeHandler(caplog.handler)
    cloud.invoke("fail", sample_event("fail"))

    logged = str([vars(record) for record in caplog.records if record.name == logger.name])
    for text in (logged, "".join(traceback.format_exception(raised.value)), error_of(cloud.events())):
        assert "Unexpected ValueError" in text
        assert "PRIVATE" not in text
