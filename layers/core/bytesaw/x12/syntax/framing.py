"""Bytes to segments, with their offsets. The only state is an offset and the delimiters.

Text here is Latin-1, one character to a byte, whatever the source's encoding: values are decoded later.
"""

import base64
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate

from msgspec import structs

from bytesaw import limits
from bytesaw.reader import Reader
from bytesaw.x12 import SEGMENT_ID
from bytesaw.x12.syntax import isa, wrapping
from bytesaw.x12.syntax.envelopes import ENVELOPE
from bytesaw.x12.syntax.isa import BOM, PADDING, Delimiters, Header

BINARY_IDS = frozenset({"BIN", "BDS"})

_AFTER_JUMP = 64  # bytes in the first block
_NO_BYTE = "\u0100"  # separates the elements of a binary segment, since base64 may hold a delimiter
_ENVELOPE_LIKE = re.compile(r"(?<![A-Za-z0-9])(?:ST|SE|GS|GE|IEA)([^\w\s])\w+\1|ISA[^\w\s]\d\d|^I(?:SA?)?\W?\d?$")


class Unframed(Exception):
    """The bytes from `byte` on cannot be cut into segments."""

    def __init__(self, message: str, byte: int) -> None:
        super().__init__(message)
        self.byte = byte


@dataclass(frozen=True)
class Stray:
    """Text outside any interchange."""

    start: int
    looks_like_x12: bool


@dataclass
class Block:
    """Consecutive segments of one interchange. `text` is their source, which starts at byte `start`."""

    segments: list[str]  # without padding or terminator, and with only the line breaks that are data
    text: str
    start: int
    delimiters: Delimiters
    whole: bool = False  # the text is one segment, whatever delimiters it holds
    wrong_length: bool = False  # of a binary segment

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def separator(self) -> str:
        return _NO_BYTE if self.whole else self.delimiters.element

    @cached_property
    def has_line_breaks(self) -> bool:
        """Whether any value holds one."""
        return not self.delimiters.wrapped and wrapping.has_breaks("".join(self.segments), self.delimiters.segment)

    def row(self, index: int) -> list[str]:
        """The segment's id, then its elements."""
        return self.segments[index].split(self.separator)

    def start_of(self, row: int) -> int:
        if not row and self.text[0] not in PADDING and self.text[0] not in self.delimiters.segment:
            return self.start  # all that is asked of most blocks, as the kernel takes over
        parts, ends, kept = self._layout
        index = kept[row]
        return self.start + ends[index] + index * len(self.delimiters.segment) - len(parts[index].lstrip(PADDING))

    def end_of(self, row: int) -> int:
        """The offset after the row's terminator."""
        _, ends, kept = self._layout
        index = kept[row]
        return min(self.start + ends[index] + (index + 1) * len(self.delimiters.segment), self.end)

    @cached_property
    def _layout(self) -> tuple[list[str], list[int], range | list[int]]:
        parts = [self.text] if self.whole else self.text.split(self.delimiters.segment)
        if not parts[-1].lstrip(PADDING):
            parts.pop()
        kept: range | list[int] = range(len(parts))
        if len(parts) != len(self.segments):
            kept = [index for index, part in enumerate(parts) if part.lstrip(PADDING)]
        return parts, list(accumulate(map(len, parts))), kept


