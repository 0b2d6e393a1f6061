"""What the jobs on flat files share: an event for each piece, and a summary that counts records."""

from collections.abc import Iterable, Iterator

from bytesaw import ids
from bytesaw.events import Event
from bytesaw.jobs.base import Identity, Job, O, Sealed
from bytesaw.jobs.piece_events import piece_events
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
        return piece_events(sealed, self.piece_media_type(decode(sealed.manifest.run.task.options, self.options)))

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
