"""What the scan tells process about a range."""

from msgspec import Struct

from bytesaw.jobs.split.dialect import Dialect


class Span(Struct, frozen=True, array_like=True):
    """The bytes [start, end) of the source, whose kept records make one piece."""

    start: int
    end: int
    read: int
    kept: int


class Work(Struct, frozen=True):
    dialect: Dialect
    header_end: int  # the repeated header is the source up to here
    first_number: int
    spans: list[Span]
