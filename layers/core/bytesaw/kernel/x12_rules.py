"""The binding of x12_rules.c."""

import ctypes

from bytesaw.kernel.binding import CFile, function
from bytesaw.kernel.x12 import Walk


class Check(ctypes.Structure):
    _fields_ = CFile("x12_rules.h").fields("Check", {"Word": ctypes.c_int64, "Verdict *": ctypes.c_void_p})


_check = function("x12_check", ctypes.c_bool, ctypes.c_void_p, ctypes.c_void_p)


def check(library: ctypes.CDLL, walk: Walk, arguments: Check) -> bool:
    """True if it stopped only because the source ran out."""
    ran_out: bool = _check(library)(ctypes.byref(walk), ctypes.byref(arguments))
    return ran_out
