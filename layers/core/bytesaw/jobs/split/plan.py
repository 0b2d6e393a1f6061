"""What the scan tells process about a range."""

from msgspec import Struct

from bytesaw import names
from bytesaw.flat.delimited import delimiter_of, quote_of
from bytesaw.flat.dialect import Dialect, find_dialect, with_csv
from bytesaw.jobs.base import Context
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.stretches import Stretch


class Span(Struct, frozen=True, array_like=True):
    """The bytes [start, end) of the source, whose kept records make one piece.

    It is rough if a cut at either end fell in a stretch that the scan jumped over. That end then stands at the
    stretch's start, and of the counts only `kept` is true.
    """

    start: int
    end: int
    read: int
    kept: int
    is_rough: bool = False
    skip: int = 0  # kept records between `start` and the true start


class Counted(Stretch, frozen=True):
    read: int
    kept: int


class RangeDetail(Struct, frozen=True):
    dialect: Dialect
    header_end: int  # the repeated header is the source up to here
    first_number: int
    spans: list[Span]


def dialect_of(context: Context[Options]) -> Dialect:
    options = context.options
    source, line_end = context.source, options.line_end
    dialect = find_dialect(source, context.encoding, options.record_length, line_end, has_types=options.has_types)
    is_named_csv = names.uncompressed(context.run.source.name).lower().endswith(".csv")
    if options.describes_csv or (is_named_csv and options.csv is None and not options.record_length):
        return with_csv(
            dialect, source, line_end, delimiter_of(options.delimiter), quote_of(options.quote), options.escape
        )
    return dialect
