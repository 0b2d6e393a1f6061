"""A piece's bytes from the store, checked against its receipt. Reading a damaged one to its end raises."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from typing import TypeVar

from bytesaw import checksum, limits
from bytesaw.stored import Piece
from bytesaw.stores.base import Store

T = TypeVar("T")

_SMALL = 256 * limits.KB  # read once, and held
_LARGE_AT_ONCE = 4


class Damaged(Exception):
    """The store does not hold the piece that the receipt lists."""


class Contents:
    def __init__(self, store: Store, key_of: Callable[[Piece], str]) -> None:
        self._store = store
        self._key_of = key_of
        self._slow = "://" in store.location
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)

    @asynccontextmanager
    async def open(
        self, piece: Piece, heard: Callable[[], None], check_first: bool
    ) -> AsyncIterator[AsyncIterator[bytes]]:
        """With `check_first`, no byte of a damaged piece is given, at the cost of reading a large one twice.

        `heard` is called during that check, so that the wait is not blamed on the server.
        """
        if piece.size <= _SMALL:
            yield _once(await self._call(lambda: b"".join(self._checked(piece))))
            return
        async with self._large:
            if check_first:
                async for _ in self._stream(piece):
                    heard()
            yield self._stream(piece)

    async def _stream(self, piece: Piece) -> AsyncIterator[bytes]:
        chunks = self._checked(piece)
        while chunk := await self._call(lambda: next(chunks, b"")):
            yield chunk

    async def _call(self, read: Callable[[], T]) -> T:
        # A thread hides S3's latency, but costs more than reading a small local file.
        return await asyncio.to_thread(read) if self._slow else read()

    def _checked(self, piece: Piece) -> Iterator[bytes]:
        if piece.role == "other":  # a done file, which is empty and in no store
            return
        size = crc32 = 0
        held = b""  # the last chunk waits for the check, so that a damaged piece is never given whole
        try:
            for chunk in self._store.chunks(self._key_of(piece)):
                size += len(chunk)
                if size > piece.size:
                    break
                crc32 = checksum.crc32(chunk, crc32)
                if held:
                    yield held
                held = chunk
        except FileNotFoundError:
            raise Damaged("is no longer where the run wrote it") from None
        if (size, crc32) != (piece.size, piece.crc32):
            raise Damaged("has changed since the run wrote it")
        yield held


async def _once(data: bytes) -> AsyncIterator[bytes]:
    if data:
        yield data
