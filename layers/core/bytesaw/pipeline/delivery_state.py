"""What a sealed run has to deliver, to whom, and how much of it the ledgers show as done. It needs no server."""

import dataclasses
from collections.abc import Iterator
from functools import cached_property
from itertools import count

from msgspec.structs import replace

from bytesaw import ids, jobs
from bytesaw.delivery.destination import Target
from bytesaw.delivery.ledger import Ledger, Page, batches
from bytesaw.errors import DamagedRecord
from bytesaw.events import Json
from bytesaw.jobs.base import run_fields
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Destination, Manifest, Piece, Run, decode, encode
from bytesaw.stores.base import Store

DONE_PAGE = "done"


@dataclasses.dataclass(frozen=True)
class Recipient:
    """One destination of one run: the task's takes the pieces, and a named one the acknowledgments that name it."""

    store: Store
    run: Run
    destination: Destination
    name: str | None = None

    @property
    def takes_pieces(self) -> bool:
        return self.name is None

    @cached_property
    def target(self) -> Target:
        target = Target.of(self.destination, run_fields(self.run))
        # With the run's id in its name, an acknowledgment never meets an earlier one that is still to be collected.
        return target if self.takes_pieces else dataclasses.replace(target, done_file=None, tag=self.run.id)

    @cached_property
    def id(self) -> str:
        """Recipients that share a folder still have a ledger each."""
        return self.target.id if self.takes_pieces else ids.digest(self.target.id, self.name)[:20]

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.store, layout.ledger(self.run.id, self.id))

    @cached_property
    def manifest(self) -> Manifest:
        return runs.load_manifest(self.store, self.run.id)

    def files(self) -> Iterator[tuple[Piece, Json]]:
        """Each file to send, with the field by which the API finds it."""
        if self.takes_pieces:
            return _pieces(self.store, self.manifest)
        named = (piece for piece in acknowledgments(self.store, self.manifest) if piece.key == self.name)
        return ((piece, {"acknowledgmentIndex": piece.index}) for piece in named)

    def done_file(self) -> Piece | None:
        """A run with faults may lack pieces, so it is never called done. Nor is one that only repeats another."""
        if (name := self.target.done_file) is None:
            return None
        is_duplicate = self.manifest.duplicates and not self.manifest.totals.any_announced
        if self.manifest.findings.fault_count or is_duplicate:
            return None
        return Piece(name, 0, 0, role="other")

    def is_owed(self) -> bool:
        """Whether anything is left to send or to tidy. Every receipt is read, so a damaged one raises."""
        unsettled = sum(not is_settled(page, batch) for page, batch in self._pages())
        if done_file := self.done_file():
            unsettled += not is_settled(page_or_empty(self.ledger, DONE_PAGE), [done_file])
        return unsettled > 0 or not self.ledger.complete

    def undelivered(self) -> Iterator[Piece]:
        return (piece for page, batch in self._pages() for piece in batch if not page.has(piece))

    def _pages(self) -> Iterator[tuple[Page, list[Piece]]]:
        for number, batch in enumerate(batches(piece for piece, _ in self.files())):
            yield page_or_empty(self.ledger, name_of_page(number)), batch


def recipients(store: Store, run: Run) -> list[Recipient]:
    """Those of a sealed run, with the one for its pieces first."""
    found = [Recipient(store, run, run.task.deliver)] if run.task.deliver else []
    job = jobs.get(run.task.job)
    if others := job.other_destinations(decode(run.task.options, job.options)):
        named = {piece.key for piece in acknowledgments(store, runs.load_manifest(store, run.id))}
        others = others | _changed_destinations(store, run)
        found += [Recipient(store, run, others[name], name) for name in sorted(others) if name in named]
    return found


def change_destination(store: Store, run: Run, name: str, destination: Destination) -> None:
    """The job's options are part of the run's identity, so a change to a destination in them is kept beside them."""
    store.write(layout.changed_destinations(run.id), encode(_changed_destinations(store, run) | {name: destination}))


def _changed_destinations(store: Store, run: Run) -> dict[str, Destination]:
    return runs.find(store, layout.changed_destinations(run.id), dict[str, Destination]) or {}


def is_owed(store: Store, run: Run) -> bool:
    return sum(recipient.is_owed() for recipient in recipients(store, run)) > 0


def with_owed_destination(store: Store, run: Run) -> Run:
    """A repeat that names no destination for the pieces leaves the run owing the one in its mark."""
    if run.task.deliver or store.size(key := layout.owed(run.id)) is None or store.read(key) == encode(None):
        return run
    return replace(run, task=replace(run.task, deliver=runs.read(store, key, Destination)))


def acknowledgments(store: Store, manifest: Manifest) -> list[Piece]:
    if not runs.concludes(manifest.run):
        return []
    last = runs.load_sealed(store, manifest, manifest.receipts[-1:])
    return [piece for sealed in last for piece in sealed.pieces if piece.role == "acknowledgment"]


def name_of_page(number: int) -> str:
    return f"{number:06}"


def page_or_empty(ledger: Ledger, name: str) -> Page:
    """A damaged page vouches for nothing."""
    try:
        return ledger.load(name)
    except DamagedRecord:
        return Page()


def is_settled(page: Page, pieces: list[Piece]) -> bool:
    return all(map(page.has, pieces)) and not page.untidy


def _pieces(store: Store, manifest: Manifest) -> Iterator[tuple[Piece, Json]]:
    run, indexes = manifest.run, count()
    job = jobs.get(run.task.job)
    roles = job.delivered_roles(decode(run.task.options, job.options))
    for sealed in runs.load_sealed(store, manifest):
        for piece in sealed.pieces:
            if piece.role == "piece":
                yield piece, {"pieceIndex": next(indexes)}
            elif piece.role in roles:
                yield piece, {"transactionId": ids.transaction_id(run.id, sealed.entry.range_number, piece.unit)}


def clear_owed(store: Store, run_id: str) -> None:
    """The run owes nothing more. The mark goes last, so that what a kill leaves behind is still found."""
    store.clear(layout.kept(run_id))
    store.delete(layout.owed(run_id))