class Framer:
    def __init__(self, source: Reader, offset: int, end: int, delimiters: Delimiters | None, block_size: int) -> None:
        self.offset = offset
        self.delimiters = delimiters  # None between interchanges
        self.pause: int | None = None  # a block ends here, if a segment does
        self._source = source
        self._end = end
        self._block_size = self._size = min(block_size, limits.SEGMENT_BYTES)

    def jump(self, offset: int) -> None:
        """Go on from a later segment. Blocks start small again, since the kernel may well take the rest."""
        self.offset, self._size = offset, min(self._block_size, _AFTER_JUMP)

    @property
    def done(self) -> bool:
        return self.offset >= self._end

    def next(self) -> Block | Header | Stray | None:
        """What comes next, or None if that was only padding."""
        return self._inside(self.delimiters) if self.delimiters else self._between()

    def blocks(self) -> Iterator[Block]:
        """The rest of a span inside one interchange. The caller may `jump` between blocks."""
        while not self.done:
            block = self.next()
            assert isinstance(block, Block)
            yield block

    def _text(self, start: int, size: int) -> str:
        return self._source.read(start, min(start + size, self._end)).decode("latin-1")

    def _between(self) -> Header | Stray | None:
        start = self.offset
        for size in (2 * isa.LONGEST, limits.STRAY_TEXT_BYTES):
            text = self._text(start, size)
            at_end = start + len(text) == self._end
            header = isa.find(text, start, at_end)
            if header or at_end:
                break
        else:
            raise Unframed(f"there is no ISA segment in the next {limits.STRAY_TEXT_BYTES // limits.MB} MB", start)
        if header and header.start == start:
            delimiters = structs.replace(header.delimiters, wrapped=self._is_wrapped(header, text))
            header = replace(header, delimiters=delimiters)
            self.offset, self.delimiters = header.end, delimiters
            return header
        self.offset = header.start if header else self._end
        gap = text[: self.offset - start].replace(BOM, " " * len(BOM))
        stray = gap.lstrip(PADDING)
        return Stray(self.offset - len(stray), bool(_ENVELOPE_LIKE.search(stray))) if stray else None

    def _is_wrapped(self, header: Header, start: str) -> bool:
        sample = wrapping.before_trailer(start[: wrapping.SAMPLE_BYTES], header)
        if sample is None:
            end = min(header.start + wrapping.SAMPLE_BYTES, self._source.size)
            text = self._source.read(header.start, end).decode("latin-1")
            sample = wrapping.before_trailer(text, header) or text
        return wrapping.is_wrapped(sample, header, starts_the_file=header.start <= len(BOM))

    def _inside(self, delimiters: Delimiters) -> Block | None:
        terminator = delimiters.segment
        size, self._size = self._size, min(2 * self._size, self._block_size)
        if self.pause and self.pause > self.offset:
            size = min(size, self.pause - self.offset)
        text = self._text(self.offset, size)
        while terminator not in text and len(text) == size <= limits.SEGMENT_BYTES:
            size = min(size * 4, limits.SEGMENT_BYTES + 1)
            text = self._text(self.offset, size)

        first, later = _special(delimiters)
        if special := first.match(text):
            return self._special_segment(special, text, delimiters)
        if terminator in text:
            text = text[: text.rindex(terminator) + len(terminator)]
            if special := later.search(text):
                text = text[: special.start() + len(terminator)]
        elif len(text) > limits.SEGMENT_BYTES:
            message = f"a segment is longer than the limit of {limits.SEGMENT_BYTES // limits.MB} MB"
            raise Unframed(f"{message}, so the terminator is not the one that ISA gave", self.offset)
        return self._take(Block(_split(text, delimiters), text, self.offset, delimiters))

    def _special_segment(self, special: re.Match[str], text: str, delimiters: Delimiters) -> Block | None:
        segment_id = unwrapped(special["id"], delimiters)
        start = special.start("id")
        if segment_id == "ISA":
            self.offset += start
            self.delimiters = None
            return None
        if segment_id in BINARY_IDS:
            return self._binary(start, text, delimiters)
        # Files that were joined may lack the terminator between one's IEA and the next one's ISA.
        found = re.compile(f"{re.escape(delimiters.segment)}|(?={BOM}|ISA\\W)|\\Z").search(text, start)
        assert found is not None
        text = text[: found.end()]
        self.delimiters = None
        return self._take(Block(_split(text, delimiters), text, self.offset, delimiters))

    def _binary(self, start: int, text: str, delimiters: Delimiters) -> Block:
        """BIN and BDS give the length of their last element, which may hold any byte. It becomes base64."""
        terminator = delimiters.segment
        text = "".join(text.partition(terminator)[:2])
        count = 2 if unwrapped(text[start:], delimiters).startswith("BIN") else 3
        *fields, rest = text[start:].split(delimiters.element, count)
        if len(fields) < count:
            return self._take(Block(_split(text, delimiters), text, self.offset, delimiters))
        row = [unwrapped(value, delimiters) for value in fields]
        data_start = len(text) - len(rest)
        if re.fullmatch("[0-9]{1,15}", row[-1]):
            length = int(row[-1])
            data_end = self.offset + data_start + length
            after = re.match(f"[\r\n]*?{re.escape(terminator)}", self._text(data_end, 8))
            if after and length > limits.BINARY_BYTES:
                raise Unframed(
                    f"{row[0]} holds more than the limit of {limits.BINARY_BYTES // limits.MB} MB",
                    self.offset,
                )
            if after:
                whole = self._text(self.offset, data_start + length + after.end())
                row.append(_base64(whole[data_start : data_start + length]))
                return self._take(Block([_NO_BYTE.join(row)], whole, self.offset, delimiters, whole=True))
        row.append(_base64(rest.removesuffix(terminator)))
        return self._take(Block([_NO_BYTE.join(row)], text, self.offset, delimiters, whole=True, wrong_length=True))

    def _take(self, block: Block) -> Block:
        self.offset = block.end
        return block


