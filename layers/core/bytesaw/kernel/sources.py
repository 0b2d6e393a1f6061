"""Ties a library to the C that it was built from. The build runs this file alone, so it imports nothing of bytesaw."""

import zlib
from pathlib import Path

SYMBOL = "sources_checksum"  # a uint32_t, which the build adds to the library


def checksum() -> int:
    """Of the C beside this file."""
    paths = sorted(Path(__file__).parent.glob("[!.]*.[ch]"), key=lambda path: path.name)
    return zlib.crc32(b"\0".join(path.read_bytes() for path in paths))
