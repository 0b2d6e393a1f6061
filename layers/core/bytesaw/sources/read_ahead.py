"""A reader for a source whose every request is slow.

The span that a step expects to read comes in large blocks, ahead of the work and never past the span's end.
Anything else, such as a header or an ancestor, comes in small blocks with a cache of their own.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from bytesaw import limits
from bytesaw.overlap import overlapped
from bytesaw.reader import Reader
from bytesaw.stored import Source

BLOCK = 4 * limits.MB
SMALL_BLOCK = 256 * limits.KB
AHEAD = 4
_KEPT = 5  # a fragment of the greatest size, and its ancestors

Fetch = Callable[[int, int], bytes]


class _ExpectedSpan:
    def __init__(self, fetch: Fetch, start: int, end: int, pool: ThreadPoolExecutor) -> None:
        self.start, self.end = start, end
        self._fetch, self._pool = fetch, pool
        self._used: dict[int, bytes] = {}  # the least recent first
        self._coming: dict[int, Future[bytes]] = {}

    def chunk(self, start: int, end: int) -> bytes:
        base = start - (start - self.start) % BLOCK
        block = self._used[base] = self._used.pop(base) if base in self._used else self._load(base)
        if len(self._used) > _KEPT:
            del self._used[next(iter(self._used))]
        return block[start - base : end - base]

    def _load(self, base: int) -> bytes:
        wanted = self._coming.pop(base, None) or self._pool.submit(self._get, base)
        # A jump is a look at one place. Only reading on from the block before says that more will follow.
        if not self._used or base - BLOCK in self._used:
            following = range(base + BLOCK, self.end, BLOCK)[:AHEAD]
            self._coming = {
                start: self._coming.get(start) or self._pool.submit(self._get, start)
                for start in following
                if start not in self._used
            }
        return wanted.result()

    def _get(self, base: int) -> bytes:
        return self._fetch(base, min(base + BLOCK, self.end))


class ReadAhead(Reader):
    def __init__(self, fetch: Fetch, source: Source) -> None:
        super().__init__(fetch, source.size, SMALL_BLOCK, blocks=32)
        self.remote = source
        self._fetch = fetch
        self._expected: _ExpectedSpan | None = None

    @contextmanager
    def expecting(self, start: int, end: int) -> Iterator[None]:
        pool = ThreadPoolExecutor(AHEAD + 1)
        self._expected = _ExpectedSpan(self._fetch, start, min(end, self.size), pool)
        try:
            yield
        finally:
            self._expected = None
            pool.shutdown(cancel_futures=True)

    def chunks(self, start: int, end: int) -> Iterator[bytes]:
        end = min(end, self.size)
        if expected := self._expected:
            yield from self._unexpected(start, min(end, expected.start))
            start = max(start, expected.start)
            while start < min(end, expected.end):
                chunk = expected.chunk(start, end)
                start += len(chunk)
                yield chunk
        yield from self._unexpected(start, end)

    def _unexpected(self, start: int, end: int) -> Iterator[bytes]:
        if end - start <= SMALL_BLOCK:
            return super().chunks(start, end)
        return overlapped(lambda base: self._fetch(base, min(base + BLOCK, end)), range(start, end, BLOCK), AHEAD)
