"""A whole run on this machine: the steps that the state machine takes, with a worker pool for its Maps."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import ids, limits
from bytesaw.errors import DamagedRecord, LostWork, SourceError, UsageError, is_ordinary
from bytesaw.events import Send
from bytesaw.pipeline import attempts, feed, layout, runs, steps
from bytesaw.pipeline.delivery_state import Recipient, acknowledgments, is_owed, recipients
from bytesaw.pipeline.local import identity, owed, recover, redelivery, workers
from bytesaw.pipeline.local.place import Notify, all_stand, forget, has_begun, is_placed, place
from bytesaw.pipeline.local.turns import Placed
from bytesaw.stored import Delivery, Manifest, Outcome, Run, Source, Task
from bytesaw.stores.base import Store

Progress = Callable[[str, int, int], None]  # step, done, total


class Result(Struct, frozen=True):
    run: Run
    outcome: Outcome
    manifest: Manifest | None = None  # None if no piece was put in place
    repeated: bool = False
    delivery: Delivery | None = None
    earlier: Sequence[owed.Sent] = ()  # what earlier runs owed, which went first
    urls: Sequence[str] = ()  # of the folders that `delivery` is to
    acknowledgments: Sequence[str] = ()  # their names in DEST


class Runner(Struct, frozen=True):
    """Runs sources into one DEST, whose lock the caller holds. It keeps nothing from one run to the next."""

    store: Store
    send: Send | None = None  # with none, the pieces' events are not even made
    worker_count: int | None = 1  # None for as many as the work repays
    progress: Progress = lambda step, done, total: None
    notify: Notify = lambda message: None
    on_end: Callable[[str], None] = lambda run_id: None  # called while the run still counts as unfinished

    def run(self, source: Source, task: Task, sends_owed: bool = True) -> Result:
        """Whatever stops this, calling it again goes on from there."""
        return replace(self, store=self.store.as_private_as(source))._run(source, task, sends_owed)

    def catch_up(self) -> list[owed.Sent]:
        """Send what earlier runs owe, once for many runs that then need not."""
        recover.others(self.store, None, None, self.notify)
        return owed.send(self.store, self._announce, self.progress)

    def finished(self, source: Source, task: Task) -> Result | None:
        """The result of a run that has nothing left to do, whatever --overwrite says. It writes nothing."""
        store = self.store
        if store.size(layout.run(ids.run_id(source, task))) is None:
            return None
        run_id = ids.run_id(identity.identified(store, source, task), task)
        if not is_placed(store, run_id) or store.size(layout.UNFINISHED + run_id) is not None:
            return None
        with suppress(*recover.DAMAGE):  # running it mends that
            run, manifest = replace(runs.load_run(store, run_id), task=task), runs.load_manifest(store, run_id)
            outcome = runs.load_outcome(store, run)
            if outcome and not _takes_duplicates_again(manifest, task) and not _has_more_to_do(store, run):
                return Result(run, outcome, manifest, repeated=True)
        return None

    @property
    def _announce(self) -> Send:
        return self.send or (lambda events: None)

    def _run(self, source: Source, task: Task, sends_owed: bool) -> Result:
        store = self.store
        source = identity.identified(store, source, task)
        run_id = ids.run_id(source, task)
        recover.others(store, run_id, source, self.notify)
        earlier = owed.send(store, self._announce, self.progress, skip=run_id) if sends_owed else []
        recover.announce_placed(store, self._announce, skip=run_id)
        identity.note_namesake(store, source, task)
        redelivery.note(store, source, task)
        store.write(layout.UNFINISHED + run_id, b"")
        try:
            result = self._attempt_or_redo(run_id, source, task)
        except UsageError:
            raise
        except BaseException as error:
            with suppress(Exception):  # the disk may be full
                if runs.load_outcome(store, runs.load_run(store, run_id)) is None:
                    steps.fail(store, run_id, _why_stopped(error), self._announce)
            raise
        self.on_end(run_id)
        store.delete(layout.UNFINISHED + run_id)
        return replace(result, earlier=earlier)

    def _attempt_or_redo(self, run_id: str, source: Source, task: Task) -> Result:
        """If earlier work turns out to be damaged, start again from the scan, once."""
        try:
            return self._attempt(source, task)
        except recover.DAMAGE as error:
            self.notify(f"{recover.describe(error)} Cutting {source.name} again.")
            recover.redo(self.store, run_id, error)
        try:
            return self._attempt(source, task)
        except recover.DAMAGE as error:
            raise LostWork(recover.describe(error)) from error

    def _attempt(self, source: Source, task: Task) -> Result:
        store = self.store
        run, repeated = _take_up(store, source, task)
        is_unsealed = store.size(layout.manifest(run.id)) is None
        try:
            manifest = cut(store, run, self.worker_count, self.progress)
        except UsageError:
            if not has_begun(store, run):
                forget(store, run.id)
                store.delete(layout.UNFINISHED + run.id)
            raise
        except SourceError as error:
            recover.discard_work(store, run.id)
            return Result(run, steps.fail(store, run.id, str(error), self._announce))

        run = replace(run, task=task)
        if delivers := bool(recipients(store, run)):
            owed.note(store, run)
        if refusal := place(store, manifest, task.overwrite, self.notify, recover.keep_owed, just_sealed=is_unsealed):
            recover.discard_work(store, run.id)
            return Result(run, steps.fail_to_place(store, run, manifest, refusal, self._announce))
        feed.append(store, manifest)
        store.clear(layout.scratch(run.id))

        # The state machine's order. Announcing comes first, since a delivery can take hours.
        if self.send:
            steps.publish_all(store, manifest, self.send)
        delivery = None
        if delivers:
            delivery = steps.deliver(store, run, self._announce, progress=partial(self.progress, "Delivering"))
        outcome = steps.finish(store, run.id, self._announce)
        urls, answers = owed.urls_of(store, run), [piece.name for piece in acknowledgments(store, manifest)]
        return Result(run, outcome, manifest, repeated, delivery, urls=urls, acknowledgments=answers)


def why_failed(error: Exception) -> str:
    """For one source among many, whose error ends only its own run."""
    return str(error) if is_ordinary(error) else _why_stopped(error)


def _why_stopped(error: BaseException) -> str:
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


def _take_up(store: Store, source: Source, task: Task) -> tuple[Run, bool]:
    """The run, with an attempt begun if it needs one, and whether it only repeats a run whose pieces are in place."""
    run = recover.own(store, source, task)
    placed = runs.find(store, layout.placed(run.id), Placed) is not None
    manifest = runs.find(store, layout.manifest(run.id), Manifest)
    takes_again = manifest is not None and _takes_duplicates_again(manifest, task)
    repeated = is_placed(store, run.id) and not task.overwrite and not takes_again
    afresh = takes_again or (placed and not repeated and not _need_not_cut_again(store, run))
    if takes_again and task.deliver:
        Recipient(store, run, task.deliver).ledger.reset()
    if task.overwrite:
        _forget_finished_delivery(store, replace(run, task=task))
    if not repeated or _has_more_to_do(store, replace(run, task=task)):
        run = attempts.begin(store, run, task).run
    if afresh:
        recover.discard_work(store, run.id)
    return run, repeated


def _takes_duplicates_again(manifest: Manifest, task: Task) -> bool:
    return bool(manifest.duplicates) and not task.holds_duplicates


def _need_not_cut_again(store: Store, run: Run) -> bool:
    """Under --overwrite, a placed run that was killed or still owes a delivery goes on, if every piece stands."""
    if not is_placed(store, run.id) or (runs.load_outcome(store, run) and not is_owed(store, run)):
        return False
    return all_stand(store, runs.load_manifest(store, run.id))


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
        for recipient in recipients(store, run):
            recipient.ledger.reset()


def cut(store: Store, run: Run, worker_count: int | None, progress: Progress) -> Manifest:
    """The steps up to the seal."""
    if manifest := runs.find(store, layout.manifest(run.id), Manifest):
        identity.record_digest(store, run.id, None)
        return manifest if has_begun(store, run) else steps.seal(store, run.id)
    with workers.WorkerPool(worker_count) as pool:
        needs_workers = worker_count is not None or run.source.size >= limits.LARGE_SOURCE_BYTES
        may_survey = needs_workers and pool.size >= limits.SURVEY_WORKERS
        if needs_workers:
            pool.prepare(run.source.size // limits.MAX_RANGE_BYTES)  # so that they start while this process scans

        def each(title: str, step: Callable[[Store, str, int], None], numbers: Sequence[int]) -> None:
            for done, _ in enumerate(pool.each(partial(step, store, run.id), numbers), 1):
                progress(title, done, len(numbers))

        while not steps.scan(store, run.id, progress=partial(progress, "Scanning"), may_survey=may_survey):
            each("Surveying", steps.survey, steps.unsurveyed(store, run.id))
        plan = runs.load_plan(store, run.id)
        identity.record_digest(store, run.id, plan)
        each("Processing", steps.process, range(plan.ranges))
        each("Merging", steps.merge, range(plan.ranges, plan.ranges + plan.buckets))
    return steps.seal(store, run.id)
