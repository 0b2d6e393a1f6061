"""The one way to call a function of the kernel."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any


def function(name: str, result: type | None, *arguments: type) -> Callable[[ctypes.CDLL], Callable[..., Any]]:
    """States a C function's types. Call what this returns with a library, to get that library's function."""

    @cache
    def of(library: ctypes.CDLL) -> Callable[..., Any]:
        found: Any = library[name]
        found.restype, found.argtypes = result, arguments
        return found  # type: ignore[no-any-return]

    return of
