"""Sources on an SFTP server. One is pinned by its size and modification time, before and after it is read."""

import asyncio
import posixpath
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TypeVar

import asyncssh

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.servers import server_url, ssh
from bytesaw.servers.credentials import Refused
from bytesaw.sources import pinning
from bytesaw.sources.sessions import pool
from bytesaw.stored import Source

_BLOCK = 4 * limits.MB  # fetched as many requests at once
_BLOCK_SECONDS = 600
_ANSWER_SECONDS = 10
_MISSING = (asyncssh.SFTPNoSuchFile, asyncssh.SFTPNoSuchPath)

T = TypeVar("T")


def find(url: str) -> Source:
    opened, path = open_path(url)
    with opened as session:
        return session.find(path)


def chunks(source: Source) -> Iterator[bytes]:
    with open_path(source.url)[0] as session:
        yield from session.chunks(source)


def open_path(url: str) -> tuple[AbstractContextManager["Session"], str]:
    """A session on the URL's server, and its path there."""
    server_url.keep_password(url)
    account, path = server_url.parse(url)
    return pool.session(account, lambda: Session(ssh.Login(account))), path


class Session:
    def __init__(self, login: ssh.Login, seconds: float = _BLOCK_SECONDS) -> None:
        """`seconds` is how long one request may take."""
        self._account, self._seconds = login.account, seconds
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)  # bound to no thread
        try:
            with self._trouble("log in to", None):
                self._ssh = self._runner.run(ssh.connect(login))
        except BaseException:
            self._runner.close()
            raise
        self._sftp = self._ssh.sftp

    def find(self, path: str) -> Source:
        url = self._account.url(path)
        with self._trouble("read", path), self._must_exist(path):
            found = self._wait(self._sftp.stat(path or "."))
        if found.type == asyncssh.FILEXFER_TYPE_DIRECTORY:
            raise UsageError(f"{url} is a folder. To take its files, end it with /.")
        return self._source(path, found)

    def look(self, path: str) -> Source | None:
        with self._trouble("read", path), suppress(*_MISSING):
            return self._source(path, self._wait(self._sftp.stat(path)))
        return None

    def entries(self, folder: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Source | None]]:
        with self._trouble("list", folder):
            with self._must_exist(folder):
                listed = self._wait(self._list(folder, wanted))
            for name, size, time, permissions, kind in listed:
                found = asyncssh.SFTPAttrs(kind, size, mtime=time, permissions=permissions)
                if kind == asyncssh.FILEXFER_TYPE_SYMLINK or size is None or time is None:
                    try:
                        found = self._wait(self._sftp.stat(folder + name))
                    except _MISSING:
                        continue
                if found.type in (asyncssh.FILEXFER_TYPE_REGULAR, asyncssh.FILEXFER_TYPE_UNKNOWN):
                    yield name, self._source(folder + name, found)
                elif kind == asyncssh.FILEXFER_TYPE_DIRECTORY:  # not a link to one, which could lead in a circle
                    yield name, None

    async def _list(
        self, folder: str, wanted: Callable[[str], bool]
    ) -> list[tuple[str, int | None, int | None, int | None, int]]:
        listed = []
        # As bytes, so that one name that is not UTF-8 does not hide the others.
        async for entry in self._sftp.scandir((folder or ".").encode()):
            assert isinstance(entry.filename, bytes)
            name, found = entry.filename.decode(errors="replace"), entry.attrs
            if wanted(name):
                listed.append((name, found.size, found.mtime, found.permissions, found.type))
        return sorted(listed, key=lambda entry: entry[0])

    def chunks(self, source: Source, start: int = 0) -> Generator[bytes, None, None]:
        _, path = server_url.parse(source.url)
        with self._trouble("read", path):
            file = self._wait(self._sftp.open(path, "rb"))
            pinning.check(source, self.look(path))
            while start < source.size:
                data = self._wait(file.read(min(_BLOCK, source.size - start), start))
                if not data:
                    raise pinning.changed(source)
                assert isinstance(data, bytes)
                start += len(data)
                yield data
            pinning.check(source, self.look(path))  # before the close, on which some servers archive a file
            self._wait(file.close())

    def remove(self, path: str) -> None:
        with self._trouble("delete", path):
            self._wait(self._sftp.remove(path))

    def move(self, path: str, to: str) -> None:
        with self._trouble("move", path):
            self._wait(self._sftp.makedirs(posixpath.dirname(to) or ".", exist_ok=True))
            self._wait(self._sftp.rename(path, to))

    def answers(self) -> bool:
        try:
            self._runner.run(asyncio.wait_for(self._sftp.realpath("."), _ANSWER_SECONDS))
        except ssh.TROUBLE:
            return False
        return True

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._ssh.close())

    def _wait(self, request: Awaitable[T]) -> T:
        return self._runner.run(asyncio.wait_for(request, self._seconds))

    def _source(self, path: str, found: asyncssh.SFTPAttrs) -> Source:
        url = self._account.url(path)
        if found.size is None or found.mtime is None:
            raise SourceError(f"The server gives no size or time for {url}, so a change would go unseen. Download it.")
        mode = found.permissions & 0o777 if found.permissions else None
        return Source(url, posixpath.basename(path), found.size, str(found.mtime), mode=mode)

    @contextmanager
    def _must_exist(self, path: str) -> Iterator[None]:
        try:
            yield
        except (*_MISSING, asyncssh.SFTPPermissionDenied) as error:
            hint = " A path under the login folder starts with /~/." if path.startswith("/") else ""
            raise UsageError(f"Cannot read {self._account.url(path)}: {ssh.reason(error)}.{hint}") from None

    @contextmanager
    def _trouble(self, verb: str, path: str | None) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            raise SourceError(str(error)) from None
        except ssh.TROUBLE as error:
            where = self._account if path is None else self._account.url(path)
            raise SourceError(f"Cannot {verb} {where}: {ssh.reason(error)}.") from None
