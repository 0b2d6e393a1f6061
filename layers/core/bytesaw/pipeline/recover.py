"""Tidies up after runs that were stopped. It needs DEST's lock, under which every other unfinished run is dead."""

from bytesaw.errors import UsageError
from bytesaw.pipeline import feed, layout, place, runs, steps
from bytesaw.records import Manifest, Run, Source
from bytesaw.storage import folder
from bytesaw.storage.base import Store


def others(store: Store, run_id: str, source: Source) -> None:
    """A dead run of another file keeps its work, to be resumed. One of this file, or of a changed one, does not."""
    for key in list(store.keys(layout.UNFINISHED)):
        if (other := key.removeprefix(layout.UNFINISHED)) == run_id:
            continue
        if run := runs.find(store, layout.run(other), Run):
            _finish_placing(store, run)
            if run.source.url != source.url and not _has_changed(run.source):
                continue
            _abandon(store, run)
        else:
            place.forget(store, other)
        store.delete(key)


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


def _finish_placing(store: Store, run: Run) -> None:
    """Half of a run's pieces must not be mixed with another's."""
    manifest = runs.find(store, layout.manifest(run.id), Manifest)
    if manifest and place.has_begun(store, run) and not place.place(store, manifest, run.task.overwrite):
        feed.append(store, manifest)


def _abandon(store: Store, run: Run) -> None:
    if not place.has_begun(store, run) and store.size(layout.outcome(run.id, 1)) is None:
        place.forget(store, run.id)
        return
    if not place.is_placed(store, run.id):
        discard_work(store, run.id)
    store.clear(layout.scratch(run.id))
    steps.fail(store, run.id, "The run was stopped, and its source or options have changed since.", lambda events: None)


def _has_changed(source: Source) -> bool:
    try:
        return source.url.startswith("file://") and folder.find(source.url).version != source.version
    except UsageError:
        return True
