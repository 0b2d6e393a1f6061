"""What the steps tell one another.

Each order's records within one block become one `SpilledRow`. What no range can settle alone goes into the spill's last
slot as notes, a line of JSON each, which the first bucket reads in the source's order.
"""

from decimal import Decimal
from typing import Literal, NamedTuple

from msgspec import Struct

from bytesaw.flat.typed_records import Format

Scope = Literal["order", "file"]


class BucketedFormat(Struct, frozen=True):
    format: Format
    buckets: int


class RangeDetail(Struct, frozen=True):
    start: int  # of the first record
    line: int
    header: int | None = None  # where the record starts that opened the order which goes on here


class SpilledRow(NamedTuple):
    """Some of an order's records. The JSON of each of the layout's arrays follows these fields."""

    records: bytes  # how many, apart from those that are omitted
    is_bad: bytes
    line: bytes  # of the header, if this row has it
    header: bytes  # its members, as JSON


class Totals(Struct, tag=True, array_like=True):
    """Some records' share of each check of the scope. `line` and `byte` are those of the first."""

    scope: Scope
    line: int
    byte: int
    values: list[int | Decimal]
    has_bad_record: bool


class Trailer(Struct, tag=True, array_like=True):
    scope: Scope
    line: int
    byte: int
    code: str
    stated: list[Decimal] | None  # for each check of its type, unless it cannot be read


class End(Struct, tag=True, array_like=True):
    """The open order, if there is one, goes no further."""


class OrderSpan(Struct, tag="Span", array_like=True):  # the tag is stored
    """Where a spilled row's records are in the source. Kept only if there is a rejects file."""

    key: bytes
    start: int
    end: int
    is_bad: bool
    line: int


class Bad(Struct, tag=True, array_like=True):
    """What is wrong with the record at `byte`. It comes before the span that has the record."""

    byte: int
    problem: str


Note = Totals | Trailer | End | OrderSpan | Bad
