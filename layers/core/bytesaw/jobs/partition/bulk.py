"""Hands plain rows to the kernel. Python recodes their text first, and spells their typed values."""

import codecs
import re
from functools import partial

from bytesaw import kernel
from bytesaw.flat import typed
from bytesaw.flat.layout import Column
from bytesaw.jobs.base import Context
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape
from bytesaw.jobs.partition.reading import RowReader
from bytesaw.jobs.partition.spill import ROW_END, SEPARATOR
from bytesaw.kernel.rows import Bucketer, Cuts, can_read

_REMEMBERED = 2**16  # values, of all columns together
_LONGEST_REMEMBERED = 40


class _Spellings(dict[bytes, bytes]):
    """Of one column's values. A misfit's is ROW_END, at which the kernel hands its row back."""

    def __init__(self, column: Column, decimal_mark: str | None, most: int) -> None:
        self._convert, self._most = typed.converter(column, decimal_mark), most
        pattern = typed.unchanged(column, decimal_mark)
        self._unchanged = re.compile(b"(?:%b%b)*+" % (pattern.encode(), SEPARATOR)) if pattern else None

    def __missing__(self, value: bytes) -> bytes:
        try:
            spelling = self._convert(value.decode()).encode()
        except ValueError:
            return ROW_END
        if len(self) >= self._most:
            self.clear()
        if len(value) <= _LONGEST_REMEMBERED:
            self[value] = spelling
        return spelling

    def of(self, values: list[bytes]) -> list[bytes]:
        if self._unchanged and self._unchanged.fullmatch(SEPARATOR.join(values) + SEPARATOR):
            return values
        return list(map(self.__getitem__, values))


class BulkRows:
    def __init__(
        self, library: kernel.Library, context: Context[Options], shape: BucketedShape, parted_by: str | Cuts
    ) -> None:
        layout, self._codec = context.options.layout, codecs.lookup(context.encoding).name
        columns = {place: column for place, column in enumerate(shape.columns) if column.type != "string"}
        mark = layout.decimal_mark if layout else None
        spellings = [_Spellings(column, mark, _REMEMBERED // len(columns)) for column in columns.values()]
        self._bucketer = Bucketer(
            library,
            utf8=not (self._codec == "utf-8" and isinstance(parted_by, Cuts) and layout and layout.count == "bytes"),
            parted_by=parted_by,
            width=shape.width,
            key=shape.key,
            fields=shape.fields,
            unnamed=shape.unnamed,
            names=shape.header or [],
            buckets=shape.buckets,
            typed=list(columns),
            convert=partial(_converted, spellings),
        )

    def take(self, data: bytes, start: int, slots: list[bytearray]) -> tuple[int, int]:
        """Where it stopped, and how many rows it took."""
        if self._codec == "utf-8" or data.isascii():
            return self._bucketer.take(data, start, slots)
        try:
            text = data[start:].decode(self._codec).encode()
        except UnicodeDecodeError:
            return start, 0
        stop, count = self._bucketer.take(text, 0, slots)
        return len(data) - len(text[stop:].decode()), count  # in the source, a character is a byte


def _converted(columns: list[_Spellings], text: bytes) -> bytes:
    values, step = text.split(SEPARATOR), len(columns)
    for place, spellings in enumerate(columns):
        values[place:-1:step] = spellings.of(values[place:-1:step])
    return SEPARATOR.join(values)


def bulk_rows(context: Context[Options], shape: BucketedShape, reader: RowReader) -> BulkRows | None:
    """None if there is no kernel, or it cannot read this source."""
    library, layout = kernel.library(), context.options.layout
    if not library or not can_read(context.encoding) or context.options.carries:
        return None
    if shape.syntax:
        return BulkRows(library, context, shape, shape.syntax.delimiter) if shape.syntax.is_plain else None
    if not layout or layout.record_length:
        return None
    cutter = reader.cutter
    is_utf8 = codecs.lookup(context.encoding).name == "utf-8"
    doubtful = cutter.even_length if is_utf8 else None
    return BulkRows(library, context, shape, Cuts(cutter.spans, cutter.plain_lengths(), doubtful or 0))
