"""Gathers the pieces that the scan plans into ranges. A range closes only between pieces."""

from collections import deque
from collections.abc import Callable

from msgspec import Raw, Struct, field
from msgspec.structs import astuple

from bytesaw import limits
from bytesaw.errors import LostWork
from bytesaw.findings import Broken, Findings
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment import identities
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Bundle, Loose, Part, RangeDetail, Rescan, Scanned, Setup, scanned_key
from bytesaw.jobs.fragment.scan.bundles import FoundBundle
from bytesaw.jobs.fragment.scan.filling import Filling
from bytesaw.stored import Expected, Range, encode
from bytesaw.x12.grammar.spans import Fragment
from bytesaw.x12.syntax.notes import Note


class OpenRange(Struct):
    number: int = 0
    start: int = 0
    pieces: int = 0
    detail: RangeDetail = field(default_factory=RangeDetail)
    findings: Findings = field(default_factory=Findings)
    expected: list[Expected] = []
    earlier_faults: int = 0
    # Of the transaction being scanned
    fragments: list[Fragment] = []
    began_earlier: bool = False
    filling: Filling | None = None
    rescan_from: bytes = b""  # the checkpoint before its first jump


class RangeBuilder:
    """For a `rescan`, it gives the one range that is asked for."""

    def __init__(
        self,
        context: Context[Options],
        state: OpenRange,
        tally: Callable[[], tuple[int, int, int]],
        rescan: Rescan | None = None,
    ) -> None:
        self._context, self._open, self._tally, self._rescan = context, state, tally, rescan
        self._closed: list[Range] = []

    def take(self) -> list[Range]:
        closed, self._closed = self._closed, []
        return closed

    def batch_size(self, setup: Setup) -> int:
        """For the next fragment."""
        return self._open.filling.fragment_items if self._open.filling else setup.batch_size

    def add_fragment(self, unit: int, fragment: Fragment, end: int | None) -> None:
        """`end` is where the next fragment starts. The last one has none, and stays with the transaction's end."""
        state, filling = self._open, self._open.filling
        state.fragments.append(fragment)
        if filling:
            filling.items += fragment.items
            if end is None or not filling.end_if_full(end):
                return
            state.detail.add(Part(unit, state.fragments, piece=filling.number - 1))
            state.fragments, state.began_earlier = [], True
            state.pieces += 1
            self.close_if_full(end)
            return
        state.pieces += 1
        state.findings.count(pieces=1)
        if end is not None and self._is_full(end):
            state.detail.add(Part(unit, state.fragments))
            state.fragments, state.began_earlier = [], True
            self.close(end)

    def add_transaction(self, scanned: Scanned) -> None:
        state, transaction, filling = self._open, scanned.transaction, self._open.filling
        unit, fragments, began_earlier = transaction.unit, state.fragments, state.began_earlier
        state.fragments, state.began_earlier = [], False
        # Copying out a large transaction's input is as much work as a range, so it gets a range of its own.
        needs_range = began_earlier and not filling
        transaction.range = state.number + needs_range
        if began_earlier and not self._rescan:
            self._context.store.write(scanned_key(self._context.scratch, unit), encode(scanned))
        if needs_range:
            state.detail.add(Part(unit, fragments, scanned))
            self.close(transaction.end)
            fragments = []
        state.detail.add(Part(unit, fragments, scanned, True, filling.number if filling else 0))
        if not transaction.sound:
            names, span = (transaction.set, transaction.control), (transaction.start, transaction.end)
            identity = identities.of_broken(transaction)
            state.findings.broken.append(Broken(unit, transaction.number, *names, *span, identity=identity))
        state.expected.append(
            Expected(unit, scanned.extent.segments, None if filling else transaction.fragment_count + 2)
        )
        self._count_transaction(transaction.end, not transaction.sound)
        if needs_range or self._is_full(transaction.end):
            self.close(transaction.end)

    def add_ungrouped(self, transaction: Broken) -> None:
        """It has no files, but takes their room, so that a range lists only so many."""
        self._open.findings.broken.append(transaction)
        self._count_transaction(transaction.end, is_broken=True)

    def _count_transaction(self, end: int, is_broken: bool) -> None:
        if filling := self._open.filling:
            filling.transactions += 1
            filling.broken += is_broken
        if not filling or filling.end_if_full(end) or is_broken:
            self._open.pieces += 2

    def add_bundle(self, first: Scanned, found: FoundBundle) -> int:
        """Take its transactions until a piece or the range is full, and give how many. The range stays open."""
        state, filling, unit = self._open, self._open.filling, first.transaction.unit
        piece, taken = filling.number if filling else 0, 0
        for row, end, fragments in zip(found.rows, found.bundle.ends, found.bundle.fragment_counts, strict=True):
            if filling and filling.items + row.items > filling.batch_size:
                break
            state.expected.append(Expected(unit + taken, row.segments, None if filling else fragments + 2))
            taken += 1
            if filling:
                filling.items += row.items
                filling.transactions += 1
            if not filling or filling.end_if_full(end):
                state.pieces += 2 if filling else fragments + 2
                if filling or self._is_full(end):
                    break
        bundle = Bundle(*(column[:taken] for column in astuple(found.bundle)))
        first.transaction.range = state.number
        state.detail.add(Part(unit, [], first, True, piece, bundle))
        state.findings.count(pieces=0 if filling else sum(bundle.fragment_counts))
        return taken

    def add_loose(self, loose: Loose, end: int) -> None:
        self._open.detail.loose.append(loose)
        self._open.pieces += 1
        self._open.expected.append(Expected(loose.unit, loose.segments, 1))
        self.close_if_full(end)

    def add_note(self, note: Note) -> None:
        self._open.detail.notes.append(note)

    def close_if_full(self, end: int) -> None:
        if self._is_full(end):
            self.close(end)

    def close(self, end: int, is_last: bool = False) -> None:
        state, stated_end = self._open, None if is_last else end
        if self._rescan and not self._closed and (stated_end, self._tally()) != (self._rescan.end, self._rescan.tally):
            raise LostWork(f"The range that ends at byte {end:,} differs from its survey.")
        if state.rescan_from:
            state.detail = RangeDetail(rescan=Rescan(state.rescan_from, stated_end, self._tally()))
            state.rescan_from = b""
        self._closed.append(Range(state.start, end, Raw(encode(state.detail)), state.findings.taken(), state.expected))
        state.earlier_faults += self._closed[-1].findings.fault_count
        state.number += 1
        state.start, state.pieces, state.detail, state.expected = end, 0, RangeDetail(), []

    def _is_full(self, end: int) -> bool:
        if self._rescan:
            return self._rescan.end is not None and end >= self._rescan.end
        if self._open.filling and not self._open.filling.is_empty:
            return False
        if len(self._open.expected) >= limits.LINES_TRANSACTIONS << self._open.number // limits.RANGES:
            return True  # a receipt has a row for each, and a reason for each that is held back
        return self._context.is_full(end - self._open.start, self._open.pieces, self._open.number)


class PieceCounter(RangeBuilder):
    """For a survey, which plans no range."""

    def __init__(self, context: Context[Options]) -> None:
        super().__init__(context, OpenRange(), lambda: (0, 0, 0))
        self.pieces = 0
        self.last_starts = deque[int](maxlen=2)  # of fragments

    def add_fragment(self, unit: int, fragment: Fragment, end: int | None) -> None:
        self.pieces += 1
        self.last_starts.append(end or 0)

    def add_transaction(self, scanned: Scanned) -> None:
        self.pieces += 2

    def add_ungrouped(self, transaction: Broken) -> None:
        self.pieces += 2

    def add_bundle(self, first: Scanned, found: FoundBundle) -> int:
        """No more than would fill a range, as a jump is never divided."""
        taken = pieces = 0
        for end, fragments in zip(found.bundle.ends, found.bundle.fragment_counts, strict=True):
            taken, pieces = taken + 1, pieces + fragments + 2
            if self._context.is_full(end - first.transaction.start, pieces, 0):
                break
        self.pieces += pieces
        return taken

    def add_loose(self, loose: Loose, end: int) -> None:
        self.pieces += 1

    def add_note(self, note: Note) -> None:
        pass

    def close(self, end: int, is_last: bool = False) -> None:
        pass
