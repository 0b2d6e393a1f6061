"""piece.processed.v1, for pieces that are not one transaction's."""

from collections.abc import Iterator

from bytesaw import ids
from bytesaw.events import Event, EventType, artifact
from bytesaw.jobs.base import Sealed


def piece_events(sealed: Sealed, media_type: str) -> Iterator[Event]:
    manifest, run = sealed.manifest, sealed.manifest.run
    execution_id = ids.execution_id(run.id)
    pieces = (piece for piece in sealed.pieces if piece.role == "piece")
    for index, piece in enumerate(pieces, sealed.entry.first_piece):
        url = sealed.url(piece)
        detail = {
            "fileExecutionId": execution_id,
            "processedAt": manifest.sealed_at,
            "pieceIndex": index,
            "pieceCount": manifest.totals.pieces.announced,
            "recordCount": piece.items or piece.records,
            **({} if piece.key is None else {"key": piece.key}),
            "artifacts": [artifact(media_type, "output", "piece", url, piece.size)],
            # A piece of several units has other content once its duplicates are let through.
            "idempotencyKey": ids.idempotency_key(run.id, piece.name, *[piece.crc32] * bool(piece.items)),
        }
        yield Event(run.task.event_source, EventType.PIECE_PROCESSED, detail, (url,))
