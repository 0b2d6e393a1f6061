"""Keeps a change of settings from delivering the old files of an inbox again.

Other settings make another run, so each run that delivers leaves a mark by which its source can find it.
"""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from bytesaw import ids
from bytesaw.pipeline import layout, runs
from bytesaw.pipeline.delivery_state import Recipient
from bytesaw.pipeline.local import identity, recover
from bytesaw.pipeline.local.place import is_placed
from bytesaw.stored import Destination, Run, Source, Task
from bytesaw.stores.base import Store


def note(store: Store, source: Source, task: Task) -> None:
    """Call this before the run starts, since another command may finish its delivery."""
    if task.deliver:
        store.create(_folder(source, task) + ids.run_id(source, task), b"")


def earlier_task(store: Store, source: Source, task: Task) -> Task | None:
    """The other task under which the source was delivered to this one's folder, unless this one has run too."""
    if task.deliver is None or task.duplicates == "allow":
        return None
    marked, own_id, found = list(_marked(store, source, task)), ids.run_id(source, task), None
    if all(ids.run_id(source, earlier) == own_id for _, earlier in marked):
        return None  # as for nearly every file, and identifying one may mean reading all of it
    for run, earlier in marked:
        with suppress(*recover.DAMAGE):
            if ids.run_id(identity.identified(store, source, earlier), earlier) != run.id:
                continue  # it had other content of the same size and time
            if ids.run_id(source, earlier) == own_id:
                return None
            if _has_delivered(store, run, task.deliver):
                found = earlier
    return found


def _marked(store: Store, source: Source, task: Task) -> Iterator[tuple[Run, Task]]:
    """Each run that has left a mark, with `task` under that run's settings."""
    folder = _folder(source, task)
    for key in store.keys(folder):
        if run := runs.find_sound(store, layout.run(key.removeprefix(folder)), Run):
            yield run, replace(task, options=run.task.options, encoding=run.task.encoding, overwrite=False)


def _has_delivered(store: Store, run: Run, destination: Destination) -> bool:
    """A run with a fault, or with nothing to show, may be just what the new settings mend."""
    if not is_placed(store, run.id):
        return False
    recipient = Recipient(store, run, destination)
    manifest = recipient.manifest
    had_content = manifest.duplicates or manifest.totals.any_announced
    return bool(had_content) and not manifest.findings.fault_count and not recipient.is_owed()


def _folder(source: Source, task: Task) -> str:
    return layout.delivered(ids.digest(source.url, source.size, source.version, task.job)[:20])
