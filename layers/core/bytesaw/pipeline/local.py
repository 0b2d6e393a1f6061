"""A whole run on this machine: the steps that the state machine takes, with a worker pool for its Maps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from bytesaw import jobs
from bytesaw.errors import SourceError, UsageError
from bytesaw.events import Send
from bytesaw.pipeline import feed, layout, runs, steps, workers
from bytesaw.pipeline.deliver import is_owed, ledger_of
from bytesaw.pipeline.place import forget, place
from bytesaw.records import Delivery, Manifest, Outcome, Run, Source, Task
from bytesaw.storage.base import Store

Progress = Callable[[str, int, int], None]  # step, done, total


@dataclass(frozen=True)
class Result:
    run: Run
    outcome: Outcome
    manifest: Manifest | None = None  # None if no piece was put in place
    repeated: bool = False
    delivery: Delivery | None = None


def run(
    store: Store,
    source: Source,
    task: Task,
    send: Send | None = None,
    worker_count: int = 1,
    progress: Progress = lambda step, done, total: None,
) -> Result:
    announce = send or (lambda events: None)
    run = steps.start(store, source, task)
    placed = store.size(layout.placed(run.id)) is not None
    repeated = placed and not task.overwrite and store.size(layout.manifest(run.id)) is not None
    if task.overwrite and task.deliver:
        _forget_finished_delivery(store, replace(run, task=task))
    if not repeated or _has_more_to_do(store, replace(run, task=task)):
        run = runs.next_attempt(store, run, task)
    if placed and not repeated:
        _discard_work(store, run.id)
    try:
        manifest = cut(store, run, worker_count, progress)
    except UsageError:
        forget(store, run.id)
        raise
    except SourceError as error:
        _discard_work(store, run.id)
        return Result(run, steps.fail(store, run.id, str(error), announce))

    if refusal := place(store, manifest, task.overwrite):
        _discard_work(store, run.id)
        return Result(run, steps.fail(store, run.id, refusal.message, announce, refusal.code))
    feed.append(store, manifest)
    store.clear(layout.scratch(run.id))
    for sealed in runs.load_sealed(store, manifest) if send else ():
        announce(jobs.get(task.job).events(sealed))
    run, delivery = replace(run, task=task), None
    if task.deliver:
        delivery = steps.deliver(store, run, announce, progress=partial(progress, "Delivering"))
    return Result(run, steps.finish(store, run.id, announce), manifest, repeated, delivery)


def _has_more_to_do(store: Store, run: Run) -> bool:
    """Whether a run whose pieces are in place needs an attempt: to deliver, or to outdo one that failed to."""
    outcome = runs.load_outcome(store, run)
    if outcome is None or outcome.fault_count != runs.load_manifest(store, run.id).findings.fault_count:
        return True
    return is_owed(store, run)


def _forget_finished_delivery(store: Store, run: Run) -> None:
    """--overwrite sends a finished delivery again. One that failed or was killed goes on, and sends nothing twice."""
    outcome = runs.load_outcome(store, run)
    if outcome and not outcome.failed and not is_owed(store, run):
        ledger_of(store, run).reset()


def cut(store: Store, run: Run, worker_count: int, progress: Progress) -> Manifest:
    """The steps up to the seal."""
    if manifest := runs.find(store, layout.manifest(run.id), Manifest):
        return manifest
    steps.scan(store, run.id, progress=partial(progress, "Scanning"))
    plan = runs.load_plan(store, run.id)
    for title, step, items in (
        ("Processing", steps.process, range(plan.ranges)),
        ("Merging", steps.merge, range(plan.ranges, plan.ranges + plan.buckets)),
    ):
        for done, _ in enumerate(workers.each(partial(step, store, run.id), items, worker_count), 1):
            progress(title, done, len(items))
    return steps.seal(store, run.id)


def _discard_work(store: Store, run_id: str) -> None:
    """Keep the run and its outcomes, but make the next attempt start from the scan.

    Each record goes before those that it vouches for, so that a kill in between leaves a state that resumes.
    """
    store.delete(layout.manifest(run_id))
    store.clear(layout.receipts(run_id))
    store.delete(layout.plan(run_id))
    store.clear(layout.scratch(run_id))
    store.delete(layout.placed(run_id))
