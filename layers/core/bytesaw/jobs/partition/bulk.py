"""Hands plain rows to the kernel. Python recodes their text first, and spells their typed values."""

import codecs
import re
from functools import partial

from bytesaw import kernel
from bytesaw.flat import typed
from bytesaw.flat.fixed_width import Cutter
from bytesaw.flat.layout import Column
from bytesaw.jobs.base import Context
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape
from bytesaw.jobs.partition.reading import RowReader
from bytesaw.jobs.partition.spill import ROW_END, SEPARATOR
from bytesaw.kernel.rows import Bucketer, Cuts, Parser, can_read

_REMEMBERED = 2**16  # values, of all columns together
_LONGEST_REMEMBERED = 40


class _Spellings(dict[bytes, bytes]):
    """Of one column's values. A misfit's is ROW_END, at which the kernel hands its row back."""

    def __init__(self, column: Column, mark: typed.Mark, most: int) -> None:
        self._convert, self._most = typed.converter(column, mark), most
        pattern = typed.unchanged(column, mark)
        self.pattern = pattern.encode() + SEPARATOR if pattern else b"(?!)"  # of a value that needs no respelling
        self._unchanged = re.compile(b"(?:%b)*+" % self.pattern) if pattern else None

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


def _converted(columns: list[_Spellings], unchanged: re.Pattern[bytes], text: bytes) -> bytes:
    if unchanged.fullmatch(text):
        return text
    values, step = text.split(SEPARATOR), len(columns)
    for place, spellings in enumerate(columns):
        values[place:-1:step] = spellings.of(values[place:-1:step])
    return SEPARATOR.join(values)


class PlainRows:
    """The kernel's parser for one kind of row. `fields` are the indexes of `columns` among a row's `width` fields."""

    def __init__(
        self,
        library: kernel.Library,
        context: Context[Options],
        parted_by: str | Cutter,
        width: int,
        fields: list[int],
        columns: list[Column],
        mark: typed.Mark,
        room: bytearray | None = None,
    ) -> None:
        layout, self._codec = context.options.layout, codecs.lookup(context.encoding).name
        converted = {place: column for place, column in enumerate(columns) if column.type != "string"}
        kinds = len(layout.records) if layout and layout.records else 1
        spellings = [_Spellings(column, mark, _REMEMBERED // kinds // len(converted)) for column in converted.values()]
        unchanged = re.compile(b"(?:%b)*+" % b"".join(each.pattern for each in spellings))
        is_utf8 = self._codec == "utf-8"
        self.parser = Parser(
            library,
            utf8=not (is_utf8 and isinstance(parted_by, Cutter) and layout and layout.count == "bytes"),
            parted_by=parted_by if isinstance(parted_by, str) else _cuts(parted_by, is_utf8),
            width=width,
            fields=fields,
            typed=list(converted),
            convert=partial(_converted, spellings, unchanged),
            room=room,
        )

    def is_ready(self, data: bytes) -> bool:
        """Whether the parser can take it as it is."""
        return self._codec == "utf-8" or data.isascii()

    def recoded(self, data: bytes) -> bytes:
        """Nothing, if it is not all text."""
        try:
            return data.decode(self._codec).encode()
        except UnicodeDecodeError:
            return b""


def _cuts(cutter: Cutter, is_utf8: bool) -> Cuts:
    return Cuts(cutter.spans, cutter.plain_lengths(), (cutter.even_length or 0) if is_utf8 else 0)


class BulkRows:
    def __init__(
        self,
        library: kernel.Library,
        context: Context[Options],
        shape: BucketedShape,
        parted_by: str | Cutter,
        mark: typed.Mark,
    ) -> None:
        self._rows = rows = PlainRows(library, context, parted_by, shape.width, shape.fields, shape.columns, mark)
        self._bucketer = Bucketer(library, rows.parser, shape.key, shape.unnamed, shape.header or [], shape.buckets)

    def take(self, data: bytes, start: int, slots: list[bytearray]) -> tuple[int, int]:
        """Where it stopped, and how many rows it took."""
        if self._rows.is_ready(data):
            return self._bucketer.take(data, start, slots)
        if not (text := self._rows.recoded(data[start:])):
            return start, 0
        stop, count = self._bucketer.take(text, 0, slots)
        return len(data) - len(text[stop:].decode()), count  # in the source, a character is a byte


def bulk_rows(context: Context[Options], shape: BucketedShape, reader: RowReader, mark: typed.Mark) -> BulkRows | None:
    """None if there is no kernel, or it cannot read this source."""
    library, layout = kernel.library(), context.options.layout
    if not library or not can_read(context.encoding) or context.options.carries:
        return None
    if shape.syntax:
        return BulkRows(library, context, shape, shape.syntax.delimiter, mark) if shape.syntax.is_plain else None
    has_lines = layout and not layout.record_length
    return BulkRows(library, context, shape, reader.cutter, mark) if has_lines else None
