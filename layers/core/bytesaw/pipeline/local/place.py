"""Move a sealed run's staged pieces into a DEST that other runs share, once every name has been checked."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import accumulate, chain, filterfalse

from bytesaw import jobs
from bytesaw.errors import DamagedRecord, LostWork, is_out_of_room
from bytesaw.findings import Fault
from bytesaw.pipeline import layout, runs, series
from bytesaw.pipeline.intact import has_content, is_folder
from bytesaw.pipeline.local import turns
from bytesaw.pipeline.name_set import NameSet
from bytesaw.pipeline.series import Series
from bytesaw.stored import NO_UNIT, Manifest, Piece, Run, decode
from bytesaw.stores.base import Store
from bytesaw.stores.folder import FolderStore

Notify = Callable[[str], None]
# Saves what runs other than the one named have yet to deliver, and gives the runs whose records must stay.
KeepOwed = Callable[[Store, str], set[str]]


def place(
    store: Store, manifest: Manifest, overwrite: bool, notify: Notify, keep_owed: KeepOwed, just_sealed: bool = False
) -> Fault | None:
    """Put the pieces in place, or say why not. It goes on where an interrupted call stopped.

    With `just_sealed`, the caller has itself written or checked every staged piece.
    """
    run = manifest.run
    if store.size(layout.placed(run.id)) is not None:
        return None
    earlier = _earlier_runs(store, run, notify)
    if not just_sealed:
        _check_staged(store, manifest)
    if fault := _name_clash_fault(store, manifest, overwrite) or (
        not overwrite and _leftover_fault(store, manifest, earlier)
    ):
        return fault
    if fault := _foreign_file_fault(store, manifest, earlier):
        return fault

    owing = keep_owed(store, run.id) if overwrite else set()

    # The list outlives the receipts, which --overwrite discards before it has made new ones.
    own_series = Series(store, run)
    own_series.join(piece for piece in pieces_of(store, manifest) if piece.unit != NO_UNIT)  # the others never go stale
    if fault := (overwrite and _remove_leftovers(store, manifest, earlier)) or _move(store, manifest):
        return fault
    for run_id in earlier if overwrite and not manifest.is_partial else ():
        if run_id not in owing:
            forget(store, run_id)
            own_series.drop(run_id)
    store.sync()  # the mark vouches for the moves
    turns.mark_placed(store, run.id)
    return None


def _earlier_runs(store: Store, run: Run, notify: Notify) -> list[str]:
    """The other runs of the series, as far as their lists of pieces can be read."""
    own_series, found = Series(store, run), []
    for run_id in own_series.other_runs():
        try:
            deque(own_series.pieces_of(run_id), maxlen=0)
            found.append(run_id)
        except DamagedRecord as error:
            notify(f"{error} It listed an earlier run's pieces, so look for any that are left beside this run's.")
            own_series.drop(run_id)
    return found


def _remove_leftovers(store: Store, manifest: Manifest, earlier: list[str]) -> Fault | None:
    for run_id in earlier:
        series.write_list(store, layout.retired(run_id) + manifest.run.id, _stale(store, manifest, [run_id]))
        for piece in _leftovers(store, manifest, [run_id]):
            try:
                store.delete(piece.name)
            except OSError as error:
                return _failure(f"{piece.name} is left from an earlier run, and cannot be removed", error)
    return None


def _move(store: Store, manifest: Manifest) -> Fault | None:
    made = ""
    for staged, piece in _staging(store, manifest):
        try:
            if "/" in piece.name and (folder := _folder(piece)) != made and isinstance(store, FolderStore):
                store.make_folder(made := folder)
            if not store.move(staged, piece.name, piece.size):
                _check_moved(store, staged, piece)
        except OSError as error:
            if is_out_of_room(error) or isinstance(error, ConnectionError):
                raise
            return _failure(f"{piece.name} cannot be put in DEST", error)
    return None


def _check_staged(store: Store, manifest: Manifest) -> None:
    """So that a run which has lost some of its work moves none of the rest."""
    for staged, piece in _staging(store, manifest):
        if store.size(staged) != piece.size:
            _check_moved(store, staged, piece)


def _check_moved(store: Store, staged: str, piece: Piece) -> None:
    """For a piece that is not staged as its receipt lists it."""
    if (size := store.size(staged)) is not None:
        raise LostWork(f"The staged copy of {piece.name} has {size:,} of its {piece.size:,} bytes.")
    if not has_content(store, piece.name, piece):
        raise LostWork(f"{piece.name} is neither staged nor in DEST.")


def _failure(what: str, error: OSError) -> Fault:
    remedy = "Check the permissions there, then run the same command again."
    return Fault("DELIVERY_FAILURE", f"{what}: {error.strerror}. {remedy}")


def has_begun(store: Store, run: Run) -> bool:
    """Whether any attempt got as far as moving pieces."""
    return Series(store, run).has_joined()


def is_placed(store: Store, run_id: str) -> bool:
    return store.size(layout.placed(run_id)) is not None and store.size(layout.manifest(run_id)) is not None


def pieces_of(store: Store, manifest: Manifest) -> Iterator[Piece]:
    return chain.from_iterable(sealed.pieces for sealed in runs.load_sealed(store, manifest))


def all_stand(store: Store, manifest: Manifest) -> bool:
    """Whether every piece is in DEST as the run wrote it."""
    return all(has_content(store, piece.name, piece) for piece in pieces_of(store, manifest))


def forget(store: Store, run_id: str) -> None:
    """Remove a run's records. Its pieces stay."""
    if listing := runs.listing_of(store, run_id):
        store.delete(listing)
    store.delete(layout.manifest(run_id))
    store.clear(layout.scratch(run_id))
    store.clear(layout.run_folder(run_id))


