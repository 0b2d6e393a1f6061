"""A login on a file server, and the reuse of one for many files."""

import threading
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import contextmanager
from typing import Protocol, TypeVar, cast

from bytesaw.stored import Source


class Folders(Protocol):
    """A place that can be listed. A folder's path is empty, or ends in `/`."""

    def entries(self, folder: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Source | None]]:
        """The wanted names in order, each with its file, or with None if it is a folder."""


class Session(Folders, Protocol):
    """Every method raises `SourceError` for trouble with the server."""

    def look(self, path: str) -> Source | None:
        """The file that has this name now."""

    def chunks(self, source: Source, start: int = 0) -> Generator[bytes, None, None]:
        """The bytes from `start` on. After the last, it raises if the file is no longer the one that was found."""

    def remove(self, path: str) -> None: ...

    def move(self, path: str, to: str) -> None:
        """Makes the last folder of `to` if it is missing."""

    def answers(self) -> bool: ...

    def close(self) -> None: ...


S = TypeVar("S", bound=Session)


class Pool:
    """Sessions that wait for the next file. Outside `reusing` none waits, since a server may allow only one."""

    def __init__(self) -> None:
        self._idle: dict[Hashable, list[Session]] = {}
        self._users = 0
        self._lock = threading.Lock()

    @contextmanager
    def reusing(self) -> Iterator[None]:
        with self._lock:
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
            if not self._users:
                self._close_idle()

    def _close_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, {}
        for sessions in idle.values():
            for session in sessions:
                session.close()

    @contextmanager
    def session(self, account: Hashable, connect: Callable[[], S]) -> Iterator[S]:
        """One that ends in an exception is closed, as it may be in the middle of a transfer."""
        session = cast(S | None, self._take(account)) or connect()
        try:
            yield session
        except BaseException:
            session.close()
            raise
        with self._lock:
            if self._users:
                self._idle.setdefault(account, []).append(session)
                return
        session.close()

    def _take(self, account: Hashable) -> Session | None:
        while True:
            with self._lock:
                if not self._idle.get(account):
                    return None
                session = self._idle[account].pop()
            if session.answers():
                return session
            session.close()


# One for the process, because steps load their source from the store and open it by its URL.
pool = Pool()
