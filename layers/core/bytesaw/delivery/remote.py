"""What delivery needs of a server, whatever its protocol, and what is built from that.

Servers differ in what they allow. A request that is refused raises `Denied`, and one that gets no answer `Lost`.
"""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, aclosing

from bytesaw import checksum
from bytesaw.stored import Piece

Write = Callable[[bytes], Awaitable[None]]


class Lost(Exception):
    """The connection broke or could not be made. The server may or may not have acted."""


class Denied(Exception):
    """The server said no."""


class Missing(Denied):
    """The server said that there is no such file or folder."""


class Unsupported(Denied):
    """The server has no such operation."""


class CannotResume(Exception):
    """The server's part of a file is not known to be what was sent."""


class Remote(ABC):
    """One connection."""

    files_at_once: int
    syncs = False  # the server has been seen to put a file on its disk when asked

    @abstractmethod
    async def exists(self, path: str, ours: bool = False) -> bool | None:
        """None if the server will not say. A file that is `ours` may be opened for writing to find out."""

    @abstractmethod
    async def size(self, path: str) -> int | None:
        """None if the file is gone, or the server will not say."""

    @abstractmethod
    def read(self, path: str, most: int) -> AsyncGenerator[bytes, None]:
        """Stops once it has given `most` bytes or more."""

    @abstractmethod
    def writing(
        self, path: str, size: int, start: int = 0, exclusive: bool = False
    ) -> AbstractAsyncContextManager[Write]:
        """Writes a file that will have `size` bytes, or with `exclusive` only a new one.

        With a `start`, it adds to a file of just that size, or raises `CannotResume`.
        """

    @abstractmethod
    async def rename(self, old: str, new: str) -> None:
        """To a name that is free."""

    @abstractmethod
    async def rename_over(self, old: str, new: str) -> None:
        """Replaces `new` in one step, which not every server can do."""

    @abstractmethod
    async def remove(self, path: str) -> None: ...

    @abstractmethod
    async def mkdir(self, folder: str) -> None: ...

    @abstractmethod
    async def sync_folder(self, folder: str) -> None:
        """Makes the new names in it last, if the server can."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    def abort(self) -> None:
        """Ends the connection at once. Requests that are waiting raise `Lost`."""


async def refusal(request: Awaitable[object]) -> Denied | None:
    """The server's answer to a request, if that was no."""
    try:
        await request
    except Denied as error:
        return error
    return None


async def make_empty(server: Remote, path: str) -> None:
    async with server.writing(path, 0):
        pass


async def make_folder(server: Remote, folder: str) -> None:
    """Refusals are ignored: the folder may be there, and if it is not, the upload says so."""
    parent = posixpath.dirname(folder)
    if parent != folder and await refusal(server.mkdir(folder)) and not await server.exists(folder):
        await make_folder(server, parent)
        await refusal(server.mkdir(folder))


async def replace(server: Remote, temporary: str, path: str, first_try: bool) -> Denied | None:
    """Rename over whatever is at `path`. That stays if the server has no rename."""
    aside = temporary.removesuffix(".part") + ".old.part"
    if not await refusal(server.rename_over(temporary, path)):
        if not first_try:  # the name may be free only because an earlier try moved a file aside
            await refusal(server.remove(aside))
        return None
    error = await refusal(server.rename(temporary, path))
    # Without its temporary file, the one in the way may be this very file, from before a kill.
    if error and await server.exists(temporary, ours=True) and not await refusal(server.rename(path, aside)):
        error = await refusal(server.rename(temporary, path))
        if error:
            await refusal(server.rename(aside, path))
            return error
    await refusal(server.remove(aside))
    return error


async def holds(server: Remote, path: str, piece: Piece) -> bool:
    """Whether a file is this piece. Raises `Denied` if it is absent or may not be read."""
    if await server.size(path) not in (piece.size, None):
        return False
    crc32 = size = 0
    async with aclosing(server.read(path, piece.size + 1)) as chunks:
        async for chunk in chunks:
            crc32, size = checksum.crc32(chunk, crc32), size + len(chunk)
    return (size, crc32) == (piece.size, piece.crc32)


async def retire(server: Remote, path: str, piece: Piece) -> None:
    """Remove a file, but only if it is this piece."""
    if await holds(server, path, piece):
        await server.remove(path)
