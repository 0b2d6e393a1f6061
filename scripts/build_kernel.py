"""Compiles the C kernel into one library, for make and for the wheel. Needs only the standard library.

Usage: build_kernel.py LIBRARY [COMPILER [FLAG ...]]. A compiler that is named must work. Otherwise $CC or cc is
used if it works, and if not there is no library.
"""

from __future__ import annotations

import os
import runpy
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).parents[1] / "layers/core/bytesaw/kernel"
FLAGS = ["-std=c11", "-O3", "-Wall", "-Wextra", "-shared", "-fPIC", "-fvisibility=hidden"]
_PROBE = """#include <string.h>
typedef char Block __attribute__((vector_size(16)));
size_t probe(char *text, Block *block) { return strlen(text) + (*block == 1)[0]; }
"""


def find_compiler() -> list[str] | None:
    """One that can build a library. A `cc` may be only a stub, as on macOS, or lack C headers or vectors."""
    compiler = shlex.split(os.environ.get("CC") or "cc")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.c").write_text(_PROBE)
        try:
            subprocess.run([*compiler, *FLAGS, "probe.c", "-o", "probe"], cwd=folder, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            return None
    return compiler


def build(library: Path, compiler: list[str] | None) -> None:
    if compiler is None:
        library.unlink(missing_ok=True)  # one from older sources must not be loaded
        return
    library.parent.mkdir(parents=True, exist_ok=True)
    # Renamed into place, because a running process may have the old one mapped.
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        built, stamp = Path(folder, "kernel.so"), Path(folder, "stamp.c")
        stamp.write_text(_stamp())
        files = [*sorted(SOURCES.glob("*.c")), stamp]
        subprocess.run([*compiler, *FLAGS, f"-I{SOURCES}", *files, "-o", built], check=True)
        built.replace(library)


def _stamp() -> str:
    """C that says which sources the library was built from, for bytesaw to check when it loads it."""
    sources = runpy.run_path(str(SOURCES / "sources.py"))
    return f'#include "kernel.h"\nEXPORT const uint32_t {sources["SYMBOL"]} = {sources["checksum"]()}u;\n'


def main(library: str, *named: str) -> None:
    compiler = list(named) or find_compiler()
    if compiler is None:
        print("There is no C compiler, so bytesaw will run in pure Python, which is slower.", file=sys.stderr)
    try:
        build(Path(library), compiler)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"The kernel did not compile: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
