"""Checks what is in a store against its runs' manifests. It writes nothing."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from bytesaw import checksum
from bytesaw.errors import DamagedRecord
from bytesaw.findings import and_more
from bytesaw.pipeline import layout, runs, series
from bytesaw.pipeline.balance import Balance
from bytesaw.pipeline.intact import has_content
from bytesaw.pipeline.local import owed, place
from bytesaw.pipeline.local.turns import Placed
from bytesaw.pipeline.name_set import NameSet
from bytesaw.stored import Delivery, Manifest, Outcome, Piece, Placement, Receipt, Run, decode
from bytesaw.stores.base import Store

_REDO = "Run its command again to redo it."


@dataclass
class Checked:
    runs: int = 0
    files: int = 0
    size: int = 0
    replaced: int = 0  # files that a later run overwrote or removed
    running: int = 0  # in the stack
    # Of each run that failed or had duplicates, when it started and what happened. DEST is sound all the same.
    withheld: list[tuple[str, str]] = field(default_factory=list)


def verify(store: Store, checked: Checked) -> Iterator[str]:
    """Every problem, as it is found."""
    turns: list[tuple[int, str]] = []
    for run_id in _run_ids(store):
        try:
            turn = yield from _standing(store, run_id, checked)
        except (DamagedRecord, FileNotFoundError):
            yield f"{layout.run_folder(run_id)}: the run's records are damaged or missing. {_REDO}"
            continue
        if turn is not None:
            turns.append((turn, run_id))
    turns.sort(reverse=True)
    with NameSet() as later:
        for turn, run_id in turns:
            checked.runs += 1
            try:
                yield from _pieces(store, runs.load_manifest(store, run_id), later, turn > 0, checked)
            except (DamagedRecord, FileNotFoundError) as error:
                key = error.key if isinstance(error, DamagedRecord) else layout.manifest(run_id)
                yield f"{key}: damaged or missing. {_REDO}"
    for run in owed.owing_runs(store):
        problem = f"{owed.label(run)} has not been delivered in full."
        yield f"{problem} {_why_owed(store, run)} `bytesaw deliver` sends the rest."
    for run_id in owed.unreadable(store):
        yield f"Run {run_id} may owe a delivery, but its records are damaged. {_REDO}"


def _why_owed(store: Store, run: Run) -> str:
    delivery = runs.find_sound(store, layout.delivery(run.id, run.attempt), Delivery)
    if delivery is None or not delivery.findings.faults:
        return "Its last attempt was stopped, or did not try to deliver."
    return f"The last attempt said: {delivery.findings.faults[0].message}{and_more(delivery.findings.fault_count)}"


def _pieces(store: Store, manifest: Manifest, later: NameSet, shares_dest: bool, checked: Checked) -> Iterator[str]:
    """`later` has the names that runs placed after this one, and takes in this run's."""
    lists = store.keys(layout.retired(manifest.run.id))
    with NameSet(piece.name for key in lists for piece in series.read_list(store, key)) as retired:
        for found in _announced(store, manifest):
            if isinstance(found, str):
                yield found
                continue
            key = manifest.run.piece_key(found.name)
            if shares_dest and (key in retired or not later.add(key)):
                checked.replaced += 1
                continue
            checked.files += 1
            checked.size += found.size
            if not has_content(store, key, found):
                yield f"{key}: {_difference(store.size(key), found)}"


def _run_ids(store: Store) -> list[str]:
    """From the index too, so that a run whose records are gone is noticed."""
    found = set(runs.listed(store))
    for key in store.keys(layout.RUNS):
        run_id, is_folder, _ = key.removeprefix(layout.RUNS).partition("/")
        if is_folder:
            found.add(run_id)
    return sorted(found)


def _standing(store: Store, run_id: str, checked: Checked) -> Generator[str, None, int | None]:
    """Gives the run's turn, 0 if it writes in place, or None if it vouches for no piece."""
    run: Run = runs.load_run(store, run_id)
    outcome = runs.load_outcome(store, run)
    if outcome and (outcome.failed or outcome.duplicate_of):
        checked.withheld.append((run.started_at, f"{owed.label(run)} {_what_happened(outcome)}"))
    if run.placement is Placement.IN_PLACE:
        checked.running += outcome is None
        sealed = (outcome and outcome.sealed) or store.size(layout.manifest(run_id)) is not None
        return 0 if sealed else None
    placed = runs.find(store, layout.placed(run_id), Placed)
    half_placed = not placed and place.has_begun(store, run) and store.size(layout.manifest(run_id)) is not None
    if outcome is None or half_placed:
        yield f"{owed.label(run)} has not finished. If it was stopped, run the same command again."
    elif not placed and not outcome.failed:
        yield f"{layout.placed(run_id)}: missing."
    return placed.turn if placed else None


def _what_happened(outcome: Outcome) -> str:
    if outcome.failed:
        return f"failed: {outcome.faults[0].message}{and_more(outcome.fault_count)}"
    return f"had duplicates of run {outcome.duplicate_of[0]}, which did not go out again."


def _announced(store: Store, manifest: Manifest) -> Iterator[Piece | str]:
    """The pieces of each sound receipt, and the problems with the receipts. Every count is made afresh from them."""
    balance = Balance(manifest.findings.holds, manifest.duplicates)
    sound = indexed = itemized = True
    with NameSet() as taken:
        for entry in manifest.receipts:
            key = layout.receipt(manifest.run.id, entry.range_number)
            data = None if store.size(key) is None else store.read(key)
            if data is None or checksum.crc32(data) != entry.crc32:
                sound, state = False, "missing" if data is None else "changed"
                yield f"{key}: {state}, so its {entry.files:,} file(s) were not checked."
                continue
            receipt, first_piece = decode(data, Receipt), balance.pieces
            kept = balance.add(receipt)
            indexed &= (len(kept), first_piece) == (entry.files, entry.first_piece)
            itemized &= receipt.expected is not None
            for piece in kept:
                yield piece if taken.add(piece.name) else f"{piece.name}: two pieces of one run had this name."
    counts, problem = balance.counts, balance.problem
    if not itemized and manifest.findings.fault_count:
        # Such receipts do not say how many records a held-back transaction had.
        counts, problem = replace(counts, rejected=counts.read - counts.written - counts.filtered), None
    stated = manifest.findings.counts, manifest.totals, manifest.output_bytes
    if sound and (problem or not indexed or stated != (counts, balance.totals, balance.size)):
        yield f"{layout.manifest(manifest.run.id)}: the counts do not add up. {problem or ''}".rstrip()


def _difference(size: int | None, piece: Piece) -> str:
    if size is None:
        return "missing."
    if size != piece.size:
        return f"changed: it has {size:,} bytes, not {piece.size:,}."
    return "changed: its checksum differs."
