"""The binding of records.c."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_bool, c_char_p, c_size_t
from typing import NamedTuple

from bytesaw.kernel.binding import CFile, function

_C = CFile("records.c")


Text = tuple[bytes, int, int]  # data, and where in it the records start and end


class LineEnd(NamedTuple):
    """Each is one byte. A record is not plain if `follower` comes after it, or if it holds one of `strays`."""

    byte: bytes
    follower: bytes
    strays: bytes  # two at most


class _RecordType(Structure):
    _fields_ = _C.fields("RecordType")


class Taken(Structure):
    """Whole records up to `end`, which may be none: so many `read`, so many `kept`, and their `kept_bytes`."""

    _fields_ = _C.fields("Taken")


class _Types(Structure):
    _fields_ = _C.fields("Types", {"const RecordType *": POINTER(_RecordType)})


class _Filter(Structure):
    _fields_ = _C.fields("Filter", {"Types": _Types})


_DATA = (c_char_p, c_size_t, c_size_t)  # with a start and an end
_MOST = (c_size_t, c_size_t)  # records and bytes
_take = function("records_take", c_bool, *_DATA, POINTER(_Filter), *_MOST, c_char_p, *[POINTER(Taken)] * 2)


def _types(types: Sequence[bytes]) -> _Types:
    return _Types((_RecordType * len(types))(*(_RecordType(each, len(each)) for each in types)), len(types))


class RecordFilter:
    """Keeps the records that have one of `types`, or with `omits` the others: `room` bytes a call at most.

    Records are `ended_by` a line end or a length. With a `delimiter`, they are rows of ordinary CSV.
    A type follows `type_at` characters.
    """

    def __init__(
        self,
        library: ctypes.CDLL,
        types: list[bytes],
        omits: bool,
        room: int,
        ended_by: LineEnd | int,
        delimiter: str | None,
        type_at: int = 0,
        openers: Sequence[bytes] = (),
    ) -> None:
        self._take = _take(library)
        self._room = room
        self._out = ctypes.create_string_buffer(room)
        if isinstance(ended_by, int):
            length, ends = ended_by, b""
        else:
            length, ends = 0, ended_by.byte + ended_by.follower.ljust(1, b"\0") + ended_by.strays
        self._filter = _Filter(_types(types), _types(openers), type_at, length, omits, ord(delimiter or "\0"), *ends)

    def count(self, text: Text, most_kept: int, most_bytes: int) -> tuple[Taken, Taken | None]:
        """Also gives what it took before the last record that has one of `openers`, if any has."""
        return self._call(text, max(0, min(most_kept, self._room)), max(0, min(most_bytes, self._room)), None)

    def copy(self, text: Text) -> tuple[Taken, bytes]:
        """Also gives the kept records."""
        taken, _ = self._call(text, self._room, self._room, self._out)
        return taken, ctypes.string_at(self._out, taken.kept_bytes)

    def _call(self, text: Text, most_kept: int, most_bytes: int, out: object) -> tuple[Taken, Taken | None]:
        result, before_group = Taken(), Taken()
        opened = self._take(*text, self._filter, most_kept, most_bytes, out, result, before_group)
        return result, before_group if opened else None
