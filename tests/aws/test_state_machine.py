"""The definition on moto's interpreter, which enforces payload limits, paths and Retry by name."""

import json
from functools import partial

import pytest

from bytesaw.aws import states
from bytesaw.pipeline import runs, steps
from tests.aws.cloud import DEFINITION, sample_event
from tests.aws.inventory import error_of, inventory, kinds

SMALL_RANGES = "routes: [{match: '*', job: fragment, range_size: 20000}]"


def test_every_range_is_processed_and_published(cloud):
    cloud.configure("bytesaw.yaml", SMALL_RANGES)
    events = cloud.run("a.edi", inventory(2000))
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 3, "file.processed": 1}
    assert cloud.calls.count("process") - 1 == cloud.calls.count("publish") > 1  # the trailers have no piece
    assert cloud.calls[:7] == ["start", "scan", *["survey"] * 5]
    assert [execution["status"] for execution in cloud.executions()] == ["SUCCEEDED"]


def test_a_scan_that_runs_out_of_time_is_called_again(cloud, monkeypatch):
    monkeypatch.setattr(runs, "Context", partial(runs.Context, block_size=16_000))
    cloud.milliseconds = 1000
    events = cloud.run("a.edi", inventory(2000))
    assert cloud.calls.count("scan") > 1
    assert events[-1]["detail"]["totals"]["pieces"] == {"announced": 3, "heldBack": 0}


def test_passing_trouble_is_retried(cloud, monkeypatch):
    seal = steps.seal

    def flaky(*arguments):
        if cloud.calls.count("seal") == 1:
            raise ConnectionError
        return seal(*arguments)

    monkeypatch.setattr(steps, "seal", flaky)
    assert kinds(cloud.run("a.edi", inventory(1)))["file.processed"] == 1
    assert cloud.calls.count("seal") == 2


def test_a_replaced_source_fails_without_retries(cloud):
    stale = cloud.upload("a.edi", inventory(1))
    cloud.upload("a.edi", inventory(2))
    run_id = cloud.invoke("start", stale)["runId"]
    assert cloud.wait(run_id)["status"] == "FAILED"
    assert cloud.calls == ["start", "scan"]

    ended = sample_event("fail")
    ended["detail"].update(status="FAILED", input=f'{{"runId": "{run_id}"}}')
    cloud.invoke("fail", ended)
    assert "a.edi was replaced or deleted" in error_of(cloud.events())


def test_new_settings_do_not_reach_a_run_in_progress(cloud, monkeypatch):
    scan = steps.scan

    def scan_after_a_change(*arguments, **options):
        cloud.configure("bytesaw.yaml", "event_source: changed")
        return scan(*arguments, **options)

    monkeypatch.setattr(steps, "scan", scan_after_a_change)
    assert {event["source"] for event in cloud.run("a.edi", inventory(1))} == {"bytesaw"}
    assert {event["source"] for event in cloud.run("b.edi", inventory(1))} == {"changed"}


def test_work_items_with_nothing_to_announce_start_no_publish(cloud):
    cloud.configure("bytesaw.yaml", "routes: [{match: '*', job: partition, by: [id]}]")
    events = cloud.run("in.csv", b"id,n\na,1\nb,2\n")
    assert len(events) == 3
    assert [cloud.calls.count(name) for name in ("process", "merge", "publish")] == [1, 1, 1]


def entered(cloud, kind):
    """The input of each state of that kind, by name."""
    [execution] = cloud.executions()
    history = states.client().get_execution_history(executionArn=execution["executionArn"], maxResults=1000)["events"]
    found = (event["stateEnteredEventDetails"] for event in history if event["type"] == f"{kind}StateEntered")
    return {each["name"]: json.loads(each["input"]) for each in found}


@pytest.mark.parametrize(
    ("route", "data"),
    [("job: fragment", inventory(3)), ("job: partition, by: id", b"id\na\n"), ("job: split, records: 1", b"a\nb\n")],
    ids=["fragment", "partition", "split"],
)
def test_a_small_file_starts_no_map(cloud, route, data):
    cloud.configure("bytesaw.yaml", f"routes: [{{match: '*', {route}}}]")
    assert cloud.run("in", data)[-1]["detail"]["totals"]["pieces"]["announced"]
    assert entered(cloud, "Map") == {}
    assert "PublishOne" in entered(cloud, "Task")


def test_the_parameters_set_the_width_of_each_map(cloud, monkeypatch):
    monkeypatch.setenv("CONCURRENCY", "3")
    monkeypatch.setenv("PUBLISH_CONCURRENCY", "2")
    cloud.configure("bytesaw.yaml", SMALL_RANGES)
    cloud.run("a.edi", inventory(2000))
    defined = json.loads(DEFINITION)["States"]
    widths = {name: data[defined[name]["MaxConcurrencyPath"][2:]] for name, data in entered(cloud, "Map").items()}
    assert widths == {"Survey": 3, "Process": 3, "Publish": 2}
