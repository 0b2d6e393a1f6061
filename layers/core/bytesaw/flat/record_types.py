"""Which records are of a type. A record's type is the text at one position in it."""

from collections.abc import Iterable
from itertools import repeat

from bytesaw.errors import UsageError
from bytesaw.flat.dialect import Dialect
from bytesaw.flat.records import RecordBlock


class Matcher:
    def __init__(self, types: Iterable[str], type_at: int, dialect: Dialect) -> None:
        """`type_at` is the character where a type starts, counted from 1."""
        self._types = tuple(types)
        self._at, self._prefix = type_at - 1, dialect.prefix
        self._codec, self._bom, self._narrow = dialect.codec, dialect.bom, dialect.width == 1
        try:
            self._encoded = tuple(each.encode(self._codec) for each in self._types)
        except UnicodeError:
            raise UsageError(f"A record type cannot be written in {self._codec}. Check it, and --encoding.") from None
        self._reach = 4 * (self._at + max(map(len, self._types)))  # bytes enough for so many characters
        # Either way, a byte that is not of the encoding counts as one character.
        self._errors = "surrogateescape" if self._codec == "utf-8" else "replace"

    def __call__(self, block: RecordBlock) -> list[bool]:
        records, data = block.records, block.data
        if self._prefix:
            records = [record[self._prefix :] for record in records]
        if self._bom[:1] in data and self._bom in data:  # one byte is far quicker to look for
            records = [record.removeprefix(self._bom) for record in records]
        if not self._at:
            return list(map(bytes.startswith, records, repeat(self._encoded)))
        if self._narrow and data.isascii():
            return list(map(bytes.startswith, records, repeat(self._encoded), repeat(self._at)))
        starts = (record[: self._reach].decode(self._codec, self._errors) for record in records)
        return [start.startswith(self._types, self._at) for start in starts]
