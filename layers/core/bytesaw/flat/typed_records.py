"""Reads a source whose layout has record types: where its records are, the type of each, and their fields."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, islice, repeat
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import limits
from bytesaw.flat import fixed_width, typed
from bytesaw.flat.blanks import BLANK, CTRL_Z
from bytesaw.flat.boundaries import Block, Boundaries, count_lines
from bytesaw.flat.delimited import USUAL_DELIMITERS, Stated, Syntax, likeliest_syntax, quote_of, without_quoted_text
from bytesaw.flat.fixed_lengths import FixedLengths
from bytesaw.flat.fixed_width import Cutter, Misfit
from bytesaw.flat.layout import Column, Layout, span
from bytesaw.reader import Reader

NO_TYPE = ""  # of a record that is blank, or padding
UNKNOWN = " "  # a type never has spaces around it
_SAMPLE = 64 * limits.KB
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:sep=.(?:\r\n?|\n))?")


class Format(Struct, frozen=True):
    start: int  # of the first record
    line: int
    syntax: Syntax | None = None  # None for fixed width
    recoded: bool = False  # the source was turned into UTF-8, so a `record_length` counts characters


def find_format(source: Reader, encoding: str, layout: Layout, stated: Stated, recoded: bool) -> Format:
    """Unless it is stated, the separator is the one that gives the most records a known type."""
    head, delimiter, quote = source.read(0, _SAMPLE), stated.delimiter, quote_of(stated.quote)
    preamble = _PREAMBLE.match(head)
    found = Format(preamble.end() if preamble else 0, 1, recoded=recoded)
    for _ in range(layout.skip_lines):
        if found.start < source.size:
            found = replace(found, start=Records(source, encoding, layout, found).read(found.start, 1).end)
    lines = layout.skip_lines if layout.record_length else count_lines(source.read(0, found.start))
    found = replace(found, line=lines + 1)
    if layout.is_fixed:
        return found

    def known(candidate: Format) -> int:
        records = Records(source, encoding, layout, candidate)
        rows = islice(
            Boundaries(candidate.syntax, encoding).records(Block(0, head[found.start :]), len(head) == source.size), 100
        )
        return sum(map(layout.records.__contains__, records.types([r.data for r in rows if r.bad_quote is None])))

    syntaxes = (
        likeliest_syntax(head.decode(encoding, "replace"), each, quote, stated.escape)
        for each in ([delimiter] if delimiter else USUAL_DELIMITERS)
    )
    found = max((replace(found, syntax=syntax) for syntax in syntaxes), key=known)
    assert found.syntax
    bare = without_quoted_text(head[found.start :].decode(encoding, "replace"), quote)
    spaced = found.syntax.delimiter + " "
    if not delimiter and 1 < bare.count(spaced) == bare[:-1].count(found.syntax.delimiter):  # as in `a, b`
        return replace(found, syntax=replace(found.syntax, delimiter=spaced))
    return found


class Records:
    def __init__(self, source: Reader, encoding: str, layout: Layout, format_: Format) -> None:
        assert layout.type
        self._source, self._encoding, self._layout, self._format = source, encoding, layout, format_
        self._type_span, self._type_field = span(layout.type), (layout.type.column or 1) - 1
        self.syntax = format_.syntax
        self.lengths = FixedLengths(layout.record_length, format_.recoded) if layout.record_length else None
        self.boundaries = self.lengths or Boundaries(format_.syntax, encoding)
        self.counted_in = layout.counted_in
        self._by_characters = encoding == "utf-8" and layout.count == "characters"

    def read(self, start: int, size: int, end: int | None = None) -> Block:
        """Whole records that come to about `size` bytes, and at least one."""
        return self.boundaries.read(self._source, start, size, self._source.size if end is None else end)

    def split(self, block: Block) -> list[bytes]:
        """The records with their line ends, so that they tile the block."""
        data = block.data
        if self.lengths:
            return self.lengths.split(data)
        lines, syntax = data.splitlines(keepends=True), self.syntax
        has_marks = syntax and any(mark and mark.encode() in data for mark in (syntax.quote, syntax.escape))
        if has_marks and (block.bad_quote is not None or len(lines) != len(self._rows(data))):
            return [record.data for record in self.boundaries.records(block)]
        return lines

    def count_lines(self, block: Block) -> int:
        return self.lengths.count(block.data) if self.lengths else count_lines(block.data)

    def lines(self, block: Block, records: list[bytes], first: int) -> Sequence[int]:
        """The line that each record starts on."""
        if self.syntax and self.count_lines(block) + (block.data[-1:] not in b"\r\n") != len(records):
            return list(accumulate(map(count_lines, records), initial=first))
        return range(first, first + len(records))

    def types(self, records: list[bytes]) -> list[str]:
        """For each record a key of the layout's `records`, or NO_TYPE, or UNKNOWN."""
        known = self._layout.records
        if self.syntax:
            at = self._type_field
            types = [row[at].strip(BLANK) if len(row) > at else "" for row in self._rows(b"".join(records))]
        else:
            types = self._fixed_types(records)
        padding = self._layout.padding or ""
        doubtful = {code for code in set(types) if code not in known or not code.strip(padding)}
        if doubtful:
            blank = BLANK + (self.syntax.delimiter if self.syntax else "")
            for index in [index for index, code in enumerate(types) if code in doubtful]:
                text = records[index].decode(self._encoding, "replace").strip(blank)
                if not text or (len(text) > len(types[index]) and not text.strip(padding)):
                    types[index] = NO_TYPE
                elif types[index] not in known:
                    types[index] = UNKNOWN
        return types

    def _fixed_types(self, records: list[bytes]) -> list[str]:
        at = self._type_span
        cells = list(map(itemgetter(at), records))
        distinct = set(cells)
        up_to_types = map(itemgetter(slice(at.stop)), records) if at.start else distinct
        if self._by_characters and not b"".join(up_to_types).isascii():
            return [record.decode(errors="replace")[at].strip(BLANK) for record in records]
        codes = {cell: cell.decode(self._encoding, "replace").strip(BLANK) for cell in distinct}
        return list(map(codes.__getitem__, cells))

    def columns(self, code: str, records: list[bytes]) -> list[list[str]]:
        """The values of each column, for records of one type. Raises `Misfit` or `UnicodeDecodeError`."""
        if not self.syntax:
            return self.cutters[code].cut_all(list(map(bytes.rstrip, records, repeat(b"\r\n" + CTRL_Z))))
        rows = list(self.syntax.rows(b"".join(records).rstrip(CTRL_Z).decode(self._encoding)))
        width, fields = self.fields(code)
        if set(map(len, rows)) != {width}:
            for row in rows:
                if len(row) < width or "".join(row[width:]).strip(BLANK):
                    raise Misfit(f"it has {len(row)} field(s) where {width} are expected, with its type")
        return [list(map(itemgetter(at), rows)) for at in fields]

    def fields(self, code: str) -> tuple[int, list[int]]:
        """How many fields a delimited record of this type has, and which are its columns."""
        columns = len(self._layout.records[code].columns)
        width = max(columns, self._type_field) + 1
        return width, [at for at in range(width) if at != self._type_field][:columns]

    def _rows(self, data: bytes) -> list[list[str]]:
        assert self.syntax
        return list(self.syntax.rows(data.decode(self._encoding, "replace")))

    @cached_property
    def mark(self) -> typed.Mark:
        return typed.mark_of(self._layout, self._first_values_with_points())

    def _first_values_with_points(self) -> Iterator[tuple[Column, str]]:
        first = self.read(self._format.start, typed.SAMPLE_BYTES)
        for record in filter(typed.may_have_fraction, self.split(first)):
            with suppress(Misfit, UnicodeDecodeError):
                code = self.types([record])[0]
                if (kind := self._layout.records.get(code)) and kind.columns:
                    yield from zip(kind.columns, map(itemgetter(0), self.columns(code, [record])), strict=True)

    @cached_property
    def cutters(self) -> dict[str, Cutter]:
        """A record may go on past its columns, as far as most of the source's first records do."""
        first = [record.rstrip(b"\r\n") for record in self.split(self.read(self._format.start, _SAMPLE))]
        coded = [(code, record) for code, record in zip(self.types(first), first, strict=True) if code]
        lengths = Counter(fixed_width.length_of(record, self._layout, self._encoding) for _, record in coded)
        usual = max((length for length, count in lengths.items() if 2 * count > len(coded)), default=0)
        return {
            code: Cutter(
                replace(self._layout, columns=record.columns),
                self._encoding,
                [each for its_code, each in coded if its_code == code],
                longest=max(usual, self._type_span.stop),
            )
            for code, record in self._layout.records.items()
            if record.columns
        }
