"""Tidies up after runs that were stopped. It needs DEST's lock, under which every other unfinished run is dead."""

from contextlib import suppress

from msgspec import DecodeError, Raw
from msgspec.structs import replace

from bytesaw import ids
from bytesaw.errors import DamagedRecord, LostWork, UsageError
from bytesaw.events import Send, now
from bytesaw.pipeline import attempts, duplicates, feed, layout, runs, steps
from bytesaw.pipeline.local import owed, place
from bytesaw.sources import local_file
from bytesaw.stored import Manifest, Run, Source, Task, decode, encode
from bytesaw.stores.base import Store

# What a step raises when a record or a scratch file is not as an earlier step left it.
DAMAGE = (DamagedRecord, LostWork, FileNotFoundError, DecodeError)


def others(store: Store, run_id: str | None, source: Source | None, notify: place.Notify) -> None:
    """A dead run of another file keeps its work, to be resumed. One of this file, or of a changed one, does not."""
    for key in list(store.keys(layout.UNFINISHED)):
        if (other := key.removeprefix(layout.UNFINISHED)) == run_id:
            continue
        try:
            if _can_resume(store, other, source, notify):
                continue
        except (*DAMAGE, PermissionError) as error:
            notify(f"The stopped run {other} cannot go on. {describe(error)} Run its command again to redo it.")
            if isinstance(error, PermissionError):
                continue
            _drop_damaged(store, other, error)
        store.delete(key)


def announce_placed(store: Store, send: Send, skip: str) -> None:
    """Finish the stopped runs whose pieces are in place. Otherwise a copy of their source would send them again."""
    for key in list(store.keys(layout.UNFINISHED)):
        run_id = key.removeprefix(layout.UNFINISHED)
        if run_id != skip and place.is_placed(store, run_id) and not duplicates.is_announced(store, run_id):
            with suppress(*DAMAGE, PermissionError):  # `others` has named it
                run = runs.load_run(store, run_id)
                private = store.as_private_as(run.source)
                attempts.begin(private, run, run.task)
                steps.publish_all(private, runs.load_manifest(store, run_id), send)
                steps.finish(private, run_id, send)


def own(store: Store, source: Source, task: Task) -> Run:
    """Start the run, or take up the one that is there, with what is known of its source today."""
    run_id = ids.run_id(source, task)
    has_folder = next(store.keys(layout.run_folder(run_id)), None) is not None
    if has_folder and runs.find_sound(store, layout.run(run_id), Run) is None:
        store.write(layout.run(run_id), encode(_rebuilt(store, run_id, source, task)))
    run = steps.start(store, source, task)
    if source.digest is None and source.stamp == run.source.stamp:
        source = replace(source, digest=run.source.digest)  # its scan has given it one since
    if run.source != source:
        if run.source.digest != source.digest and not place.is_placed(store, run_id):
            discard_work(store, run_id)  # with no digest, nothing shows that the work was done on this content
        run = replace(run, source=source)
        store.write(layout.run(run_id), encode(run))
    return run


def redo(store: Store, run_id: str, error: Exception) -> None:
    """After damage, make the next attempt start from the scan. What was delivered stays delivered."""
    discard_work(store, run_id)
    for key in list(store.keys(layout.run_folder(run_id))):
        named = isinstance(error, DamagedRecord) and key == error.key
        if not key.startswith(layout.ledgers(run_id)) and (named or _is_torn(store, key)):
            store.delete(key)


def keep_owed(store: Store, skip: str) -> set[str]:
    owed.set_aside(store, skip)
    return {*(run.id for run in owed.owing_runs(store)), *owed.unreadable(store)}


def describe(error: BaseException) -> str:
    """Never a decoder's message, which may quote what it failed on."""
    if isinstance(error, DamagedRecord | LostWork):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or error}: {error.strerror or 'missing'}."
    return "A record of its work is damaged."


def discard_work(store: Store, run_id: str) -> None:
    """Keep the run and its outcomes, but make the next attempt start from the scan.

    Each record goes before those that it vouches for, so that a kill in between leaves a state that resumes.
    """
    store.delete(layout.manifest(run_id))
    store.clear(layout.receipts(run_id))
    store.delete(layout.plan(run_id))
    store.clear(layout.scratch(run_id))
    store.clear(layout.retired(run_id))
    store.delete(layout.placed(run_id))


def _can_resume(store: Store, run_id: str, source: Source | None, notify: place.Notify) -> bool:
    run = runs.find(store, layout.run(run_id), Run)
    if run is None:
        if store.size(layout.placed(run_id)) is None:
            place.forget(store, run_id)
        return False
    store = store.as_private_as(run.source)
    is_replaced = source is not None and run.source.url == source.url
    if _finish_placing(store, run, notify) and not is_replaced and not _has_changed(run.source):
        return True
    _abandon(store, run)
    return False


def _finish_placing(store: Store, run: Run, notify: place.Notify) -> bool:
    """Half of a run's pieces must not be mixed with another's. False if they cannot all be placed."""
    manifest = runs.find(store, layout.manifest(run.id), Manifest)
    if manifest is None or not place.has_begun(store, run):
        return True
    if refusal := place.place(store, manifest, run.task.overwrite, notify, keep_owed):
        notify(f"The stopped run of {run.source.name} cannot go on. {refusal.message}")
        return False
    feed.append(store, manifest)
    return True


def _drop_damaged(store: Store, run_id: str, error: Exception) -> None:
    if place.is_placed(store, run_id):
        return  # its pieces stand, and `verify` names the damage
    redo(store, run_id, error)
    if run := runs.find(store, layout.run(run_id), Run):
        _abandon(store.as_private_as(run.source), run)


def _rebuilt(store: Store, run_id: str, source: Source, task: Task) -> Run:
    """The index still knows when the run began, which {date} in its names depends on."""
    listed = layout.parse_started(runs.listing_of(store, run_id) or "")
    attempt = max(map(layout.parse_outcome, store.keys(layout.outcomes(run_id))), default=1)
    started_at = layout.started_at(listed[0]) if listed else now()
    return Run(id=run_id, source=replace(source, digest=None), task=task, started_at=started_at, attempt=attempt)


def _is_torn(store: Store, key: str) -> bool:
    try:
        if key.endswith(".json"):
            decode(store.read(key), Raw)
    except DecodeError:
        return True
    return False


def _abandon(store: Store, run: Run) -> None:
    if not place.has_begun(store, run) and store.size(layout.outcome(run.id, 1)) is None:
        place.forget(store, run.id)
        return
    if not place.is_placed(store, run.id):
        discard_work(store, run.id)
    store.clear(layout.scratch(run.id))
    steps.fail(store, run.id, "The run was stopped, and cannot go on as it began. Run it again.", lambda events: None)


def _has_changed(source: Source) -> bool:
    try:
        return local_file.is_local(source) and local_file.find(source.url).version != source.version
    except UsageError:
        return True
