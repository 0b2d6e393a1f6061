"""Hands plain records to the kernel: those that LF ends, with only ASCII before their type. It stops at any other."""

from bytesaw import kernel, limits
from bytesaw.flat.dialect import Dialect
from bytesaw.jobs.base import Context
from bytesaw.jobs.split.options import Options, listed
from bytesaw.kernel.records import RecordFilter, Taken
from bytesaw.kernel.rows import can_read


class BulkFilter:
    """The `end` of what it takes is counted from `start`."""

    def __init__(self, library: kernel.Library, context: Context[Options], dialect: Dialect) -> None:
        self._source = context.source
        self._room = min(16 * context.block_size, limits.RECORD_BYTES)  # so no record over the limit fits
        options = context.options
        types = [each.encode(dialect.codec) for each in listed(options.preserve or options.omit or [])]
        delimiter = dialect.csv.delimiter if dialect.csv else None
        openers = [each.encode(dialect.codec) for each in listed(options.group or [])]
        omits = not options.preserve
        self._filter = RecordFilter(library, types, omits, self._room, delimiter, options.type_at - 1, openers)

    def count(self, start: int, end: int, most_kept: int, most_bytes: int) -> tuple[Taken, Taken | None]:
        """Also gives what it took before the last record that opens a group, if any does."""
        return self._filter.count(self._read(start, end), most_kept, most_bytes)

    def copy(self, start: int, end: int) -> tuple[Taken, bytes]:
        """Also gives the kept records."""
        return self._filter.copy(self._read(start, end))

    def _read(self, start: int, end: int) -> bytes:
        # Joining two of the reader's blocks costs a copy, so it is done only for a record that crosses their edge.
        data = next(self._source.chunks(start, min(start + self._room, end)))
        if b"\n" in data:
            return data
        return self._source.read(start, min(start + len(data) + self._room // 64, start + self._room, end))


def bulk_filter(context: Context[Options], dialect: Dialect) -> BulkFilter | None:
    """None if there is no kernel, or it is no use for this source. `Matcher` must have accepted the types."""
    library, options = kernel.library(), context.options
    lines = not options.record_length and dialect.line_end == "lf" and dialect.line_ends["lf"] == b"\n"
    is_plain = lines and (not dialect.csv or dialect.csv.is_plain)
    finds_types = options.type_at == 1 or can_read(dialect.codec)
    return BulkFilter(library, context, dialect) if library and is_plain and finds_types else None
