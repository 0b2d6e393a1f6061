"""Deliveries that command-line runs have not finished: finding them, keeping their pieces, and sending them.

Everything here that writes needs DEST's lock.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from bytesaw.errors import DamagedRecord, UsageError
from bytesaw.events import Send
from bytesaw.pipeline import layout, owed_keys
from bytesaw.pipeline import runs as records
from bytesaw.pipeline.contents import has_content
from bytesaw.pipeline.local import place
from bytesaw.pipeline.newer import Newer
from bytesaw.pipeline.steps import delivering, publishing
from bytesaw.stored import Delivery, Destination, Outcome, Run, encode
from bytesaw.stores.base import Store
from bytesaw.stores.folder import FolderStore

_UNREADABLE = (DamagedRecord, FileNotFoundError)


@dataclass(frozen=True)
class Sent:
    run: Run
    outcome: Outcome
    delivery: Delivery


def note(store: Store, run: Run) -> None:
    """Mark that the run may owe. The mark holds the destination, so that a repeat with none does not drop it."""
    store.write(owed_keys.mark(run.id), encode(run.task.deliver))
    store.delete(owed_keys.given_up(run.id))


def runs(store: Store) -> list[Run]:
    """The placed runs that still owe something, oldest first. It writes nothing."""
    found = []
    for run_id in _candidates(store):
        with suppress(*_UNREADABLE):
            if run := _owing(store, run_id):
                found.append(run)
    return sorted(found, key=lambda run: (run.started_at, run.id))


def unreadable(store: Store) -> list[str]:
    """The ids of marked runs whose records no longer say what they owe. It writes nothing."""
    found = []
    for run_id in _marked(store):
        try:
            # A run that once tried to deliver was placed then.
            if not _owing(store, run_id) and not place.is_placed(store, run_id) and _has_tried(store, run_id):
                found.append(run_id)
        except _UNREADABLE:
            found.append(run_id)
    return found


def send(
    store: Store, announce: Send, progress: Callable[[str, int, int], None], skip: str | None = None
) -> list[Sent]:
    """Send what the runs other than `skip` owe, oldest first. Each gets a new attempt and its outcome."""
    sent = []
    unreachable: delivering.Failures = {}
    for owing in _update_marks(store):
        if owing.id != skip:
            with suppress(*_UNREADABLE):  # `unreadable` names it, and it must not block the others
                run = records.next_attempt(store, records.load_run(store, owing.id), owing.task)
                shown = partial(progress, "Delivering")
                delivery = delivering.deliver(store, run, announce, progress=shown, unreachable=unreachable)
                assert delivery is not None  # there is no time limit
                sent.append(Sent(run, publishing.finish(store, run.id, announce), delivery))
    if sent:
        store.sync()
    return sent


def set_aside(store: Store, skip: str) -> None:
    """Keep the undelivered pieces of the runs other than `skip` where --overwrite does not reach them."""
    owing = [run for run in runs(store) if run.id != skip]
    if (own := records.find(store, layout.run(skip), Run)) and own.task.deliver:
        Newer(store, own, delivering.target_of(own).id).keep()  # it may itself be an old run's retry
    for run in owing:
        Newer(store, run, delivering.target_of(run).id).keep()
        for piece in delivering.undelivered(store, run):
            kept = owed_keys.kept_piece(run.id, piece.name)
            if store.size(kept) is None and has_content(store, piece.name, piece):
                _keep(store, piece.name, kept)
    if owing:
        store.sync()


def redirect(store: Store, run: Run, destination: Destination) -> None:
    """Change where, or how, the rest of a run is to be delivered."""
    task = replace(run.task, deliver=destination)
    note(store, records.next_attempt(store, records.load_run(store, run.id), task))


def give_up(store: Store, run_id: str) -> None:
    """The run no longer owes anything. Its pieces in DEST stay, and those that were set aside go."""
    if run_id not in {*(run.id for run in runs(store)), *unreadable(store)}:
        raise UsageError(f"No run {run_id!r} owes a delivery. `bytesaw verify` names those that do.")
    store.write(owed_keys.given_up(run_id), b"")
    owed_keys.clear(store, run_id)
    store.sync()


def _has_tried(store: Store, run_id: str) -> bool:
    return any(any(store.keys(layout.run_folder(run_id) + folder)) for folder in ("deliveries/", "ledgers/"))


def _marked(store: Store) -> list[str]:
    return [key.removeprefix(owed_keys.MARKS) for key in store.keys(owed_keys.MARKS) if key != owed_keys.INDEXED]


def _candidates(store: Store) -> Iterator[str]:
    marked = _marked(store)
    yield from marked
    if store.size(owed_keys.INDEXED) is None:
        started = filter(None, map(layout.parse_started, store.keys(layout.STARTED)))
        yield from {run_id for _, run_id in started}.difference(marked)


def _owing(store: Store, run_id: str) -> Run | None:
    """The run, with the destination that it owes."""
    if not place.is_placed(store, run_id) or store.size(owed_keys.given_up(run_id)) is not None:
        return None
    run = records.load_run(store, run_id)
    if run.task.deliver is None:
        run = replace(run, task=replace(run.task, deliver=records.find(store, owed_keys.mark(run_id), Destination)))
    return run if delivering.is_owed(store, run) else None


def _update_marks(store: Store) -> list[Run]:
    """Mark the runs that owe, which it gives, and unmark those that are delivered or forgotten."""
    owing = runs(store)
    if store.size(owed_keys.INDEXED) is None:
        for run in owing:
            note(store, run)
        if owing:
            store.sync()
        store.write(owed_keys.INDEXED, b"")
    for run_id in set(_marked(store)).difference(run.id for run in owing):
        with suppress(*_UNREADABLE):
            forgotten = next(store.keys(layout.run_folder(run_id)), None) is None
            if forgotten or (place.is_placed(store, run_id) and not _owing(store, run_id)):
                owed_keys.clear(store, run_id)
    return owing


def _keep(store: Store, key: str, kept: str) -> None:
    if not isinstance(store, FolderStore):
        store.write(kept, store.chunks(key))
        return
    piece, copy = store.root / key, store.root / kept
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(piece, copy)
    except OSError:  # not every file system has hard links
        _copy(piece, copy)


def _copy(piece: Path, copy: Path) -> None:
    """The copy is whole or absent, and never has a wider mode than the piece."""
    draft = copy.with_suffix(".partial")
    draft.touch(0o600)
    shutil.copyfile(piece, draft)
    with draft.open("ab") as file:
        os.fsync(file.fileno())
    shutil.copymode(piece, draft)
    draft.replace(copy)
