"""The binding of x12.c."""

import ctypes

from bytesaw.kernel.binding import function

_MAX_DEPTH = 24


class Walk(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_void_p) for name in ("words", "keys", "columns")),
        ("source", ctypes.c_char_p),
        ("out", ctypes.c_void_p),
        *((name, ctypes.c_int64) for name in ("word_count", "key_bytes", "out_size")),
        *((name, ctypes.c_int64) for name in ("element", "component", "terminator", "repetition", "is_utf8")),
        *((name, ctypes.c_int64) for name in ("end", "end_closes", "loop", "most_items", "offset", "state")),
        ("hl_ids", ctypes.c_int64 * _MAX_DEPTH),
        *((name, ctypes.c_int64) for name in ("segments", "items", "written", "wanted_state", "wanted_column")),
    )


_walk = function("x12_walk", None, ctypes.c_void_p)


def walk(library: ctypes.CDLL, arguments: Walk) -> None:
    _walk(library)(ctypes.byref(arguments))


def new_buffer(size: int) -> tuple[memoryview, int]:
    """Memory for the kernel to write into, and its address."""
    buffer = ctypes.create_string_buffer(size)
    return memoryview(buffer).cast("B"), ctypes.addressof(buffer)
