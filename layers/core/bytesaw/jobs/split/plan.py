"""What the scan tells process about a range."""

from msgspec import Struct

from bytesaw.flat.dialect import Dialect, find_dialect
from bytesaw.jobs.base import Context
from bytesaw.jobs.split.options import Options


class Span(Struct, frozen=True, array_like=True):
    """The bytes [start, end) of the source, whose kept records make one piece."""

    start: int
    end: int
    read: int
    kept: int


class RangeDetail(Struct, frozen=True):
    dialect: Dialect
    header_end: int  # the repeated header is the source up to here
    first_number: int
    spans: list[Span]


def dialect_of(context: Context[Options]) -> Dialect:
    options = context.options
    has_types = bool(options.preserve or options.omit or options.group)
    return find_dialect(context.source, context.encoding, options.record_length, options.line_end, has_types=has_types)
