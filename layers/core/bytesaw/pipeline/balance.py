"""Adds up a run's receipts, for the seal and for `verify`.

What the scan counted is set against what the writers say that they wrote, for each unit and in total. Records count
as rejected only where the job said so or where a fault holds their unit back, so a shortfall cannot hide among them.
"""

from collections import defaultdict

from msgspec.structs import replace

from bytesaw.findings import EVERYTHING, Counts, Findings, Units
from bytesaw.pipeline import holds
from bytesaw.stored import Piece, Receipt, Tally, Totals


class Balance:
    """Takes the receipts in order. `shared_holds` are those that reach beyond one receipt."""

    def __init__(self, shared_holds: list[Units]) -> None:
        self.findings = Findings()
        self.position = self.size = self.pieces = self.transactions = 0
        self._shared_holds = shared_holds
        self._written = self._held_back = 0
        self._records: dict[int, int] = defaultdict(int)  # written so far, of the units that have not ended
        self._files: dict[int, int] = defaultdict(int)
        self._has_holds = bool(shared_holds)
        self._problem: str | None = None

    def add(self, receipt: Receipt) -> list[Piece]:
        """Gives the receipt's pieces that are not held back."""
        if receipt.start != self.position:
            self._note(f"Range {receipt.range_number} starts at byte {receipt.start:,}, not {self.position:,}.")
        self.position = receipt.end
        self.findings.add(receipt.findings)
        self.findings.holds += holds.shared(receipt)
        self._has_holds |= bool(receipt.findings.holds)
        is_held = holds.held_in(receipt, self._shared_holds)
        kept = holds.announced(receipt, self._shared_holds)
        for piece in kept:
            self._written += piece.records
            self.size += piece.size
            self.pieces += piece.role == "piece"
            self.transactions += piece.role == "transaction"
            self._records[piece.unit] += piece.records
            self._files[piece.unit] += 1
        for expected in receipt.expected or ():
            records, files = self._records.pop(expected.unit, 0), self._files.pop(expected.unit, 0)
            if is_held(expected.unit):
                self._held_back += expected.records
            elif (records, files) != (expected.records, expected.files):
                self._note(
                    f"Range {receipt.range_number} ends a transaction with {expected.records:,} segments for "
                    f"{expected.files:,} files, but {records:,} were written in {files:,}."
                )
        return kept

    @property
    def counts(self) -> Counts:
        counts = self.findings.counts
        all_held = EVERYTHING in self._shared_holds
        rejected = counts.read - counts.filtered if all_held else counts.rejected + self._held_back
        return replace(counts, written=self._written, rejected=rejected)

    @property
    def totals(self) -> Totals:
        counts = self.findings.counts
        transactions = Tally(self.transactions, counts.transactions - self.transactions)
        return Totals(transactions, Tally(self.pieces, counts.pieces - self.pieces))

    @property
    def problem(self) -> str | None:
        counts = self.counts
        lacks_pieces = self.pieces != counts.pieces and not self._has_holds
        if not self._problem and (lacks_pieces or counts.read != counts.written + counts.filtered + counts.rejected):
            return (
                f"{counts.read:,} records were read for {counts.pieces:,} pieces, but {counts.written:,} were written "
                f"in {self.pieces:,}, {counts.filtered:,} filtered and {counts.rejected:,} rejected."
            )
        return self._problem

    def _note(self, problem: str) -> None:
        self._problem = self._problem or problem
