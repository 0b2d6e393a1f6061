"""Segments as bytes, spelled as one interchange of the source spells them."""

import re

from bytesaw.reader import Reader
from bytesaw.x12.syntax import isa
from bytesaw.x12.syntax.framing import unwrapped
from bytesaw.x12.syntax.search import Row


class SegmentWriter:
    """Takes its delimiters from the ISA at `header`, and its line ends from the segment at `sample`."""

    def __init__(self, source: Reader, header: tuple[int, int], sample: tuple[int, int]) -> None:
        found = isa.find(source.read(header[0], header[1] + 1).decode("latin-1"), 0, at_end=True)
        assert found is not None
        self._source, self.delimiters = source, found.delimiters
        self.isa: Row = [*found.padded_row, found.delimiters.component]
        after = re.match(rb"\r?\n?", source.read(sample[1], sample[1] + 2))
        assert after is not None
        # The terminator, with the line break that the source puts beside it.
        self.ending = "\r\n" if source.read(*sample).endswith(b"\r\n") else found.delimiters.segment + after[0].decode()

    def row_at(self, start: int, end: int) -> Row:
        """The source's first segment in these bytes."""
        text = self._source.read(start, end).decode("latin-1").partition(self.delimiters.segment)[0]
        return unwrapped(text, self.delimiters).split(self.delimiters.element)

    def write(self, *rows: Row) -> bytes:
        return "".join(self.delimiters.element.join(row) + self.ending for row in rows).encode("latin-1")
