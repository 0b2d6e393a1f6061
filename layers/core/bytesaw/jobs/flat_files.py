"""What the jobs on flat files share: an event for each piece, and a summary that counts records."""

from collections.abc import Iterable, Iterator

from bytesaw import ids
from bytesaw.events import Event, EventType, artifact
from bytesaw.jobs.base import Identity, Job, O, Sealed
from bytesaw.stored import Manifest, Receipt, Run, decode


class FlatFileJob(Job[O]):
    media_type = "text/plain"
    is_one_unit = True

    def identities(self, run: Run, digest: str | None, receipt: Receipt) -> Iterable[Identity]:
        if digest is None or receipt.range_number:
            return []
        return [Identity(0, ids.digest(digest, run.task.job, run.task.options, run.task.encoding)[:32], "", "")]

    def piece_media_type(self, options: O) -> str:
        return self.media_type

    def events(self, sealed: Sealed) -> Iterator[Event]:
        manifest, run = sealed.manifest, sealed.manifest.run
        media_type = self.piece_media_type(decode(run.task.options, self.options))
        execution_id = ids.execution_id(run.id)
        pieces = (piece for piece in sealed.pieces if piece.role == "piece")
        for index, piece in enumerate(pieces, sealed.entry.first_piece):
            url = sealed.url(piece)
            detail = {
                "fileExecutionId": execution_id,
                "processedAt": manifest.sealed_at,
                "pieceIndex": index,
                "pieceCount": manifest.totals.pieces.announced,
                "recordCount": piece.records,
                **({} if piece.key is None else {"key": piece.key}),
                "artifacts": [artifact(media_type, "output", "piece", url, piece.size)],
                "idempotencyKey": ids.idempotency_key(run.id, piece.name),
            }
            yield Event(run.task.event_source, EventType.PIECE_PROCESSED, detail, (url,))

    def summary(self, manifest: Manifest) -> list[str]:
        """The first three lines are FlatFileDecomp's, to the letter, because batch files look for them."""
        counts = manifest.findings.counts
        return [
            f"Read: {counts.read} record(s).",
            f"Ignored: {counts.filtered} record(s).",
            f"Wrote: {counts.written} record(s).",
            *([f"Rejected: {counts.rejected} record(s)."] if counts.rejected else []),
            *([f"Duplicate: {counts.duplicate} record(s)."] if counts.duplicate else []),
            f"Pieces: {manifest.totals.pieces.announced}.",
        ]
