"""Move a sealed run's staged pieces into a DEST that other runs share, once every name has been checked.

Runs of one source name under one name template form a series. Only they can be each other's earlier run.
"""

import zlib
from collections.abc import Iterator

from bytesaw import ids, jobs, names
from bytesaw.jobs.base import run_fields
from bytesaw.pipeline import layout, runs
from bytesaw.records import Fault, Manifest, Piece, Run, decode
from bytesaw.storage.base import Store


def place(store: Store, manifest: Manifest, overwrite: bool) -> Fault | None:
    """Put the pieces in place, or change nothing and say why. It goes on where an interrupted call stopped."""
    run = manifest.run
    if store.size(layout.placed(run.id)) is not None:
        return None
    series = layout.series(series_id(run))
    earlier = [key.removeprefix(series) for key in store.keys(series) if key != series + run.id]
    # A run with faults may lack pieces that it should have had, so it retires nothing.
    retires = overwrite and not manifest.findings.fault_count
    if fault := _clash(store, manifest, overwrite) or (not overwrite and _leftover(store, manifest, earlier)):
        return fault
    if fault := _stranger(store, manifest, earlier):
        return fault

    store.create(series + run.id, b"")
    if retires:
        for piece in _leftovers(store, manifest, earlier):
            store.delete(piece.name)
    for staged, piece in _staged(store, manifest):
        store.move(staged, piece.name)
    for run_id in earlier if retires else ():
        forget(store, run_id)
        store.delete(series + run_id)
    store.write(layout.placed(run.id), b"")
    return None


def forget(store: Store, run_id: str) -> None:
    """Remove a run's records. Its pieces stay."""
    if run := runs.find(store, layout.run(run_id), Run):
        store.delete(layout.listing(run))
    store.delete(layout.manifest(run_id))
    store.clear(layout.scratch(run_id))
    store.clear(layout.records(run_id))


def has_content(store: Store, key: str, piece: Piece) -> bool:
    if store.size(key) != piece.size:
        return False
    crc32 = 0
    for chunk in store.chunks(key):
        crc32 = zlib.crc32(chunk, crc32)
    return crc32 == piece.crc32


def series_id(run: Run) -> str:
    job = jobs.get(run.task.job)
    template = job.name_template(decode(run.task.options, job.options))
    used = {field: value for field, value in run_fields(run).items() if field in names.fields(template)}
    return ids.digest(run.task.job, run_fields(run)["source"], template, used)[:20]


def _staged(store: Store, manifest: Manifest) -> Iterator[tuple[str, Piece]]:
    """The announced pieces that have not been moved yet."""
    for sealed in runs.load_sealed(store, manifest):
        announced = set(sealed.pieces)
        for number, piece in enumerate(sealed.receipt.pieces):
            key = layout.piece(manifest.run, sealed.receipt.item, number, piece.name)
            if piece in announced and store.size(key) is not None:
                yield key, piece


def _clash(store: Store, manifest: Manifest, overwrite: bool) -> Fault | None:
    for _, piece in _staged(store, manifest):
        if store.size(piece.name) is None:
            continue
        if store.url(piece.name) == manifest.run.source.url:
            return _refusal(f"The piece {piece.name} would replace the source. Choose another DEST or --name.")
        if not overwrite and not has_content(store, piece.name, piece):
            return _refusal(f"{piece.name} is already in DEST, with other content. {_REMEDY}")
    return None


def _leftover(store: Store, manifest: Manifest, earlier: list[str]) -> Fault | None:
    if jobs.get(manifest.run.task.job).numbered and not manifest.findings.fault_count:
        for piece in _leftovers(store, manifest, earlier):
            return _refusal(f"{piece.name} is left from an earlier run, and would pass for part of this one. {_REMEDY}")
    return None


def _stranger(store: Store, manifest: Manifest, earlier: list[str]) -> Fault | None:
    """A leftover of another tool's would pass for a piece too, but it is not ours to remove."""
    job = jobs.get(manifest.run.task.job)
    name = job.following_name(decode(manifest.run.task.options, job.options), manifest)
    if name is None or manifest.findings.fault_count or store.size(name) is None:
        return None
    if any(piece.name == name for piece in _leftovers(store, manifest, earlier)):
        return None
    return _refusal(f"{name} would pass for one more piece, but bytesaw did not write it. Move it and any after it.")


def _leftovers(store: Store, manifest: Manifest, earlier: list[str]) -> Iterator[Piece]:
    """Pieces that only earlier runs of the series had, and that still stand as those runs wrote them."""
    if not earlier:
        return
    # Hashes keep a million names small. A collision would only leave a file alone.
    current = {hash(piece.name) for sealed in runs.load_sealed(store, manifest) for piece in sealed.pieces}
    for run_id in earlier:
        old = runs.find(store, layout.manifest(run_id), Manifest)
        for sealed in runs.load_sealed(store, old) if old else ():
            for piece in sealed.pieces:
                if hash(piece.name) not in current and has_content(store, piece.name, piece):
                    yield piece


_REMEDY = "Pass --overwrite to replace the earlier pieces, or put {run} in --name to keep both."


def _refusal(message: str) -> Fault:
    return Fault("DELIVERY_FAILURE", message)
