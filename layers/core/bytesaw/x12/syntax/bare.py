"""A source with no envelope, which starts at ST or GS. Text is Latin-1, as in framing.

Its first segment shows the element separator and the terminator. Only ISA states the other two delimiters, so they
are taken from the values that hold them: the `:` of `SV1*HC:99213`, where the guide says that SV101 is a composite.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from bytesaw.reader import Reader
from bytesaw.x12 import SEGMENT_ID
from bytesaw.x12.syntax import wrapping
from bytesaw.x12.syntax.envelopes import IDENTIFIER_CHARACTERS
from bytesaw.x12.syntax.framing import Block, Framer, Unframed
from bytesaw.x12.syntax.isa import BOM, LONGEST, PADDING, Delimiters, Header

RELEASE = "00[1-9][0-9]{3}[A-Z0-9]{0,12}"
NEEDS_RELEASE = (
    "this X12 has no ISA segment. If it was sent without an envelope, name its release, as in --release 004010."
)

_MARK = "[^A-Za-z0-9 \r\n]"
# A comma is left to CSV, whose first row may well be `ST,100,`.
_OPENING = re.compile(
    f"(?:{BOM})?[{PADDING}]*(?P<id>ST(?=.[0-9]{{3}})|GS(?=.[A-Z]{{2}}))(?P<element>(?!,){_MARK})\\w+(?P=element)"
)
_AFTER_CODE = re.compile(r"[A-Za-z0-9 .\-]*+([\0-\x7f])")
_UNUSED = "\x1f\x1e\x1d"  # one stands in for a component separator that no value holds
_USUAL_REPETITION = "^"
_REMEDY = "Ask the sender for the file with its ISA segment."


class Unclear(Exception):
    """The source does not settle its delimiters."""

    def __init__(self, message: str, byte: int) -> None:
        super().__init__(f"{message} {_REMEDY}")
        self.byte = byte


class Divisible(NamedTuple):
    """An element that is a composite, or a code that repeats."""

    position: int
    is_composite: bool
    repeats: bool


# From a set and its release, to its guide's divisible elements by segment id
FindDivisible = Callable[[str, str], Mapping[str, frozenset[Divisible]]]


class DelimiterSearch(Struct):
    """A first reading of the source, a block at a time, for its delimiters."""

    start: int
    has_groups: bool
    element: str
    segment: str
    group_release: str
    offset: int
    set: str = ""
    release: str = ""
    component: str | None = None
    repetition: str | None = None
    wrapped: bool = True

    @property
    def delimiters(self) -> Delimiters:
        unused = next(mark for mark in _UNUSED if mark not in (self.element, self.segment, self.repetition))
        return Delimiters(self.element, self.component or unused, self.segment, self.repetition, self.wrapped)

    def step(self, source: Reader, block_size: int, find_divisible: FindDivisible) -> bool:
        """Read a block, and say whether there is more."""
        framer = Framer(source, self.offset, source.size, replace(self.delimiters, repetition=None), block_size)
        try:
            block = framer.next()
        except Unframed:
            return False  # the scan reports it
        if isinstance(block, Block):
            self._read(block, find_divisible)
        self.offset = framer.offset
        return not framer.done and framer.delimiters is not None

    def _read(self, block: Block, find_divisible: FindDivisible) -> None:
        divisible = find_divisible(self.set, self.release)
        for index in range(len(block.segments)):
            row = block.row(index)
            if row[0] == "GS":
                self.group_release = _release_in(row) or self.group_release
            elif row[0] == "ST" and len(row) > 1:
                self.set = row[1].strip()[:IDENTIFIER_CHARACTERS]
                self.release = _release_in(row) or self.group_release
                divisible = find_divisible(self.set, self.release)
            for element in divisible.get(row[0], ()):
                if element.position < len(row):
                    self._note(element, row[element.position], block, index)

    def _note(self, element: Divisible, value: str, block: Block, index: int) -> None:
        found = _AFTER_CODE.match(value)
        component = repetition = found[1] if found else None
        if not element.is_composite:
            component = None
        elif element.repeats and _USUAL_REPETITION in value and self.component != _USUAL_REPETITION:
            component, repetition = None if component == _USUAL_REPETITION else component, _USUAL_REPETITION
        else:
            repetition = None
        for role, known, mark in (
            ("components", self.component, component),
            ("repetitions", self.repetition, repetition),
        ):
            if known and mark and known != mark:
                message = f"with no ISA, it is unclear whether {known!r} or {mark!r} separates {role}."
                raise Unclear(message, block.start_of(index))
        self.component, self.repetition = self.component or component, self.repetition or repetition
        if self.component and self.component == self.repetition:
            message = f"with no ISA, it is unclear whether {self.component!r} separates components or repetitions."
            raise Unclear(message, block.start_of(index))


def opens(source: Reader) -> bool:
    return bool(_OPENING.match(_head(source)))


def begin(source: Reader, release: str) -> DelimiterSearch:
    """For a source that `opens` at ST or GS."""
    text = _head(source)
    opening = _OPENING.match(text)
    assert opening is not None
    start, has_groups, element = opening.start("id"), opening["id"] == "GS", re.escape(opening["element"])
    # Only GS's application codes may hold punctuation, so the first mark after them ends the segment.
    free = f"(?:{element}[^{element}]*+){{3}}" if has_groups else ""
    first = re.compile(
        f"..{free}(?:{element}[A-Za-z0-9 ]*+){{2,}}+(?:[\r\n]*(?P<mark>{_MARK})|\r*(?P<lf>\n)|(?P<cr>\r))"
        f"[{PADDING}]*{SEGMENT_ID}{element}"
    ).match(text, start)
    if not first:
        raise Unclear(f"with no ISA, it is unclear which character ends the {opening['id']} segment.", start)
    search = DelimiterSearch(
        start, has_groups, opening["element"], first["mark"] or first["lf"] or first["cr"], release, start
    )
    sample = source.read(start, start + wrapping.SAMPLE_BYTES).decode("latin-1")
    search.wrapped = wrapping.is_wrapped(sample, Header(0, 1, [], search.delimiters), starts_the_file=True)
    return search


def stated_release(source: Reader) -> str | None:
    """GS08 or ST03 of the first segment."""
    try:
        search = begin(source, "")
    except Unclear:
        return None
    return _release_in(_head(source)[search.start :].partition(search.segment)[0].split(search.element))


def _release_in(row: list[str]) -> str | None:
    position = 8 if row[0] == "GS" else 3
    value = row[position].strip() if position < len(row) else ""
    return value if re.fullmatch(RELEASE, value) else None


def _head(source: Reader) -> str:
    return source.read(0, LONGEST).decode("latin-1")
