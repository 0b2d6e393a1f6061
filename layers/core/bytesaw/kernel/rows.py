"""The binding of rows.c.

Whatever takes rows says where it stopped. The row there is not plain, and the caller takes it in Python.
"""

import codecs
import ctypes
import zlib
from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, Structure, c_bool, c_char, c_char_p, c_size_t, c_uint8, c_uint32, c_void_p
from typing import Any, NamedTuple

from bytesaw import limits
from bytesaw.kernel.binding import CFile, function

_WORDS = POINTER(c_uint32)
_C = CFile("rows.c")
_ROOM = limits.MB  # for what one call writes
_ROWS = 2**16  # that one call takes
_CONVERTED = 2**32 - 1
_ONES = 2**32 - 1
_TRIMMED = bytes(range(ord(" ") + 1)) + b'"'
_BYTE_A_CHARACTER = ("ascii", "cp125", "iso8859-")

_DATA = (c_char_p, c_size_t, c_size_t)  # with a start and an end
_sound = function("rows_sound", c_size_t, *_DATA, c_uint8)
_lines = function("rows_lines", c_size_t, c_char_p, c_size_t)
_fields = function("rows_fields", c_size_t, c_void_p, c_bool, c_size_t, *_DATA)
_bucket = function("rows_bucket", c_size_t, c_void_p, c_void_p, *_DATA)
_group = function("rows_group", c_size_t, c_void_p, c_void_p, *_DATA)


class Cuts(NamedTuple):
    """Fixed-width fields, and the lengths of line that are plain, in characters."""

    spans: list[slice]
    lengths: range
    doubtful: int  # a line of so many bytes is plain only in ASCII


class _Sorted(Structure):
    _fields_ = _C.fields("Sorted", {"Row *": _WORDS})  # three words each


class _Indexes(Structure):
    _fields_ = _C.fields("Indexes")


class _Cuts(Structure):
    _fields_ = _C.fields("Cuts", {"const Span *": _WORDS})


class _Shape(Structure):
    _fields_ = _C.fields("Shape", {"Indexes": _Indexes, "Cuts": _Cuts, "Span *": _WORDS})  # two words each


class _Keys(Structure):
    _fields_ = _C.fields("Keys", {"Key *": _WORDS})  # three words each


def sound_until(library: ctypes.CDLL, data: bytes, start: int, end: int, delimiter: int) -> int:
    """Where the first quote stands that opens a field and is not soundly closed before `end`, or else `end`."""
    return int(_sound(library)(data, start, end, delimiter))


def count_lines(library: ctypes.CDLL, data: bytes) -> int:
    return int(_lines(library)(data, len(data)))


def _words(count: int) -> Any:
    return (c_uint32 * count)()


def _indexes(indexes: Sequence[int]) -> _Indexes:
    return _Indexes((c_uint32 * len(indexes))(*indexes), len(indexes))


def _cuts(cuts: Cuts) -> _Cuts:
    words = [word for at in cuts.spans for word in (at.start, at.stop - at.start)]
    return _Cuts(_indexes(words).at, cuts.lengths.start, cuts.lengths.stop - 1, cuts.doubtful)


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


def can_read(encoding: str) -> bool:
    """Whether it is UTF-8, or else extends ASCII with a byte for each character."""
    name = codecs.lookup(encoding).name
    return name == "utf-8" or name.startswith(_BYTE_A_CHARACTER)


class Parser:
    """UTF-8 or ASCII text to the values of its rows, as they are spilled."""

    def __init__(
        self,
        library: ctypes.CDLL,
        *,
        utf8: bool,
        parted_by: str | Cuts,
        width: int,
        fields: list[int],
        typed: list[int],
        convert: Callable[[bytes], bytes],
        room: bytearray | None = None,
    ) -> None:
        """`typed` are places in `fields`. `convert` respells their values, row after row, each before a separator.

        `room` is a buffer that may be shared, as nothing stays in it between calls.
        """
        self._fields, self._convert = _fields(library), convert
        self.room = room = room or bytearray(_ROOM)
        self.shape = _Shape(
            values=_indexes([_CONVERTED if place in typed else field for place, field in enumerate(fields)]),
            typed=_indexes([fields[place] for place in typed]),
            cuts=_cuts(parted_by) if isinstance(parted_by, Cuts) else _Cuts(),
            fields=_words(2 * width),
            width=width,
            spilled=(c_char * len(room)).from_buffer(room),
            delimiter=0 if isinstance(parted_by, Cuts) else ord(parted_by),
            utf8=utf8,
        )

    def values(self, data: bytes) -> bytes:
        """Of the rows before the first that is not plain."""
        self.convert(data, 0)
        return self._written(False, data, 0)

    def convert(self, data: bytes, start: int) -> None:
        """Have the typed values ready for the next call of the kernel."""
        if self.shape.typed.count:
            self.shape.converted = converted = self._convert(self._written(True, data, start))
            self.shape.converted_size = len(converted)

    def _written(self, typed: bool, data: bytes, start: int) -> bytes:
        size = self._fields(ctypes.byref(self.shape), typed, len(self.room), data, start, len(data))
        return ctypes.string_at(self.shape.spilled, size)


class Bucketer:
    """Spills a parser's rows into their buckets' slots."""

    def __init__(
        self, library: ctypes.CDLL, parser: Parser, key: list[int], unnamed: list[int], names: list[str], buckets: int
    ) -> None:
        """The lists are of field indexes. A row with one of `names` as its key may be a header, so is not plain."""
        self._bucket, self._parser, self._sorter = _bucket(library), parser, _Sorter(_ROWS, buckets, len(parser.room))
        shape = parser.shape
        shape.key, shape.unnamed, shape.longest_key = _indexes(key), _indexes(unnamed), limits.KEY_CHARACTERS
        shape.header = header = b"".join(name.encode().strip(_TRIMMED) + b"\xff" for name in names)
        shape.header_size = len(header)
        shape.crc_table = (c_uint32 * 256)(*(zlib.crc32(bytes([byte]), _ONES) ^ _ONES for byte in range(256)))

    def take(self, data: bytes, start: int, slots: list[bytearray]) -> tuple[int, int]:
        """Where it stopped, and how many rows it took."""
        result = self._sorter.struct
        self._parser.convert(data, start)
        stop = self._bucket(ctypes.byref(self._parser.shape), ctypes.byref(result), data, start, len(data))
        if result.count:
            for slot, rows in zip(slots, self._sorter.groups(), strict=False):
                slot += rows
        return stop, result.count


class Grouped(NamedTuple):
    """Spilled rows before `stop`, by key, in the order that the keys came."""

    stop: int
    keys: list[bytes]
    counts: list[int]
    rows: list[bytes]  # without their keys


def group(library: ctypes.CDLL, data: bytes) -> Iterator[Grouped]:
    most = min(_ROWS, len(data) // 8 + 1)
    sorter = _Sorter(most, most, len(data))
    table_size = 2 << (most - 1).bit_length()
    keys = _Keys(_words(3 * most), _words(table_size), table_size)
    start = 0
    while (stop := _group(library)(ctypes.byref(keys), ctypes.byref(sorter.struct), data, start, len(data))) > start:
        words = keys.keys[: 3 * sorter.struct.groups]
        found = [data[at : at + size] for at, size in zip(words[::3], words[1::3], strict=True)]
        yield Grouped(stop, found, words[2::3], list(map(memoryview.tobytes, sorter.groups())))
        start = stop
