"""Hands whole transactions to the kernel, many at a time. It stops before one that is not plain."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

from bytesaw import limits
from bytesaw.kernel import x12 as binding
from bytesaw.reader import Reader
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar import bulk
from bytesaw.x12.grammar.kernel_walks import View, is_worth_trying, library_for, new_walk
from bytesaw.x12.grammar.packing import Packed
from bytesaw.x12.grammar.punctuation import Style
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.syntax.isa import Delimiters

_VIEW = 512 * limits.KB  # no larger transaction is taken whole
_MARGIN = 64 * limits.KB
_MOST_ROWS = 256
_NO_NOTES = memoryview(b"")


class Row(Struct, gc=False):
    """One transaction, as x12.h describes it. Offsets are in `Walked.data`."""

    start: int
    header_end: int
    body: int
    tail: int
    total: int
    trailer: int
    end: int
    segments: int
    heading_segments: int
    body_segments: int
    items: int


_WORDS = len(Row.__struct_fields__)


@dataclass(slots=True)
class Walked:
    data: bytes  # of the source
    base: int  # where that starts
    rows: list[Row]
    packed: Packed
    text: bytes = b""  # their JSON, as `punctuation` has it
    notes: memoryview = _NO_NOTES

    def findings(self) -> Iterator[tuple[Finding, int]]:
        """Each with how many it stands for."""
        return bulk.findings_in(self.notes, self.packed, self.base, 1)

    def counts(self) -> Iterator[tuple[int, int]]:
        """The offset of each segment that has findings, with how many."""
        kinds = self.notes[::3].tolist()
        sizes = {kind: len(self.packed.findings(kind)) for kind in set(kinds)}
        return zip(self.notes[1::3].tolist(), map(sizes.__getitem__, kinds), strict=True)


class WholeWalker:
    """After each walk, the caller says with `took` how many it could use. The next walk offers about as many."""

    def __init__(
        self, source: Reader, table: Table, delimiters: Delimiters, style: Style = Style.DOCUMENT, *, encoding: str
    ) -> None:
        self._library = library_for(delimiters)
        self._table, self._style = table, style
        self._walk = new_walk(delimiters, encoding) if self._library else binding.Walk()
        self._before_header = table.state(0, frozenset(), frozenset())
        rows, self._walk.rows = binding.new_buffer(_MOST_ROWS * _WORDS * 8)
        self._rows = rows.cast("q")
        self._view = View(source, self._walk)
        self._walk.most_rows, self._failures = _MOST_ROWS, 0

    def skip(self, start: int, end: int, most_items: int) -> Walked | None:
        self._walk.out, self._walk.most_items = None, most_items
        return self._run(start, end)

    def translate(self, start: int, end: int, buffer: bulk.JsonBuffer, notes_findings: bool) -> Walked | None:
        buffer.clear()
        buffer.lend(self._walk, 1, notes_findings)
        if walked := self._run(start, end):
            walked.text, walked.notes = buffer.take(self._walk.written), buffer.notes(self._walk.note_count)
        return walked

    def took(self, count: int) -> None:
        self._walk.most_rows = min(2 * count + 1, _MOST_ROWS)
        self._failures *= not count

    def _run(self, start: int, end: int) -> Walked | None:
        self._failures += 1
        if self._library is None or not is_worth_trying(self._failures):
            return None
        walk, view = self._walk, self._view
        if view.lacks(start, end, _MARGIN):
            view.move(start, min(start + _VIEW, end))
        while True:
            view.aim(start, end)
            packed = bulk.packed_table(self._table, self._style)
            learned = bulk.call(binding.walk_transactions, self._library, walk, packed, self._before_header, None)
            if walk.row_count:
                words = self._rows[: walk.row_count * _WORDS].tolist()
                rows = list(map(Row, *(words[field::_WORDS] for field in range(_WORDS))))
                return Walked(view.data, view.start, rows, packed)
            if not learned or packed is not bulk.packed_table(self._table, self._style):
                return None
