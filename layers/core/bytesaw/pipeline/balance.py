"""Adds up a run's receipts, for the seal and for `verify`.

What the scan counted is set against what the writers say that they wrote, for each unit and in total. Records count
as rejected only where the job said so or where a fault holds their unit back, so a shortfall cannot hide among them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from bytesaw.findings import EVERYTHING, Counts, Findings, Units
from bytesaw.pipeline import holds
from bytesaw.stored import Duplicate, Piece, Receipt, Share, Tally, Totals


class Balance:
    """Takes the receipts in order. `shared_holds` are those that reach beyond one receipt."""

    def __init__(self, shared_holds: list[Units], duplicates: Sequence[Duplicate] = ()) -> None:
        self.findings = Findings()
        self.position = self.size = self.pieces = self.transactions = 0
        self._shared_holds = shared_holds
        self._written = self._held_back = self._rejected_items = 0
        self._unit, self._unit_warnings, self._unit_rejected_items = -1, 0, 0  # of the last unit that had a file
        self._last: Piece | None = None
        self._records: dict[int, int] = defaultdict(int)  # written so far, of the units that have not ended
        self._files: dict[int, int] = defaultdict(int)
        self._has_holds = bool(shared_holds)
        self._has_rejects = self.has_shares = False
        self._in_lines = 0
        self._is_duplicate = holds.inside((each.first, each.end) for each in duplicates)
        self._has_duplicates = bool(duplicates)
        self._duplicate = Counts()
        self._problem: str | None = None

    def carried_into(self, receipt: Receipt) -> tuple[int, int]:
        """The warnings and rejected items so far of the unit that this receipt goes on with."""
        goes_on = bool(receipt.pieces) and receipt.pieces[0].unit == self._unit
        return (self._unit_warnings, self._unit_rejected_items) if goes_on else (0, 0)

    def add(self, receipt: Receipt) -> list[Piece]:
        """Gives the receipt's pieces that are not held back."""
        if receipt.start != self.position:
            self._note(f"Range {receipt.range_number} starts at byte {receipt.start:,}, not {self.position:,}.")
        self.position = receipt.end
        self.findings.holds += holds.shared(receipt)
        self._has_holds |= bool(receipt.findings.holds)
        is_held = holds.held_in(receipt, self._shared_holds)
        kept = holds.announced(receipt, self._shared_holds)
        fresh = [piece for piece in kept if not self._is_duplicate(piece.unit)] if self._has_duplicates else kept
        answered = self._add_duplicates(kept) if len(fresh) < len(kept) else 0
        self._add_to_units(kept)
        self._count(fresh)
        for share in receipt.shares:
            self.has_shares = True
            if not is_held(share.unit):
                self._add_share(share)
        for expected in receipt.expected or ():
            records, files = self._records.pop(expected.unit, 0), self._files.pop(expected.unit, 0)
            if is_held(expected.unit):
                self._held_back += expected.records
            elif records != expected.records or expected.files not in (files, None):
                self._note(
                    f"Range {receipt.range_number} ends a transaction with {expected.records:,} segments for "
                    f"{expected.files or files:,} files, but {records:,} were written in {files:,}."
                )
        self.findings.add(self._less_answered_faults(receipt.findings, answered))
        return fresh

    def _add_share(self, share: Share) -> None:
        self._records[share.unit] += share.records
        if self._is_duplicate(share.unit):
            self._duplicate += Counts(duplicate=share.records, transactions=share.ends)
        else:
            self._written += share.records
            self._in_lines += share.ends

    def _add_duplicates(self, pieces: list[Piece]) -> int:
        """Gives how many of the duplicates are files of rejected items."""
        again = [piece for piece in pieces if self._is_duplicate(piece.unit)]
        roles = [piece.role for piece in again]
        records = sum(piece.records for piece in again)
        self._duplicate += Counts(
            duplicate=records, pieces=roles.count("piece"), transactions=roles.count("transaction")
        )
        return roles.count("rejected")

    def _add_to_units(self, pieces: list[Piece]) -> None:
        records, files, last = self._records, self._files, self._last
        for piece in pieces:
            records[piece.unit] += piece.records
            if piece.role == "rejected":
                self._has_rejects = True
                # A fragment's rejected items follow its piece, or stand in for it if nothing of it is left.
                files[piece.unit] += not (
                    last and (last.role, last.unit, last.index) == ("piece", piece.unit, piece.index)
                )
            else:
                files[piece.unit] += 1
            last = piece
        self._last = last

    def _count(self, pieces: list[Piece]) -> None:
        """A column at a time, as a run may have millions of files."""
        roles = [piece.role for piece in pieces]
        rejected = [piece for piece in pieces if piece.role == "rejected"]
        held_back = sum(piece.records for piece in rejected)
        self._held_back += held_back
        self._rejected_items += sum(piece.items for piece in rejected)
        self._written += sum([piece.records for piece in pieces]) - held_back
        self.size += sum([piece.size for piece in pieces])
        self.pieces += roles.count("piece")
        self.transactions += roles.count("transaction")
        if pieces:
            self._count_last_unit(pieces)

    def _count_last_unit(self, pieces: list[Piece]) -> None:
        unit = pieces[-1].unit
        ending = list(takewhile(lambda piece: piece.unit == unit, reversed(pieces)))
        if unit != self._unit or len(ending) < len(pieces):
            self._unit, self._unit_warnings, self._unit_rejected_items = unit, 0, 0
        self._unit_warnings += sum([piece.warnings for piece in ending])
        self._unit_rejected_items += sum([piece.items for piece in ending])

    def _less_answered_faults(self, findings: Findings, count: int) -> Findings:
        """A duplicate's rejected items have failed a run already, with a fault for each file of them."""
        if not count:
            return findings
        faults = [fault for fault in findings.faults if fault.unit is None or not self._is_duplicate(fault.unit)]
        return replace(findings, faults=faults, fault_count=findings.fault_count - count)

    @property
    def counts(self) -> Counts:
        counts = self.findings.counts
        all_held = EVERYTHING in self._shared_holds
        rejected = counts.read - counts.filtered if all_held else counts.rejected + self._held_back
        return replace(counts, written=self._written, rejected=rejected, duplicate=self._duplicate.duplicate)

    @property
    def totals(self) -> Totals:
        def tally(announced: int, every: int, duplicate: int, in_lines: int = 0) -> Tally:
            return Tally(announced, every - announced - duplicate - in_lines, duplicate, in_lines)

        counts, again = self.findings.counts, self._duplicate
        transactions = tally(self.transactions, counts.transactions, again.transactions, self._in_lines)
        return Totals(transactions, tally(self.pieces, counts.pieces, again.pieces), self._rejected_items)

    @property
    def problem(self) -> str | None:
        counts = self.counts
        lacks_pieces = self.totals.pieces.held_back and not self._has_holds and not self._has_rejects
        if not self._problem and (
            lacks_pieces or counts.read != counts.written + counts.filtered + counts.rejected + counts.duplicate
        ):
            return (
                f"{counts.read:,} records were read for {counts.pieces:,} pieces, but {counts.written:,} were written "
                f"in {self.pieces:,}, {counts.filtered:,} filtered and {counts.rejected:,} rejected."
            )
        return self._problem

    def _note(self, problem: str) -> None:
        self._problem = self._problem or problem
