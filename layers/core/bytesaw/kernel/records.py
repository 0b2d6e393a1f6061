"""The binding of records.c."""

import ctypes
from ctypes import POINTER, Structure, c_bool, c_char_p, c_size_t, c_uint8

from bytesaw.kernel.binding import CFile, function

_C = CFile("records.c")


class _RecordType(Structure):
    _fields_ = _C.fields("RecordType")


class Taken(Structure):
    """Whole records up to `end`, which may be none: so many `read`, so many `kept`, and their `kept_bytes`."""

    _fields_ = _C.fields("Taken")


_TYPES = (POINTER(_RecordType), c_size_t, c_bool, c_uint8)  # and the delimiter
_take = function("records_take", None, c_char_p, c_size_t, *_TYPES, c_size_t, c_size_t, c_char_p, POINTER(Taken))


class RecordFilter:
    """Keeps the records that start with one of `types`, or with `omits` the others: `room` bytes a call at most.

    With a `delimiter`, records are rows of ordinary CSV.
    """

    def __init__(self, library: ctypes.CDLL, types: list[bytes], omits: bool, room: int, delimiter: str | None) -> None:
        self._take = _take(library)
        self._room = room
        self._out = ctypes.create_string_buffer(room)
        array = (_RecordType * len(types))(*(_RecordType(each, len(each)) for each in types))
        self._types = (array, len(types), omits, ord(delimiter or "\0"))

    def count(self, data: bytes, most_kept: int, most_bytes: int) -> Taken:
        return self._call(data, max(0, min(most_kept, self._room)), max(0, min(most_bytes, self._room)), None)

    def copy(self, data: bytes) -> tuple[Taken, bytes]:
        """Also gives the kept records."""
        taken = self._call(data, self._room, self._room, self._out)
        return taken, ctypes.string_at(self._out, taken.kept_bytes)

    def _call(self, data: bytes, most_kept: int, most_bytes: int, out: object) -> Taken:
        result = Taken()
        self._take(data, len(data), *self._types, most_kept, most_bytes, out, result)
        return result
