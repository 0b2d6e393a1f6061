"""The one way to bind the kernel: `function` for a function, and `CFile.fields` for a struct."""

import ctypes
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

_TYPES: dict[str, Any] = {
    "bool": ctypes.c_bool,
    "size_t": ctypes.c_size_t,
    "uint8_t": ctypes.c_uint8,
    "uint8_t *": ctypes.POINTER(ctypes.c_char),
    "const uint8_t *": ctypes.c_char_p,
    "uint32_t *": ctypes.POINTER(ctypes.c_uint32),
    "const uint32_t *": ctypes.POINTER(ctypes.c_uint32),
}


class CFile:
    """Reads structs from a C file beside this one, so that their fields are stated only there.

    A library is used only if it was built from these very files, so the two cannot disagree.
    """

    def __init__(self, name: str) -> None:
        # No regular expressions here: compiling them would take longer than all the rest, at every start.
        first, *others = Path(__file__).with_name(name).read_bytes().decode().split("/*")
        self._code = first + "".join(part.partition("*/")[2] for part in others)

    def fields(self, struct: str, types: dict[str, Any] | None = None) -> list[tuple[str, Any]]:
        """The `_fields_` of a `typedef struct`. `types` go before the usual ones, by their spelling in C."""
        known = _TYPES | (types or {})
        body = self._code[: self._code.index(f"}} {struct};")].rpartition("{")[2]
        found = []
        for declaration in body.split(";")[:-1]:
            words = declaration.replace(",", " ").split()
            type_words = 2 if words[0] == "const" else 1
            base = " ".join(words[:type_words])
            for word in words[type_words:]:
                name, _, length = word.removeprefix("*").removesuffix("]").partition("[")
                kind = known[f"{base} *" if word.startswith("*") else base]
                found.append((name, kind * self._defined(length) if length else kind))
        return found

    def _defined(self, name: str) -> int:
        return int(self._code.partition(f"#define {name} ")[2].split(maxsplit=1)[0])


def function(name: str, result: type | None, *arguments: type) -> Callable[[ctypes.CDLL], Callable[..., Any]]:
    """States a C function's types. Call what this returns with a library, to get that library's function."""

    @cache
    def of(library: ctypes.CDLL) -> Callable[..., Any]:
        found: Any = library[name]
        found.restype, found.argtypes = result, arguments
        return found  # type: ignore[no-any-return]

    return of
