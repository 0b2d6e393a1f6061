"""What one run has sent to one destination, a page for each batch of files.

A file is `uploaded` on a saved page before it is renamed, and off that state on a saved page before its temporary
file is removed. So an uploaded file whose temporary file is gone was delivered, whatever became of it since.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from bytesaw import limits
from bytesaw.records import Piece, decode, encode
from bytesaw.storage.base import Store

# These decide which page a file is on, so they are part of the stored format.
_PAGE_FILES = 500
_PAGE_BYTES = 32 * limits.MB

State = Literal[
    "writing",  # under its own name, which was free: whatever is there now is ours
    "uploaded",  # whole, under its temporary name
    "delivered",
    "taken",  # delivered, but the server took it under its temporary name
]


class Page(Struct):
    version: Literal[1] = 1
    states: dict[str, State] = {}
    offsets: dict[str, int] = {}  # how far uploads had got when time ran out
    saved_at: str = ""

    def has(self, piece: Piece) -> bool:
        return self.states.get(piece.name) in ("delivered", "taken")


class Ledger:
    def __init__(self, store: Store, prefix: str) -> None:
        self._store = store
        self._prefix = prefix

    def load(self, page: str) -> Page:
        try:
            return decode(self._store.read(f"{self._prefix}pages/{page}.json"), Page)
        except FileNotFoundError:
            return Page()

    def save(self, name: str, page: Page) -> None:
        self._store.write(f"{self._prefix}pages/{name}.json", encode(page))

    @property
    def complete(self) -> bool:
        """Whether every piece has been delivered."""
        return self._store.size(f"{self._prefix}complete") is not None

    def mark_complete(self) -> None:
        self._store.create(f"{self._prefix}complete", b"")

    def reset(self) -> None:
        self._store.clear(f"{self._prefix}pages/")
        self._store.delete(f"{self._prefix}complete")


def batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    size = 0
    for piece in pieces:
        batch.append(piece)
        size += piece.size
        if len(batch) == _PAGE_FILES or size >= _PAGE_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
