"""A `Remote` over FTP or FTPS. A connection does one thing at a time, and ftplib waits for it in a thread.

FTP promises less than SFTP: a rename may replace a file, an upload that is cut short may pass for a whole one, and 550
means both "absent" and "forbidden". So sizes are asked for after an upload and before a rename.
"""

import asyncio
import ftplib
import posixpath
import re
import socket
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from bytesaw import limits
from bytesaw.delivery.remote import CannotResume, Denied, Lost, Missing, Remote, Unsupported, Write
from bytesaw.errors import UsageError
from bytesaw.servers import ftp
from bytesaw.servers.credentials import Refused

T = TypeVar("T")

_CONNECTION_CODES = ("421", "425", "426")
_UNSUPPORTED_CODES = ("500", "502", "504")


class _Unavailable(Denied):
    """550: the file is absent, or the request is forbidden."""


async def connect(login: ftp.Login) -> Remote:
    """Raises `Refused` or `Lost`."""
    try:
        return _Ftp(await asyncio.to_thread(ftp.connect, login))
    except UsageError as error:
        raise Refused(str(error)) from None
    except ftp.TROUBLE as error:
        raise Lost(ftp.reason(error)) from None


class _Ftp(Remote):
    files_at_once = 1

    def __init__(self, client: ftplib.FTP) -> None:
        self._client = client
        self._data: socket.socket | None = None
        self._shown_folder: str | None = None  # the server has shown a file in this one

    async def exists(self, path: str, ours: bool = False) -> bool | None:
        for verb in ("SIZE", "MDTM"):
            try:
                await self._status(verb, path)
            except Unsupported:
                continue
            except Denied as error:
                return False if isinstance(error, _Unavailable) else None
            return True
        return None

    async def size(self, path: str) -> int | None:
        with suppress(Denied, ValueError):
            return int(await self._status("SIZE", path))
        return None

    async def _status(self, verb: str, path: str) -> str:
        answer = await self._call(self._client.voidcmd, _command(verb, path))
        self._shown_folder = posixpath.dirname(path)
        return answer[4:]

    async def read(self, path: str, most: int) -> AsyncGenerator[bytes, None]:
        async with self._transfer("RETR", path) as data:
            while most > 0 and (chunk := await self._call(data.recv, limits.MB)):
                most -= len(chunk)
                yield chunk

    @asynccontextmanager
    async def writing(self, path: str, size: int, start: int = 0, exclusive: bool = False) -> AsyncIterator[Write]:
        position = start

        async def write(chunk: bytes) -> None:
            nonlocal position
            await self._call(data.sendall, chunk)
            position += len(chunk)

        if exclusive:
            await self._check_free(path)
        if start and await self.size(path) != start:
            raise CannotResume
        try:
            # Not REST: a server that empties the file first would leave zeros, and the right size.
            async with self._transfer("APPE" if start else "STOR", path) as data:
                yield write
            if (kept := await self.size(path)) not in (position, None):
                raise Denied(f"the server kept {kept:,} of {position:,} bytes")
        except Denied:
            if start:
                raise CannotResume from None
            raise

    @asynccontextmanager
    async def _transfer(self, verb: str, path: str) -> AsyncIterator[socket.socket]:
        # ftplib connects to the control connection's peer, whatever host a passive reply names.
        data = self._data = await self._call(self._client.transfercmd, _command(verb, path))

        def finish() -> None:
            ftp.end_transfer(data)
            data.close()
            self._client.voidresp()

        try:
            yield data
        except Lost:
            raise
        except Exception:
            # Left unread, the reply would pass for that to the next command.
            with suppress(Denied):
                await self._call(finish)
            raise
        await self._call(finish)

    async def rename(self, old: str, new: str) -> None:
        # A server that hides our own file would hide one that is in the way too.
        if self._shown_folder != posixpath.dirname(old) and await self.exists(old) is False:
            raise Missing("the server does not show the file")
        await self._check_free(new)
        await self.rename_over(old, new)

    async def _check_free(self, path: str) -> None:
        if (taken := await self.exists(path)) is not False:
            raise Denied("the name is taken" if taken else "the server does not say whether the name is free")

    async def rename_over(self, old: str, new: str) -> None:
        first, second = _command("RNFR", old), _command("RNTO", new)
        await self._call(self._client.sendcmd, first)
        await self._call(self._client.voidcmd, second)

    async def remove(self, path: str) -> None:
        await self._call(self._client.voidcmd, _command("DELE", path))

    async def mkdir(self, folder: str) -> None:
        await self._call(self._client.voidcmd, _command("MKD", folder))

    async def sync_folder(self, folder: str) -> None:
        """FTP has no way to ask for it."""

    async def close(self) -> None:
        if self._client.sock:
            with suppress(OSError):
                self._client.sock.settimeout(1)
                self._client.putcmd("QUIT")
        self.abort()

    def abort(self) -> None:
        for connection in filter(None, (self._data, self._client.sock)):
            with suppress(OSError):
                # Wakes a thread that waits on it. SSLSocket's own method would let that thread go on in the clear.
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
            connection.close()
        self._client.close()

    async def _call(self, request: Callable[..., T], *arguments: object) -> T:
        if self._client.sock is None:
            raise Lost("the connection was closed")
        try:
            return await asyncio.to_thread(request, *arguments)
        except (ftplib.error_perm, ftplib.error_temp) as error:
            code, reason = ftp.code(error), ftp.reason(error)
            if code in _CONNECTION_CODES:
                raise Lost(reason) from None
            kind = _Unavailable if code == "550" else Unsupported if code in _UNSUPPORTED_CODES else Denied
            raise kind(reason) from None
        except ftp.TROUBLE as error:
            raise Lost(ftp.reason(error)) from None


def _command(verb: str, path: str) -> str:
    """FTP has no quoting, so what follows a line end in a name would be another command."""
    if re.search("[\x00-\x1f\ud800-\udfff]", path):
        raise Denied("FTP cannot carry a name that has a control character or is not UTF-8")
    return f"{verb} {path}"
