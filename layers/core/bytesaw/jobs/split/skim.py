"""The kernel's way through plain records: LF ends them, and a type is a prefix. It stops at anything else."""

import ctypes
from ctypes import POINTER, Structure, c_bool, c_char_p, c_size_t
from typing import NamedTuple

from bytesaw import kernel, limits
from bytesaw.jobs.base import Context
from bytesaw.jobs.split.dialect import Dialect
from bytesaw.jobs.split.options import Options, listed


class _RecordType(Structure):
    _fields_ = (("text", c_char_p), ("length", c_size_t))


class Skimmed(NamedTuple):
    """Whole records up to `end`, which may be none."""

    end: int
    read: int
    kept: int
    kept_bytes: int


_Result = c_size_t * len(Skimmed._fields)
_TYPES = (POINTER(_RecordType), c_size_t, c_bool)
_ARGUMENTS = (c_char_p, c_size_t, *_TYPES, c_size_t, c_size_t, c_char_p, POINTER(c_size_t))


def skimmer(context: Context[Options], dialect: Dialect) -> "Skimmer | None":
    """None if there is no kernel, or it is no use for this source. `Filter` must have accepted the types."""
    library, options = kernel.library(), context.options
    lines = not options.record_length and dialect.line_end == "lf" and dialect.line_ends["lf"] == b"\n"
    return Skimmer(library, context, dialect) if library and lines and options.type_at == 1 else None


class Skimmer:
    def __init__(self, library: ctypes.CDLL, context: Context[Options], dialect: Dialect) -> None:
        self._skim = library.skim_records
        self._skim.argtypes, self._skim.restype = _ARGUMENTS, None
        self._source = context.source
        self._block = min(16 * context.block_size, limits.RECORD_BYTES)  # so no record over the limit fits
        self._out = ctypes.create_string_buffer(self._block)
        options = context.options
        types = [each.encode(dialect.codec) for each in listed(options.preserve or options.omit or [])]
        array = (_RecordType * len(types))(*(_RecordType(each, len(each)) for each in types))
        self._types = (array, len(types), not options.preserve)

    def count(self, start: int, end: int, most_kept: int, most_bytes: int) -> Skimmed:
        return self._take(start, end, most_kept, most_bytes, None)

    def copy(self, start: int, end: int) -> tuple[Skimmed, bytes]:
        """With the kept records."""
        skimmed = self._take(start, end, self._block, self._block, self._out)
        return skimmed, ctypes.string_at(self._out, skimmed.kept_bytes)

    def _take(self, start: int, end: int, most_kept: int, most_bytes: int, out: object) -> Skimmed:
        # The rest of the reader's block, which spares joining two. Only a record across its edge is read as one.
        data = next(self._source.chunks(start, min(start + self._block, end)))
        if b"\n" not in data:
            data = self._source.read(start, min(start + len(data) + self._block // 64, start + self._block, end))
        result = _Result()
        most_kept, most_bytes = (max(0, min(most, self._block)) for most in (most_kept, most_bytes))
        self._skim(data, len(data), *self._types, most_kept, most_bytes, out, result)
        return Skimmed(start + result[0], *result[1:])
