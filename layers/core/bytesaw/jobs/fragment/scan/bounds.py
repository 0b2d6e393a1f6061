"""What the scan does where a transaction begins and ends: count it, judge it as a whole, and add it to the plan."""

from dataclasses import dataclass

from msgspec.structs import replace

from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Scanned, Transaction
from bytesaw.jobs.fragment.scan.bundles import FoundBundle
from bytesaw.jobs.fragment.scan.cutter import Cutter
from bytesaw.jobs.fragment.scan.noting import NoteTaker
from bytesaw.jobs.fragment.scan.ranges import RangeBuilder
from bytesaw.jobs.fragment.scan.state import ScanState
from bytesaw.jobs.fragment.scan.transactions import OpenTransaction, TransactionScanner
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.jobs.fragment.writers.base import Planner
from bytesaw.x12.grammar import loop_counts
from bytesaw.x12.grammar.spans import Extent, Fragment, Span
from bytesaw.x12.grammar.walker import WalkerState
from bytesaw.x12.syntax.envelopes import Envelopes


@dataclass(frozen=True)
class TransactionBounds:
    context: Context[Options]
    state: ScanState
    setups: Setups
    planner: Planner
    envelopes: Envelopes
    ranges: RangeBuilder
    notes: NoteTaker
    inside: TransactionScanner

    def open(self, transaction: Transaction, row: list[str]) -> None:
        state, start = self.state, transaction.start
        self.envelopes.open_inner(transaction.control)
        self.notes.transaction(transaction.unit, row)
        self.envelopes.new_unit()
        state.nesting.transactions += 1
        state.range.findings.count(transactions=1)
        cutter = Cutter(self.ranges.batch_size(transaction.setup), Span(start, start, 1, WalkerState()))
        state.open = OpenTransaction(transaction, cutter, start)

    def add_bundle(self, first: Transaction, row: list[str], found: FoundBundle) -> tuple[int, int]:
        """Open and close as many as the range has room for. Gives how many segments they have, and where they end."""
        header, group = self.state.headers
        extent = Extent(header, group, first.start, 0, 0, [])
        taken = self.ranges.add_bundle(Scanned(replace(first, sound=True), extent), found)
        counts = [each.segments for each in found.rows[:taken]]
        self.notes.bundle(first.unit, row, found.bundle.controls[:taken], counts)
        self.envelopes.add_sound(taken)
        self.state.range.findings.count(read=sum(counts), transactions=taken)
        return sum(counts), found.bundle.ends[taken - 1]

    def close(self, current: OpenTransaction, row: list[str], start: int, end: int) -> None:
        """At its SE, which is `row`."""
        cutter, level = current.cutter, self.state.nesting.levels[-1]
        level.count = current.segments
        last, extent = cutter.finish(end, current.segments), self._extent(current, start)
        self.notes.damage(current.located_damage)
        if refusal := self._refusal(current, extent):
            self.envelopes.fault(*refusal, "FAILED_TO_TRANSLATE", hold=True)
        if cutter.index == 0 and self.planner.uncut_is_a_piece:
            cutter.index, last = 1, Fragment(0, [], [])
        sound = self.envelopes.close(row, start)
        self._add(current, last, extent, end, sound, level.warnings)

    def abandon(self, current: OpenTransaction, offset: int) -> None:
        """It ends at `offset`, with no SE."""
        last = current.cutter.finish(offset, current.segments)
        self._add(current, last, self._extent(current, offset), offset, sound=False)

    def _refusal(self, current: OpenTransaction, extent: Extent) -> tuple[str, int] | None:
        """Why it cannot be written, if it cannot, and the byte to blame."""
        transaction, cutter = current.transaction, current.cutter
        if current.damage:
            byte, message = current.damage
            return f"{message}. It is in no item that could be rejected alone. Ask the sender for a whole file.", byte
        if (span := cutter.oversized) and (loop := transaction.setup.loop):
            table = self.setups.table(transaction)
            return loop_counts.too_large(self.context.source, span, table, transaction.delimiters, loop), span.start
        if cutter.index > 1 and (refusal := self.planner.refusal(transaction, extent)):
            return refusal, transaction.start
        return None

    def _extent(self, current: OpenTransaction, trailer: int) -> Extent:
        header, group = self.state.headers
        start, cutter = current.transaction.start, current.cutter
        return Extent(header, group, start, trailer, current.segments, cutter.frame, cutter.earlier_items)

    def _add(
        self, current: OpenTransaction, last: Fragment | None, extent: Extent, end: int, sound: bool, warnings: int = 0
    ) -> None:
        transaction, self.state.open = current.transaction, None
        self.inside.sum(current, end)
        self.state.range.findings.count(read=current.segments)
        transaction.end, transaction.sound, transaction.fragment_count = end, sound, current.cutter.index
        if last:
            self.ranges.add_fragment(transaction.unit, last, None)
        first_piece = self.planner.count(transaction) if sound else 0
        self.ranges.add_transaction(Scanned(transaction, extent, first_piece, warnings))
