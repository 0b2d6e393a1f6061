"""Requests that run while their caller works, bounded in number and in bytes.

Every error reaches the caller, and no request outlives its block unless that is abandoned. A width of 1 uses no thread.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from bytesaw import limits

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

_ROUNDS_AHEAD = 32


def threads(width: int) -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor  # a run in a folder never needs it

    return ThreadPoolExecutor(width)


class InFlight(Generic[R]):
    """A block that ends without an error has had every one of its requests succeed.

    A slow request holds up no other. Results come as they are ready or, with `ahead`, in order: then so many
    requests may be started behind a slow one before the caller waits for it.
    """

    def __init__(self, width: int, ahead: int = 0) -> None:
        self._room, self._in_order = ahead or width, bool(ahead)
        self._pool = threads(width) if width > 1 else None
        self._waiting: dict[Future[R], int] = {}  # each with its size, oldest first
        self._bytes = 0

    def start(self, request: Callable[[], R], size: int = 0) -> list[R]:
        """Waits for room first, and gives the results that it waited for."""
        if self._pool is None:
            return [request()]
        results = []
        while self._waiting and (len(self._waiting) >= self._room or self._bytes + size > limits.IN_FLIGHT_BYTES):
            results.append(self._next())
        self._waiting[self._pool.submit(request)] = size
        self._bytes += size
        return results

    def rest(self) -> Iterator[R]:
        while self._waiting:
            yield self._next()

    def _next(self) -> R:
        from concurrent.futures import as_completed

        future = next(iter(self._waiting) if self._in_order else as_completed(self._waiting))
        self._bytes -= self._waiting.pop(future)
        return future.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            while kind is None and self._waiting:
                self._next()
        finally:
            if self._pool:
                # The collector closes an abandoned generator from any thread, where waiting could be for itself.
                self._pool.shutdown(wait=kind is not GeneratorExit, cancel_futures=True)


def overlapped(
    request: Callable[[T], R], items: Iterable[T], width: int, size: Callable[[T], int] | None = None
) -> Iterator[R]:
    """Like `map`, with up to `width` requests under way. `items` is read in the caller's thread."""
    # Results of unknown size are bounded only by their number.
    with InFlight[R](width, ahead=width * (_ROUNDS_AHEAD if size else 2)) as requests:
        for item in items:
            yield from requests.start(partial(request, item), size(item) if size else 0)
        yield from requests.rest()