def _staging(store: Store, manifest: Manifest) -> Iterator[tuple[str, Piece]]:
    """The announced pieces, and where each is until it has been moved."""
    for sealed in runs.load_sealed(store, manifest):
        announced = None if len(sealed.pieces) == len(sealed.receipt.pieces) else set(sealed.pieces)
        key_of = layout.piece_keys(manifest.run, sealed.receipt.range_number)
        for number, piece in enumerate(sealed.receipt.pieces):
            if announced is None or piece in announced:
                yield key_of(number, piece.name), piece


def _name_clash_fault(store: Store, manifest: Manifest, overwrite: bool) -> Fault | None:
    if isinstance(store, FolderStore) and store.has_only_records():
        return None
    checked, absent = "", "/"  # a folder that DEST lacks, so that nothing in it can clash
    for staged, piece in _staging(store, manifest):
        if piece.name.startswith(absent):
            continue
        if isinstance(store, FolderStore) and _folder(piece) != checked:
            checked = _folder(piece)
            if name := store.non_folder(checked):
                return _refusal(f"{name} is a file in DEST, where pieces need a folder. Move it, or change --name.")
            folders = accumulate(part + "/" for part in checked.split("/"))
            absent = next(filterfalse(store.is_folder, folders), "/")
        if store.size(piece.name) is None or store.size(staged) is None:  # the second has been moved already
            continue
        if is_folder(store, piece.name):
            return _refusal(f"{piece.name} is a folder in DEST, where a piece should go. Move it, or change --name.")
        if store.url(piece.name) == manifest.run.source.url:
            return _refusal(f"The piece {piece.name} would replace the source. Choose another DEST or --name.")
        if not overwrite and not has_content(store, piece.name, piece):
            return _refusal(f"{piece.name} is already in DEST, with other content. {_REMEDY}")
    return None


def _leftover_fault(store: Store, manifest: Manifest, earlier: list[str]) -> Fault | None:
    if jobs.get(manifest.run.task.job).numbered:
        for piece in _leftovers(store, manifest, earlier):
            return _refusal(f"{piece.name} is left from an earlier run, and would pass for part of this one. {_REMEDY}")
    return None


def _foreign_file_fault(store: Store, manifest: Manifest, earlier: list[str]) -> Fault | None:
    """A leftover of another tool's would pass for a piece too, but it is not ours to remove."""
    job = jobs.get(manifest.run.task.job)
    name = job.following_name(decode(manifest.run.task.options, job.options), manifest)
    if name is None or manifest.is_partial or store.size(name) is None:
        return None
    if any(piece.name == name for piece in _leftovers(store, manifest, earlier)):
        return None
    return _refusal(f"{name} would pass for one more piece, but bytesaw did not write it. Move it and any after it.")


def _leftovers(store: Store, manifest: Manifest, earlier: list[str]) -> Iterator[Piece]:
    """Pieces that only earlier runs of the series had, and that still stand as those runs wrote them."""
    return (piece for piece in _stale(store, manifest, earlier) if has_content(store, piece.name, piece))


def _stale(store: Store, manifest: Manifest, earlier: list[str]) -> Iterator[Piece]:
    """A run with faults or duplicates lacks some of its source's pieces, so only the folders that it fills count."""
    stale = Series(store, manifest.run).stale(earlier, pieces_of(store, manifest))
    if not earlier or not manifest.is_partial:
        yield from stale
        return
    with NameSet(map(_folder, pieces_of(store, manifest))) as filled:
        yield from (piece for piece in stale if _folder(piece) in filled)


def _folder(piece: Piece) -> str:
    return piece.name.rpartition("/")[0]


_REMEDY = "Pass --overwrite to replace the earlier pieces, or put {run} in --name to keep both."


def _refusal(message: str) -> Fault:
    return Fault("NAME_CONFLICT", message)
