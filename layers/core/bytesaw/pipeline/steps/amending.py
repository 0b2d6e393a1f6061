"""Takes what is held back or duplicate out of pieces that hold several units, so that it spoils none of the others."""

from collections.abc import Iterator

from msgspec.structs import replace

from bytesaw import checksum, jobs
from bytesaw.errors import LostWork
from bytesaw.jobs.base import Amendment, Verdicts
from bytesaw.pipeline import layout
from bytesaw.stored import Piece, Run, encode
from bytesaw.stores.base import Store, lines_of


def amend(store: Store, run: Run, verdicts: Iterator[Verdicts]) -> bool:
    """Says whether there was anything to take out or put in."""
    any_amended = False
    for amendment in jobs.get(run.task.job).amendments(run, store, map(_unless_stale, verdicts)):
        receipt = amendment.receipt
        key_of = layout.piece_keys(run, receipt.range_number)
        pieces = [
            _rewritten(store, key_of(number, piece.name), piece, amendment) if piece.role == "piece" else piece
            for number, piece in enumerate(receipt.pieces)
        ]
        amended = replace(receipt, pieces=pieces, omitted=amendment.omitted, amended_in=run.attempt)
        store.write(layout.receipt(run.id, receipt.range_number), encode(amended))
        any_amended = True
    return any_amended


def _unless_stale(verdicts: Verdicts) -> Verdicts:
    if not all(map(verdicts.is_held, verdicts.receipt.omitted)):
        raise LostWork("A transaction that was left out as a duplicate is no longer one.")
    return verdicts


def _rewritten(store: Store, key: str, piece: Piece, amendment: Amendment) -> Piece:
    """A piece with nothing left keeps its first unit, which is withheld, and so the piece is too."""
    size = crc32 = lines = 0
    first: int | None = None

    def chunks() -> Iterator[bytes]:
        nonlocal size, crc32, lines, first
        for unit, text in amendment.rewrite(lines_of(store, key)):
            size, crc32, lines = size + len(text), checksum.crc32(text, crc32), lines + text.endswith(b"\n")
            first = unit if first is None else first
            yield text

    store.write(key, chunks())
    return replace(piece, size=size, crc32=crc32, items=lines, unit=piece.unit if first is None else first)
