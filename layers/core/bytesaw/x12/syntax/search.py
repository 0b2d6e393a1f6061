"""Finds the segments that have certain ids without cutting up the others, and can replace them.

Padding, wrapping and ids are as `framing` defines them. Binary segments are not understood, so look for those too.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from bytesaw.x12.syntax.framing import segment_start, with_data_breaks
from bytesaw.x12.syntax.isa import Delimiters

Row = list[str]  # a segment's id, then its elements


class Found:
    """`rows` are the segments with the ids asked for: change one in place, or clear it to remove it."""

    def __init__(self, data: bytes, delimiters: Delimiters, ids: frozenset[str]) -> None:
        self._delimiters = delimiters
        # By threes: what comes before, the terminator and padding, and a segment.
        self._parts = _pattern(delimiters, ids).split(delimiters.segment + data.decode("latin-1"))
        found = self._parts[2::3]
        if "\n" in (joined := "".join(found)) or "\r" in joined:
            found = [with_data_breaks(segment, delimiters) for segment in found]
        self.rows: list[Row] = [segment.split(delimiters.element) for segment in found]

    def __bytes__(self) -> bytes:
        """The data with the rows as they are now. Every other byte is as it was."""
        parts = self._parts.copy()
        parts[2::3] = map(self._delimiters.element.join, self.rows)
        if not all(self.rows):
            for index in (3 * number + 2 for number, row in enumerate(self.rows) if not row):
                # The removed segment's terminator now ends the segment before it.
                parts[index - 1] = ""
                parts[index + 1] = parts[index + 1].removeprefix("\r")
        return "".join(parts).removeprefix(self._delimiters.segment).encode("latin-1")


def rows_in(chunks: Iterable[bytes], delimiters: Delimiters, ids: frozenset[str]) -> Iterator[Row]:
    """The rows of text that is too large to hold."""
    rest, terminator = b"", delimiters.segment.encode("latin-1")
    for chunk in chunks:
        whole, mark, rest = (rest + chunk).rpartition(terminator)
        yield from Found(whole + mark, delimiters, ids).rows


def value(row: Row, position: int) -> str:
    return row[position].strip(" ") if position < len(row) else ""


@lru_cache(maxsize=64)
def _pattern(delimiters: Delimiters, ids: frozenset[str]) -> re.Pattern[str]:
    terminator = re.escape(delimiters.segment)
    if delimiters.segment in "\r\n":
        elements = "[^\r\n]*+"
    else:
        elements = f"[^{terminator}]*+" if len(delimiters.segment) == 1 else f"(?:(?!{terminator}).)*+"
    padding, names = segment_start(delimiters, ids)
    id_ends = f"(?=[\r\n]*(?:{re.escape(delimiters.element)}|{terminator}|\\Z))"
    return re.compile(f"({terminator}{padding})({names}{id_ends}{elements})", re.DOTALL)
