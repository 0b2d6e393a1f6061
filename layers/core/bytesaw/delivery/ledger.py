"""What one run has sent to one destination, a page for each batch of files.

A file is `uploaded` on a saved page before it is renamed, so that a retry knows which renames may have happened.
Only a file that is known to have reached its own name is `delivered`.
"""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import DecodeError, Struct

from bytesaw import limits
from bytesaw.errors import DamagedRecord
from bytesaw.stored import Piece, decode, encode
from bytesaw.stores.base import Store

# These decide which page a file is on, so they are part of the stored format.
_PAGE_FILES = 500
_PAGE_BYTES = 32 * limits.MB

State = Literal[
    "writing",  # under its own name, which was free: whatever is there now is ours
    "uploaded",  # whole, under its temporary name
    "delivered",
    "taken",  # only in old ledgers: its temporary file vanished, so it is still to be sent
]


class Page(Struct):
    version: Literal[1] = 1
    states: dict[str, State] = {}
    offsets: dict[str, int] = {}  # how far uploads had got when time ran out
    crc32s: dict[str, int] = {}  # of the bytes up to those offsets
    untidy: bool = False  # markers or temporary files may be on the server
    saved_at: str = ""

    def has(self, piece: Piece) -> bool:
        return self.states.get(piece.name) == "delivered"


class Ledger:
    def __init__(self, store: Store, prefix: str) -> None:
        self._store = store
        self._prefix = prefix

    def key(self, page: str) -> str:
        return f"{self._prefix}pages/{page}.json"

    def load(self, page: str) -> Page:
        """Raises `DamagedRecord`."""
        return self._read(self.key(page))

    def _read(self, key: str) -> Page:
        try:
            return decode(self._store.read(key), Page)
        except FileNotFoundError:
            return Page()
        except (DecodeError, UnicodeDecodeError):
            raise DamagedRecord(key) from None

    def save(self, name: str, page: Page) -> None:
        """What is done next on the server relies on the page, so it must outlast a power cut."""
        self._store.write(self.key(name), encode(page))
        self._store.sync()

    def names(self) -> Iterator[str]:
        """Every name that the run may have put a file under."""
        for key in self._store.keys(f"{self._prefix}pages/"):
            yield from self._read(key).states

    @property
    def complete(self) -> bool:
        """Whether a delivery got to its end, with earlier runs' leftovers removed."""
        return self._store.size(f"{self._prefix}complete") is not None

    def mark_complete(self) -> None:
        self._store.create(f"{self._prefix}complete", b"")

    def reset(self) -> None:
        self._store.delete(f"{self._prefix}complete")
        self._store.clear(f"{self._prefix}pages/")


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
