"""The scan's notes on envelopes, from which a run with --ack makes its acknowledgments."""

from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.scan.ranges import RangeBuilder
from bytesaw.x12.syntax.envelopes import IDENTIFIER_CHARACTERS, INTERCHANGE, TRANSACTION, Closed, Envelopes
from bytesaw.x12.syntax.isa import Header
from bytesaw.x12.syntax.notes import GroupOpened, InterchangeOpened, Located, TransactionOpened
from bytesaw.x12.writing.segments import SegmentWriter


class NoteTaker:
    """It notes nothing unless the run acknowledges and the source has an ISA to answer."""

    def __init__(self, context: Context[Options], envelopes: Envelopes, ranges: RangeBuilder) -> None:
        self._source, self._acknowledges = context.source, context.options.acknowledges
        self._envelopes, self._ranges = envelopes, ranges

    @property
    def _is_on(self) -> bool:
        return self._acknowledges and self._envelopes.is_stated(INTERCHANGE)

    def interchange(self, header: Header) -> None:
        if not self._is_on:
            return
        nesting, span = self._envelopes.nesting, (header.start, header.end)
        assert nesting.envelope is not None
        ending = SegmentWriter(self._source, span, span).ending
        self._ranges.close_if_full(header.start)  # or envelopes with nothing in them would pile up
        self._ranges.add_note(
            InterchangeOpened(nesting.units, header.padded_row, nesting.envelope, header.delimiters, ending)
        )

    def group(self, row: list[str], start: int) -> None:
        if not self._is_on:
            return
        nesting = self._envelopes.nesting
        assert nesting.envelope is not None
        self._ranges.close_if_full(start)
        self._ranges.add_note(GroupOpened(nesting.units, _shortened(row[:9]), nesting.envelope))

    def transaction(self, unit: int, row: list[str]) -> None:
        if self._is_on:
            self._ranges.add_note(TransactionOpened(unit, _shortened(row[:4])))

    def bundle(self, first_unit: int, row: list[str], controls: list[str], segment_counts: list[int]) -> None:
        """`row` is the first one's ST. The others differ from it only in their control numbers."""
        if not self._is_on:
            return
        for unit, (control, count) in enumerate(zip(controls, segment_counts, strict=True), first_unit):
            self.transaction(unit, [*row[:2], control, *row[3:]])
            self._ranges.add_note(Closed(unit + 1, TRANSACTION, False, set(), count))

    def damage(self, located: Located | None) -> None:
        if located and self._is_on:
            self._ranges.add_note(located)


def _shortened(row: list[str]) -> list[str]:
    return [each[:IDENTIFIER_CHARACTERS] for each in row]
