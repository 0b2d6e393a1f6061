"""A write whose bytes come bit by bit, while the caller does other work."""

import threading
from collections.abc import Iterator
from queue import Queue

from bytesaw.stores.base import Store

_WAITING = 4  # chunks


class _Abandoned(Exception):
    pass


class PushedWrite:
    """`Store.write` pulls its chunks, so it runs in a thread of its own. It is whole after `finish`, or absent."""

    def __init__(self, store: Store, key: str) -> None:
        self._chunks: Queue[bytes | _Abandoned | None] = Queue(_WAITING)
        self._error: BaseException | None = None
        self._ended = False
        self._thread = threading.Thread(target=self._write, args=(store, key), daemon=True)
        self._thread.start()

    def add(self, chunk: bytes) -> None:
        if self._error:
            raise self._error
        self._chunks.put(chunk)

    def finish(self) -> None:
        self._end(None)
        if self._error:
            raise self._error

    def abandon(self) -> None:
        self._end(_Abandoned())

    def _end(self, last: _Abandoned | None) -> None:
        if self._thread.is_alive():
            self._chunks.put(last)
            self._thread.join()

    def _write(self, store: Store, key: str) -> None:
        try:
            store.write(key, self._pulled())
        except BaseException as error:
            self._error = error
            while not self._ended:  # so that the caller never waits on a full queue
                self._ended = not isinstance(self._chunks.get(), bytes)

    def _pulled(self) -> Iterator[bytes]:
        while isinstance(chunk := self._chunks.get(), bytes):
            yield chunk
        self._ended = True
        if chunk:
            raise chunk
