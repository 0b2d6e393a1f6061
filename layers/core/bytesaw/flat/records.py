"""Cuts bytes into records, a block at a time. A record includes its line end, so records tile the source."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from bytesaw import limits
from bytesaw.flat.dialect import Dialect, Refused
from bytesaw.reader import SourceText


class RecordBlock(NamedTuple):
    """Whole records, which are the bytes [start, end). `data` is those bytes and perhaps a few more."""

    start: int
    end: int
    records: list[bytes]
    data: bytes

    def offsets(self) -> list[int]:
        """Where each record starts, and where the last one ends."""
        return list(accumulate(map(len, self.records), initial=self.start))


class Framer:
    def __init__(self, text: SourceText, dialect: Dialect, record_length: int | None) -> None:
        self._source = text.source
        self._block_size = 4 * text.block_size  # the fastest size, and a whole number of characters in any encoding
        self._length = record_length
        self._first = dialect.first
        self._width = dialect.width
        ends, kind = dialect.line_ends, dialect.line_end
        self._plain = kind == "lf" and ends["lf"] == b"\n"
        self._others = [] if kind == "any" or self._length else [ends[other] for other in ends if other != kind]
        choices = list(ends.values()) if kind == "any" else [ends[kind]]
        if kind in ("any", "cr"):
            choices.insert(0, ends["cr"] + ends["lf"])
        self._line_end = re.compile(b"|".join(map(re.escape, choices)))

    def blocks(self, start: int, end: int) -> Iterator[RecordBlock]:
        while start < end:
            block = self.block(start, end)
            start = block.end
            yield block

    def block(self, start: int, end: int) -> RecordBlock:
        """At least one record from `start`. Both `start` and `end` must be on a record's edge."""
        if self._length:
            return self._fixed(start, end, self._length)
        data = self._source.read(start, min(start + self._block_size, end))
        records = io.BytesIO(data).readlines() if self._plain else self._lines(data)
        if start + len(data) == end:
            return RecordBlock(start, end, records, data)
        unfinished = records.pop()  # even if it ends in CR, an LF may follow
        return (
            RecordBlock(start, start + len(data) - len(unfinished), records, data) if records else self.one(start, end)
        )

    def one(self, start: int, end: int) -> RecordBlock:
        """A single record, however long."""
        if self._length:
            return self._fixed(start, end, self._length, most=1)
        size, most = self._block_size, limits.RECORD_BYTES + 4
        while True:
            size = min(2 * size, most)
            data = self._source.read(start, min(start + size, end))
            length = next(self._ends(data), len(data))
            if length > limits.RECORD_BYTES:
                raise Refused(
                    f"a record is longer than the limit of {limits.RECORD_BYTES // limits.MB} MB."
                    " If records have no line ends, pass --record-length. Otherwise check --encoding and --line-end.",
                    start,
                )
            if length < len(data) or start + length == end:
                record = data[:length]
                return RecordBlock(start, start + length, [record], record)

    def stray_line_ends(self, block: RecordBlock) -> Iterator[int]:
        """Where a record holds a line end of a kind that does not end records."""
        for other in self._others:
            if other in block.data:
                positions = list(map(bytes.find, block.records, repeat(other), repeat(0), repeat(-2 * self._width)))
                if max(positions) >= 0:
                    found = zip(block.offsets(), positions, strict=False)
                    yield from (
                        start + position for start, position in found if position >= 0 and not position % self._width
                    )

    def _ends(self, data: bytes) -> Iterator[int]:
        # In UTF-16, the halves of two neighbouring characters can look like a line end.
        return (end for end in map(re.Match.end, self._line_end.finditer(data)) if not end % self._width)

    def _lines(self, data: bytes) -> list[bytes]:
        return [data[start:end] for start, end in pairwise([0, *self._ends(data), len(data)]) if start < end]

    def _fixed(self, start: int, end: int, length: int, most: int | None = None) -> RecordBlock:
        """A BOM goes with the first record, and whatever follows the last whole record goes with that."""
        base = max(start, self._first)
        stop = base + (most or max(self._block_size // length, 1)) * length
        if end - stop < length:
            stop = end
        data = self._source.read(start, stop)
        edges = [0, *range(base - start + length, len(data) - length + 1, length), len(data)]
        return RecordBlock(start, stop, [data[a:b] for a, b in pairwise(edges)], data)
