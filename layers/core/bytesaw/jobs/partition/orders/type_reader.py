"""The records of one type as JSON objects and plain values.

They are worked on together, a column at a time, so that the loops run inside Python's built-ins.
"""

import re
from collections.abc import Callable
from itertools import repeat
from typing import NamedTuple

import orjson

from bytesaw import limits
from bytesaw.flat import typed
from bytesaw.flat.blanks import BLANK
from bytesaw.flat.fixed_width import Misfit
from bytesaw.flat.layout import Column, Layout
from bytesaw.flat.typed_records import Records
from bytesaw.jobs.partition.formats import members_template
from bytesaw.jobs.partition.reading import LONG_KEY

_APART = "\ud800"  # decoded text never holds a lone surrogate
_ESCAPED = re.compile(r'["\\\x00-\x1f]')


class TypeValues(NamedTuple):
    """What was read from some records of one type."""

    objects: list[bytes]  # their JSON, unless nothing is shown. For a record that opens an order, only the members
    values: dict[str, list[str]]  # the plain values, at least of each column that a check needs
    keys: list[tuple[str, ...]]  # if they open orders


class TypeReader:
    """Reads the records of one type, and knows which of their columns are shown, checked or part of the key."""

    def __init__(self, layout: Layout, code: str, by: list[str], keeps_blank_key: bool, mark: typed.Mark) -> None:
        self.code, self.record = code, layout.records[code]
        self._columns = self.record.columns
        self._keeps_blank_key = keeps_blank_key
        names = [column.name for column in self._columns]
        folded = [name.casefold() for name in names]
        self._key = [
            names.index(name) if name in names else folded.index(name.strip().casefold())
            for name in (by if self.record.opens else ())
        ]
        checks = [check for record in layout.records.values() for check in record.checks if code in check.of]
        self.needed = needed = {check.column for check in self.record.checks}
        needed.update(name for check in checks for name in (check.sum or "", *check.where))
        self._shown = [] if self.record.omit else [column for column in self._columns if not column.omit]
        self.is_detail = bool(self._shown) and not (self.record.opens or self.record.closes)
        self.used = {at: each for at, each in enumerate(self._columns) if each in self._shown or each.name in needed}
        self._converters = {at: _converter(column, mark) for at, column in self.used.items()}
        members = members_template(self._shown).decode()
        self._template = members if self.record.opens else f"{{{members}}}"

    def read(self, records: Records, some: list[bytes]) -> TypeValues:
        """Raises if any record is bad."""
        if not self._columns:
            return TypeValues([], {}, [])
        cells = records.columns(self.code, some)
        if self.record.opens:
            cells = [list(map(str.strip, column, repeat(BLANK))) for column in cells]
        keys = list(zip(*(cells[index] for index in self._key), strict=True))
        if not self._keeps_blank_key and not all(map(any, keys)):
            raise Misfit("its key is blank")
        if any(max(map(len, cells[index])) > limits.KEY_CHARACTERS for index in self._key):
            raise Misfit(LONG_KEY)
        values = {column.name: self._converters[at](cells[at]) for at, column in self.used.items()}
        rows = zip(*(_as_json(column, values[column.name]) for column in self._shown), strict=True)
        return TypeValues(list(map(str.encode, map(self._template.__mod__, rows))), values, keys)


def _converter(column: Column, mark: typed.Mark) -> Callable[[list[str]], list[str]]:
    """From a column's cells to their plain values."""
    if column.type == "string":
        return lambda cells: cells
    convert, pattern = typed.converter(column, mark), typed.unchanged(column, mark)
    unchanged = re.compile(f"(?:{pattern}{_APART})*+") if pattern else None

    def plain(cells: list[str]) -> list[str]:
        if unchanged and unchanged.fullmatch(_APART.join(cells) + _APART):
            return cells
        try:
            return list(map(convert, cells))
        except ValueError as error:
            raise Misfit(f"{column.name} is not {error}") from None

    return plain


def _as_json(column: Column, values: list[str]) -> list[str]:
    if column.type == "string":
        if not _ESCAPED.search("".join(values)):
            return values
        one_a_line = orjson.dumps(values, option=orjson.OPT_INDENT_2).decode()
        return one_a_line.removeprefix('[\n  "').removesuffix('"\n]').split('",\n  "')
    if column.type == "date":
        return [f'"{value}"' if value else "null" for value in values]
    return values if all(values) else [value or "null" for value in values]
