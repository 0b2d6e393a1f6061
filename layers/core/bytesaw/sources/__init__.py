"""Where sources are read from. To add a scheme, write a module that is a `Transport`, and list it in `SCHEMES`."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, cast

from bytesaw.errors import UsageError
from bytesaw.reader import Reader
from bytesaw.stored import Source


class Transport(Protocol):
    """A module that reads sources from one kind of place."""

    def find(self, url: str) -> Source:
        """The version that is there now. Its URL is stored, so any secret goes to `typed_credentials` instead."""

    def chunks(self, source: Source) -> Iterator[bytes]:
        """The bytes in order. Raises `SourceError` if the file is not, to the end, the one that was found."""


class SeekableTransport(Transport, Protocol):
    def reader(self, source: Source) -> Reader:
        """Any span of the version that was found."""


@dataclass(frozen=True)
class Scheme:
    module: str  # imported on first use, because most take longer to load than a small file takes to cut
    seekable: bool = False  # if not, a source is copied into the store before it is cut
    extra: str | None = None  # the optional dependencies that it needs


SCHEMES = {
    "file": Scheme("local_file", seekable=True),
    "stdin": Scheme("standard_input"),
    "s3": Scheme("s3", seekable=True),
    "sftp": Scheme("sftp"),
    "ftps": Scheme("ftp"),
    "ftp": Scheme("ftp"),
    "https": Scheme("https"),
    "gs": Scheme("google_storage", extra="gcs"),
    "azure": Scheme("azure_storage", extra="azure"),
}


def find_source(location: str) -> Source:
    """Pin the version of a file that is there now."""
    return _transport(location).find(location)


def stream(source: Source) -> Iterator[bytes]:
    if source.member:
        return cast(Transport, importlib.import_module(f"{__name__}.archives")).chunks(source)
    return _transport(source.url).chunks(source)


def is_seekable(source: Source) -> bool:
    return not source.member and _scheme(source.url).seekable


def open_source(source: Source) -> Reader:
    """Random access to a seekable source."""
    return cast(SeekableTransport, _transport(source.url)).reader(source)


def _scheme(location: str) -> Scheme:
    name = location.partition(":")[0] if "://" in location else "file"
    if name not in SCHEMES:
        raise UsageError(f"SOURCE must be a path or a URL ({', '.join(SCHEMES)}), not {name}://.")
    return SCHEMES[name]


def _transport(location: str) -> Transport:
    scheme = _scheme(location)
    try:
        return cast(Transport, importlib.import_module(f"{__name__}.{scheme.module}"))
    except ImportError:
        if scheme.extra is None:
            raise
        raise UsageError(
            f"Reading {location.partition(':')[0]}:// needs more packages. Install bytesaw with its"
            f" `{scheme.extra}` extra: pip install '.[{scheme.extra}]' in its folder."
        ) from None
