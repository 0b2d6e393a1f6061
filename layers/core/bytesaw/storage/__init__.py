"""Where sources are read and pieces are kept: a folder, or an S3 prefix."""

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from bytesaw.errors import UsageError
from bytesaw.records import Source
from bytesaw.storage import folder, local_file
from bytesaw.storage.base import Reader, Server, Store

# Transports are imported on first use, because they take longer to load than a small file takes to cut.
_SERVERS = {"sftp": "sftp", "ftp": "ftp", "ftps": "ftp"}


def open_store(location: str) -> Store:
    if location.startswith("s3://"):
        from bytesaw.storage import s3

        return s3.S3Store(*s3.split_url(location))
    if "://" in location:
        raise UsageError(f"DEST must be a folder or an s3:// URL, not {location.partition(':')[0]}://.")
    return folder.FolderStore(Path(location))


def as_private_as(source: Source, store: Store) -> Store:
    """The same store, whose new files get no permission that the source lacks."""
    return store.with_mode(source.mode) if isinstance(store, folder.FolderStore) else store


def find_source(location: str) -> Source:
    """Pin the version of a file that is there now."""
    if location.startswith("s3://"):
        from bytesaw.storage import s3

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
        from bytesaw.storage import s3

        return s3.reader(source)
    return local_file.reader(source)
