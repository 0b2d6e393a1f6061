"""Where rows end. A quote opens a field only at the field's start, so an inch mark is plain text.

A quote that is never closed, or is closed in the middle of a field, spoils its record up to the end of that line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from bytesaw import kernel, limits
from bytesaw.flat.delimited import Syntax
from bytesaw.kernel import rows as row_kernel
from bytesaw.reader import Reader

NEWLINE = re.compile(rb"\r\n?|\n")
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_QUOTED_FIELD = re.compile(_QUOTED)
_SLACK = 4 * limits.KB  # read past the wanted size, in the hope that the last record ends there
BAD_QUOTE = "a quote opens a field, and is not closed at the end of one"


class TooLong(Exception):
    """The record at the end of the block goes on past the limit."""


@dataclass(frozen=True)
class Block:
    """Whole records. `bad_quote` is where in `data` the first quote stands that spoils one."""

    start: int
    data: bytes
    bad_quote: int | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.data)


def count_lines(data: bytes) -> int:
    if library := kernel.library():
        return row_kernel.count_lines(library, data)
    lines = data.count(b"\n")
    return lines + data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else lines


class Boundaries:
    def __init__(self, syntax: Syntax | str | None, encoding: str = "utf-8") -> None:
        """A delimiter alone stands for ordinary CSV, and with None a record is a line. `encoding` extends ASCII."""
        syntax = Syntax(syntax) if isinstance(syntax, str) else syntax
        self._syntax, self._encoding = syntax or Syntax(",", quote=None), encoding
        self._unusual = _UnusualRows(syntax, encoding) if syntax and not syntax.is_plain else None
        delimiter = syntax.delimiter if syntax and syntax.is_plain else ""
        self._ends = b"\r\n" + delimiter.encode()
        ends = re.escape(self._ends)
        sound = rb'[^"]*+(?:(?:(?<=[^%b])"|%b(?=[%b]))[^"]*+)*+' % (ends, _QUOTED, ends)
        self._sound = re.compile(sound) if delimiter else None
        self._library = kernel.library()

    def read(self, source: Reader, start: int, size: int, end: int) -> Block:
        """The fewest records from `start` that come to `size` bytes, or all those before `end`."""
        slack = _SLACK
        while slack <= 4 * limits.RECORD_BYTES:
            data = source.read(start, min(start + size + slack, end))
            if found := self.find(data, 0, size - 1, final=start + len(data) == end):
                return Block(start, data[: found[0]], found[1])
            slack *= 8
        raise TooLong

    def sound_rows(self, data: bytes) -> list[bytes]:
        """The ended rows that `data` starts with, up to the first bad quote. Far quicker than `records`."""
        pattern = _compiled(f"({_row(self._syntax)})|(?s:.+)", self._encoding)
        rows = list(filter(None, pattern.findall(data)))
        return rows if len(data) <= limits.RECORD_BYTES else list(takewhile(_is_within_limit, rows))

    def records(self, block: Block, final: bool = True, position: int = 0) -> Iterator[Block]:
        while position < len(block.data) and (found := self.find(block.data, position, position, final)):
            end, bad_quote = found
            yield Block(
                block.start + position, block.data[position:end], None if bad_quote is None else bad_quote - position
            )
            position = end

    def find(self, data: bytes, position: int, target: int, final: bool) -> tuple[int, int | None] | None:
        """The first boundary after `target`, and the first bad quote before it. None if that takes more data."""
        if self._unusual:
            return self._unusual.find(data, position, target, final)
        bad_quote = None
        while (end := _line_end(data, max(position, target), final)) is not None:
            if self._sound is None or data.find(b'"', position, end) < 0:
                return end, bad_quote
            if (quote := self._sound_until(data, position, end)) == end:
                return end, bad_quote
            closed = _QUOTED_FIELD.match(data, quote, quote + limits.RECORD_BYTES)
            if not final and (closed.end() == len(data) if closed else len(data) < quote + limits.RECORD_BYTES):
                return None
            if closed and (closed.end() == len(data) or data[closed.end()] in self._ends):
                position = closed.end()
                continue
            bad_quote = quote if bad_quote is None else bad_quote
            position = _line_end(data, quote, final) or end
            if position > target:
                return position, bad_quote
        return None

    def _sound_until(self, data: bytes, position: int, end: int) -> int:
        if self._library:
            return row_kernel.sound_until(self._library, data, position, end, self._ends[-1])
        sound = self._sound and self._sound.match(data, position, end)
        assert sound is not None
        return sound.end()


class _UnusualRows:
    """Another quote, an escape, a long separator or padding: such rows are read field by field."""

    def __init__(self, syntax: Syntax, encoding: str) -> None:
        parts = syntax.patterns()
        self._marks = [mark.encode() for mark in (syntax.quote, syntax.escape) if mark]
        self._whole_rows = _compiled(f"(?:{_row(syntax)})*+", encoding)
        self._leading = _compiled(f"(?:{parts.field}{parts.delimiter})*+", encoding)
        self._field = _compiled(parts.field, encoding)
        self._delimiter_bytes = len(syntax.delimiter.encode())

    def find(self, data: bytes, position: int, target: int, final: bool) -> tuple[int, int | None] | None:
        end = _line_end(data, max(position, target), final)
        if end is None or all(data.find(mark, position, end) < 0 for mark in self._marks):
            return None if end is None else (end, None)
        bad_quote, target = None, max(position, target)
        while True:
            position = _end_of(self._whole_rows, data, position, target)
            last = _end_of(self._leading, data, position, len(data))
            field = self._field.match(data, last, last + limits.RECORD_BYTES + 1)
            if field and data[field.end() : field.end() + 1] in (b"\r", b"\n", b""):
                end = _line_end(data, field.end(), final)
            elif not final and len(data) < (
                field.end() + self._delimiter_bytes if field else last + limits.RECORD_BYTES
            ):
                return None
            else:
                bad_quote = last if bad_quote is None else bad_quote
                end = _line_end(data, last, final)
            if end is None:
                return None
            if end - position > limits.RECORD_BYTES:
                raise TooLong
            if end > target or end == len(data):
                return end, bad_quote
            position = end


def _row(syntax: Syntax) -> str:
    parts = syntax.patterns()
    return f"{parts.field}(?:{parts.delimiter}{parts.field})*+(?:\r\n|\n|\r(?=[^\n]))"


def _compiled(pattern: str, encoding: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode(encoding, "xmlcharrefreplace"))  # a separator that it lacks is in no row


def _is_within_limit(row: bytes) -> bool:
    return len(row) <= limits.RECORD_BYTES


def _end_of(pattern: re.Pattern[bytes], data: bytes, start: int, end: int) -> int:
    found = pattern.match(data, start, end)
    return found.end() if found else start


def _line_end(data: bytes, position: int, final: bool) -> int | None:
    found = NEWLINE.search(data, position)
    if (found.start() if found else len(data)) - position > limits.RECORD_BYTES:
        raise TooLong
    if found and (found.end() < len(data) or found[0] != b"\r"):
        return found.end()
    return len(data) if final else None
