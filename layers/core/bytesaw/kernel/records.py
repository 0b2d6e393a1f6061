"""The binding of records.c."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_bool, c_char_p, c_size_t

from bytesaw.kernel.binding import CFile, function

_C = CFile("records.c")


class _RecordType(Structure):
    _fields_ = _C.fields("RecordType")


class Taken(Structure):
    """Whole records up to `end`, which may be none: so many `read`, so many `kept`, and their `kept_bytes`."""

    _fields_ = _C.fields("Taken")


class _Types(Structure):
    _fields_ = _C.fields("Types", {"const RecordType *": POINTER(_RecordType)})


class _Filter(Structure):
    _fields_ = _C.fields("Filter", {"Types": _Types})


_MOST = (c_size_t, c_size_t)  # records and bytes
_take = function("records_take", c_bool, c_char_p, c_size_t, POINTER(_Filter), *_MOST, c_char_p, *[POINTER(Taken)] * 2)


def _types(types: Sequence[bytes]) -> _Types:
    return _Types((_RecordType * len(types))(*(_RecordType(each, len(each)) for each in types)), len(types))


class RecordFilter:
    """Keeps the records that have one of `types`, or with `omits` the others: `room` bytes a call at most.

    A type follows `type_at` characters. With a `delimiter`, records are rows of ordinary CSV.
    """

    def __init__(
        self,
        library: ctypes.CDLL,
        types: list[bytes],
        omits: bool,
        room: int,
        delimiter: str | None,
        type_at: int = 0,
        openers: Sequence[bytes] = (),
    ) -> None:
        self._take = _take(library)
        self._room = room
        self._out = ctypes.create_string_buffer(room)
        self._filter = _Filter(_types(types), _types(openers), type_at, omits, ord(delimiter or "\0"))

    def count(self, data: bytes, most_kept: int, most_bytes: int) -> tuple[Taken, Taken | None]:
        """Also gives what it took before the last record that has one of `openers`, if any has."""
        return self._call(data, max(0, min(most_kept, self._room)), max(0, min(most_bytes, self._room)), None)

    def copy(self, data: bytes) -> tuple[Taken, bytes]:
        """Also gives the kept records."""
        taken, _ = self._call(data, self._room, self._room, self._out)
        return taken, ctypes.string_at(self._out, taken.kept_bytes)

    def _call(self, data: bytes, most_kept: int, most_bytes: int, out: object) -> tuple[Taken, Taken | None]:
        result, before_group = Taken(), Taken()
        opened = self._take(data, len(data), self._filter, most_kept, most_bytes, out, result, before_group)
        return result, before_group if opened else None
