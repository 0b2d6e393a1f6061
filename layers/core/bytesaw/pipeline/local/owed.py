"""Deliveries that command-line runs have not finished: finding them, keeping their pieces, and sending them.

Everything here that writes needs DEST's lock.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from bytesaw.errors import DamagedRecord, UsageError
from bytesaw.events import Send
from bytesaw.pipeline import attempts, delivery_state, layout, runs
from bytesaw.pipeline.delivery_state import Recipient
from bytesaw.pipeline.intact import has_content
from bytesaw.pipeline.local import place
from bytesaw.pipeline.newer_runs import NewerRuns
from bytesaw.pipeline.steps import delivering, publishing
from bytesaw.stored import Delivery, Destination, Outcome, Run, encode
from bytesaw.stores.base import Store
from bytesaw.stores.folder import FolderStore

_UNREADABLE = (DamagedRecord, FileNotFoundError)


class Sent(Struct, frozen=True):
    run: Run
    outcome: Outcome
    delivery: Delivery
    urls: list[str]


def note(store: Store, run: Run) -> None:
    """Mark that the run may owe. The mark holds the destination, so that a repeat with none does not drop it."""
    store.write(layout.owed(run.id), encode(delivery_state.with_owed_destination(store, run).task.deliver))
    store.delete(layout.given_up(run.id))


def urls_of(store: Store, run: Run) -> list[str]:
    return list(dict.fromkeys(recipient.target.url() for recipient in delivery_state.recipients(store, run)))


def owing_runs(store: Store) -> list[Run]:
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
    unreachable: delivering.LoginFailures = {}
    for owing in _update_marks(store):
        if owing.id != skip:
            with suppress(*_UNREADABLE):  # `unreadable` names it, and it must not block the others
                run = attempts.begin(store, runs.load_run(store, owing.id), owing.task).run
                shown = partial(progress, "Delivering")
                delivery = delivering.deliver(store, run, announce, progress=shown, unreachable=unreachable)
                assert delivery is not None  # there is no time limit
                _publish_if_unannounced(store, run, announce)
                sent.append(Sent(run, publishing.finish(store, run.id, announce), delivery, urls_of(store, run)))
    if sent:
        store.sync()
    return sent


def set_aside(store: Store, skip: str) -> None:
    """Keep the undelivered pieces of the runs other than `skip` where --overwrite does not reach them."""
    owing = [run for run in owing_runs(store) if run.id != skip]
    if (own := runs.find(store, layout.run(skip), Run)) and own.task.deliver:
        NewerRuns(store, own, Recipient(store, own, own.task.deliver).id).keep()  # it may be an old run's retry
    for recipient in (recipient for run in owing for recipient in delivery_state.recipients(store, run)):
        if recipient.takes_pieces:
            NewerRuns(store, recipient.run, recipient.id).keep()
        for piece in recipient.undelivered():
            kept = layout.kept_piece(recipient.run.id, piece.name)
            if store.size(kept) is None and has_content(store, piece.name, piece):
                _keep(store, piece.name, kept)
    if owing:
        store.sync()


def redirect(recipient: Recipient, destination: Destination) -> None:
    """Change where, or how, the rest of a recipient's files is to be delivered."""
    store, run = recipient.store, recipient.run
    if recipient.name is not None:
        delivery_state.change_destination(store, run, recipient.name, destination)
        return
    task = replace(run.task, deliver=destination)
    note(store, attempts.begin(store, runs.load_run(store, run.id), task).run)


def owes_nothing(run_id: str) -> UsageError:
    return UsageError(f"No run {run_id!r} owes a delivery. `bytesaw verify` names those that do.")


def give_up(store: Store, run_id: str) -> None:
    """The run no longer owes anything. Its pieces in DEST stay, and those that were set aside go."""
    if run_id not in {*(run.id for run in owing_runs(store)), *unreadable(store)}:
        raise owes_nothing(run_id)
    store.write(layout.given_up(run_id), b"")
    delivery_state.clear_owed(store, run_id)
    store.sync()


def _publish_if_unannounced(store: Store, run: Run, announce: Send) -> None:
    """A run that was stopped may not have announced its pieces. Do so, unless they have changed since."""
    for key in store.keys(layout.outcomes(run.id)):
        outcome = runs.find_sound(store, key, Outcome)
        if outcome and outcome.sealed and all(fault.code != "UNKNOWN_ERROR" for fault in outcome.faults):
            return  # that attempt got as far as `finish`
    manifest = runs.load_manifest(store, run.id)
    if place.all_stand(store, manifest):
        publishing.publish_all(store, manifest, announce)


def _has_tried(store: Store, run_id: str) -> bool:
    return any(store.keys(layout.deliveries(run_id))) or any(store.keys(layout.ledgers(run_id)))


def _marked(store: Store) -> list[str]:
    return [key.removeprefix(layout.OWED) for key in store.keys(layout.OWED) if key != layout.OWED_INDEXED]


def _candidates(store: Store) -> Iterator[str]:
    marked = _marked(store)
    yield from marked
    if store.size(layout.OWED_INDEXED) is None:
        started = filter(None, map(layout.parse_started, store.keys(layout.STARTED)))
        yield from {run_id for _, run_id in started}.difference(marked)


def _owing(store: Store, run_id: str) -> Run | None:
    """The run, with the destination that it owes."""
    if not place.is_placed(store, run_id) or store.size(layout.given_up(run_id)) is not None:
        return None
    run = delivery_state.with_owed_destination(store, runs.load_run(store, run_id))
    return run if delivery_state.is_owed(store, run) else None


def _update_marks(store: Store) -> list[Run]:
    """Mark the runs that owe, which it gives, and unmark those that are delivered or forgotten."""
    owing = owing_runs(store)
    if store.size(layout.OWED_INDEXED) is None:
        for run in owing:
            note(store, run)
        if owing:
            store.sync()
        store.write(layout.OWED_INDEXED, b"")
    for run_id in set(_marked(store)).difference(run.id for run in owing):
        with suppress(*_UNREADABLE):
            forgotten = next(store.keys(layout.run_folder(run_id)), None) is None
            if forgotten or (place.is_placed(store, run_id) and not _owing(store, run_id)):
                delivery_state.clear_owed(store, run_id)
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


def label(run: Run) -> str:
    """A daily file has the same name every day, so its time tells which run this is."""
    return f"{run.source.name} (run {run.id}, of {run.started_at[:16].replace('T', ' ')} UTC)"
