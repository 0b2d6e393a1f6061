"""The binding of pieces.c."""

import ctypes
from ctypes import POINTER, Structure, c_char, c_char_p, c_size_t, c_void_p
from enum import IntEnum

from bytesaw import limits
from bytesaw.kernel.binding import CFile, function

_C = CFile("pieces.c")
_ROOM = limits.MB  # for what one call writes
_write = function("pieces_write", c_size_t, c_void_p, c_char_p, c_size_t, c_size_t)


class ValueKind(IntEnum):
    """How a column's values are written."""

    STRING = 0
    BARE_OR_NULL = 1
    QUOTED_OR_NULL = 2
    LEFT_OUT = 3
    CSV_FIELD = 4


class _Column(Structure):
    _fields_ = _C.fields("Column")


class _Format(Structure):
    _fields_ = _C.fields("Format", {"const Column *": POINTER(_Column)})


class RowWriter:
    """One key's rows as JSON or CSV. `texts` are what stands before, between and after the values of one.

    A CSV field is put in quotes if it holds a byte of `quoted`. `room` is a buffer to write in, which may be shared.
    """

    def __init__(
        self,
        library: ctypes.CDLL,
        kinds: list[ValueKind],
        texts: list[bytes],
        between: bytes,
        quoted: bytes = b"",
        room: bytearray | None = None,
    ) -> None:
        self._write, self._between = _write(library), len(between)
        remaining = iter(texts)
        befores = [b"" if kind is ValueKind.LEFT_OUT else next(remaining) for kind in kinds]
        table = [_Column(text, len(text), kind) for kind, text in zip(kinds, befores, strict=True)]
        after, room = next(remaining) + between, room or bytearray(_ROOM)
        out = (c_char * len(room)).from_buffer(room)
        self._struct = _Format((_Column * len(table))(*table), len(table), after, len(after), out, len(room))
        self._struct.needs_quotes = bytes(byte in quoted for byte in range(256))
        self._pointer, self._out = ctypes.byref(self._struct), memoryview(room)

    def take(self, rows: bytes, start: int) -> tuple[int, memoryview]:
        """Where it stopped, and the rows, which are good until the next call."""
        stop = self._write(self._pointer, rows, start, len(rows))
        return stop, self._out[: self._struct.written - self._between if stop > start else 0]
