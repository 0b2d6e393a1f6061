"""What a sealed run has to deliver, and how much of it the ledger shows as done. It needs no server."""

from collections.abc import Iterator
from itertools import count

from bytesaw import ids, jobs
from bytesaw.delivery.destination import Target
from bytesaw.delivery.ledger import Ledger, Page, batches
from bytesaw.errors import DamagedRecord
from bytesaw.events import Json
from bytesaw.jobs.base import run_fields
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Manifest, Piece, Run, decode
from bytesaw.stores.base import Store

DONE_PAGE = "done"


def target_of(run: Run) -> Target:
    assert run.task.deliver is not None
    return Target.of(run.task.deliver, run_fields(run))


def ledger_of(store: Store, run: Run) -> Ledger:
    return Ledger(store, layout.ledger(run.id, target_of(run).id))


def is_owed(store: Store, run: Run) -> bool:
    """Whether anything is left to send or to tidy. Every receipt is read, so a damaged one raises."""
    if run.task.deliver is None:
        return False
    ledger = ledger_of(store, run)
    unsettled = sum(not is_settled(page, batch) for page, batch in _pages(store, run))
    if done_file := done_file_of(store, run):
        unsettled += not is_settled(page_or_empty(ledger, DONE_PAGE), [done_file])
    return unsettled > 0 or not ledger.complete


def undelivered(store: Store, run: Run) -> Iterator[Piece]:
    return (piece for page, batch in _pages(store, run) for piece in batch if not page.has(piece))


def _pages(store: Store, run: Run) -> Iterator[tuple[Page, list[Piece]]]:
    ledger = ledger_of(store, run)
    pieces = (piece for piece, _ in files_to_deliver(store, runs.load_manifest(store, run.id)))
    for number, batch in enumerate(batches(pieces)):
        yield page_or_empty(ledger, name_of_page(number)), batch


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


def files_to_deliver(store: Store, manifest: Manifest) -> Iterator[tuple[Piece, Json]]:
    """Each file to send, with the field by which the API finds it."""
    run, indexes = manifest.run, count()
    job = jobs.get(run.task.job)
    roles = job.delivered_roles(decode(run.task.options, job.options))
    for sealed in runs.load_sealed(store, manifest):
        for piece in sealed.pieces:
            if piece.role == "piece":
                yield piece, {"pieceIndex": next(indexes)}
            elif piece.role in roles:
                yield piece, {"transactionId": ids.transaction_id(run.id, sealed.entry.range_number, piece.unit)}


def done_file_of(store: Store, run: Run) -> Piece | None:
    """A run with faults may lack pieces, so it is never called done. Nor is one that only repeats another."""
    if (name := target_of(run).done_file) is None:
        return None
    manifest = runs.load_manifest(store, run.id)
    is_duplicate = manifest.duplicates and not (
        manifest.totals.pieces.announced or manifest.totals.transactions.announced
    )
    if manifest.findings.fault_count or is_duplicate:
        return None
    return Piece(name, 0, 0, role="other")


def clear_owed(store: Store, run_id: str) -> None:
    """The run owes nothing more. The mark goes last, so that what a kill leaves behind is still found."""
    store.clear(layout.kept(run_id))
    store.delete(layout.owed(run_id))
