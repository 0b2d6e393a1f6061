"""The start function's answer to a request for a retry."""

from msgspec.structs import replace

from bytesaw import ids
from bytesaw.api import results
from bytesaw.api.problems import Problem
from bytesaw.aws import drops, states
from bytesaw.aws.retry_request import Retry
from bytesaw.errors import SourceError, UsageError
from bytesaw.events import Json
from bytesaw.pipeline import attempts, layout, runs
from bytesaw.sources import archives
from bytesaw.stored import Placement, Run, Task
from bytesaw.stores.s3 import S3Store


def answer(store: S3Store, request: Retry) -> Json:
    run = attempts.latest(store, results.find_run(store, request.execution_id).id)
    if run.placement is Placement.STAGED:
        raise _conflict("That run was made from the command line. Run the same command again.")
    if not run.task.job and archives.is_zip(run.source):
        raise _conflict("That zip could not be opened, so it has no runs to retry. Upload a sound one.")
    task, started = run.task, False
    failed = _has_failed(store, run)
    # A drop that the settings refused has no job to keep.
    if not task.job or (failed and request.current_settings):
        task = _current_task(run)
        if (run_id := ids.run_id(run.source, task)) != run.id:
            started = store.size(layout.run(run_id)) is None
            run = attempts.latest(store, runs.start(store, run.source, task, own_prefix=True).id)
            failed = _has_failed(store, run)
    if failed:
        run, started = attempts.begin(store, run, task)
    elif request.current_settings and task is run.task and not _is_current(run):
        raise _conflict(
            f"Attempt {run.attempt} is under way with other settings. Let it end, or stop it, and ask again."
        )
    # Also for an attempt that is under way, whose caller may have died before this.
    states.start_execution(run.id, run.attempt)
    return {"executionId": ids.execution_id(run.id), "attempt": run.attempt, "started": started}


def _has_failed(store: S3Store, run: Run) -> bool:
    outcome = runs.load_outcome(store, run)
    if outcome and not outcome.failed:
        raise _conflict(f"Execution {ids.execution_id(run.id)} has completed this file. To repeat it, upload it again.")
    return outcome is not None


def _current_task(run: Run) -> Task:
    try:
        return drops.current_task(run.source)
    except (UsageError, SourceError) as error:
        raise _conflict(str(error)) from None


def _is_current(run: Run) -> bool:
    return replace(_current_task(run), range_size=run.task.range_size) == run.task


def _conflict(message: str) -> Problem:
    return Problem(409, "CONFLICT", message)
