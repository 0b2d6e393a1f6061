"""The binding of kernel/rows.c, whose structs these mirror.

Each class takes rows from a position, and says where it stopped. What is there is for the Python definition to take.
"""

import codecs
import ctypes
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from ctypes import POINTER, Structure, c_bool, c_char, c_char_p, c_size_t, c_uint8, c_uint32, c_void_p
from functools import cache
from typing import TYPE_CHECKING, Any

from bytesaw import kernel, limits
from bytesaw.jobs.partition.layout import Column

if TYPE_CHECKING:
    from bytesaw.jobs.partition.shape import Shape

_WORDS = POINTER(c_uint32)
_BYTES = POINTER(c_char)
_ROOM = limits.MB  # for what one call writes
_ROWS = 2**16  # that one call takes
_TRIMMED = bytes(range(ord(" ") + 1)) + b'"'
_ASCII_COMPATIBLE = ("utf-8", "ascii", "cp125", "iso8859-")
_STRING, _BARE_OR_NULL, _QUOTED_OR_NULL, _LEFT_OUT = range(4)


class _Sorted(Structure):
    _fields_ = (
        *(("rows", _WORDS), ("most_rows", c_size_t)),
        *(("ends", _WORDS), ("most_groups", c_size_t)),
        *(("out", _BYTES), ("out_size", c_size_t)),
        *(("count", c_size_t), ("groups", c_size_t)),
    )


class _Indexes(Structure):
    _fields_ = (("at", _WORDS), ("count", c_size_t))


class _Shape(Structure):
    _fields_ = (
        *(("key", _Indexes), ("values", _Indexes), ("unnamed", _Indexes)),
        *(("header", c_char_p), ("header_size", c_size_t)),
        *(("crc_table", _WORDS), ("longest_key", c_size_t)),
        *(("fields", _WORDS), ("width", c_size_t)),
        *(("spilled", _BYTES), ("delimiter", c_uint8), ("utf8", c_bool)),
    )


class _Keys(Structure):
    _fields_ = (("keys", _WORDS), ("table", _WORDS), ("table_size", c_size_t))


class _Column(Structure):
    _fields_ = (("before", c_char_p), ("before_size", c_size_t), ("kind", c_uint8))


class _Json(Structure):
    _fields_ = (
        *(("columns", POINTER(_Column)), ("width", c_size_t)),
        *(("after", c_char_p), ("after_size", c_size_t)),
        *(("out", _BYTES), ("out_size", c_size_t), ("written", c_size_t)),
    )


def library() -> ctypes.CDLL | None:
    found = kernel.library()
    return found and _declared(found)


@cache
def _declared(found: ctypes.CDLL) -> ctypes.CDLL:
    data = (c_char_p, c_size_t, c_size_t)  # with a start and an end
    for function, arguments in (
        (found.rows_sound, (*data, c_uint8)),
        (found.rows_lines, (c_char_p, c_size_t)),
        (found.rows_scatter, (c_void_p, c_void_p, *data)),
        (found.rows_group, (c_void_p, c_void_p, *data)),
        (found.rows_json, (c_void_p, *data)),
    ):
        function.argtypes, function.restype = arguments, c_size_t
    return found


def _words(count: int) -> Any:
    return (c_uint32 * count)()


def _indexes(indexes: Sequence[int]) -> _Indexes:
    return _Indexes((c_uint32 * len(indexes))(*indexes), len(indexes))


class _Sorter:
    def __init__(self, rows: int, groups: int, size: int) -> None:
        out = (c_char * size)()
        self.struct = _Sorted(_words(3 * rows), rows, _words(groups), groups, out, size)
        self._out = memoryview(out).cast("B")

    def groups(self) -> Iterator[memoryview]:
        """Each is good until the next call of the kernel."""
        start, out = 0, self._out
        for end in self.struct.ends[: self.struct.groups]:
            yield out[start:end]
            start = end


def reads(encoding: str) -> bool:
    return codecs.lookup(encoding).name.startswith(_ASCII_COMPATIBLE)


class Scatter:
    """Delimited text to spilled rows, in their buckets' slots."""

    def __init__(self, found: ctypes.CDLL, shape: "Shape", encoding: str) -> None:
        assert shape.delimiter is not None
        self._scatter = found.rows_scatter
        self._sorter = _Sorter(_ROWS, shape.buckets, _ROOM)
        header = shape.header[shape.key[0]].encode().strip(_TRIMMED) if shape.header else b""
        crc_table = [zlib.crc32(bytes([byte]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256)]
        self._shape = _Shape(
            key=_indexes(shape.key),
            values=_indexes(shape.fields),
            unnamed=_indexes(shape.unnamed),
            header=header,
            header_size=len(header),
            crc_table=(c_uint32 * 256)(*crc_table),
            longest_key=limits.KEY_CHARACTERS,
            fields=_words(2 * shape.width),
            width=shape.width,
            spilled=(c_char * _ROOM)(),
            delimiter=ord(shape.delimiter),
            utf8=codecs.lookup(encoding).name == "utf-8",
        )

    def take(self, data: bytes, start: int, slots: list[bytearray]) -> tuple[int, int]:
        """Where it stopped, and how many rows it took."""
        result = self._sorter.struct
        stop = self._scatter(ctypes.byref(self._shape), ctypes.byref(result), data, start, len(data))
        if result.count:
            for slot, rows in zip(slots, self._sorter.groups(), strict=False):
                slot += rows
        return stop, result.count


def group(found: ctypes.CDLL, data: bytes, rows: defaultdict[bytes, bytearray]) -> int:
    """Add spilled rows to those of their keys."""
    most = min(_ROWS, len(data) // 8 + 1)
    sorter = _Sorter(most, most, len(data))
    table_size = 2 << (most - 1).bit_length()
    keys = _Keys(_words(2 * most), _words(table_size), table_size)
    start = 0
    while (stop := found.rows_group(ctypes.byref(keys), ctypes.byref(sorter.struct), data, start, len(data))) > start:
        spans = keys.keys[: 2 * sorter.struct.groups]
        for at, size, values in zip(spans[::2], spans[1::2], sorter.groups(), strict=True):
            rows[data[at : at + size]] += values
        start = stop
    return start


class Objects:
    """One key's rows as JSON objects. `texts` are what stands before, between and after the values of one."""

    def __init__(self, found: ctypes.CDLL, columns: list[Column], texts: list[bytes], between: bytes) -> None:
        self._json, self._between = found.rows_json, len(between)
        remaining = iter(texts)
        befores = [b"" if column.lift else next(remaining) for column in columns]
        table = [_Column(text, len(text), _kind(column)) for column, text in zip(columns, befores, strict=True)]
        after, out = next(remaining) + between, (c_char * _ROOM)()
        self._struct = _Json((_Column * len(table))(*table), len(table), after, len(after), out, _ROOM)
        self._pointer, self._out = ctypes.byref(self._struct), memoryview(out).cast("B")

    def take(self, rows: bytes, start: int) -> tuple[int, memoryview]:
        """Where it stopped, and the objects, which are good until the next call."""
        stop = self._json(self._pointer, rows, start, len(rows))
        return stop, self._out[: max(0, self._struct.written - self._between)]


def _kind(column: Column) -> int:
    if column.lift:
        return _LEFT_OUT
    return {"string": _STRING, "date": _QUOTED_OR_NULL}.get(column.type, _BARE_OR_NULL)
