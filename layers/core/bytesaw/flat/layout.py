"""Layouts: which columns to take, where they are, and what to make of them."""

import csv
import io
from collections import Counter
from typing import Annotated, Literal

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


class Layout(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    version: Literal[1] = 1
    columns: Annotated[list[Column], Meta(min_length=1, max_length=limits.COLUMNS)]
    rows: str = "rows"
    header: bool = True
    skip_lines: Annotated[int, Meta(ge=0, le=limits.TITLE_ROWS)] = 0
    count: Literal["characters", "bytes"] = "characters"
    decimal_mark: Literal[".", ","] | None = None

    @property
    def is_fixed(self) -> bool:
        return self.columns[0].length is not None


def parse(text: str, name: str) -> Layout:
    """A layout in YAML, or a csvkit schema."""
    first_line = text.lstrip().partition("\n")[0].partition("\r")[0]
    for delimiter in ",;\t":
        if {"column", "start", "length"} <= {cell.strip(' "').lower() for cell in first_line.split(delimiter)}:
            return _checked(_from_csvkit(text.lstrip(), name, delimiter), Document(name, None))
    document = Document.parse(text, name)
    return _checked(document.convert(Layout), document)


def _from_csvkit(text: str, name: str, delimiter: str) -> Layout:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    header = [cell.strip().lower() for cell in next(reader)]
    found = []
    for row in reader:
        if "".join(row).strip():
            column, start, length = (dict(zip(header, row, strict=False)).get(key, "").strip() for key in _CSVKIT)
            if not (column and start.isdecimal() and length.isdecimal() and int(length)):
                raise UsageError(f"{name}, line {reader.line_num}: a column needs a name, a start and a length.")
            found.append((column, int(start), int(length)))
    if not found:
        raise UsageError(f"{name} lists no columns.")
    # csvkit counts from 1 only when the first column starts there.
    shift = 0 if found[0][1] == 1 and all(start for _, start, _ in found) else 1
    return Layout(columns=[Column(column, start=start + shift, length=length) for column, start, length in found])


_CSVKIT = ("column", "start", "length")


def _checked(layout: Layout, document: Document) -> Layout:
    """The layout with a start for each fixed-width column, which by default follows the one before."""
    columns, next_start = [], 1
    for index, column in enumerate(layout.columns):
        entry = document.at("columns", index)
        if (column.length is not None) != layout.is_fixed or (column.start and not column.length):
            raise entry.error("give every column a `length`, for fixed width, or give none a `start` or `length`.")
        if (column.format and column.type != "date") or (column.decimals and column.type != "number"):
            raise entry.error("`format` goes with the type date, and `decimals` with the type number.")
        if column.length:
            columns.append(replace(column, start=column.start or next_start))
            next_start = (column.start or next_start) + column.length
        else:
            columns.append(column)
    kept = [column for column in columns if not column.omit]
    if not kept:
        raise document.at("columns").error("every column is omitted.")
    lifted = [column.name for column in kept if column.lift]
    for name, count in Counter([column.name for column in kept] + [layout.rows] * (layout.rows in lifted)).items():
        if count > 1:
            raise document.at("columns").error(f"the name `{name}` is given twice.")
    return replace(layout, columns=columns)
