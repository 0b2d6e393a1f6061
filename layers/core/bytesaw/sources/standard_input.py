"""Standard input as a source. It is kept in a file with no name, which goes with the process."""

import hashlib
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO
from urllib.parse import quote

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.stored import Source

_spools: dict[str, BinaryIO] = {}  # by version, since a stored `Source` cannot hold an open file


@contextmanager
def spooled(name: str) -> Iterator[Source]:
    """The version is the content's digest, so the same content is the same run."""
    if sys.stdin.isatty():
        raise UsageError("SOURCE is -, but nothing is piped in. Pipe a file in, or give its path.")
    with tempfile.TemporaryFile() as spool:
        digest = hashlib.sha256()
        while block := sys.stdin.buffer.read(limits.MB):
            digest.update(block)
            spool.write(block)
        name = name.encode(errors="replace").decode()
        source = Source(f"stdin:///{quote(name, safe='')}", name, spool.tell(), digest.hexdigest(), mode=_mode())
        _spools[source.version] = spool
        try:
            yield source
        finally:
            del _spools[source.version]


def find(url: str) -> Source:
    raise UsageError("To read standard input, give - as SOURCE.")


def chunks(source: Source) -> Iterator[bytes]:
    if (spool := _spools.get(source.version)) is None:
        raise SourceError(f"{source.name} came from standard input. Pipe it in again.")
    for offset in range(0, source.size, limits.MB):
        spool.seek(offset)
        yield spool.read(limits.MB)


def _mode() -> int | None:
    """A file that is redirected in passes on its permissions, as a named one does."""
    with suppress(OSError):
        if stat.S_ISREG(mode := os.fstat(sys.stdin.fileno()).st_mode):
            return stat.S_IMODE(mode)
    return None
