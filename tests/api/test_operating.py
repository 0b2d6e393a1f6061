"""Finding a file, learning what it still owes, and polling."""

import os
from datetime import UTC, datetime, timedelta

import pytest
from moto import mock_aws

from bytesaw import limits
from bytesaw.api import polling
from bytesaw.pipeline import layout, runs, steps
from bytesaw.servers import s3
from bytesaw.stores import lease, lock, lock_state
from bytesaw.stores.s3 import S3Store
from tests.api import troubled
from tests.api.support import Counted, fetch
from tests.support import bytesaw, run_job
from tests.webhooks.receivers import receivers


@pytest.fixture
def store(tmp_path):
    return Counted(tmp_path / "out")


def names(items):
    return [item["source"]["name"] for item in items]


def test_a_run_is_not_completed_until_its_webhooks_are_accepted(tmp_path, store):
    troubled.clean(tmp_path, "clean.edi", 1)
    with receivers() as start:
        server = start(lambda tries: 500 if tries == 1 else 200)
        assert troubled.with_webhook(tmp_path, "refused.edi", 2, server.url).status == 1
        refused, clean = store.all("/executions")
        assert (refused["status"], refused["failedWebhookCount"]) == ("PARTIALLY_COMPLETED", len(server.seen))
        assert (clean["status"], store.all(f"/executions/{clean['executionId']}/webhooks")) == ("COMPLETED", [])
        failed = store.all(f"/executions/{refused['executionId']}/webhooks", pageSize=1)
        assert sorted(each["idempotencyKey"] for each in failed) == sorted(s.headers["webhook-id"] for s in server.seen)
        assert bytesaw("webhooks", "replay", store.root, "--config", tmp_path / "bytesaw.yaml").status == 0
    assert names(store.all("/executions", status="completed")) == ["refused.edi", "clean.edi"]


def test_a_run_is_stopped_once_no_command_is_at_work(tmp_path, store):
    troubled.killed(tmp_path, "a.edi", 1)
    with lock.exclusive(store, pytest.fail):
        assert store.all("/executions")[0]["status"] == "IN_PROGRESS"
    assert store.all("/executions")[0]["status"] == "STOPPED"


def test_a_command_that_was_killed_before_its_events_left_has_not_completed(tmp_path, store):
    troubled.clean(tmp_path, "a.edi", 1)
    store.write(layout.UNSENT + next(runs.listed(store)), b"")
    [found] = store.all("/executions")
    assert (found["status"], found["eventsUnsent"]) == ("PARTIALLY_COMPLETED", True)


def test_a_lease_is_free_once_released_or_lapsed():
    def stamp(parsed, **rest):
        date = parsed.get("LastModified", datetime.now(UTC)) + timedelta(seconds=age)
        parsed["ResponseMetadata"]["HTTPHeaders"]["date"] = date.strftime("%a, %d %b %Y %H:%M:%S GMT")

    with mock_aws():
        s3.client.cache_clear()
        s3.client().create_bucket(Bucket="dest")
        s3.client().meta.events.register("after-call.s3.HeadObject", stamp)  # moto sends no Date
        store, age = S3Store("dest"), 0
        with lock.exclusive(store, pytest.fail):
            assert not lock_state.is_free(store)
            age = lease.SECONDS + 1
            assert lock_state.is_free(store)
        age = 0
        assert lock_state.is_free(store)
    s3.client.cache_clear()


def test_envelopes_are_not_called_filtered(tmp_path, store):
    troubled.clean(tmp_path, "a.edi", 1)
    records = store.all("/executions")[0]["records"]
    assert (records["filtered"], records["envelope"], records["read"] - records["written"]) == (0, 4, 4)


def test_a_name_that_is_taken_is_no_failure_of_delivery(tmp_path):
    source = tmp_path / "in.txt"
    for number, text in enumerate(["a\n", "bb\n"]):
        source.write_text(text)
        os.utime(source, (number, number))
        ran = run_job("split", source, tmp_path / "out", records=1)
    assert [error["faultCode"] for error in ran.outcome["detail"]["errors"]] == ["NAME_CONFLICT"]


def test_files_are_found_by_status_name_and_date_at_a_bounded_cost(tmp_path, store, monkeypatch, serve):
    for day in range(1, 21):
        monkeypatch.setattr(runs, "now", lambda day=day: f"2026-03-{day:02}T00:00:00.000Z")
        run = troubled.killed(tmp_path, f"Day{day}.edi", day)
        if day % 10 == 2:
            steps.fail(store, run.id, "Broken.", lambda events: None)
    assert names(store.all("/executions", name="dAY2")) == ["Day20.edi", "Day2.edi"]
    days = {"since": "2026-03-03", "until": "2026-03-05T01:00+01:00"}
    assert names(store.all("/executions", **days, pageSize=1)) == ["Day4.edi", "Day3.edi"]
    assert store.cost("/executions", **days)[0] < store.cost("/executions")[0] / 4
    monkeypatch.setattr(limits, "PAGE_BUDGET", 100)
    pages = store.pages("/executions", status="FAILED,COMPLETED")
    assert list(map(names, pages)) == [[], ["Day12.edi"], [], ["Day2.edi"]]
    api = serve(store.root)
    for query in ("status=green", "since=yesterday", "until=0001-01-01T00:00%2B05:00"):
        assert fetch(f"{api}/executions?{query}").status == 400


def poll(store, kind, **query):
    """Until a page is empty. Gives the names, and the token to go on from."""
    found = []
    while True:
        page = store.get(f"/polling/{kind}", pageSize=2, **query)
        found, query = found + names(page["items"]), {"pageToken": page["nextPageToken"]}
        if not page["items"]:
            return found, query


@pytest.mark.parametrize(("kind", "time", "each"), [("transactions", "processedAt", 3), ("executions", "createdAt", 1)])
def test_polling_gives_everything_once_and_oldest_first(tmp_path, store, kind, time, each):
    found, token = poll(store, kind)
    assert found == []
    for control, name in enumerate("abc", 1):
        troubled.clean(tmp_path, name, control, 3)
    found, token = poll(store, kind, **token)
    assert found == sorted("abc" * each)
    troubled.clean(tmp_path, "d", 4, 3)
    assert poll(store, kind, **token)[0] == ["d"] * each
    first = store.get(f"/polling/{kind}")["items"][0][time]
    assert poll(store, kind, startDateTime=first)[0] == sorted("bcd" * each)
    assert poll(store, kind, startDateTime=(datetime.now(UTC) + timedelta(days=1)).isoformat())[0] == []


def test_polling_does_not_pass_a_run_that_has_yet_to_end(tmp_path, store, monkeypatch):
    slow = troubled.killed(tmp_path, "slow", 1, own_prefix=True)
    troubled.clean(tmp_path, "quick", 2)
    with monkeypatch.context() as patch:
        patch.setattr(polling, "_SETTLING", timedelta(0))
        found, token = poll(store, "executions")
        assert found == []
        steps.fail(store, slow.id, "Broken.", lambda events: None)
        assert poll(store, "executions", **token)[0] == ["slow", "quick"]
    monkeypatch.setattr(polling, "_SETTLING", timedelta(days=1))
    assert poll(store, "executions", **token)[0] == []
