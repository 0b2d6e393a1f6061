"""Where rows end. A quote opens a field only at the field's start, so an inch mark is plain text.

A quote that is never closed, or is closed in the middle of a field, spoils its record up to the end of that line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bytesaw import kernel, limits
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
    def __init__(self, delimiter: str | None) -> None:
        """With no delimiter, a record is a line."""
        self._ends = b"\r\n" + (delimiter or "").encode()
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

    def records(self, block: Block, final: bool = True, position: int = 0) -> Iterator[Block]:
        while position < len(block.data) and (found := self.find(block.data, position, position, final)):
            end, bad_quote = found
            yield Block(
                block.start + position, block.data[position:end], None if bad_quote is None else bad_quote - position
            )
            position = end

    def find(self, data: bytes, position: int, target: int, final: bool) -> tuple[int, int | None] | None:
        """The first boundary after `target`, and the first bad quote before it. None if that takes more data."""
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


def _line_end(data: bytes, position: int, final: bool) -> int | None:
    found = NEWLINE.search(data, position)
    if (found.start() if found else len(data)) - position > limits.RECORD_BYTES:
        raise TooLong
    if found and (found.end() < len(data) or found[0] != b"\r"):
        return found.end()
    return len(data) if final else None
