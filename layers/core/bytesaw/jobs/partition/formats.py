"""One key's spilled rows as JSON, JSON Lines or CSV.

Values go into a template as text, so a number keeps every digit. orjson spells the names and the escapes.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import compress
from typing import Protocol

import orjson

from bytesaw import kernel
from bytesaw.flat.layout import Column
from bytesaw.jobs.partition.options import Format
from bytesaw.jobs.partition.spill import ROW_END, SEPARATOR
from bytesaw.kernel.pieces import RowWriter, ValueKind

MEDIA_TYPES = {"json": "application/json", "jsonl": "application/jsonl", "csv": "text/csv"}

Rows = Callable[[], Iterable[bytes]]  # chunks of whole rows, as often as they are asked for

_KINDS = {"string": ValueKind.STRING, "date": ValueKind.QUOTED_OR_NULL}
_CONTROL = re.compile(rb"[\x00-\x1f]")


class Disagreement(Exception):
    """Rows of one key have different values in a column that is lifted above them."""


class Formulas:
    """Puts an apostrophe before each value that a spreadsheet would run, and counts them.

    That is one that starts with `=`, or that starts with `+`, `-` or `@` and calls a function, a program or another
    sheet. So numbers, telephone numbers and handles stay as they are.
    """

    _VALUE = rb"(?=[ \t\r\n]*+(?:=[^\xfe\xff]|[-+@][^\xfe\xff]*?(?:[A-Za-z][0-9.]{0,9}\(|[|!][\w'$])))"
    _AFTER = ((ROW_END, re.compile(ROW_END + _VALUE)), (SEPARATOR, re.compile(SEPARATOR + _VALUE)))

    def __init__(self) -> None:
        self.count = 0

    def as_text(self, rows: bytes) -> bytes:
        if b"=" not in rows and not (any(map(rows.__contains__, b"(|!")) and any(map(rows.__contains__, b"+-@"))):
            return rows
        rows = ROW_END + rows
        for mark, formula in self._AFTER:
            rows, count = formula.subn(mark + b"'", rows)
            self.count += count
        return rows[1:]


class Writer(Protocol):
    def chunks(self, rows: Rows) -> Iterator[bytes]:
        """A piece of any size."""

    def whole(self, rows: bytes) -> bytes | None:
        """The same for one chunk of rows, if there is a quicker way to it."""


def writer(to: Format, columns: list[Column], array: str, formulas: Formulas | None = None) -> Writer:
    return _Csv(columns, formulas) if to == "csv" else _Json(columns, array, lines=to == "jsonl")


def values_of(rows: bytes) -> list[bytes]:
    return rows[:-1].replace(ROW_END, SEPARATOR).split(SEPARATOR)


class _Csv:
    def __init__(self, columns: list[Column], formulas: Formulas | None) -> None:
        self._formulas = formulas
        self._header = SEPARATOR.join(column.name.encode() for column in columns) + ROW_END
        self._kernel = None
        if (library := kernel.library()) and len(columns) > 1:  # a lone field has quotes if it is empty, too
            texts = [b"", *[b","] * (len(columns) - 1), b"\r\n"]
            self._kernel = RowWriter(library, [ValueKind.CSV_FIELD] * len(columns), texts, b"", quoted=b',"\r\n')

    def chunks(self, rows: Rows) -> Iterator[bytes]:
        yield self._lines(self._header)
        yield from map(self._lines, rows())

    def whole(self, rows: bytes) -> bytes:
        return self._lines(self._header + rows)

    def _lines(self, rows: bytes) -> bytes:
        rows = self._formulas.as_text(rows) if self._formulas else rows
        if self._kernel and (taken := self._kernel.take(rows, 0))[0] == len(rows):
            return bytes(taken[1])
        # Latin-1 carries UTF-8 through the csv module byte for byte.
        lines = rows[:-1].decode("latin-1").split(ROW_END.decode("latin-1"))
        text = io.StringIO()
        csv.writer(text).writerows(line.split(SEPARATOR.decode("latin-1")) for line in lines)
        return text.getvalue().encode("latin-1")


class _Json:
    def __init__(self, columns: list[Column], array: str, lines: bool) -> None:
        self._columns, self._array = columns, array
        self._lifted = [index for index, column in enumerate(columns) if column.lift]
        self._template = b"{%b}" % members_template([column for column in columns if not column.lift])
        self._open, self._between, self._close = b"[\n", b",\n", b"\n]"
        if lines:
            self._open, self._between, self._close = (b"[", b",", b"]") if self._lifted else (b"", b"\n", b"")
        self._close += b"}\n" if self._lifted else b"\n"
        library, shown = kernel.library(), [not column.lift for column in columns]
        self._kernel = object_writer(library, columns, shown, self._between) if library else None

    def chunks(self, rows: Rows) -> Iterator[bytes]:
        before = self._open
        if self._lifted:
            members = members_template([self._columns[index] for index in self._lifted]) % self._lifted_values(rows)
            before = b"{%b,%b:%b" % (members, orjson.dumps(self._array), before)
        for chunk in rows():
            start = 0
            while start < len(chunk):
                start, objects = self._some_objects(chunk, start)
                yield before + objects
                before = self._between
        yield self._close

    def whole(self, rows: bytes) -> bytes | None:
        if self._kernel and not self._lifted:
            stop, objects = self._kernel.take(rows, 0)
            if stop == len(rows):
                return b"".join((self._open, objects, self._close))
        return None

    def _some_objects(self, rows: bytes, start: int) -> tuple[int, bytes | memoryview]:
        """The objects of at least one row, and where the next row starts."""
        if self._kernel and (taken := self._kernel.take(rows, start))[0] > start:
            return taken
        return len(rows), self._objects(rows[start:])

    def _objects(self, rows: bytes) -> bytes:
        values, width = self._json_values(rows), len(self._columns)
        count = len(values) // width
        for index in reversed(self._lifted):
            del values[index::width]
            width -= 1
        return self._between.join([self._template] * count) % tuple(values)

    def _json_values(self, rows: bytes) -> list[bytes]:
        """Strings escaped but without their quotes, which the template has, and other values whole."""
        escaped = rows.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
        values = values_of(_CONTROL.sub(lambda found: orjson.dumps(found[0].decode())[1:-1], escaped))
        width = len(self._columns)
        for index, column in enumerate(self._columns):
            if column.type != "string":
                spelling = b'"%b"' if column.type == "date" else b"%b"
                values[index::width] = [spelling % value if value else b"null" for value in values[index::width]]
        return values

    def _lifted_values(self, rows: Rows) -> tuple[bytes, ...]:
        """Exports often fill these on an order's first row only, so a blank agrees with anything."""
        blanks = {index: b"" if self._columns[index].type == "string" else b"null" for index in self._lifted}
        found: dict[int, set[bytes]] = {index: set() for index in self._lifted}
        for chunk in rows():
            values = self._json_values(chunk)
            for index, seen in found.items():
                seen |= {value.strip(b" ") for value in set(values[index :: len(self._columns)])} - {blanks[index]}
                if len(seen) > 1:
                    raise Disagreement(self._columns[index].name)
        return tuple(min(seen, default=blanks[index]) for index, seen in found.items())


def object_writer(
    library: kernel.Library, columns: list[Column], shown: list[bool], between: bytes, room: bytearray | None = None
) -> RowWriter:
    """The kernel's writer of an object for each row, with the columns that are shown."""
    kinds = [
        _KINDS.get(column.type, ValueKind.BARE_OR_NULL) if is_shown else ValueKind.LEFT_OUT
        for column, is_shown in zip(columns, shown, strict=True)
    ]
    text = (b"{%b}" % members_template(list(compress(columns, shown)))) % ((SEPARATOR,) * sum(shown))
    return RowWriter(library, kinds, text.split(SEPARATOR), between, room=room)


def members_template(columns: list[Column]) -> bytes:
    """An object's members, without its braces, and with `%s` for each value. It has the quotes of a string."""
    return b",".join(
        orjson.dumps(column.name).replace(b"%", b"%%") + (b':"%s"' if column.type == "string" else b":%s")
        for column in columns
    )
