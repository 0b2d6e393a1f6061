"""The binding of x12.c."""

import ctypes
import mmap

from bytesaw.kernel.binding import CFile, function

# Callers give these pointers as addresses.
_TYPES = {
    "Word": ctypes.c_int64,
    "const Word *": ctypes.c_void_p,
    "uint8_t *": ctypes.c_void_p,
    "Note *": ctypes.c_void_p,
    "const Mark *": ctypes.c_char_p,
    "Row *": ctypes.c_void_p,
}


class Walk(ctypes.Structure):
    _fields_ = CFile("x12.h").fields("Walk", _TYPES)


_walk = function("x12_walk", None, ctypes.c_void_p)
_walk_transactions = function("x12_walk_transactions", None, ctypes.c_void_p)


def walk(library: ctypes.CDLL, arguments: Walk) -> None:
    _walk(library)(ctypes.byref(arguments))


def walk_transactions(library: ctypes.CDLL, arguments: Walk) -> None:
    _walk_transactions(library)(ctypes.byref(arguments))


def new_buffer(size: int) -> tuple[memoryview, int]:
    """Memory for the kernel to write into, and its address."""
    memory = mmap.mmap(-1, size)  # whose pages cost nothing until they are used
    return memoryview(memory), ctypes.addressof(ctypes.c_char.from_buffer(memory))
