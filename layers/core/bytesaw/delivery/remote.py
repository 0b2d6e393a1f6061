"""Files on servers that differ in what they allow. A lost connection is left to the pool."""

import posixpath
from collections.abc import Awaitable

import asyncssh
from asyncssh import SFTPClient, SFTPError, SFTPNoSuchFile

from bytesaw import checksum, limits
from bytesaw.delivery.pool import LOST
from bytesaw.records import Piece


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

    async def touch(flags: int) -> None:
        await (await sftp.open(path, flags)).close()

    error = await refusal(sftp.lstat(path))
    for flags in (asyncssh.FXF_READ, asyncssh.FXF_WRITE)[: 1 + ours]:
        if error and not isinstance(error, SFTPNoSuchFile):
            error = await refusal(touch(flags))
    return True if error is None else False if isinstance(error, SFTPNoSuchFile) else None


async def size(sftp: SFTPClient, path: str) -> int | None:
    """None if the server will not say."""
    try:
        return (await sftp.lstat(path)).size
    except (asyncssh.SFTPPermissionDenied, asyncssh.SFTPOpUnsupported):
        return None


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


async def retire(sftp: SFTPClient, path: str, piece: Piece) -> None:
    """Remove a file, but only if it is this piece."""
    if (await sftp.lstat(path)).size != piece.size:
        return
    crc32 = 0
    async with sftp.open(path, "rb") as file:
        for start in range(0, piece.size, limits.MB):
            data: bytes = await file.read(min(limits.MB, piece.size - start), start)
            crc32 = checksum.crc32(data, crc32)
    if crc32 == piece.crc32:
        await sftp.remove(path)
