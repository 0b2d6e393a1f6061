"""The one interface that steps have to storage, and the reader that jobs have to a source."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Protocol

from bytesaw.records import Source


class Store(Protocol):
    """Keys are relative paths with `/`. A write is whole or absent. A missing key is `FileNotFoundError`."""

    location: str
    in_flight: int  # how many requests are worth having under way at once

    def sync(self) -> None:
        """Make every earlier write, by any process, outlast a power cut."""

    def url(self, key: str) -> str: ...

    def read(self, key: str) -> bytes: ...

    def read_many(self, keys: Iterable[str]) -> Iterator[bytes]:
        """Read in order, a bounded number ahead."""

    def chunks(self, key: str) -> Iterator[bytes]: ...

    def read_span(self, key: str, start: int, end: int) -> bytes:
        """The bytes [start, end), which must all be there."""

    def read_spans(self, spans: Iterable[tuple[str, int, int]]) -> Iterator[bytes]:
        """`read_span` of each key, start and end in order, a bounded number ahead."""

    def size(self, key: str) -> int | None:
        """None if there is no such key."""

    def write(self, key: str, data: bytes | Iterable[bytes]) -> None: ...

    def copy(self, key: str, source: Source, start: int, end: int) -> int | None:
        """Copy a span without its bytes passing through here, and give its CRC-32. If None, use `write`."""

    def create(self, key: str, data: bytes) -> bool:
        """Write only if the key is absent, and say whether it was."""

    def move(self, key: str, to: str) -> None: ...

    def delete(self, key: str) -> None:
        """Deleting what is absent is not an error."""

    def clear(self, prefix: str) -> None:
        """Delete everything under a prefix that ends in `/`."""

    def keys(self, prefix: str, start: str = "") -> Iterator[str]:
        """The keys under a prefix that ends in `/`, in order, from the key `start` on."""


class Server(Protocol):
    """A module that reads sources from one kind of file server."""

    def find(self, url: str) -> Source:
        """The source's URL holds no password."""

    def chunks(self, source: Source) -> Iterator[bytes]:
        """Raises `SourceError` if the file is not, to the end, the one that was found."""


def whole(data: bytes, size: int) -> bytes:
    if len(data) != size:
        raise ConnectionError(f"A read gave {len(data):,} bytes where {size:,} were asked for.")
    return data


class Reader:
    """Reads any span of one version of a source, through a few cached blocks."""

    remote: Source | None = None  # if a store may be able to copy from it

    def __init__(self, fetch: Callable[[int, int], bytes], size: int, block_size: int, blocks: int = 4) -> None:
        self.size = size
        self._block_size = block_size
        self._block = lru_cache(maxsize=blocks)(lambda start: fetch(start, min(start + block_size, size)))

    def expecting(self, start: int, end: int) -> AbstractContextManager[None]:
        """Says that this span is about to be read, mostly in order."""
        return nullcontext()

    def chunks(self, start: int, end: int) -> Iterator[bytes]:
        end = min(end, self.size)
        while start < end:
            base = start - start % self._block_size
            chunk = self._block(base)[start - base : end - base]
            start += len(chunk)
            yield chunk

    def read(self, start: int, end: int) -> bytes:
        return b"".join(self.chunks(start, end))
