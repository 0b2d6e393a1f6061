import os
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
from msgspec import Raw
from msgspec.structs import replace

from bytesaw import ids, limits, sources
from bytesaw.jobs.fragment.options import Options
from bytesaw.pipeline import feed, layout, runs, steps
from bytesaw.pipeline.local import runner
from bytesaw.stored import Task, encode
from bytesaw.stores.folder import FolderStore
from tests.api.support import Counted
from tests.support import interchange, inventory, run_job


class OnlyRecords(FolderStore):
    """Lists never read pieces, and 200,000 files are slow to write."""

    def stage(self, key, data):
        if key.startswith(".bytesaw/"):
            super().stage(key, data)
        elif not isinstance(data, bytes):
            list(data)


def start(folder, name, transactions, items=1, **options):
    source = folder / name
    source.write_text(interchange(*(inventory(items, f"{n:06}") for n in range(transactions))))
    task = Task(job="fragment", options=Raw(encode(Options(**options))))
    return steps.start(OnlyRecords(folder / "out"), sources.find_source(str(source)), task, own_prefix=True)


def seal(folder, run):
    return runner.cut(OnlyRecords(folder / "out"), run, 1, lambda *progress: None)


def identities(items):
    return [item["transactionId"] for item in items]


def test_a_run_that_starts_early_and_seals_late_comes_first(tmp_path):
    slow, *quick = (start(tmp_path, name, 3) for name in "abc")
    for run in quick:
        seal(tmp_path, run)
    store = Counted(tmp_path / "out")
    before, pages = store.all("/transactions"), store.pages("/transactions", pageSize=2)
    first = next(pages)
    seal(tmp_path, slow)
    steps.seal(store, quick[0].id)  # a repeated step moves nothing
    assert first + [item for page in pages for item in page] == before
    after = store.all("/transactions")
    assert ([item["source"]["name"] for item in after[:3]], after[3:]) == (["a"] * 3, before)


@pytest.mark.parametrize("links", [True, False])
def test_a_poller_gets_each_transaction_once_while_runs_finish(tmp_path, monkeypatch, links):
    def refuse(*paths):
        raise PermissionError

    if not links:
        monkeypatch.setattr(os, "link", refuse)
    started = [start(tmp_path, f"{n}.edi", 3) for n in range(24)]
    store, seen = Counted(tmp_path / "out"), []

    def poll():
        walked = identities(store.all("/transactions", pageSize=5))
        assert walked[len(walked) - len(seen) :] == seen  # what is new is all at the front
        seen[:] = walked

    with ThreadPoolExecutor(8) as pool:
        sealing = [pool.submit(seal, tmp_path, run) for run in reversed(started)]
        while not all(each.done() for each in sealing):
            poll()
    poll()
    assert sorted(seen) == sorted(ids.transaction_id(each.result().run.id, 0, n) for each in sealing for n in range(3))


def test_a_kill_before_the_position_is_taken_loses_nothing(tmp_path, monkeypatch):
    killed, other = start(tmp_path, "a", 1), start(tmp_path, "b", 1)
    create = OnlyRecords.create
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(OnlyRecords, "create", lambda s, key, data: 1 / 0 if "/feed/" in key else create(s, key, data))
        seal(tmp_path, killed)
    seal(tmp_path, other)
    store = Counted(tmp_path / "out")
    steps.seal(store, killed.id)
    assert [item["source"]["name"] for item in store.all("/transactions")] == ["a", "b"]


def test_executions_page_by_start_while_more_start(tmp_path):
    started = [ids.execution_id(start(tmp_path, f"{n}.edi", 1).id) for n in range(7)]
    pages = Counted(tmp_path / "out").pages("/executions", pageSize=2)
    items = next(pages)
    start(tmp_path, "late.edi", 1)
    items += [item for page in pages for item in page]
    assert sorted(item["executionId"] for item in items) == sorted(started)
    assert [item["createdAt"] for item in items] == sorted((item["createdAt"] for item in items), reverse=True)


def test_cost_does_not_grow_with_a_runs_transactions(tmp_path, monkeypatch):
    costs = {}
    for count in (100, 3_000, 30_000):
        (folder := tmp_path / str(count)).mkdir()
        seal(folder, start(folder, "in.edi", count))
        store = Counted(folder / "out")
        costs[count] = store.cost("/transactions", pageToken=f"t.1.{count // 3 + 10}", pageSize=50)
    assert costs[30_000][0] == costs[100][0]
    # A receipt is read whole, and is full by 3,000.
    assert costs[30_000][1] < 1.2 * costs[3_000][1]

    [[found]] = store.pages("/transactions", controlNumber="29999")
    assert found["x12"]["metadata"]["transaction"]["controlNumber"] == "029999"
    monkeypatch.setattr(limits, "PAGE_BUDGET", 500)
    pages = list(store.pages("/transactions", controlNumber="29999"))
    assert len(pages) > 3 and [item for page in pages for item in page] == [found]


def test_cost_does_not_grow_with_fragments(tmp_path):
    costs = []
    for count in (5_000, 50_000):
        (folder := tmp_path / str(count)).mkdir()
        seal(folder, start(folder, "in.edi", 1, count, batch_size=1))
        store = Counted(folder / "out")
        path = f"/transactions/{identities(store.all('/transactions'))[0]}/fragments"
        assert store.get(f"{path}/{count - 1}")["fragmentIndex"] == count - 1
        costs.append(store.cost(path, **{"from": count // 2}))
    assert costs[1][0] == costs[0][0]
    assert costs[1][1] < 1.2 * costs[0][1]


def test_cost_does_not_grow_with_runs(tmp_path):
    manifest = seal(tmp_path, start(tmp_path, "in.edi", 1))
    store = Counted(tmp_path / "out")
    receipt = store.read(layout.receipt(manifest.run.id, 0))

    def copies():
        for n in range(10**6):
            started_at = f"2001-01-{n // 1440 + 1:02}T{n // 60 % 24:02}:{n % 60:02}:00.000Z"
            yield replace(manifest.run, id=f"{n:020x}", started_at=started_at)

    costs, more = [], copies()
    for count in (120, 2_400):
        for run in islice(more, count):
            store.write(layout.run(run.id), encode(run))
            store.write(layout.listing(run), b"")
            store.write(layout.receipt(run.id, 0), receipt)
            store.write(layout.manifest(run.id), encode(replace(manifest, run=run)))
            feed.append(store, runs.load_manifest(store, run.id))
        costs.append([*store.cost("/transactions"), *store.cost("/executions")])
    assert all(large < 1.1 * small for small, large in zip(*costs, strict=True))
    assert store.cost("/transactions", set="850")[0] < 3_000


def test_no_fragment_is_listed_twice_after_one_that_has_no_piece(tmp_path):
    (tmp_path / "in.edi").write_text(interchange(inventory(6)).replace("QTY*33*2", "QTY*33*X"))
    ran = run_job("fragment", tmp_path / "in.edi", tmp_path / "out", "--validate", "--to", "x12", "--batch-size", 1)
    path = f"/transactions/{ran.details('transaction')[0]['transactionId']}/fragments"
    assert [each["fragmentIndex"] for each in Counted(ran.dest).all(path, pageSize=2)] == [0, 2, 3, 4, 5]
