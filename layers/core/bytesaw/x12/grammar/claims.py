"""Which claim of an 837 a finding is in."""

from bisect import bisect_right

from bytesaw.reader import SourceText
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.syntax.framing import blocks
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.search import value


class Claims:
    def __init__(self, text: SourceText, table: Table, delimiters: Delimiters, spans: list[Span]) -> None:
        self._ids = {0: ""}  # by the position from which each holds
        for span in spans:
            walker, position, depth = Walker(table, span.state, delimiters.component), span.position, 0
            self._ids[position] = ""
            for block in blocks(text.source, span.start, span.end, delimiters, text.block_size):
                for row in map(block.row, range(len(block.segments))):
                    move = walker.step(row)
                    if row[0] == "CLM" and move.loop:
                        self._ids[position], depth = value(row, 1), move.loop.depth
                    elif (move.implied.depth - 1 if move.implied else move.depth) < depth:
                        self._ids[position], depth = "", 0
                    position += 1
        self._positions = sorted(self._ids)

    def id_for(self, finding: Finding) -> str:
        """CLM01, or nothing outside a claim."""
        if finding.kind is Kind.MISSING_SEGMENT and finding.segment in ("CLM", "HL"):
            return ""
        # These show only in the segment after the ones that they are about.
        position = finding.position - (finding.kind in (Kind.MISSING_SEGMENT, Kind.ABSORBED))
        return self._ids[self._positions[bisect_right(self._positions, max(position, 0)) - 1]]
