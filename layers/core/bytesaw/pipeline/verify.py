"""Checks what is in a store against its runs' manifests. It writes nothing."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

from msgspec import DecodeError

from bytesaw import checksum
from bytesaw.pipeline import claims, holds, layout, place, runs
from bytesaw.records import Manifest, Piece, Receipt, Run, decode
from bytesaw.storage.base import Store


@dataclass
class Checked:
    runs: int = 0
    files: int = 0
    size: int = 0
    replaced: int = 0  # files that a later run overwrote or removed
    failed: int = 0  # runs whose last attempt did
    running: int = 0  # in the stack


def verify(store: Store, checked: Checked) -> Iterator[str]:
    """Every problem, as it is found."""
    turns: list[tuple[int, str]] = []
    for run_id in _run_ids(store):
        try:
            turn = yield from _standing(store, run_id, checked)
        except (DecodeError, FileNotFoundError):
            yield f"{layout.records(run_id)}: the run's records are damaged or missing."
            continue
        if turn is not None:
            turns.append((turn, run_id))
    turns.sort(reverse=True)
    later: set[int] = set()  # hashes keep a million names small
    for position, (turn, run_id) in enumerate(turns, 1):
        checked.runs += 1
        try:
            manifest = runs.load_manifest(store, run_id)
            lists = store.keys(layout.retired(run_id))
            retired = {hash(piece.name) for key in lists for piece in claims.read_list(store, key)}
        except (DecodeError, FileNotFoundError):
            yield f"{layout.manifest(run_id)}: damaged or missing."
            continue
        for found in _announced(store, manifest):
            if isinstance(found, str):
                yield found
                continue
            key = (manifest.run.prefix or "") + found.name
            if hash(key) in later or hash(key) in retired:
                checked.replaced += 1
                continue
            if turn and position < len(turns):
                later.add(hash(key))
            checked.files += 1
            checked.size += found.size
            if not place.has_content(store, key, found):
                yield f"{key}: {_difference(store.size(key), found)}"


def _run_ids(store: Store) -> list[str]:
    """From the index too, so that a run whose records are gone is noticed."""
    found = {parsed[1] for key in store.keys(layout.STARTED) if (parsed := layout.parse_started(key))}
    for key in store.keys(layout.RUNS):
        run_id, is_folder, _ = key.removeprefix(layout.RUNS).partition("/")
        if is_folder:
            found.add(run_id)
    return sorted(found)


def _standing(store: Store, run_id: str, checked: Checked) -> Generator[str, None, int | None]:
    """Gives the run's turn, 0 if it has a prefix to itself, or None if it vouches for no piece."""
    run: Run = runs.load_run(store, run_id)
    outcome = runs.load_outcome(store, run)
    checked.failed += bool(outcome and outcome.failed)
    if run.prefix is not None:
        checked.running += outcome is None
        sealed = (outcome and outcome.sealed) or store.size(layout.manifest(run_id)) is not None
        return 0 if sealed else None
    placed = runs.find(store, layout.placed(run_id), claims.Placed)
    half_placed = not placed and place.has_begun(store, run) and store.size(layout.manifest(run_id)) is not None
    if outcome is None or half_placed:
        yield f"{run.source.name}: run {run_id} has not finished. If it was stopped, run the same command again."
    elif not placed and not outcome.failed:
        yield f"{layout.placed(run_id)}: missing."
    return placed.turn if placed else None


def _announced(store: Store, manifest: Manifest) -> Iterator[Piece | str]:
    """The pieces of each sound receipt, and the problems with the receipts."""
    position = written = pieces = transactions = size = 0
    sound = tiled = True
    for entry in manifest.receipts:
        key = layout.receipt(manifest.run.id, entry.item)
        data = None if store.size(key) is None else store.read(key)
        if data is None or checksum.crc32(data) != entry.crc32:
            sound = False
            yield f"{key}: {'missing' if data is None else 'changed'}, so its {entry.files:,} file(s) were not checked."
            continue
        receipt = decode(data, Receipt)
        kept = holds.announced(receipt, manifest.findings.holds)
        tiled &= (receipt.start, len(kept), pieces) == (position, entry.files, entry.first_piece)
        position = receipt.end
        written += sum(piece.records for piece in kept)
        size += sum(piece.size for piece in kept)
        pieces += sum(piece.role == "piece" for piece in kept)
        transactions += sum(piece.role == "transaction" for piece in kept)
        yield from kept
    counts, totals = manifest.findings.counts, manifest.totals
    stated = (counts.written, manifest.output_bytes, totals.pieces.announced, totals.transactions.announced)
    balanced = counts.read == counts.written + counts.filtered + counts.rejected
    if sound and not (tiled and balanced and stated == (written, size, pieces, transactions)):
        yield f"{layout.manifest(manifest.run.id)}: the counts do not add up."


def _difference(size: int | None, piece: Piece) -> str:
    if size is None:
        return "missing."
    if size != piece.size:
        return f"changed: it has {size:,} bytes, not {piece.size:,}."
    return "changed: its checksum differs."
