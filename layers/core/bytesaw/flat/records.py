"""Cuts bytes into records, a block at a time. A record includes its line end or its RDW, so records tile the source.

A record is a line, a CSV row, so many bytes, or as many as its RDW says.
"""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise, repeat
from typing import NamedTuple

from bytesaw import limits
from bytesaw.flat import rdw
from bytesaw.flat.blanks import ENDINGS
from bytesaw.flat.boundaries import TooLong
from bytesaw.flat.csv_rows import CsvRows
from bytesaw.flat.dialect import BadRecord, Dialect, RecordLength, Refused
from bytesaw.reader import SourceText


class RecordBlock(NamedTuple):
    """Whole records, which are the bytes [start, end). `data` is those bytes and perhaps a few more."""

    start: int
    end: int
    records: list[bytes]
    data: bytes
    strays: list[int] | None = None  # for CSV rows, where only those outside quotes count

    def offsets(self) -> list[int]:
        """Where each record starts, and where the last one ends."""
        return list(accumulate(map(len, self.records), initial=self.start))

    def until(self, offset: int) -> "RecordBlock":
        """Only the records that start before `offset`."""
        if self.end <= offset:
            return self
        offsets = self.offsets()
        count = bisect_left(offsets, offset)
        end = offsets[count]
        strays = self.strays and [at for at in self.strays if at < end]
        return RecordBlock(self.start, end, self.records[:count], self.data, strays)


