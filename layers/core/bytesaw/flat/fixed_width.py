"""Cuts a fixed-width record into a layout's fields, and refuses one whose fields would come out wrong.

    cutter = Cutter(layout, encoding, sample(source, start, layout), key=[0])
    fields = cutter.cut(record)

`start` is where the source's first record starts, whichever range is being cut, so that every range judges alike. A
record comes without its line end. `cut` gives a value for each of the layout's columns, or none for a blank record,
and raises `Misfit` or `UnicodeDecodeError`. The scan has only to end records: at line ends, or with
`layout.record_length` after so many bytes.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from operator import itemgetter

from bytesaw import limits
from bytesaw.flat.blanks import BLANK, CTRL_Z
from bytesaw.flat.layout import Layout, span, width
from bytesaw.reader import Reader

_SAMPLE = 64 * limits.KB
_NO_ACCIDENT = 10  # lines of one length
_PADDED_AT_LEFT = re.compile(r" +\S|[-+]?0[0-9]")


class Misfit(Exception):
    """The record does not fit the layout. The message has no full stop at its end, and quotes no value."""


def sample(source: Reader, start: int, layout: Layout) -> list[bytes]:
    """The first records, which show how long a record is and how its numbers are aligned."""
    size = max(_SAMPLE, 4 * (layout.record_length or width(layout.columns)))
    data = source.read(start, start + size)
    length = layout.record_length
    records = [data[at : at + length] for at in range(0, len(data), length)] if length else data.splitlines()
    whole = records if start + size >= source.size else records[:-1]
    return [record for record in whole if record.strip(b" \t\r\n\x1a")]


def may_be_cut_off(last: bytes, others: list[bytes], encoding: str) -> bool:
    """For a last line with no line end: whether it is shorter than others whose blanks nobody has trimmed."""
    is_untrimmed = len(others) >= _NO_ACCIDENT or any(record.endswith(b" ") for record in others)
    if not is_untrimmed or last.endswith(CTRL_Z):
        return False
    lines = [*others, last]
    in_each_unit = list(map(len, lines)), [len(line.decode(encoding, "replace")) for line in lines]
    is_short = [lengths[-1] < lengths[0] for lengths in in_each_unit if len(set(lengths[:-1])) == 1]
    return bool(is_short) and all(is_short)


def length_of(record: bytes, layout: Layout, encoding: str) -> int:
    return len(record if layout.count == "bytes" else record.decode(encoding, "replace"))


class Cutter:
    def __init__(
        self, layout: Layout, encoding: str, first: Sequence[bytes], key: Sequence[int] = (), longest: int = 0
    ) -> None:
        """`first` is a sample of records with these columns. `key` has the indexes of those that must be there.

        `longest` is how far a record may go on past them, if the sample is not to decide that.
        """
        self._layout, self._encoding = layout, encoding
        self._in_bytes = layout.count == "bytes"
        self.spans = [span(column) for column in layout.columns]
        self._slices = itemgetter(*self.spans, slice(0))  # the spare slice makes even one column a tuple
        self._width = width(layout.columns)
        self._key_start = max((self.spans[index].start for index in key), default=-1)
        texts = [record.decode("latin-1" if self._in_bytes else encoding, "replace") for record in first]
        self._longest = max(layout.record_length or longest or self._usual_length(texts), self._width)
        self.even_length = self._length_in_other_unit(first)
        self._numbers = [
            (column, at, [text[at] for text in texts if len(text) >= at.stop])
            for column, at in zip(layout.columns, self.spans, strict=True)
            if column.type in ("integer", "number") and not column.omit
        ]
        self._ends_in_sign = {c.name for c, _, seen in self._numbers if any(v[-1] == "-" for v in seen)}
        self._at_right = {c.name for c, _, seen in self._numbers if any(map(_PADDED_AT_LEFT.match, seen))}

    def cut(self, record: bytes) -> list[str]:
        text = record.decode(self._encoding)
        if not text.strip(BLANK):
            return []
        if len(text) == len(record):
            if len(text) != self._width:
                self._check_length(text)
            return [value.strip(" ") for value in self._slices(text)[:-1]]
        return self._cut_wide(record, text)

    def cut_all(self, records: list[bytes]) -> list[list[str]]:
        """The values of each column, for one or more records that are not blank. Far quicker than `cut` for each."""
        texts = list(map(bytes.decode, records, repeat(self._encoding)))
        lengths = list(map(len, texts))
        if sum(lengths) != sum(map(len, records)):
            if self._in_bytes:
                return [list(column) for column in zip(*map(self.cut, records), strict=True)]
            for record, text in zip(records, texts, strict=True):
                if len(record) == self.even_length != len(text):
                    self._cut_wide(record, text)  # it refuses columns that would shift
        if min(lengths) < self._width or max(lengths) > self._longest:
            for text in texts:
                self._check_length(text)
        return [[text[at].strip(" ") for text in texts] for at in self.spans]

    def readings(self, record: bytes) -> list[list[str]]:
        """The values that a record which `cut` refuses may have, the likeliest first.

        Columns are counted in the layout's way, then in the other, and from the end too if the record is too long.
        """
        text, found = record.decode(self._encoding), []
        for whole in (record, text) if self._in_bytes else (text, record):
            for shift in (0, max(len(whole) - self._longest, 0)):
                cells = (whole[at.start + shift : at.stop + shift] if at.start else whole[at] for at in self.spans)
                texts = (cell if isinstance(cell, str) else cell.decode(self._encoding, "replace") for cell in cells)
                found.append([each.strip(" ") for each in texts])
        return found

    def plain_lengths(self) -> range:
        """A record of such a length needs no check: it has its key and all its numbers, and nothing after its end."""
        return range(max([self._key_start + 1, *(at.stop for _, at, _ in self._numbers)]), self._longest + 1)

    def _cut_wide(self, record: bytes, text: str) -> list[str]:
        """For a record with characters of several bytes."""
        by_characters = [text[at].strip(" ") for at in self.spans]
        try:
            by_bytes = [record[at].decode(self._encoding).strip(" ") for at in self.spans]
        except UnicodeDecodeError:
            if self._in_bytes:
                raise Misfit("a column's edge falls inside a character. Try `count: characters`") from None
            by_bytes = []
        if by_bytes != by_characters and self.even_length == len(text if self._in_bytes else record):
            other = "characters" if self._in_bytes else "bytes"
            raise Misfit(
                f"the records agree in {other} and not in {self._layout.count}, so its columns would shift."
                f" Give the layout `count: {other}`"
            )
        self._check_length(record.decode("latin-1") if self._in_bytes else text)
        return by_bytes if self._in_bytes else by_characters

    def _check_length(self, text: str) -> None:
        length = len(text)
        if length >= self._width:
            if length > self._longest and text[self._longest :].strip(BLANK):
                raise Misfit(
                    f"it has {length:,} {self._layout.count} where {self._longest:,} are expected. If records have no"
                    " line ends, give the layout a `record_length`. If the rest is not wanted, add a column for it"
                    " with `omit: true`"
                )
            return
        # Editors trim trailing blanks, so a short record is wrong only if it lacks its key or the end of a number.
        if length <= self._key_start:
            raise Misfit("it ends before its key")
        for column, at, _ in self._numbers:
            if at.start < length < at.stop - (column.name in self._ends_in_sign) and text[at].strip(BLANK):
                implied = column.decimals and (self._layout.decimal_mark or ".") not in text[at]
                if implied or column.name in self._at_right or _PADDED_AT_LEFT.match(text[at]):
                    raise Misfit(f"it ends in the middle of the number {column.name}")

    def _usual_length(self, texts: list[str]) -> int:
        """More than the layout's width, if that selects some columns of records that have one length."""
        lengths = Counter(map(len, texts))
        usual = min(lengths, key=lambda length: (-lengths[length], length), default=0)
        may_be_many = len(texts) == 1 and usual >= 2 * self._width
        return self._width if may_be_many or self._width in lengths else max(usual, self._width)

    def _length_in_other_unit(self, first: Sequence[bytes]) -> int | None:
        """The one length that the records have in the unit that the layout does not count, if that is no accident."""
        sizes = {len(record) for record in first}
        characters = {len(record.decode(self._encoding, "replace")) for record in first}
        counted, other = (sizes, characters) if self._in_bytes else (characters, sizes)
        return min(other) if len(other) == 1 and min(other) in {*counted, self._width} else None
