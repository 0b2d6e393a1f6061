"""A whole run on this machine: the steps that the state machine takes, with a worker pool for its Maps."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from bytesaw import ids, jobs, limits, stores
from bytesaw.errors import DamagedRecord, LostWork, SourceError, UsageError
from bytesaw.events import Send
from bytesaw.pipeline import feed, layout, runs, steps
from bytesaw.pipeline.claims import Placed
from bytesaw.pipeline.contents import has_content
from bytesaw.pipeline.local import identity, owed, recover, workers
from bytesaw.pipeline.local.place import Notify, forget, has_begun, is_placed, pieces_of, place
from bytesaw.pipeline.steps.delivering import is_owed, ledger_of
from bytesaw.stored import Delivery, Manifest, Outcome, Run, Source, Task
from bytesaw.stores.base import Store

Progress = Callable[[str, int, int], None]  # step, done, total


@dataclasses.dataclass(frozen=True)
class Result:
    run: Run
    outcome: Outcome
    manifest: Manifest | None = None  # None if no piece was put in place
    repeated: bool = False
    delivery: Delivery | None = None
    earlier: Sequence[owed.Sent] = ()  # what earlier runs owed, which went first


def run(
    store: Store,
    source: Source,
    task: Task,
    send: Send | None = None,
    worker_count: int = 1,
    progress: Progress = lambda step, done, total: None,
    notify: Notify = lambda message: None,
) -> Result:
    """The caller holds DEST's lock. Whatever stops this, calling it again goes on from there."""
    store = stores.as_private_as(source, store)
    source = identity.identified(store, source, task)
    run_id = ids.run_id(source, task)
    recover.others(store, run_id, source, notify)
    earlier = owed.send(store, send or (lambda events: None), progress, skip=run_id)
    store.write(layout.UNFINISHED + run_id, b"")
    attempt = partial(_attempt, store, source, task, send, worker_count, progress, notify)
    try:
        result = _redone_after_damage(attempt, store, run_id, source.name, notify)
    except UsageError:
        raise
    except BaseException as error:
        with suppress(Exception):  # the disk may be full
            if runs.load_outcome(store, runs.load_run(store, run_id)) is None:
                steps.fail(store, run_id, why_stopped(error), send or (lambda events: None))
        raise
    store.delete(layout.UNFINISHED + run_id)
    return dataclasses.replace(result, earlier=earlier)


def _redone_after_damage(attempt: Callable[[], Result], store: Store, run_id: str, name: str, notify: Notify) -> Result:
    try:
        return attempt()
    except recover.DAMAGE as error:
        notify(f"{recover.describe(error)} Cutting {name} again.")
        recover.redo(store, run_id, error)
    try:
        return attempt()
    except recover.DAMAGE as error:
        raise LostWork(recover.describe(error)) from error


def why_stopped(error: BaseException) -> str:
    """Never the message of an unknown error, which may quote what it failed on."""
    if isinstance(error, KeyboardInterrupt):
        reason = "Interrupted"
    elif isinstance(error, DamagedRecord | LostWork):
        reason = str(error).removesuffix(".")
    elif isinstance(error, OSError) and error.strerror:
        reason = error.strerror
    else:
        reason = f"The run was stopped by {type(error).__name__}"
    return f"{reason}. Run the same command again to go on."


def _attempt(
    store: Store, source: Source, task: Task, send: Send | None, worker_count: int, progress: Progress, notify: Notify
) -> Result:
    announce = send or (lambda events: None)
    run = recover.own(store, source, task)
    placed = runs.find(store, layout.placed(run.id), Placed) is not None
    repeated = is_placed(store, run.id) and not task.overwrite
    afresh = placed and not repeated and not _need_not_cut_again(store, run)
    if task.overwrite and task.deliver:
        _forget_finished_delivery(store, replace(run, task=task))
    if not repeated or _has_more_to_do(store, replace(run, task=task)):
        run = runs.next_attempt(store, run, task)
    if afresh:
        recover.discard_work(store, run.id)
    try:
        manifest = cut(store, run, worker_count, progress)
    except UsageError:
        if not has_begun(store, run):
            forget(store, run.id)
            store.delete(layout.UNFINISHED + run.id)
        raise
    except SourceError as error:
        recover.discard_work(store, run.id)
        return Result(run, steps.fail(store, run.id, str(error), announce))

    if task.deliver:
        owed.note(store, replace(run, task=task))
    if refusal := place(store, manifest, task.overwrite, notify, recover.keep_owed):
        recover.discard_work(store, run.id)
        return Result(run, steps.fail_to_place(store, run, manifest, refusal, announce))
    feed.append(store, manifest)
    store.clear(layout.scratch(run.id))
    for sealed in runs.load_sealed(store, manifest) if send else ():
        announce(jobs.get(task.job).events(sealed))
    run, delivery = replace(run, task=task), None
    if task.deliver:
        delivery = steps.deliver(store, run, announce, progress=partial(progress, "Delivering"))
    return Result(run, steps.finish(store, run.id, announce), manifest, repeated, delivery)


def _need_not_cut_again(store: Store, run: Run) -> bool:
    """Under --overwrite, a placed run that was killed or still owes a delivery goes on, if every piece stands."""
    if not is_placed(store, run.id) or (runs.load_outcome(store, run) and not is_owed(store, run)):
        return False
    return all(has_content(store, piece.name, piece) for piece in pieces_of(store, runs.load_manifest(store, run.id)))


def _has_more_to_do(store: Store, run: Run) -> bool:
    """Whether a run whose pieces are in place needs an attempt: to deliver, or to outdo one that failed to."""
    outcome = runs.load_outcome(store, run)
    findings = runs.load_manifest(store, run.id).findings
    if outcome is None or (outcome.fault_count, outcome.faults) != (findings.fault_count, findings.faults):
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
    with workers.WorkerPool(worker_count) as pool:
        pool.prepare(run.source.size // limits.MAX_RANGE_BYTES)  # so that they start while this process scans
        steps.scan(store, run.id, progress=partial(progress, "Scanning"))
        plan = runs.load_plan(store, run.id)
        for title, step, items in (
            ("Processing", steps.process, range(plan.ranges)),
            ("Merging", steps.merge, range(plan.ranges, plan.ranges + plan.buckets)),
        ):
            for done, _ in enumerate(pool.each(partial(step, store, run.id), items), 1):
                progress(title, done, len(items))
    return steps.seal(store, run.id)
