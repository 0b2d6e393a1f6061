"""A record's fields and its key, as the scan, process and the rejects file all must see them."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from bytesaw import limits
from bytesaw.errors import UsageError
from bytesaw.flat import fixed_width, typed
from bytesaw.flat.blanks import BLANK, SPACES
from bytesaw.flat.boundaries import Block, Boundaries, count_lines
from bytesaw.flat.fixed_lengths import FixedLengths
from bytesaw.flat.layout import Column
from bytesaw.flat.shape import Shape
from bytesaw.jobs.base import Context
from bytesaw.jobs.partition.options import Options

Key = tuple[str, ...]

LONG_KEY = f"its key is longer than the limit of {limits.KEY_CHARACTERS:,} characters"


class BadRow(Exception):
    """What is wrong with a row that `--rejects` may set aside."""


def block_bytes(context: Context[Options]) -> int:
    """How much of the source every step of this job reads at a time."""
    return 4 * context.block_size


def is_recoded(context: Context[Options]) -> bool:
    """Whether the source was converted to be read. A layout that counts its bytes is then refused."""
    layout, given_as = context.options.layout, context.run.task.encoding
    recoded = context.encoding != given_as
    if recoded and layout and layout.is_fixed and layout.count == "bytes":
        raise UsageError(f"A layout cannot count bytes in {given_as} text. Count characters.")
    return recoded


class RowReader:
    def __init__(self, context: Context[Options], shape: Shape) -> None:
        self._shape, self._syntax, self._encoding = shape, shape.syntax, context.encoding
        self._source, self._takes_blank_keys = context.source, bool(context.options.blank_key)
        self._layout = layout = context.options.layout
        recoded = is_recoded(context)
        self.lengths = FixedLengths(layout.record_length, recoded) if layout and layout.record_length else None
        self.boundaries = self.lengths or Boundaries(self._syntax, context.encoding)
        self.count_lines = self.lengths.count if self.lengths else count_lines
        self.counted_in = layout.counted_in if layout else "line"
        if layout and layout.is_fixed:
            first = fixed_width.sample(context.source, shape.start, layout)
            self.cutter = fixed_width.Cutter(layout, context.encoding, first, shape.key)

    def mark(self, end: int) -> typed.Mark:
        """As the first rows show it. They stop at `end`, where any footer starts."""
        return typed.mark_of(self._layout, self._first_values_with_points(end)) if self._layout else "unknown"

    def _first_values_with_points(self, end: int) -> Iterator[tuple[Column, str]]:
        shape = self._shape
        first = self.boundaries.read(self._source, shape.start, typed.SAMPLE_BYTES, end)
        numbers = [
            (column, at) for column, at in zip(shape.columns, shape.fields, strict=True) if column.type == "number"
        ]
        for row in self._readable_rows(first) if typed.may_have_fraction(first.data) else ():
            with suppress(BadRow):  # the values of a row that does not fit may belong to other columns
                fitted = self.fitted(row)
                yield from ((column, fitted[at]) for column, at in numbers if "." in fitted[at])

    def _readable_rows(self, block: Block) -> Iterator[list[str]]:
        """All at once, which is quick, and one by one if a row is bad. Some may then come twice."""
        if block.bad_quote is None:
            with suppress(BadRow, UnicodeDecodeError):
                yield from self.rows(block.data)
                return
        yield from (self._fields(each) for each in self.boundaries.records(block) if each.bad_quote is None)

    def rows(self, data: bytes) -> Iterator[list[str]]:
        if self._syntax:
            return self._syntax.rows(data.decode(self._encoding))
        return map(self._cut, self.lengths.split(data) if self.lengths else data.splitlines())

    def _cut(self, record: bytes) -> list[str]:
        try:
            return self.cutter.cut(record)
        except fixed_width.Misfit as misfit:
            raise BadRow(misfit) from None

    def fitted(self, row: list[str]) -> list[str]:
        """The row with as many fields as the others. It may differ from them only by separators at its end."""
        least, most = self._shape.widths or (self._shape.width, self._shape.width)
        if not least <= len(row) <= most or "".join(row[self._shape.width :]).strip(BLANK):
            raise BadRow(f"it has {len(row)} field(s) where {least} are expected")
        return row[: self._shape.width] + [""] * (self._shape.width - len(row))

    def is_ignored(self, row: list[str]) -> bool:
        """Whether it is empty or repeats the header, as in files that were joined."""
        return not "".join(row).strip(BLANK) or self._shape.is_header(row)

    def key(self, row: list[str], shift: int = 0) -> Key:
        places = (index + shift if index else 0 for index in self._shape.key)
        return tuple(row[place].strip(SPACES) if 0 <= place < len(row) else "" for place in places)

    def keys(self, record: Block, above: Key | None = None) -> list[Key]:
        """The keys that a record may have, even a bad one, the likeliest first. `above` is the key to carry down.

        Where there are too many fields or too few, the key is counted from each end of the row.
        """
        row = self._fields(record)
        if self.is_ignored(row):
            return [] if row or self._syntax else self._keys_of_misfit(record, above)
        keys = [self.key(row)]
        try:
            self.fitted(row)
        except BadRow:
            keys += filter(any, [self.key(row, len(row) - self._shape.width)])
        return list(dict.fromkeys(carried(key, above) for key in keys))

    def _keys_of_misfit(self, record: Block, above: Key | None) -> list[Key]:
        """For a fixed-width record that gave no fields. One that is blank, or is not text, has no key."""
        try:
            self.cutter.cut(data := record.data if self.lengths else record.data.rstrip(b"\r\n"))
        except fixed_width.Misfit:
            likeliest, *others = map(self.key, self.cutter.readings(data))
            keys = [likeliest] if any(likeliest) or self._takes_blank_keys else []
            return list(dict.fromkeys(carried(key, above) for key in [*keys, *filter(any, others)]))
        except UnicodeDecodeError:
            pass
        return []

    def last_key(self, block: Block, above: Key) -> Key:
        """The key that is carried past the end of the block."""
        keys = []
        for record in reversed(list(self.boundaries.records(block))):
            keys += self.keys(record)[:1]
            if keys and keys[-1][0]:
                break
        for key in reversed(keys):
            above = carried(key, above)
        return above

    def _fields(self, record: Block) -> list[str]:
        try:
            if self._syntax and record.bad_quote is not None:
                unquoted = replace(self._syntax, quote=None).rows(record.data.decode(self._encoding))
                return [cell.strip(SPACES).strip(self._syntax.quote) for cell in next(unquoted)]
            return next(self.rows(record.data))
        except (BadRow, UnicodeDecodeError):
            return []


def carried(key: Key, above: Key | None) -> Key:
    """Blank columns at the start of a key take their values from above, as in a pivot table."""
    if not above:
        return key
    blanks = next((index for index, part in enumerate(key) if part), len(key))
    return above[:blanks] + key[blanks:]
