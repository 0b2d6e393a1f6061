"""A run's pieces: in order, by key, and as documents."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from bytesaw import ids, jobs, names
from bytesaw.api import documents, executions, paging, results
from bytesaw.api.documents import Download
from bytesaw.api.links import with_api_urls
from bytesaw.api.problems import not_found
from bytesaw.api.request import Request
from bytesaw.events import EventType, Json, artifact
from bytesaw.jobs.partition import spill
from bytesaw.stored import Entry, Manifest, Piece, Run, decode
from bytesaw.stores.base import Store


def listing(request: Request, execution_id: str) -> Json:
    manifest = executions.manifest_of(request, execution_id)
    start = paging.first_index(request.query, "p")
    if manifest is None:
        return paging.page((), request.query)
    found: Iterable[tuple[int, Piece]]
    if key := request.query.get("key", "").strip(" "):
        found = (each for each in _with_key(request.store, manifest, key) if each[0] >= start)
    else:
        parts = results.pieces(request.store, manifest, start, manifest.totals.pieces.announced)
        found = enumerate((piece for _, some in parts for piece in some), start)
    return paging.page(_described(request, manifest.run, found), request.query)


def _described(request: Request, run: Run, found: Iterable[tuple[int, Piece]]) -> Iterator[paging.Candidate]:
    media_type = _media_type(run)
    for index, piece in found:
        detail = {
            "fileExecutionId": ids.execution_id(run.id),
            "pieceIndex": index,
            "name": piece.name,
            **({} if piece.key is None else {"key": piece.key}),
            "recordCount": piece.items or piece.records,
            "artifacts": [artifact(media_type, "output", "piece", "", piece.size)],
        }
        yield paging.Candidate(f"p.{index}", with_api_urls(EventType.PIECE_PROCESSED, detail, request.base_url))


def _with_key(store: Store, manifest: Manifest, key: str) -> Iterator[tuple[int, Piece]]:
    """Keys are hashed as they are compared here, joined by `_` and in any letter case, so one bucket has them all."""
    if manifest.run.task.job != "partition" or not manifest.totals.pieces.announced:
        return
    buckets, wanted = _buckets(store, manifest), names.folded(key)
    sealed = results.load(store, manifest, buckets[spill.bucket_of([key], len(buckets))])
    own = (piece for piece in sealed.pieces if piece.role == "piece")
    for index, piece in enumerate(own, sealed.entry.first_piece):
        if names.folded("_".join(piece.key) if isinstance(piece.key, tuple) else piece.key or "") == wanted:
            yield index, piece


def _buckets(store: Store, manifest: Manifest) -> list[Entry]:
    """The receipts of the buckets, which follow those of the ranges and cover no bytes. The plan is not kept."""

    def is_bucket(entry: Entry) -> bool:
        receipt = results.load(store, manifest, entry).receipt
        return receipt.start == receipt.end

    # Only a bucket has files, so the search reads none of the large receipts.
    first_filled = next(at for at, entry in enumerate(manifest.receipts) if entry.files)
    return manifest.receipts[bisect_left(manifest.receipts, True, hi=first_filled, key=is_bucket) :]


def output(request: Request, execution_id: str, index: str) -> Download:
    at = paging.number(index, "A piece's index")
    if manifest := executions.manifest_of(request, execution_id):
        for sealed, [piece] in results.pieces(request.store, manifest, at, at + 1):
            return documents.of_piece(sealed, piece, _media_type(manifest.run))
    raise not_found(f"The execution has no piece {at}. Pieces are numbered from 0, once the run is sealed.")


def _media_type(run: Run) -> str:
    job = jobs.get(run.task.job)
    return job.piece_media_type(decode(run.task.options, job.options))
