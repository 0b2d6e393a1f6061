"""Beginning an attempt at a run. An attempt begins only once the one before it has an outcome."""

from typing import NamedTuple

from msgspec.structs import replace

from bytesaw.pipeline import layout, runs
from bytesaw.stored import Placement, Run, Task, encode
from bytesaw.stores.base import Store


class Attempt(NamedTuple):
    run: Run
    is_new: bool  # this caller began it


def begin(store: Store, run: Run, task: Task) -> Attempt:
    """Begin the next attempt, or go on with one that never ended. `task` differs only in what shapes no piece."""
    ended = runs.load_outcome(store, run) is not None
    following = replace(run, attempt=run.attempt + ended, task=task)
    if run.placement is Placement.STAGED:  # DEST's lock keeps every other caller out
        if following != run:
            store.write(layout.run(run.id), encode(following))
        return Attempt(following, ended)
    # With no lock, callers race to create the attempt's record. The old range size stays, so that receipts are reused.
    following = replace(following, task=replace(task, range_size=run.task.range_size))
    won = ended and store.create(layout.beginning(run.id, following.attempt), encode(following))
    return Attempt(latest(store, run.id), won)


def latest(store: Store, run_id: str) -> Run:
    """Bring the run's record up to its latest attempt. Looking again after each write undoes a slow caller's."""
    run = runs.load_run(store, run_id)
    while later := runs.find(store, layout.beginning(run_id, run.attempt + 1), Run):
        run = later
        store.write(layout.run(run_id), encode(run))
    return run