class Framer:
    def __init__(self, text: SourceText, dialect: Dialect, record_length: RecordLength) -> None:
        self._source = text.source
        self._block_size = 4 * text.block_size  # the fastest size, and a whole number of characters in any encoding
        self._length = record_length
        self._codec = dialect.codec
        self._rows = CsvRows(dialect.csv, dialect) if dialect.csv else None
        self._first = dialect.first
        self._width = dialect.width
        ends, kind = dialect.line_ends, dialect.line_end
        self._plain = kind == "lf" and ends["lf"] == b"\n"
        self._others = [] if kind == "any" or self._length else [ends[other] for other in ends if other != kind]
        choices = list(ends.values()) if kind == "any" else [ends[kind]]
        if kind in ("any", "cr"):
            choices.insert(0, ends["cr"] + ends["lf"])
        self._endings = tuple(choices)
        self._line_end = re.compile(b"|".join(map(re.escape, choices)))

    def blocks(self, start: int, end: int) -> Iterator[RecordBlock]:
        while start < end:
            block = self.block(start, end)
            start = block.end
            yield block

    def block(self, start: int, end: int) -> RecordBlock:
        """At least one record from `start`. Both `start` and `end` must be on a record's edge."""
        if self._length == "rdw":
            return self._described(start, end)
        if self._length:
            return self._fixed(start, end, self._length)
        data = self._source.read(start, min(start + self._block_size, end))
        if self._rows and not self._rows.are_lines(data, final=start + len(data) == end):
            return self._csv(self._rows, start, end)
        records = io.BytesIO(data).readlines() if self._plain else self._lines(data)
        if start + len(data) == end:
            return RecordBlock(start, end, records, data)
        unfinished = records.pop()  # even if it ends in CR, an LF may follow
        return (
            RecordBlock(start, start + len(data) - len(unfinished), records, data) if records else self.one(start, end)
        )

    def one(self, start: int, end: int) -> RecordBlock:
        """A single record, however long."""
        if self._length == "rdw":
            return _first_of(self._described(start, end))
        if self._length:
            return self._fixed(start, end, self._length, most=1)
        if self._rows:
            return _first_of(self._csv(self._rows, start, end))
        size, most = self._block_size, limits.RECORD_BYTES + 4
        while True:
            size = min(2 * size, most)
            data = self._source.read(start, min(start + size, end))
            length = next(self._ends(data), len(data))
            if length > limits.RECORD_BYTES:
                raise _too_long(start)
            if length < len(data) or start + length == end:
                record = data[:length]
                return RecordBlock(start, start + length, [record], record)

    def stray_line_ends(self, block: RecordBlock) -> Iterator[int]:
        """Where a record holds a line end of a kind that does not end records."""
        if block.strays is not None:
            yield from block.strays
            return
        for other in self._others:
            if other in block.data:
                positions = list(map(bytes.find, block.records, repeat(other), repeat(0), repeat(-2 * self._width)))
                if not block.records[-1].endswith(self._endings):
                    positions[-1] = block.records[-1].find(other, 0, -self._width)
                if max(positions) >= 0:
                    found = zip(block.offsets(), positions, strict=False)
                    yield from (
                        start + position for start, position in found if position >= 0 and not position % self._width
                    )

    def first_joined(self, block: RecordBlock) -> tuple[int, int] | None:
        """The first record that may be two, as text follows a stray line end in it: where each of those starts."""
        strays = sorted(self.stray_line_ends(block))
        offsets = block.offsets() if strays else []
        for stray in strays:
            after = bisect_right(offsets, stray)
            rest = block.data[stray - block.start : offsets[after] - block.start]
            if rest.decode(self._codec, "replace").strip(ENDINGS):
                return offsets[after - 1], stray
        return None

    def _csv(self, rows: CsvRows, start: int, end: int) -> RecordBlock:
        size = self._block_size
        while True:
            data = self._source.read(start, min(start + size, end))
            try:
                found = rows.cut(data, start, final=start + len(data) == end)
            except TooLong:
                raise _too_long(start) from None
            block = self._joined_at_strays(start, end, found, data)
            if block.records and max(map(len, block.records)) <= limits.RECORD_BYTES:
                return block
            if block.records and len(block.records[0]) <= limits.RECORD_BYTES:
                return _first_of(block)
            if block.records or size > 4 * limits.RECORD_BYTES:
                raise _too_long(start)
            if start + len(data) == end:
                rows.cut(data[sum(map(len, found)) :], start + sum(map(len, found)), final=True)  # raises its fault
            size *= 2

    def _joined_at_strays(self, start: int, end: int, rows: list[bytes], data: bytes) -> RecordBlock:
        """As with lines, a line end of another kind stays inside its record."""
        ended = list(map(bytes.endswith, rows, repeat(self._endings)))
        if all(ended):
            return RecordBlock(start, start + sum(map(len, rows)), rows, data, [])
        edges, strays, inside = [start], list[int](), list[int]()
        for offset, is_ended in zip(accumulate(map(len, rows)), ended, strict=True):
            if is_ended or start + offset == end:
                edges.append(start + offset)
                strays += inside[:1]
                inside = []
            else:
                inside.append(start + offset - self._width)
        return RecordBlock(start, edges[-1], [data[a - start : b - start] for a, b in pairwise(edges)], data, strays)

    def _described(self, start: int, end: int) -> RecordBlock:
        data = self._source.read(start, min(start + max(self._block_size, rdw.LONGEST), end))
        if records := rdw.records(data):
            return RecordBlock(start, start + sum(map(len, records)), records, data)
        if length := rdw.length_at(data, 0):
            raise BadRecord(f"the last record has {len(data):,} of {length:,} bytes. Ask for a whole file.", start)
        raise BadRecord(
            "there is no RDW here: a length that counts its own four bytes, then two zeros."
            " Check --record-length, and that the file was sent as binary with its RDWs.",
            start,
        )

    def _ends(self, data: bytes) -> Iterator[int]:
        possible = [ending for ending in self._endings if all(byte in data for byte in ending)]
        if len(possible) == 1 and len(possible[0]) == 1:
            return _past_each(possible[0], data)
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


def _past_each(byte: bytes, data: bytes) -> Iterator[int]:
    """Far quicker than a regular expression."""
    end = 0
    while end := data.find(byte, end) + 1:
        yield end


def _first_of(block: RecordBlock) -> RecordBlock:
    record = block.records[0]
    end = block.start + len(record)
    return RecordBlock(block.start, end, [record], record, block.strays and [at for at in block.strays if at < end])


def _too_long(start: int) -> Refused:
    return Refused(
        f"a record is longer than the limit of {limits.RECORD_BYTES // limits.MB} MB."
        " If records have no line ends, pass --record-length. Otherwise check --encoding and --line-end.",
        start,
    )
