"""One block's records as JSON objects and as numbers to add up.

The records of each type are worked on together, a column at a time, so that the loops run inside Python's built-ins.
When one of them is bad, they are halved until it is found.
"""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from itertools import accumulate, compress, repeat
from operator import mul

import orjson

from bytesaw import limits
from bytesaw.flat import typed
from bytesaw.flat.blanks import BLANK
from bytesaw.flat.fixed_width import Misfit
from bytesaw.flat.layout import Check, Column, Layout
from bytesaw.flat.typed_records import Records

Number = int | Decimal
_APART = "\ud800"  # decoded text never holds a lone surrogate
_ESCAPED = re.compile(r'["\\\x00-\x1f]')


def arrays_of(layout: Layout) -> list[str]:
    return list(dict.fromkeys(record.rows for record in layout.records.values() if record.rows))


class Kind:
    """What is done with the records of one type."""

    def __init__(self, layout: Layout, code: str, by: list[str], keeps_blank_key: bool) -> None:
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
        needed = {check.column for check in self.record.checks}
        needed.update(name for check in checks for name in (check.sum or "", *check.where))
        self._shown = [] if self.record.omit else [column for column in self._columns if not column.omit]
        self._used = [
            (index, column, _converter(column, layout.decimal_mark))
            for index, column in enumerate(self._columns)
            if column in self._shown or column.name in needed
        ]
        members = ",".join(
            orjson.dumps(column.name).decode().replace("%", "%%") + (':"%s"' if column.type == "string" else ":%s")
            for column in self._shown
        )
        self._template = members if self.record.opens else f"{{{members}}}"

    def read(self, records: Records, some: list[bytes]) -> tuple[dict[str, list[str]], list[tuple[str, ...]]]:
        """The plain values of each column that is used, and each record's key. Raises if any record is bad."""
        if not self._columns:
            return {}, []
        cells = records.columns(self.code, some)
        if self.record.opens:
            cells = [list(map(str.strip, column, repeat(BLANK))) for column in cells]
        keys = list(zip(*(cells[index] for index in self._key), strict=True))
        if not self._keeps_blank_key and not all(map(any, keys)):
            raise Misfit("its key is blank")
        if any(max(map(len, cells[index])) > limits.KEY_CHARACTERS for index in self._key):
            raise Misfit(f"its key is longer than the limit of {limits.KEY_CHARACTERS:,} characters")
        return {column.name: convert(cells[index]) for index, column, convert in self._used}, keys

    def objects(self, values: dict[str, list[str]]) -> Iterable[str]:
        """For a record that opens an order, only the members."""
        rows = zip(*(_as_json(column, values[column.name]) for column in self._shown), strict=True)
        return map(self._template.__mod__, rows)


def _converter(column: Column, decimal_mark: str | None) -> Callable[[list[str]], list[str]]:
    """From a column's cells to their plain values."""
    if column.type == "string":
        return lambda cells: cells
    convert, pattern = typed.converter(column, decimal_mark), typed.unchanged(column, decimal_mark)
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


def _shares(check: Check, values: dict[str, list[str]], count: int) -> Iterable[Number]:
    shares: Iterable[Number] = repeat(1, count)
    if check.sum:
        try:
            shares = list(map(int, values[check.sum]))
        except ValueError:
            shares = [Decimal(value or 0) for value in values[check.sum]]
    for name, wanted in check.where.items():
        shares = map(mul, shares, map(frozenset(wanted).__contains__, map(str.strip, values[name])))
    return shares


class Table:
    """Everything is by a record's position in the block."""

    def __init__(self, records: Records, kinds: list[Kind], block: list[bytes], checks: list[Check]) -> None:
        self.types = records.types(block)
        self.objects = [""] * len(block)
        self.keys: dict[int, tuple[str, ...]] = {}
        self.stated: dict[int, list[Decimal]] = {}
        self.errors: dict[int, Misfit | UnicodeDecodeError] = {}
        self._records, self._block, self._checks = records, block, checks
        self._shares: list[list[Number]] = [[0] * len(block) for _ in checks]
        present = set(self.types)
        for kind in kinds:
            if kind.code in present:
                self._take(kind, self.positions({kind.code}))
        self._running = [list(accumulate(shares, initial=0)) for shares in self._shares]

    def positions(self, codes: set[str]) -> list[int]:
        return list(compress(range(len(self.types)), map(codes.__contains__, self.types)))

    def totals(self, checks: slice, start: int, end: int) -> list[Number]:
        return [running[end] - running[start] for running in self._running[checks]]

    def _take(self, kind: Kind, positions: list[int]) -> None:
        try:
            values, keys = kind.read(self._records, list(map(self._block.__getitem__, positions)))
        except (Misfit, UnicodeDecodeError) as error:
            if len(positions) == 1:
                self.errors[positions[0]] = error
            else:
                self._take(kind, positions[: len(positions) // 2])
                self._take(kind, positions[len(positions) // 2 :])
            return
        self.keys.update(zip(positions, keys, strict=False))
        for position, text in zip(positions, kind.objects(values), strict=False):
            self.objects[position] = text
        for check, shares in zip(self._checks, self._shares, strict=True):
            if kind.code in check.of:
                for position, share in zip(positions, _shares(check, values, len(positions)), strict=True):
                    shares[position] = share
        if kind.record.closes:
            for index, position in enumerate(positions):
                self.stated[position] = [Decimal(values[check.column][index] or 0) for check in kind.record.checks]
