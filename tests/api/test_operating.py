"""Finding a file, learning what it still owes, and polling."""

import os
import random
from bisect import bisect_left
from datetime import UTC, datetime, timedelta

import pytest
from moto import mock_aws
from msgspec.structs import replace

from bytesaw import limits
from bytesaw.api import failed_webhooks, polling, times
from bytesaw.delivery import connections
from bytesaw.pipeline import layout, runs, steps
from bytesaw.servers import s3
from bytesaw.stored import Placement, encode
from bytesaw.stores import lease, lock, lock_state
from bytesaw.stores.s3 import S3Store
from bytesaw.webhooks import outbox
from tests.api import troubled
from tests.api.support import Counted, fetch
from tests.delivery.servers import PASSWORD, serving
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


def test_failed_webhooks_cost_a_page_the_same_however_many_there_are(tmp_path, store, monkeypatch):
    monkeypatch.setattr(failed_webhooks, "MOST_COUNTED", 5)
    with receivers() as start:
        troubled.with_webhook(tmp_path, "refused.edi", 2, start(lambda tries: 500).url)
    kept = outbox.Outbox(store)
    message = next(kept.failed())
    for number in range(300):
        detail = message.event["detail"] | {"idempotencyKey": str(number)}
        kept.keep(replace(message, event=message.event | {"detail": detail}), None)
    [run] = store.all("/executions")
    path = f"/executions/{run['executionId']}/webhooks"
    assert run["failedWebhookCount"] == store.get("/webhooks")["failedCount"] == 5
    assert len({each["idempotencyKey"] for each in store.all(path, pageSize=40)}) == 303
    late = store.get(path, pageSize=290)["nextPageToken"]
    assert max(store.cost("/executions")[0], store.cost(path, pageSize=2, pageToken=late)[0]) < 30


def test_failed_webhooks_as_the_first_release_kept_them_are_found_and_replayed(tmp_path, store):
    with receivers() as start:
        server = start(lambda tries: 500 if tries < 3 else 200)
        troubled.with_webhook(tmp_path, "refused.edi", 2, server.url)
        for message in list(outbox.Outbox(store).failed()):
            store.write(f".bytesaw/webhooks/failed/erp/{message.id}.json", encode(message))
            store.delete(layout.failed_webhook(message.run_id, Placement.STAGED, "erp", message.id))
        for attempts in (1, 2):
            [run] = store.all("/executions", status="PARTIALLY_COMPLETED")
            failed = store.all(f"/executions/{run['executionId']}/webhooks", pageSize=1)
            assert (run["failedWebhookCount"], [each["attempts"] for each in failed]) == (3, [attempts] * 3)
            bytesaw("webhooks", "replay", store.root, "--config", tmp_path / "bytesaw.yaml")
    assert names(store.all("/executions", status="COMPLETED")) == ["refused.edi"]


def test_what_a_large_run_owes_is_told_without_reading_its_receipts(tmp_path, store, monkeypatch):
    (tmp_path / "in.txt").write_text("a line\n" * 30)
    with serving(tmp_path / "server") as partner:
        (tmp_path / ".ssh").mkdir()
        (tmp_path / ".ssh" / "known_hosts").write_text(f"[127.0.0.1]:{partner.port} {partner.host_key}\n")
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
        monkeypatch.setattr(connections, "PAUSES", (0, 0))
        monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", "wrong")
        run_job("split", tmp_path / "in.txt", store.root, "--range-size", 7, "--deliver", partner.url(), records=1)
        path = f"/executions/{store.all('/executions')[0]['executionId']}/deliveries"
        [exact], reads = store.all(path), store.cost(path)[0]
        assert (exact["status"], exact["owedCount"], len(exact["owedNames"])) == ("OWED", 30, 20)
        monkeypatch.setattr(limits, "PAGE_BUDGET", 40)
        assert store.all(path) == [exact] and store.cost(path)[0] < 15 < reads
        next(store.root.glob(".bytesaw/runs/*/ledgers/*/owed.json")).unlink()
        assert store.all(path) == [exact | {"owedNames": []}]
        monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", PASSWORD)
        assert bytesaw("deliver", store.root).status == 0
    assert [(each["status"], each["owedCount"]) for each in store.all(path)] == [("DELIVERED", 0)]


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


def test_polling_finds_the_oldest_runs_without_listing_the_rest():
    class Index:
        def keys(self, prefix, start=""):
            for key in keys[bisect_left(keys, start) :]:
                listed.append(key)
                yield key

    chance, first = random.Random(1), datetime(2026, 1, 1, tzinfo=UTC)
    moments = [first + timedelta(seconds=chance.choice([0, chance.random() * 1e8])) for _ in range(5000)]
    keys = sorted(layout.started(times.place_of(moment), chance.randbytes(10).hex()) for moment in moments)
    found, listed, last = [], [], (times.EARLIEST, "0" * 20)
    while page := polling._just_after(Index(), last, 20):
        assert len(page) <= 20 and len(listed) < 1000
        found, listed, last = page + found, [], page[0]
    assert found == list(map(layout.parse_started, keys))
