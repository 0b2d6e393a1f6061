"""A `Remote` over SFTP, where one connection carries many requests at once."""

from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import asyncssh
from asyncssh import FXF_CREAT, FXF_EXCL, FXF_READ, FXF_TRUNC, FXF_WRITE

from bytesaw import limits
from bytesaw.delivery.remote import CannotResume, Denied, Lost, Missing, Remote, Unsupported, Write, refusal
from bytesaw.servers import ssh

_LOST = (asyncssh.SFTPConnectionLost, asyncssh.SFTPNoConnection, asyncssh.SFTPBadMessage, asyncssh.DisconnectError)


async def connect(login: ssh.Login) -> Remote:
    """Raises `Refused` or `Lost`."""
    try:
        return _Sftp(await ssh.connect(login))
    except ssh.TROUBLE as error:
        raise Lost(ssh.reason(error)) from None


class _Sftp(Remote):
    files_at_once = 32

    def __init__(self, session: ssh.Session) -> None:
        self._session, self._sftp = session, session.sftp

    async def exists(self, path: str, ours: bool = False) -> bool | None:
        error = await refusal(_ask(self._sftp.lstat(path)))
        # Where stat is forbidden, opening the file may tell.
        for flags in (FXF_READ, FXF_WRITE)[: 1 + ours]:
            if error and not isinstance(error, Missing):
                error = await refusal(self._touch(path, flags))
        return True if error is None else False if isinstance(error, Missing) else None

    async def _touch(self, path: str, flags: int) -> None:
        with _translated():
            await (await self._sftp.open(path, flags)).close()

    async def size(self, path: str) -> int | None:
        return await _size(self._sftp.lstat(path))

    async def read(self, path: str, most: int) -> AsyncGenerator[bytes, None]:
        position = 0
        with _translated():
            async with self._sftp.open(path, "rb") as file:
                while position < most:
                    data: bytes = await file.read(min(limits.MB, most - position), position)
                    if not data:
                        break
                    position += len(data)
                    yield data

    @asynccontextmanager
    async def writing(self, path: str, size: int, start: int = 0, exclusive: bool = False) -> AsyncIterator[Write]:
        position = start

        async def write(data: bytes) -> None:
            nonlocal position
            await file.write(data, position)
            position += len(data)

        # With no block size, a write is one request. Every server takes 32 KiB.
        block_size = 0 if size <= 2**15 else -1
        flags = FXF_WRITE if start else FXF_WRITE | FXF_CREAT | (FXF_EXCL if exclusive else FXF_TRUNC)
        with _translated():
            async with self._sftp.open(path, flags, encoding=None, block_size=block_size) as file:
                # Asked once it is open, because some servers empty a file that is opened again.
                if start and start != (await _size(file.stat()) or await self.size(path)):
                    raise CannotResume
                yield write
                if position == size:
                    with suppress(asyncssh.SFTPOpUnsupported, asyncssh.SFTPPermissionDenied):
                        await file.fsync()  # fsync@openssh.com
                        self.syncs = True

    async def rename(self, old: str, new: str) -> None:
        await _ask(self._sftp.rename(old, new))

    async def rename_over(self, old: str, new: str) -> None:
        await _ask(self._sftp.posix_rename(old, new))

    async def remove(self, path: str) -> None:
        await _ask(self._sftp.remove(path))

    async def mkdir(self, folder: str) -> None:
        await _ask(self._sftp.mkdir(folder))

    async def sync_folder(self, folder: str) -> None:
        # OpenSSH lets a folder be opened for this, and other servers refuse.
        with suppress(Denied), _translated():
            async with self._sftp.open(folder or ".", FXF_READ) as file:
                await file.fsync()

    async def close(self) -> None:
        await self._session.close()

    def abort(self) -> None:
        self._session.connection.abort()


async def _size(stat: Awaitable[asyncssh.SFTPAttrs]) -> int | None:
    with suppress(Denied), _translated():
        return (await stat).size
    return None


async def _ask(request: Awaitable[object]) -> None:
    with _translated():
        await request


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (*_LOST, ConnectionError, TimeoutError) as error:
        raise Lost(ssh.reason(error)) from None
    except asyncssh.SFTPNoSuchFile as error:
        raise Missing(ssh.reason(error)) from None
    except asyncssh.SFTPOpUnsupported as error:
        raise Unsupported(ssh.reason(error)) from None
    except asyncssh.SFTPError as error:
        raise Denied(ssh.reason(error)) from None
