"""What the kernel's three kinds of walk share: `bulk`, `whole` and `vouching` each drive one."""

import re
from functools import lru_cache

from bytesaw import kernel
from bytesaw.kernel.x12 import Walk
from bytesaw.reader import Reader
from bytesaw.x12.grammar.packing import spellings
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.values import FIRST_YEAR_OF_1900S

_PLAIN_HL_ID = re.compile("[1-9][0-9]{0,14}")
_MANY_FAILURES = 16


class View:
    """The bytes of the source that a walk can see. The walk's offsets count from `start`."""

    def __init__(self, source: Reader, walk: Walk) -> None:
        self._source, self._walk = source, walk
        self.data = b""
        self.start = self.end = 0

    def lacks(self, start: int, end: int, margin: int = 0) -> bool:
        """Whether a walk from `start` to `end` would begin outside the view, or run out of it within `margin` bytes."""
        return not self.start <= start < self.end or (self.end < end and self.end - start < margin)

    def move(self, start: int, end: int) -> None:
        self._walk.source = self.data = self._source.read(start, min(end, self._source.size))
        self.start, self.end = start, start + len(self.data)

    def aim(self, start: int, end: int) -> None:
        """Have the next walk go from `start` to `end`, or as far as it can see."""
        self._walk.offset, self._walk.end = start - self.start, min(end, self.end) - self.start


def library_for(delimiters: Delimiters) -> kernel.Library | None:
    """None where there is no kernel, or where it cannot take these delimiters."""
    return kernel.library() if _are_plain(delimiters) else None


@lru_cache(maxsize=16)
def _are_plain(delimiters: Delimiters) -> bool:
    single = all(len(mark) == 1 for mark in delimiters.marks)
    return single and (delimiters.component + (delimiters.repetition or "")).isascii()


def new_walk(delimiters: Delimiters, encoding: str) -> Walk:
    walk = Walk()
    walk.element, walk.component, walk.terminator = map(ord, delimiters.marks[:3])
    walk.repetition = ord(delimiters.repetition) if delimiters.repetition else -1
    walk.wrapped = delimiters.wrapped
    walk.is_utf8, walk.spellings = encoding == "utf-8", spellings(encoding)
    walk.first_of_1900s = int(FIRST_YEAR_OF_1900S)
    return walk


def give_hl_ids(walk: Walk, hl_ids: tuple[str, ...]) -> bool:
    """False if the kernel cannot hold them."""
    if not all(map(_PLAIN_HL_ID.fullmatch, hl_ids)):
        return False
    walk.hl_ids[: len(hl_ids)] = [int(each) for each in hl_ids]
    return True


def is_worth_trying(failures: int) -> bool:
    """After many failures in a row, the kernel is tried only now and then."""
    return failures <= _MANY_FAILURES or not failures % _MANY_FAILURES
