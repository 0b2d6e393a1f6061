"""The pool: every item runs once, the parent takes a share, and a worker's error comes back as itself."""

import itertools
import os
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from bytesaw.errors import SourceError
from bytesaw.pipeline.local import workers
from tests.pipeline import pool_steps


def test_the_parent_and_the_same_worker_share_every_step(tmp_path):
    ran = []
    with workers.WorkerPool(2) as pool:
        for step in ("process", "merge"):
            (folder := tmp_path / step).mkdir()
            assert len(list(pool.each(partial(pool_steps.meet, folder), range(20)))) == 20
            assert sorted(int(item) for path in folder.iterdir() for item in path.read_text().split()) == [*range(20)]
            ran.append({int(path.name) for path in folder.iterdir()})
    [worker] = ran[0] - {os.getpid()}
    assert ran == [{os.getpid(), worker}] * 2
    assert not psutil.pid_exists(worker)


def test_a_workers_error_comes_back_as_itself(tmp_path):
    step = partial(pool_steps.fail_in_a_worker, tmp_path, os.getpid(), SourceError("It changed."))
    with pytest.raises(SourceError, match="It changed"), workers.WorkerPool(2) as pool:
        list(pool.each(step, range(4)))


@pytest.mark.parametrize(("seconds", "started"), [(0.1, 0), (0.2, 2), (60, 3)])
def test_with_no_size_a_worker_starts_only_for_work_that_repays_it(monkeypatch, seconds, started):
    clock = itertools.count(step=seconds)
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(workers, "available", lambda: 4)
    before = set(psutil.Process().children())
    with workers.WorkerPool(None) as pool:
        assert len(list(pool.each(abs, range(20)))) == 20
        assert len(set(psutil.Process().children()) - before) == started
