"""Sources on this machine's disks. Every read checks that the file is still the one that was found."""

import os
import stat
from collections.abc import Iterator
from functools import lru_cache
from io import BufferedReader, FileIO
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from bytesaw import checksum, limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.reader import DirectReader, Reader
from bytesaw.sources import pinning
from bytesaw.stored import Source

_BLOCK = limits.MB


@lru_cache(maxsize=16)  # each block of a source is read by its URL
def path_of(location: str) -> Path:
    if not location.startswith("file://"):
        return Path(location)
    parts = urlsplit(location)
    if os.name == "posix" and not parts.netloc:
        return Path(os.fsdecode(unquote_to_bytes(parts.path)))
    from urllib.request import url2pathname  # slow to import

    return Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))


def find(location: str) -> Source:
    path = path_of(location)
    try:
        status = path.stat()
    except OSError as error:
        raise UsageError(f"Cannot read {location}: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise UsageError(f"{location} is not a file. SOURCE is read more than once, so it cannot be a pipe or folder.")
    name = path.name.encode(errors="replace").decode()
    url, mode = path.resolve().as_uri(), stat.S_IMODE(status.st_mode)
    return Source(url, name, status.st_size, str(status.st_mtime_ns), mode=mode, stamp=_stamp(status))


def is_local(source: Source) -> bool:
    return source.url.startswith("file://")


def chunks(source: Source) -> Iterator[bytes]:
    return reader(source).chunks(0, source.size)


def reader(source: Source) -> Reader:
    def fetch(start: int, end: int) -> bytes:
        with _open(source) as file:
            file.seek(start)
            data = file.read(end - start)
            _check(source, file)
        if len(data) != end - start:
            raise pinning.changed(source)
        return data

    return DirectReader(fetch, source.size, _BLOCK)


def check_unchanged(source: Source) -> None:
    with _open(source) as file:
        _check(source, file)


def digest(source: Source) -> str:
    found, block = "", memoryview(bytearray(checksum.DIGEST_BLOCK))
    with _open(source) as file:
        whole_blocks = BufferedReader(file)  # a raw read may come up short
        for offset in range(0, source.size, len(block)):
            found = checksum.add_to_digest(found, offset, block[: whole_blocks.readinto(block)])
        whole_blocks.detach()
        _check(source, file)
    return found


def _open(source: Source) -> FileIO:
    try:
        return FileIO(path_of(source.url))
    except FileNotFoundError:
        raise SourceError(f"{source.name} was removed while it was being read.") from None


def _check(source: Source, file: FileIO) -> None:
    """Call this after a read, so that a write during it is seen too."""
    status = os.fstat(file.fileno())
    same_file = source.stamp in (None, _stamp(status))
    if not same_file or (status.st_size, str(status.st_mtime_ns)) != (source.size, source.version):
        raise pinning.changed(source)


def _stamp(status: os.stat_result) -> str:
    # Windows has no change time, and what it gives in its place depends on how the file is asked.
    return f"{status.st_ino}:{status.st_ctime_ns if os.name == 'posix' else 0}"
