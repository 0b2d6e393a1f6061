"""Where sources are read from: this machine, S3 or a file server."""

import importlib
from collections.abc import Iterator
from typing import Protocol, cast

from bytesaw.errors import UsageError
from bytesaw.reader import Reader
from bytesaw.sources import local_file
from bytesaw.stored import Source

# Transports are imported on first use, because they take longer to load than a small file takes to cut.
_SERVERS = {"sftp": "sftp", "ftp": "ftp", "ftps": "ftp"}


class Server(Protocol):
    """A module that reads sources from one kind of file server."""

    def find(self, url: str) -> Source:
        """The source's URL holds no password."""

    def chunks(self, source: Source) -> Iterator[bytes]:
        """Raises `SourceError` if the file is not, to the end, the one that was found."""


def find_source(location: str) -> Source:
    """Pin the version of a file that is there now."""
    if location.startswith("s3://"):
        from bytesaw.sources import s3

        return s3.find(location)
    if server := _server(location):
        return server.find(location)
    if "://" in location and not location.startswith("file://"):
        scheme = location.partition(":")[0]
        raise UsageError(f"SOURCE must be a path or an s3, sftp, ftps or ftp URL, not {scheme}://.")
    return local_file.find(location)


def is_seekable(source: Source) -> bool:
    return _server(source.url) is None


def stream(source: Source) -> Iterator[bytes]:
    """A source's bytes in order, which is the only way that a server's file is read."""
    server = _server(source.url)
    return server.chunks(source) if server else open_source(source).chunks(0, source.size)


def _server(location: str) -> Server | None:
    scheme, is_url, _ = location.partition("://")
    module = _SERVERS.get(scheme) if is_url else None
    return cast(Server, importlib.import_module(f"{__name__}.{module}")) if module else None


def open_source(source: Source) -> Reader:
    if source.url.startswith("s3://"):
        from bytesaw.sources import s3

        return s3.reader(source)
    return local_file.reader(source)
