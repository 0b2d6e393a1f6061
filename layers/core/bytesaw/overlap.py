"""Requests that run while their caller works, bounded in number and in bytes.

No request outlives its block, and every error reaches the caller. A width of 1 uses no thread.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from bytesaw import limits

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")


def threads(width: int) -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor  # a run in a folder never needs it

    return ThreadPoolExecutor(width)


class InFlight(Generic[R]):
    """A block that ends without an error has had every one of its requests succeed."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._pool = threads(width) if width > 1 else None
        self._waiting: deque[tuple[Future[R], int]] = deque()
        self._bytes = 0

    def start(self, request: Callable[[], R], size: int = 0) -> list[R]:
        """Waits for room first, and gives the results that it waited for, in order."""
        if self._pool is None:
            return [request()]
        results = []
        while self._waiting and (len(self._waiting) >= self._width or self._bytes + size > limits.IN_FLIGHT_BYTES):
            results.append(self._oldest())
        self._waiting.append((self._pool.submit(request), size))
        self._bytes += size
        return results

    def rest(self) -> Iterator[R]:
        while self._waiting:
            yield self._oldest()

    def _oldest(self) -> R:
        future, size = self._waiting.popleft()
        self._bytes -= size
        return future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            while kind is None and self._waiting:
                self._oldest()
        finally:
            if self._pool:
                self._pool.shutdown(cancel_futures=True)


def overlapped(
    request: Callable[[T], R], items: Iterable[T], width: int, size: Callable[[T], int] = lambda item: 0
) -> Iterator[R]:
    """Like `map`, with up to `width` requests under way. `items` is read in the caller's thread."""
    with InFlight[R](width) as requests:
        for item in items:
            yield from requests.start(partial(request, item), size(item))
        yield from requests.rest()
