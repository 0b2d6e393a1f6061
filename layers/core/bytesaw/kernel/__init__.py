"""The C kernel: the hot loops for the plain case. Python is the definition, and does all that the kernel hands back.

It is a plain library, loaded with ctypes, so it needs no Python headers and is the same for every Python version.
"""

import ctypes
import os
from functools import cache
from pathlib import Path

LIBRARY = Path(__file__).with_name("kernel.lib")


def library() -> ctypes.CDLL | None:
    """None if it was not built, or is turned off."""
    return None if os.environ.get("BYTESAW_PURE_PYTHON", "0") not in ("", "0") else _load()


@cache
def _load() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(os.environ.get("BYTESAW_KERNEL") or str(LIBRARY))
    except OSError:
        return None
