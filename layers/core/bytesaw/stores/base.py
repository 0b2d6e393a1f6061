"""The one interface that steps have to storage."""

from collections.abc import Iterable, Iterator
from typing import Protocol, Self

from bytesaw.stored import Source


class Store(Protocol):
    """Keys are relative paths with `/`. A write is whole or absent. A missing key is `FileNotFoundError`."""

    location: str
    in_flight: int  # how many requests are worth having under way at once

    def as_private_as(self, source: Source) -> Self:
        """The same store, whose new files get no permission that the source lacks."""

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

    def stage(self, key: str, data: bytes | Iterable[bytes]) -> None:
        """Write what nobody reads until a receipt vouches for it. After a kill it may be there in part."""

    def copy(self, key: str, source: Source, start: int, end: int) -> int | None:
        """Copy a span without its bytes passing through here, and give its CRC-32. If None, use `write`."""

    def create(self, key: str, data: bytes) -> bool:
        """Write only if the key is absent, and say whether it was."""

    def move(self, key: str, to: str, size: int) -> bool:
        """Move the key only if it has this size, and say whether it had."""

    def delete(self, key: str) -> None:
        """Deleting what is absent is not an error."""

    def clear(self, prefix: str) -> None:
        """Delete everything under a prefix that ends in `/`."""

    def keys(self, prefix: str, start: str = "") -> Iterator[str]:
        """The keys under a prefix that ends in `/`, in order, from the key `start` on."""


def lines_of(store: Store, key: str) -> Iterator[bytes]:
    """Each whole line, without its line feed."""
    rest = b""
    for chunk in store.chunks(key):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
