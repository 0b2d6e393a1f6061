"""A retry keeps a receipt only if its new plan asks for the very same work."""

import pytest
from msgspec.structs import replace

from bytesaw import settings, sources, stores
from bytesaw.pipeline import attempts, layout, runs, steps
from bytesaw.pipeline.local import runner
from bytesaw.stored import Range, encode
from tests.support import interchange, inventory


@pytest.fixture
def started(tmp_path):
    (tmp_path / "in").write_text(interchange(inventory(5)))
    store = stores.open_store(str(tmp_path / "out"))
    task = settings.default().task_for("in")
    run = steps.start(store, sources.find_source(str(tmp_path / "in")), task, own_prefix=True)
    steps.scan(store, run.id)
    return store, run


def retried(store, run):
    steps.fail(store, run.id, "Stopped.", lambda events: None)
    return runner.cut(store, attempts.begin(store, run, run.task).run, 1, lambda *progress: None)


def test_a_receipt_from_a_scan_that_counted_differently_is_made_again(started):
    store, run = started
    record = runs.read(store, layout.range_record(run.id, 0), Range)
    read = record.findings.counts.read
    record.findings.count(read=1)
    store.write(layout.range_record(run.id, 0), encode(record))
    steps.process(store, run.id, 0)
    counts = retried(store, run).findings.counts
    assert counts.read == read > 0


@pytest.mark.parametrize(("buckets", "kept"), [(0, True), (3, False)])
def test_a_receipt_is_kept_only_under_a_plan_of_the_same_shape(started, monkeypatch, buckets, kept):
    store, run = started
    store.write(layout.plan(run.id), encode(replace(runs.load_plan(store, run.id), buckets=buckets)))
    steps.process(store, run.id, 0)
    written, write = [], store.write
    monkeypatch.setattr(store, "write", lambda key, data: (written.append(key), write(key, data)))
    retried(store, run)
    assert (layout.receipt(run.id, 0) not in written) == kept
