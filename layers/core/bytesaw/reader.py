"""Random access to a source's bytes, which is all that the formats know of where a source is."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache

from bytesaw.stored import Source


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


class DirectReader(Reader):
    """For a source whose every read goes through the cached blocks. Most fall within one, and need no more."""

    def read(self, start: int, end: int) -> bytes:
        offset = start % self._block_size
        if start < end <= self.size and (stop := offset + end - start) <= self._block_size:
            return self._block(start - offset)[offset:stop]
        return super().read(start, end)


@dataclass(frozen=True)
class SourceText:
    """A source as a format reads it."""

    source: Reader
    encoding: str
    block_size: int  # how much to cut into records at a time
