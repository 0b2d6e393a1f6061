"""Hands plain records to the kernel: those with only ASCII before their type. It stops at any other."""

from bytesaw import kernel, limits
from bytesaw.flat.dialect import Dialect, RecordLength
from bytesaw.jobs.base import Context
from bytesaw.jobs.split.options import Options, listed
from bytesaw.kernel.records import LineEnd, RecordFilter, Taken, Text
from bytesaw.kernel.rows import can_read


class BulkFilter:
    """The `end` of what it takes is counted from `start`."""

    def __init__(
        self, library: kernel.Library, context: Context[Options], dialect: Dialect, ended_by: LineEnd | int
    ) -> None:
        self._source = context.source
        self._room = min(16 * context.block_size, limits.RECORD_BYTES)  # so no record over the limit fits
        self._ended_by = ended_by
        self._base, self._held = 0, b""  # the last bytes read, and where they start
        options = context.options
        types = [each.encode(dialect.codec) for each in listed(options.preserve or options.omit or [])]
        delimiter = dialect.csv.delimiter if dialect.csv else None
        openers = [each.encode(dialect.codec) for each in listed(options.group or [])]
        omits = not options.preserve
        self._filter = RecordFilter(
            library, types, omits, self._room, ended_by, delimiter, options.type_at - 1, openers
        )

    def count(self, start: int, end: int, most_kept: int, most_bytes: int) -> tuple[Taken, Taken | None]:
        """Also gives what it took before the last record that opens a group, if any does."""
        return self._filter.count(self._read(start, end), most_kept, most_bytes)

    def copy(self, start: int, end: int) -> tuple[Taken, bytes]:
        """Also gives the kept records."""
        return self._filter.copy(self._read(start, end))

    def _read(self, start: int, end: int) -> Text:
        """Reads end at multiples of the room, as the reader's blocks do, which it can then give without a copy."""
        held_end, edge = self._base + len(self._held), start - start % self._room
        if not self._base <= start < held_end:
            self._base = edge if edge == held_end else start
            self._held = self._source.read(self._base, min(edge + self._room, end))
        first, last = start - self._base, min(len(self._held), end - self._base)
        if self._has_record(first, last):
            return self._held, first, last
        crossing = self._source.read(start, min(self._base + last + self._room // 64, start + self._room, end))
        return crossing, 0, len(crossing)

    def _has_record(self, first: int, last: int) -> bool:
        if isinstance(self._ended_by, int):
            return last - first >= 2 * self._ended_by
        return self._held.find(self._ended_by.byte, first, last) >= 0


def _ended_by(dialect: Dialect, length: RecordLength, finds_strays: bool) -> LineEnd | int | None:
    """None if the kernel cannot tell where these records end."""
    if length == "rdw" or dialect.width > 1:
        return None
    if length:
        return None if dialect.first else length
    ends, kind = dialect.line_ends, dialect.line_end
    if kind == "any" and "nel" not in ends and not dialect.csv:
        kind = "lf"  # a lone CR is handed back
    if kind == "any" or (dialect.csv and not (dialect.csv.is_plain and ends[kind] == b"\n")):
        return None
    strays = b"".join(end for other, end in ends.items() if other != kind)
    needs_strays = finds_strays or dialect.csv or dialect.line_end == "any"
    return LineEnd(ends[kind], ends["lf"] if kind == "cr" else b"", strays if needs_strays else b"")


def bulk_filter(context: Context[Options], dialect: Dialect, finds_strays: bool = True) -> BulkFilter | None:
    """None if there is no kernel, or it is no use for this source. `Matcher` must have accepted the types.

    Stray line ends are the scan's to report. Without `finds_strays`, they are looked for only where they end records.
    """
    library, options = kernel.library(), context.options
    ended_by = _ended_by(dialect, options.record_length, finds_strays)
    finds_types = options.type_at == 1 or can_read(dialect.codec)
    return BulkFilter(library, context, dialect, ended_by) if library and ended_by and finds_types else None
