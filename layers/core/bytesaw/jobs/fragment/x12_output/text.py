"""Finds and replaces a few kinds of segment in X12 text, and leaves every other byte as it is."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from bytesaw.jobs.fragment.isa import PADDING, Delimiters

Row = list[bytes]  # a segment's id, then its elements


class Refusal(Exception):
    """A piece could not be valid. The message quotes no value."""


class Text:
    """Whole segments. `rows` are those with the ids asked for: change one in place, or clear it to remove it."""

    def __init__(self, data: bytes, delimiters: Delimiters, ids: frozenset[bytes]) -> None:
        self._terminator = delimiters.segment.encode("latin-1")
        self._separator = separator = delimiters.element.encode("latin-1")
        # By threes: what comes before, the terminator and padding, and a segment.
        self._parts = _pattern(delimiters, ids).split(self._terminator + data)
        found = self._parts[2::3]
        if b"\n" in (joined := b"".join(found)) or b"\r" in joined:
            found = [segment.translate(None, b"\r\n") for segment in found]
        self.rows: list[Row] = [segment.split(separator) for segment in found]

    def __bytes__(self) -> bytes:
        parts = self._parts.copy()
        parts[2::3] = map(self._separator.join, self.rows)
        if not all(self.rows):
            for index in (3 * number + 2 for number, row in enumerate(self.rows) if not row):
                # Its terminator leads what follows, and takes the place of the one before it.
                parts[index - 1] = b""
                parts[index + 1] = parts[index + 1].removeprefix(b"\r")
        return b"".join(parts).removeprefix(self._terminator)


def rows_in(chunks: Iterable[bytes], delimiters: Delimiters, ids: frozenset[bytes]) -> Iterator[Row]:
    """The rows of text that is too large to hold."""
    rest, terminator = b"", delimiters.segment.encode("latin-1")
    for chunk in chunks:
        whole, mark, rest = (rest + chunk).rpartition(terminator)
        yield from Text(whole + mark, delimiters, ids).rows


def value(row: Row, position: int) -> bytes:
    return row[position].strip(b" ") if position < len(row) else b""


@lru_cache(maxsize=64)
def _pattern(delimiters: Delimiters, ids: frozenset[bytes]) -> re.Pattern[bytes]:
    terminator = re.escape(delimiters.segment)
    wrap = "" if delimiters.segment in "\r\n" else "[\r\n]*+"
    names = "|".join(wrap.join(each.decode()) for each in sorted(ids))
    if not wrap:
        elements = "[^\r\n]*+"
    else:
        elements = f"[^{terminator}]*+" if len(delimiters.segment) == 1 else f"(?:(?!{terminator}).)*+"
    padding = re.escape(PADDING.replace(delimiters.segment, ""))
    pattern = f"({terminator}[{padding}]*+)((?:{names}){wrap}(?![A-Za-z0-9]){elements})"
    return re.compile(pattern.encode("latin-1"), re.DOTALL)
