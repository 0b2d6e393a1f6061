"""A new attempt at a run in the stack. An attempt begins only once the one before it has an outcome."""

from msgspec.structs import replace

from bytesaw.pipeline import layout, runs
from bytesaw.stored import Run, Task, encode
from bytesaw.stores.base import Store


def follow(store: Store, run: Run, task: Task) -> bool:
    """Begin the attempt after `run`'s, and say whether this caller did. `task` differs only in what shapes no piece."""
    # The receipts are for ranges of the old size.
    following = replace(run, attempt=run.attempt + 1, task=replace(task, range_size=run.task.range_size))
    return store.create(layout.beginning(run.id, following.attempt), encode(following))


def latest(store: Store, run_id: str) -> Run:
    """Bring the run's record up to its latest attempt. Looking again after each write undoes a slow caller's."""
    run = runs.load_run(store, run_id)
    while later := runs.find(store, layout.beginning(run_id, run.attempt + 1), Run):
        run = later
        store.write(layout.run(run_id), encode(run))
    return run
