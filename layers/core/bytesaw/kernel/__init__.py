"""The C kernel: the hot loops for the plain case. Python is the definition, and does all that the kernel hands back.

It is a plain library, loaded with ctypes, so it needs no Python headers and is the same for every Python version.
Each C file has a module of the same name here, which is the only Python that calls it.
"""

import ctypes
import os
from functools import cache
from pathlib import Path

from bytesaw.kernel import sources

LIBRARY = Path(__file__).with_name("kernel.lib")

Library = ctypes.CDLL

_PURE = "pure Python"
_REBUILD = "run `make kernel`, or install bytesaw again"


def library() -> ctypes.CDLL | None:
    """None if it was not built, was built from other sources, or is turned off."""
    return _chosen()[0]


def status() -> str:
    """Which of the two does the work, and why, if there is a library that cannot be used."""
    return _chosen()[1]


def _chosen() -> tuple[ctypes.CDLL | None, str]:
    return (None, _PURE) if os.environ.get("BYTESAW_PURE_PYTHON", "0") not in ("", "0") else _load()


@cache
def _load() -> tuple[ctypes.CDLL | None, str]:
    named = os.environ.get("BYTESAW_KERNEL")
    if not named and not LIBRARY.exists():
        return None, _PURE
    name = named or LIBRARY.name
    try:
        found = ctypes.CDLL(named or str(LIBRARY))
        if _built_from(found) != sources.checksum():
            return None, f"{_PURE}: {name} is out of date; {_REBUILD}"
    except OSError:
        return None, f"{_PURE}: {name} cannot be loaded; {_REBUILD}"
    return found, "C kernel"


def _built_from(found: ctypes.CDLL) -> int | None:
    return ctypes.c_uint32.in_dll(found, sources.SYMBOL).value if hasattr(found, sources.SYMBOL) else None
