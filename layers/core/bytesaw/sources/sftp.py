"""Sources on an SFTP server. One is pinned by its size and modification time, before and after it is read."""

import asyncio
import posixpath
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import asyncssh

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.servers import sftp_url, ssh
from bytesaw.sources import pinning
from bytesaw.stored import Source

_BLOCK = 4 * limits.MB  # fetched as many requests at once
_BLOCK_SECONDS = 600

_Wait = Callable[[Awaitable[Any]], Any]


def find(url: str) -> Source:
    sftp_url.keep_password(url)
    account, path = sftp_url.parse(url)
    url = account.url(path)
    with _session(url) as (sftp, wait):
        try:
            found = wait(sftp.stat(path or "."))
        except (asyncssh.SFTPNoSuchFile, asyncssh.SFTPPermissionDenied) as error:
            hint = " A path under the login folder starts with /~/." if path.startswith("/") else ""
            raise UsageError(f"Cannot read {url}: {ssh.reason(error)}.{hint}") from None
    if found.type == asyncssh.FILEXFER_TYPE_DIRECTORY:
        raise UsageError(f"{url} is a folder. SOURCE must be one file.")
    if found.size is None or found.mtime is None:
        raise SourceError(f"The server gives no size or time for {url}, so a change would go unseen. Download it.")
    mode = found.permissions & 0o777 if found.permissions else None
    return Source(url, posixpath.basename(path), found.size, str(found.mtime), mode=mode)


def chunks(source: Source) -> Iterator[bytes]:
    _, path = sftp_url.parse(source.url)
    with _session(source.url) as (sftp, wait):

        def check() -> None:
            found = wait(sftp.stat(path))
            if (found.size, str(found.mtime)) != (source.size, source.version):
                raise pinning.changed(source)

        file = wait(sftp.open(path, "rb"))
        check()
        position = 0
        while position < source.size:
            data = wait(file.read(min(_BLOCK, source.size - position), position))
            if not data:
                raise pinning.changed(source)
            position += len(data)
            yield data
        check()  # before the close, on which some servers archive a file
        wait(file.close())


@contextmanager
def _session(url: str) -> Iterator[tuple[asyncssh.SFTPClient, _Wait]]:
    with asyncio.Runner() as runner:
        try:
            session = runner.run(ssh.connect(ssh.Login(sftp_url.parse(url)[0])))
            try:
                yield session.sftp, lambda request: runner.run(asyncio.wait_for(request, _BLOCK_SECONDS))
            finally:
                runner.run(session.close())
        except ssh.Refused as error:
            raise SourceError(str(error)) from None
        except ssh.TROUBLE as error:
            raise SourceError(f"Cannot read {url}: {ssh.reason(error)}.") from None
