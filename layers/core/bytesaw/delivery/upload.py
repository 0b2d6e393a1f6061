"""One page of the ledger goes to the server: leave markers, upload every file, save, rename every file, save.

After a kill or a lost connection, a temporary file that is gone was either renamed or cleaned away. A marker tells
which. It is an empty file in the same folder, named like the temporary files and older than they are, so a clean-up
takes it too. It is made only while the saved page has no `uploaded` file, so it never vouches for an older upload.
"""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field

from bytesaw import checksum, ids
from bytesaw.delivery import remote
from bytesaw.delivery.connections import Connections
from bytesaw.delivery.contents import Contents, Damaged
from bytesaw.delivery.destination import Target
from bytesaw.delivery.ledger import Page
from bytesaw.delivery.remote import CannotResume, Denied, Missing, Remote, Unsupported
from bytesaw.errors import Unreachable
from bytesaw.stored import Piece

OVERWRITE_REMEDY = "replace it with --overwrite (`overwrite: true` under `deliver`)."
CLASH_REMEDY = f"Put {{run}} in --name or the remote folder to keep both, or {OVERWRITE_REMEDY}"
_DIRECT_REMEDY = "If the server allows no rename, pass --direct (`direct: true` under `deliver`)."
NEWER_REMEDY = "A newer run's files are never replaced: try again once they have been collected."


@dataclass
class Transfer:
    """What the page uploads of one delivery step share."""

    run_id: str
    target: Target
    connections: Connections
    contents: Contents
    overwrite: bool
    direct: bool
    out_of_time: Callable[[], bool]
    is_newer: Callable[[str], bool]  # whether a newer run has sent a file of this name
    moved: bool = False  # something has been sent
    syncs: bool = False  # the server has been seen to offer fsync

    def may_replace(self, name: str) -> bool:
        return self.overwrite and not self.is_newer(name)

    def is_late(self) -> bool:
        """Never before something has been sent, so that every call gets further."""
        return self.moved and self.out_of_time()


