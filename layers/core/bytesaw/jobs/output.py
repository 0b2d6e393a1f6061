"""Where a job puts the files and findings of one range."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, Self

from msgspec.structs import replace

from bytesaw import checksum, limits
from bytesaw.findings import Findings
from bytesaw.overlap import InFlight
from bytesaw.reader import Reader
from bytesaw.stored import Piece, Share
from bytesaw.stores.base import Store
from bytesaw.stores.pushing import PushedWrite

_CHUNK = 256 * limits.KB
_GATHERED = 32 * limits.KB  # up to this size, joining a piece costs less than passing it on chunk by chunk
_SMALL_PIECE = 16 * limits.MB  # may wait in memory for its turn to be written


class GrowingPiece:
    """A piece of whole lines. A small one waits in memory, since many may be open at once."""

    def __init__(self, store: Store, key: str, number: int) -> None:
        self._store, self._key = store, key
        self.number, self.size, self.crc32, self.lines = number, 0, 0, 0
        self._held: list[bytes] = []
        self._written = 0
        self._write: PushedWrite | None = None

    def add_lines(self, text: bytes, count: int) -> None:
        self.size, self.crc32, self.lines = self.size + len(text), checksum.crc32(text, self.crc32), self.lines + count
        self._held.append(text)
        if self.size - self._written >= _CHUNK:
            self._write = self._write or PushedWrite(self._store, self._key)
            self._write.add(b"".join(self._held))
            self._held, self._written = [], self.size

    def finish(self) -> None:
        if self._write:
            self._write.add(b"".join(self._held))
            self._write.finish()
        else:
            self._store.stage(self._key, b"".join(self._held))

    def abandon(self) -> None:
        if self._write:
            self._write.abandon()


class Output:
    """Takes the pieces and findings of one range. `key` says where the nth piece goes for now.

    Pieces are sure to be in the store only once its `with` block has ended.
    """

    def __init__(self, store: Store, range_number: int, key: Callable[[int, str], str]) -> None:
        self.range_number = range_number
        self._store = store
        self._key = key
        self.pieces: list[Piece] = []
        self.spills: list[Piece] = []
        self.shares: list[Share] = []
        self._growing: set[GrowingPiece] = set()
        self.findings = Findings()
        self._writes = InFlight[None](store.in_flight)
        self._overlaps = store.in_flight > 1
        self._room = _SMALL_PIECE if self._overlaps else _GATHERED

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        for piece in self._growing:
            piece.abandon()
        self._writes.__exit__(kind)

    def begin(self, name: str, **details: Any) -> GrowingPiece:
        """Begin a piece that is written bit by bit. It counts once `finish` has been called with it."""
        growing = GrowingPiece(self._store, self._key(len(self.pieces), name), len(self.pieces))
        self._growing.add(growing)
        self.pieces.append(Piece(name, 0, 0, **details))
        return growing

    def finish(self, growing: GrowingPiece) -> None:
        growing.finish()
        self._growing.remove(growing)
        piece = self.pieces[growing.number]
        self.pieces[growing.number] = replace(piece, size=growing.size, crc32=growing.crc32, items=growing.lines)

    def write(self, name: str, chunks: bytes | Iterable[bytes], **details: Any) -> None:
        """Write a piece. `details` are further fields of `Piece`."""
        size, crc32 = self._put(self._key(len(self.pieces), name), chunks)
        self.pieces.append(Piece(name, size, crc32, **details))

    def spill(self, key: str, chunks: Iterable[bytes]) -> None:
        """Write something to scratch for merge to read."""
        self.spills.append(Piece(key, *self._put(key, chunks), role="other"))

    def copy(self, name: str, source: Reader, start: int, end: int, **details: Any) -> None:
        """Write a piece that is a span of the source."""
        key = self._key(len(self.pieces), name)
        size, crc32 = end - start, self._store.copy(key, source.remote, start, end) if source.remote else None
        if crc32 is None:
            size, crc32 = self._put(key, source.read(start, end) if size <= _GATHERED else source.chunks(start, end))
        self.pieces.append(Piece(name, size, crc32, **details))

    def _put(self, key: str, data: bytes | Iterable[bytes]) -> tuple[int, int]:
        """Gives the size and CRC-32. Chunks are always made in this thread, so a job sees its own errors at once."""
        if not isinstance(data, bytes):
            chunks, room = iter(data), self._room
            held: list[bytes] = []
            for chunk in chunks:
                if (room := room - len(chunk)) < 0:
                    return self._stream(key, chain(held, [chunk], chunks))
                held.append(chunk if type(chunk) is bytes else bytes(chunk))  # a job may use its buffer again
            data = b"".join(held)
        if self._overlaps:
            self._writes.start(partial(self._store.stage, key, data), len(data))
        else:
            self._store.stage(key, data)
        return len(data), checksum.crc32(data)

    def _stream(self, key: str, chunks: Iterable[bytes]) -> tuple[int, int]:
        size = crc32 = 0

        def measured() -> Iterator[bytes]:
            nonlocal size, crc32
            for chunk in chunks:
                size += len(chunk)
                crc32 = checksum.crc32(chunk, crc32)
                yield chunk

        self._store.stage(key, measured())
        return size, crc32
