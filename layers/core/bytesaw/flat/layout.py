"""Layouts: which columns to take, where they are, and what to make of them."""

import csv
import io
import re
from collections import Counter
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from bytesaw import limits
from bytesaw.document import Document
from bytesaw.errors import UsageError

Positive = Annotated[int, Meta(ge=1)]


class Column(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: Annotated[str, Meta(min_length=1)]
    column: str | None = None  # its name in the header, if that is another
    start: Positive | None = None
    length: Positive | None = None
    type: Literal["string", "integer", "number", "boolean", "date"] = "string"
    decimals: Annotated[int, Meta(ge=0, le=18)] = 0  # implied, as in a fixed-width amount
    format: str | None = None
    lift: bool = False
    omit: bool = False


class TypeField(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Where a record says its type: `start` and `length` for fixed width, or `column`, counted from 1."""

    start: Positive = 1
    length: Positive | None = None
    column: Positive | None = None


class Check(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A trailer's `column` is the count of the records of the types in `of`, or the sum of one of their columns."""

    column: str
    of: Annotated[list[str], Meta(min_length=1)]
    sum: str | None = None
    where: dict[str, list[str]] = {}
    digits: Annotated[int, Meta(ge=1, le=50)] | None = None  # a hash total keeps only its last digits


class RecordType(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    columns: Annotated[list[Column], Meta(max_length=limits.COLUMNS)] = []
    opens: bool = False
    closes: Literal["order", "file"] | None = None
    rows: str | None = None
    omit: bool = False
    checks: list[Check] = []


class Layout(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """With `records`, the parser fills `columns` with those of the record that opens an order."""

    LATER_FIELDS: ClassVar = ("record_length", "type", "records", "padding")

    version: Literal[1] = 1
    columns: Annotated[list[Column], Meta(max_length=limits.COLUMNS)] = []
    rows: str = "rows"
    header: bool = True
    skip_lines: Annotated[int, Meta(ge=0, le=limits.TITLE_ROWS)] = 0
    count: Literal["characters", "bytes"] = "characters"
    decimal_mark: Literal[".", ","] | None = None
    record_length: Annotated[int, Meta(ge=1, le=limits.RECORD_BYTES)] | None = None  # in bytes, with no line ends
    type: TypeField | None = None
    records: dict[str, RecordType] = {}
    padding: Annotated[str, Meta(min_length=1, max_length=1)] | None = None  # a record of only this fills a block

    @property
    def is_fixed(self) -> bool:
        return self.columns[0].length is not None

    @property
    def counted_in(self) -> str:
        """The word with which a message says where, as in `line 7` or `record 7`."""
        return "record" if self.record_length else "line"

    @property
    def all_columns(self) -> list[Column]:
        """With those of every record type."""
        return [*self.columns, *(column for record in self.records.values() for column in record.columns)]


_START = re.compile("start(?:_from_([01]))?")


def parse(text: str, name: str) -> Layout:
    """A layout in YAML, or a csvkit schema."""
    first_line = text.lstrip().partition("\n")[0].partition("\r")[0]
    for delimiter in ",;\t":
        cells = [cell.strip(' "').lower() for cell in first_line.split(delimiter)]
        if {"column", "length"} <= set(cells) and (start := next(filter(None, map(_START.fullmatch, cells)), None)):
            return _checked(_from_csvkit(text.lstrip(), name, delimiter, start), Document(name, None))
    document = Document.parse(text, name)
    return _checked(document.convert(Layout), document)


def _from_csvkit(text: str, name: str, delimiter: str, heading: re.Match[str]) -> Layout:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    header = [cell.strip(' "').lower() for cell in next(reader)]
    found = []
    for row in reader:
        if "".join(row).strip():
            cells = dict(zip(header, row, strict=False))
            column, start, length = (cells.get(key, "").strip() for key in ("column", heading[0], "length"))
            if not (column and start.isdecimal() and length.isdecimal() and int(length)):
                raise UsageError(f"{name}, line {reader.line_num}: a column needs a name, a start and a length.")
            found.append((column, int(start), int(length)))
    if not found:
        raise UsageError(f"{name} lists no columns.")
    shift = 1 - _counted_from([start for _, start, _ in found], heading[1], name)
    return Layout(columns=[Column(column, start=start + shift, length=length) for column, start, length in found])


def _counted_from(starts: list[int], stated: str | None, name: str) -> int:
    if 0 in starts:
        if stated == "1":
            raise UsageError(f"{name} counts from 1, but a column starts at 0.")
        return 0
    if stated is None and starts[0] != 1:
        raise UsageError(
            f"{name}: the first column starts at {starts[0]}, so starts could count from 0 or from 1."
            " Change the heading `start` to `start_from_0` or `start_from_1`."
        )
    return int(stated or 1)


def _checked(layout: Layout, document: Document) -> Layout:
    if layout.records or layout.type:
        layout = _with_record_types(layout, document)
    elif not layout.columns:
        raise document.error("`columns` is required here, or `type` and `records`.")
    elif layout.padding:
        raise document.at("padding").error("`padding` goes with `records`.")
    else:
        layout = replace(layout, columns=_placed(layout.columns, layout.is_fixed, document))
        kept = [column for column in layout.columns if not column.omit]
        if not kept:
            raise document.at("columns").error("every column is omitted.")
        _check_names(kept, [layout.rows] if any(c.lift and c.name == layout.rows for c in kept) else [], document)
    if layout.record_length:
        columns = layout.all_columns
        if not layout.is_fixed:
            raise document.at("record_length").error("`record_length` goes with columns that have a `length`.")
        if width(columns) > layout.record_length:
            raise document.at("record_length").error(f"the columns reach further than this, to {width(columns):,}.")
    return layout


def width(columns: list[Column]) -> int:
    """How far fixed-width columns reach."""
    return max(span(column).stop for column in columns) if columns else 0


def span(field: Column | TypeField) -> slice:
    start = (field.start or 1) - 1
    return slice(start, start + (field.length or 0))


def _placed(columns: list[Column], is_fixed: bool, document: Document) -> list[Column]:
    """The columns with a start for each of fixed width, which by default follows the one before."""
    placed, next_start = [], 1
    for index, column in enumerate(columns):
        entry = document.at("columns", index)
        if (column.length is not None) != is_fixed or (column.start and not column.length):
            raise entry.error("give every column a `length`, for fixed width, or give none a `start` or `length`.")
        if (column.format and column.type != "date") or (column.decimals and column.type != "number"):
            raise entry.error("`format` goes with the type date, and `decimals` with the type number.")
        if column.length:
            placed.append(replace(column, start=column.start or next_start))
            next_start = (column.start or next_start) + column.length
        else:
            placed.append(column)
    return placed


def _check_names(columns: list[Column], arrays: list[str], document: Document) -> None:
    for name, count in Counter([column.name for column in columns if not column.omit] + arrays).items():
        if count > 1:
            raise document.at("columns").error(f"the name `{name}` is given twice.")


def _with_record_types(layout: Layout, document: Document) -> Layout:
    """The layout with each type's columns placed, and `rows` set for just those types that go into an array."""
    if not (layout.type and layout.records) or layout.columns:
        raise document.error("`type` and `records` go together, and then each record has its own `columns`.")
    if (layout.type.length is None) == (layout.type.column is None):
        raise document.at("type").error("give `start` and `length` for fixed width, or `column` for a delimited file.")
    records = {}
    for code, record in layout.records.items():
        entry = document.at("records", code)
        if code != code.strip() or len(code) > (layout.type.length or len(code)):
            raise entry.error(f"the type `{code}` is longer than `type` allows, or has spaces around it.")
        if record.opens and (record.omit or record.closes or record.rows):
            raise entry.error("the record that opens an order takes no `omit`, `closes` or `rows`.")
        omit = record.omit or record.closes == "file"
        if omit and record.rows:
            raise entry.error("a record that is omitted, or closes the file, takes no `rows`.")
        if not omit and all(column.omit for column in record.columns):
            raise entry.error("give this record `columns`, or `omit: true`.")
        if any(column.lift or column.column for column in record.columns):
            raise entry.error("the columns of a record type take no `lift` or `column`.")
        columns = _placed(record.columns, layout.type.length is not None, entry)
        rows = None if omit or record.opens else record.rows or code
        records[code] = replace(record, columns=columns, omit=omit, rows=rows)
    openers = [record for record in records.values() if record.opens]
    if len(openers) != 1:
        raise document.at("records").error("exactly one record needs `opens: true`.")
    arrays = list({record.rows for record in records.values() if record.rows})
    for code, record in records.items():
        _check_names(record.columns, arrays if record.opens else [], document.at("records", code))
        for index, check in enumerate(record.checks):
            _check_check(check, record, records, document.at("records", code, "checks", index))
    return replace(layout, records=records, columns=openers[0].columns)


def _check_check(check: Check, trailer: RecordType, records: dict[str, RecordType], entry: Document) -> None:
    def need(record: RecordType, name: str, owner: str, is_number: bool) -> None:
        column = next((column for column in record.columns if column.name == name), None)
        if column is None or (is_number and column.type not in ("integer", "number")):
            raise entry.error(f"{owner} has no column `{name}`{' of the type integer or number' * is_number}.")

    if not trailer.closes:
        raise entry.error("a record with `checks` needs `closes: order` or `closes: file`.")
    need(trailer, check.column, "this record", is_number=True)
    for code in check.of:
        if code not in records:
            raise entry.error(f"there is no record `{code}`.")
        if check.sum:
            need(records[code], check.sum, f"the record `{code}`", is_number=True)
        for name in check.where:
            need(records[code], name, f"the record `{code}`", is_number=False)
