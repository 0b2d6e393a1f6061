"""Files on servers that differ in what they allow. A lost connection is left to the pool."""

import posixpath
from collections.abc import Awaitable

import asyncssh
from asyncssh import SFTPClient, SFTPClientFile, SFTPError, SFTPNoSuchFile

from bytesaw import checksum, limits
from bytesaw.delivery.connections import LOST
from bytesaw.stored import Piece


async def refusal(request: Awaitable[object]) -> SFTPError | None:
    """The server's answer to a request, if that was no."""
    try:
        await request
    except LOST:
        raise
    except SFTPError as error:
        return error
    return None


async def exists(sftp: SFTPClient, path: str, ours: bool = False) -> bool | None:
    """None if the server will not say. Where stat is forbidden, opening the file may tell."""
    error = await refusal(sftp.lstat(path))
    for flags in (asyncssh.FXF_READ, asyncssh.FXF_WRITE)[: 1 + ours]:
        if error and not isinstance(error, SFTPNoSuchFile):
            error = await refusal(touch(sftp, path, flags))
    return True if error is None else False if isinstance(error, SFTPNoSuchFile) else None


async def size(stat: Awaitable[asyncssh.SFTPAttrs]) -> int | None:
    """None if the file is gone, or the server will not say."""
    try:
        return (await stat).size
    except LOST:
        raise
    except SFTPError:
        return None


async def touch(sftp: SFTPClient, path: str, flags: int) -> None:
    await (await sftp.open(path, flags)).close()


async def sync(file: SFTPClientFile) -> bool:
    """Have the server put a file on its disk, and say whether it offers that (fsync@openssh.com)."""
    try:
        await file.fsync()
    except (asyncssh.SFTPOpUnsupported, asyncssh.SFTPPermissionDenied):
        return False
    return True


async def sync_folder(sftp: SFTPClient, folder: str) -> None:
    """Makes the new names last. OpenSSH lets a folder be opened for this, and other servers refuse."""

    async def attempt() -> None:
        async with sftp.open(folder or ".", asyncssh.FXF_READ) as file:
            await file.fsync()

    await refusal(attempt())


async def make_folder(sftp: SFTPClient, folder: str) -> None:
    """Refusals are ignored: the folder may be there, and if it is not, the upload says so."""
    parent = posixpath.dirname(folder)
    if parent != folder and await refusal(sftp.mkdir(folder)) and not await exists(sftp, folder):
        await make_folder(sftp, parent)
        await refusal(sftp.mkdir(folder))


async def replace(sftp: SFTPClient, temporary: str, path: str) -> SFTPError | None:
    """Rename over whatever is at `path`. That stays if the server has no rename."""
    if not await refusal(sftp.posix_rename(temporary, path)):
        return None
    aside = temporary.removesuffix(".part") + ".old.part"
    error = await refusal(sftp.rename(temporary, path))
    # Without its temporary file, the one in the way may be this very file, from before a kill.
    if error and await exists(sftp, temporary, ours=True) and not await refusal(sftp.rename(path, aside)):
        error = await refusal(sftp.rename(temporary, path))
        if error:
            await refusal(sftp.rename(aside, path))
            return error
    await refusal(sftp.remove(aside))
    return error


async def holds(sftp: SFTPClient, path: str, piece: Piece) -> bool:
    """Whether a file is this piece. Raises `SFTPError` if it is absent or may not be read."""
    if await size(sftp.lstat(path)) not in (piece.size, None):
        return False
    crc32 = position = 0
    async with sftp.open(path, "rb") as file:
        while position <= piece.size:
            data: bytes = await file.read(min(limits.MB, piece.size + 1 - position), position)
            if not data:
                break
            crc32, position = checksum.crc32(data, crc32), position + len(data)
    return (position, crc32) == (piece.size, piece.crc32)


async def retire(sftp: SFTPClient, path: str, piece: Piece) -> None:
    """Remove a file, but only if it is this piece."""
    if await holds(sftp, path, piece):
        await sftp.remove(path)
