"""The ISA segment, which gives an interchange's delimiters by example. Text is Latin-1, as in framing."""

import re
from dataclasses import dataclass

from msgspec import Struct

from bytesaw import signatures

BOM = "\xef\xbb\xbf"
PADDING = " \t\r\n\0\x1a"
LONGEST = 512  # bytes of ISA, with room for wrapping and overlong fields

_WIDTHS = [3, 2, 10, 2, 10, 2, 15, 2, 15, 6, 4, 1, 5, 9, 1, 1]
_WRAP = "[\r\n]*+"
_MARK = "(?:[\xc2-\xf4][\x80-\xbf]{1,3}|[^A-Za-z0-9 \r\n])"  # one character that could be a delimiter
_ISA = re.compile(
    f"I{_WRAP}S{_WRAP}A{_WRAP}(?P<element>{_MARK})"
    f"(?P<fields>(?:(?:(?!(?P=element)).){{0,60}}+(?P=element)){{15}}){_WRAP}"
    f"(?P<component>{_MARK}|[A-Za-z0-9 ])"
    f"(?:[ \r\n]*(?P<segment>(?!\t+[\r\nA-Z]){_MARK})|[ \t]*\r*(?P<lf>\n)|[ \t]*(?P<cr>\r))",
    re.DOTALL,
)


class Delimiters(Struct, frozen=True, array_like=True):
    element: str
    component: str
    segment: str
    repetition: str | None
    wrapped: bool = True  # so that a line break is never data

    @property
    def marks(self) -> tuple[str, ...]:
        return self.element, self.component, self.segment, *filter(None, [self.repetition])


@dataclass(frozen=True)
class Header:
    start: int
    end: int
    row: list[str]
    delimiters: Delimiters

    @property
    def padded_row(self) -> list[str]:
        if self.is_padded:
            return self.row
        return [value.strip(" ").ljust(width) for value, width in zip(self.row, _WIDTHS, strict=True)]

    @property
    def is_padded(self) -> bool:
        return all(len(value) == width or not value.isascii() for value, width in zip(self.row, _WIDTHS, strict=True))


def find(text: str, offset: int, at_end: bool) -> Header | None:
    """The first sound ISA in `text`, which starts at byte `offset` and may be cut short unless `at_end`."""
    position = 0
    while found := _ISA.search(text, position):
        if not at_end and found.start() + LONGEST > len(text):
            return None
        if header := _header(found, offset):
            return header
        position = found.start() + 1
    return None


def _header(found: re.Match[str], offset: int) -> Header | None:
    element, component = found["element"], found["component"]
    segment = found["segment"] or found["lf"] or found["cr"]
    row = ["ISA", *re.sub("[\r\n]", "", found["fields"]).split(element)[:-1]]
    if len({element, component, segment}) < 3 or segment in "".join(row):
        return None
    # Before 00402, ISA11 named the standard, and many senders still put its U there.
    repeats = row[12].strip() >= "00402" and re.fullmatch(_MARK, row[11]) and row[11] != component
    delimiters = Delimiters(element, component, segment, row[11] if repeats else None)
    return Header(offset + found.start(), offset + found.end(), row, delimiters)


def diagnose(start: bytes) -> str:
    """Why a file that begins with these bytes has no ISA."""
    if not start.strip(PADDING.encode() + BOM.encode("latin-1")):
        return "the file is empty."
    if name := signatures.encoding_of("ISA", start):
        return f"the file seems to be {name} text. Pass --encoding {name}."
    if signatures.is_zip(start):
        return "this is a zip archive, not X12. Unpack it first."
    if b"ISA" in start[:100]:
        return "the ISA segment is cut short or malformed. It needs 16 elements and a terminator."
    return "this is not X12: there is no ISA segment."