@dataclass
class PageUpload:
    """Sends the files of one ledger page."""

    transfer: Transfer
    page_name: str
    page: Page
    save: Callable[[], None]
    problems: dict[str, str] = field(default_factory=dict)  # by name
    _offsets: dict[str, int] = field(default_factory=dict)
    _refused: list[Piece] = field(default_factory=list)
    _unrenamed: set[str] = field(default_factory=set)  # uploaded by this call, with no rename asked for yet
    _renamed: set[str] = field(default_factory=set)
    _no_rename: bool = False

    async def send(self, pieces: list[Piece]) -> None:
        """Afterwards each piece is on the page as delivered, has a problem, or is left for lack of time."""
        was_untidy = self.page.untidy
        try:
            await self._rename_uploaded(pieces)
            # What an earlier call left unfinished starts over below, and meets its problem again if it has one.
            self.problems, self._no_rename = {}, False
            if unsent := [piece for piece in pieces if not self.page.has(piece)]:
                await self._prepare(unsent)
                await self._upload_all([piece for piece in unsent if piece.name not in self.problems])
                self.save()
                await self._rename_uploaded(unsent)
                if self.transfer.syncs:
                    await self.transfer.connections.each(
                        self._folders(unsent), lambda server, folder: server.sync_folder(folder)
                    )
        except Unreachable:
            self.save()
            raise
        self.save()
        if self.page.untidy:
            await self._tidy(pieces, [piece for piece in pieces if was_untidy or piece.name in self.problems])
        if self._no_rename:
            raise Unreachable(f"{self.transfer.target.account} cannot rename files. {_DIRECT_REMEDY}")

    async def _prepare(self, unsent: list[Piece]) -> None:
        transfer, page = self.transfer, self.page
        for piece in unsent:
            if page.states.get(piece.name) != "writing" or transfer.is_newer(piece.name):
                page.states.pop(piece.name, None)
        await transfer.connections.each(self._folders(unsent), remote.make_folder)
        # An offset is good once: an upload that starts over would make it wrong.
        self._offsets, page.offsets = page.offsets, {}
        if transfer.direct:
            await transfer.connections.each(unsent, self._claim)
        page.untidy |= not transfer.direct
        self.save()
        if not transfer.direct:
            await transfer.connections.each(self._folders(unsent), self._leave_marker)

    async def _leave_marker(self, server: Remote, folder: str) -> None:
        """If it is refused, there is only less evidence."""
        await remote.refusal(remote.make_empty(server, self._marker(folder)))

    async def _claim(self, server: Remote, piece: Piece) -> None:
        transfer, name = self.transfer, piece.name
        if name not in self.page.states:
            taken = False if transfer.may_replace(name) else await server.exists(transfer.target.path(name))
            if taken:
                self._clash(piece)
            elif taken is False:
                self.page.states[name] = "writing"

    async def _upload_all(self, pieces: list[Piece]) -> None:
        await self.transfer.connections.each(pieces, self._upload)
        # Some servers refuse more than a few open files.
        await self.transfer.connections.each(list(self._refused), self._upload, singly=True)

    async def _upload(self, server: Remote, piece: Piece) -> None:
        transfer, name = self.transfer, piece.name
        self.problems.pop(name, None)
        if transfer.is_late():
            if name in self._offsets:
                self.page.offsets[name] = self._offsets[name]
            return
        try:
            try:
                whole = await self._write(server, piece, self._offsets.pop(name, 0), transfer.out_of_time)
            except CannotResume:
                # To stop part way again would only lead back here.
                whole = await self._write(server, piece, 0, lambda: False)
        except Damaged as error:
            self.problems[name] = f"{name} {error}, so it was not sent. Run again with --overwrite, or upload it anew."
        except Denied as error:
            self._refused.append(piece)
            remedy = f"Check that the user may write there; {transfer.target.account.path_rule}."
            if isinstance(error, Missing):
                remedy = f"Its folder is missing and could not be made. {remedy}"
            elif transfer.direct and name not in self.page.states:
                remedy = f"It may be there from another run. {CLASH_REMEDY}"
            self.problems[name] = f"Cannot write {transfer.target.url(name)}: {error}. {remedy}"
        else:
            if whole:
                self.page.states[name] = "delivered" if transfer.direct else "uploaded"
                self._unrenamed.add(name)
                transfer.moved = True

    async def _write(self, server: Remote, piece: Piece, start: int, out_of_time: Callable[[], bool]) -> bool:
        """False if time ran out part way."""
        transfer, name = self.transfer, piece.name
        path = transfer.target.path(name) if transfer.direct else self._temporary(name)
        unclaimed = transfer.direct and name not in self.page.states
        if start and (unclaimed or await server.exists(path) is False):
            raise CannotResume
        async with (
            transfer.contents.open(piece, transfer.connections.heard, check_first=transfer.direct) as chunks,
            server.writing(path, piece.size, start, exclusive=unclaimed) as write,
        ):
            if transfer.direct:
                self.page.states[name] = "writing"
            position = crc32 = 0
            async for chunk in chunks:
                if position > start and out_of_time():
                    self.page.offsets[name], self.page.crc32s[name], transfer.moved = position, crc32, True
                    return False
                sent, unsent = chunk[: max(start - position, 0)], chunk[max(start - position, 0) :]
                crc32 = checksum.crc32(sent, crc32)
                # What an earlier call sent had not been checked yet, so it must be what is being checked now.
                if sent and position + len(sent) == start and self.page.crc32s.pop(name, crc32) != crc32:
                    raise CannotResume
                if unsent:
                    await write(unsent)
                position, crc32 = position + len(chunk), checksum.crc32(unsent, crc32)
                transfer.connections.heard()
        transfer.syncs |= server.syncs
        if start and await server.size(path) not in (piece.size, None):
            raise CannotResume
        return True

    async def _rename_uploaded(self, pieces: list[Piece]) -> None:
        uploaded = [piece for piece in pieces if self.page.states.get(piece.name) == "uploaded"]
        await self.transfer.connections.each(uploaded, self._rename)

    async def _rename(self, server: Remote, piece: Piece) -> None:
        """Afterwards the piece is delivered, or is off the page and has a problem."""
        name, states = piece.name, self.page.states
        temporary, path = self._temporary(name), self.transfer.target.path(name)
        first_try, replacing = name in self._unrenamed, self.transfer.may_replace(name)
        if not first_try and await server.size(temporary) not in (piece.size, None):
            del states[name]
            self.problems[name] = f"The upload for {self.transfer.target.url(name)} has the wrong size. Try again."
            return
        # The protocol says that a plain rename replaces nothing, but some servers do it anyway.
        in_the_way = not replacing and bool(await server.exists(path))
        error = None
        if not in_the_way:
            self._unrenamed.discard(name)
            if replacing:
                error = await remote.replace(server, temporary, path, first_try)
            else:
                error = await remote.refusal(server.rename(temporary, path))
            if error is None:
                states[name] = "delivered"
                self._renamed.add(name)
                return
        left = await server.exists(temporary, ours=True)
        gone = left is False or (left is None and isinstance(error, Missing))
        if gone and not first_try and await self._was_renamed(server, piece):
            states[name] = "delivered"
            return
        del states[name]
        if gone:
            problem = f"The upload for {self.transfer.target.url(name)} vanished before it had that name."
            remedy = "Try again. If the server removes, hides or collects .part files, pass --direct"
            self.problems[name] = f"{problem} {remedy} (`direct: true` under `deliver`)."
        elif error is None:
            self._clash(piece)
        else:
            self._no_rename |= isinstance(error, Unsupported)
            problem = f"Cannot rename the upload to {self.transfer.target.url(name)}: {error}."
            maybe = "" if replacing else f" If that name is taken, by another run: {CLASH_REMEDY}"
            self.problems[name] = f"{problem} {_DIRECT_REMEDY}{maybe}"

    async def _was_renamed(self, server: Remote, piece: Piece) -> bool:
        """For a temporary file that is gone. The file under its own name is the best evidence, then the marker."""
        path = self.transfer.target.path(piece.name)
        try:
            return await remote.holds(server, path, piece)
        except Denied:
            return bool(await server.exists(self._marker(posixpath.dirname(path)), ours=True))

    async def _tidy(self, pieces: list[Piece], abandoned: list[Piece]) -> None:
        """Remove the markers, and the temporary files that nothing will go on with."""

        async def remove(server: Remote, path: str) -> None:
            await remote.refusal(server.remove(path))

        names = {piece.name for piece in abandoned}.difference(self._renamed, self.page.offsets)
        paths = [*map(self._marker, self._folders(pieces)), *map(self._temporary, sorted(names))]
        await self.transfer.connections.each(paths, remove)
        self.page.untidy = bool(self.page.offsets)
        self.save()

    def _clash(self, piece: Piece) -> None:
        remedy = NEWER_REMEDY if self.transfer.is_newer(piece.name) else CLASH_REMEDY
        self.problems[piece.name] = f"{self.transfer.target.url(piece.name)} is already there. {remedy}"

    def _folders(self, pieces: list[Piece]) -> list[str]:
        return sorted({posixpath.dirname(self.transfer.target.path(piece.name)) for piece in pieces})

    def _marker(self, folder: str) -> str:
        return posixpath.join(folder, f".marker.{ids.digest(self.transfer.run_id, self.page_name, folder)[:16]}.part")

    def _temporary(self, name: str) -> str:
        """The same on every try, so that a retry leaves none behind. It is hidden, and has no piece's ending."""
        folder, base = posixpath.split(self.transfer.target.path(name))
        return posixpath.join(folder, f".{base[:50]}.{ids.digest(self.transfer.run_id, name)[:16]}.part")