def may_be_quoted(segment_id: str) -> bool:
    """In a damaged file, what stands where an id should be may be anyone's data."""
    return bool(re.fullmatch(SEGMENT_ID, segment_id))


def blocks(source: Reader, start: int, end: int, delimiters: Delimiters, size: int) -> Iterator[Block]:
    """The segments of a span inside one interchange."""
    return Framer(source, start, end, delimiters, size).blocks()


def _split(text: str, delimiters: Delimiters) -> list[str]:
    if not text.endswith(delimiters.segment):
        text = text.rstrip(PADDING)
    terminator = delimiters.segment
    text = unwrapped(text, delimiters) if delimiters.wrapped else wrapping.without_line_ends(text, terminator)
    parts = text.split(terminator)
    if wrapping.has_breaks(text, terminator):
        parts = [with_data_breaks(part.lstrip(PADDING), delimiters) for part in parts]
    if not parts[-1]:
        parts.pop()
    if min(parts, default="") < "!":  # some part is empty, or starts with padding
        parts = [segment for part in parts if (segment := part.lstrip(PADDING))]
    return parts


def with_data_breaks(segment: str, delimiters: Delimiters) -> str:
    """A segment with only the line breaks that are data: none in its id, before its terminator, or in an envelope."""
    if not wrapping.has_breaks(segment, delimiters.segment):
        return segment
    segment_id, separator, values = segment.partition(delimiters.element)
    segment_id = unwrapped(segment_id, delimiters)
    end = 0 if delimiters.wrapped or segment_id in ENVELOPE else len(values.rstrip(PADDING))
    return segment_id + separator + values[:end] + unwrapped(values[end:], delimiters)


def unwrapped(text: str, delimiters: Delimiters) -> str:
    """The text with no line break but the terminator."""
    for line_break in "\r\n":
        if line_break != delimiters.segment and line_break in text:
            text = text.replace(line_break, "")
    return text


def _base64(data: str) -> str:
    return base64.b64encode(data.encode("latin-1")).decode()


def segment_start(delimiters: Delimiters, ids: Iterable[str]) -> tuple[str, str]:
    """Patterns for the padding before a segment, and for one of these ids however it is wrapped."""
    wrap = "[" + "\r\n".replace(delimiters.segment, "") + "]*+"
    padding = "[" + re.escape(PADDING.replace(delimiters.segment, "") + BOM) + "]*+"
    names = "|".join(wrap.join(segment_id) for segment_id in sorted(ids))
    return padding, f"(?:{names})(?!{wrap}[A-Za-z0-9])"


@lru_cache(maxsize=64)
def _special(delimiters: Delimiters) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for the segments that change how bytes are framed: as the first segment, and as a later one."""
    pattern = "{}(?P<id>{})".format(*segment_start(delimiters, ("ISA", "IEA", *BINARY_IDS)))
    return re.compile(pattern), re.compile(re.escape(delimiters.segment) + pattern)
