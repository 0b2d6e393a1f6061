"""Hands an order's details to the kernel: all of one type in a block, or none if any is not plain."""

from itertools import repeat

from bytesaw import kernel, limits
from bytesaw.flat.fixed_width import Cutter
from bytesaw.flat.typed_records import Records
from bytesaw.jobs.base import Context
from bytesaw.jobs.partition import formats
from bytesaw.jobs.partition.bulk import PlainRows
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.orders.type_reader import TypeReader, TypeValues
from bytesaw.kernel.pieces import RowWriter
from bytesaw.kernel.rows import can_read


class BulkDetails:
    def __init__(self, library: kernel.Library, context: Context[Options], records: Records) -> None:
        self._library, self._context, self._records = library, context, records
        self._room = bytearray(limits.MB)  # one for all types, of which there may be many
        self._tools: dict[str, tuple[PlainRows, RowWriter]] = {}

    def read(self, reader: TypeReader, records: list[bytes]) -> TypeValues | None:
        """What `reader.read` would give."""
        if not reader.is_detail:
            return None
        parser, writer = self._tools.get(reader.code) or self._tools.setdefault(reader.code, self._tools_for(reader))
        if self._records.counted_in == "line":
            text = b"".join(records)
        else:
            text = b"\n".join(map(bytes.rstrip, records, repeat(b"\r\n")))
            if b"\r" in text or text.count(b"\n") >= len(records):
                return None
        rows = parser.parser.values(text if parser.is_ready(text) else parser.recoded(text))
        objects, start = [], 0
        while start < len(rows) and (taken := writer.take(rows, start))[0] > start:
            start = taken[0]
            objects += bytes(taken[1]).split(b"\n")
        return TypeValues(objects, _needed(reader, rows), []) if len(objects) == len(records) else None

    def _tools_for(self, reader: TypeReader) -> tuple[PlainRows, RowWriter]:
        records, columns = self._records, list(reader.used.values())
        parted_by: str | Cutter
        if records.syntax:
            parted_by, (width, fields) = records.syntax.delimiter, records.fields(reader.code)
        else:
            parted_by, width = records.cutters[reader.code], len(reader.record.columns)
            fields = list(range(width))
        fields = [fields[index] for index in reader.used]
        return (
            PlainRows(self._library, self._context, parted_by, width, fields, columns, records.mark, self._room),
            formats.object_writer(self._library, columns, [not each.omit for each in columns], b"\n", self._room),
        )


def _needed(reader: TypeReader, rows: bytes) -> dict[str, list[str]]:
    values = formats.values_of(rows) if reader.needed else []
    return {
        column.name: list(map(bytes.decode, values[place :: len(reader.used)]))
        for place, column in enumerate(reader.used.values())
        if column.name in reader.needed
    }


def bulk_details(context: Context[Options], records: Records) -> BulkDetails | None:
    """None if there is no kernel, or it cannot read this source."""
    library, is_plain = kernel.library(), not records.syntax or records.syntax.is_plain
    return BulkDetails(library, context, records) if library and is_plain and can_read(context.encoding) else None
