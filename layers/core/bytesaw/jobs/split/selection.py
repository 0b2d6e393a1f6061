"""Which records are of a type, and which of them a run keeps."""

from itertools import repeat
from operator import not_

from bytesaw.errors import UsageError
from bytesaw.jobs.split.dialect import Dialect
from bytesaw.jobs.split.framing import Batch
from bytesaw.jobs.split.options import Options, Types, listed


class Matcher:
    def __init__(self, types: Types, options: Options, dialect: Dialect) -> None:
        self._types = tuple(listed(types))
        self._at = options.type_at - 1
        self._codec, self._bom, self._narrow = dialect.codec, dialect.bom, dialect.width == 1
        try:
            self._encoded = tuple(each.encode(self._codec) for each in self._types)
        except UnicodeError:
            raise UsageError(f"A record type cannot be written in {self._codec}. Check it, and --encoding.") from None
        self._reach = 4 * (self._at + max(map(len, self._types)))  # bytes enough for so many characters
        # Either way, a byte that is not of the encoding counts as one character.
        self._errors = "surrogateescape" if self._codec == "utf-8" else "replace"

    def __call__(self, batch: Batch) -> list[bool]:
        records, data = batch.records, batch.data
        if self._bom[:1] in data and self._bom in data:  # one byte is far quicker to look for
            records = [record.removeprefix(self._bom) for record in records]
        if not self._at:
            return list(map(bytes.startswith, records, repeat(self._encoded)))
        if self._narrow and data.isascii():
            return list(map(bytes.startswith, records, repeat(self._encoded), repeat(self._at)))
        starts = (record[: self._reach].decode(self._codec, self._errors) for record in records)
        return [start.startswith(self._types, self._at) for start in starts]


class Filter:
    def __init__(self, options: Options, dialect: Dialect) -> None:
        types = options.preserve or options.omit
        self._matches = Matcher(types, options, dialect) if types else None
        self._omits = bool(options.omit)

    def __call__(self, batch: Batch) -> list[bool]:
        """For each record, whether it is kept."""
        if self._matches is None:
            return [True] * len(batch.records)
        return list(map(not_, self._matches(batch))) if self._omits else self._matches(batch)
