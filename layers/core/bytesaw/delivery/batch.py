"""One page of the ledger goes to the server: upload every file, save, rename every file, save."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field

import asyncssh
from asyncssh import FXF_CREAT, FXF_EXCL, FXF_TRUNC, FXF_WRITE, SFTPClient, SFTPError

from bytesaw import ids
from bytesaw.delivery import remote
from bytesaw.delivery.contents import Contents, Damaged
from bytesaw.delivery.destination import Target
from bytesaw.delivery.ledger import Page
from bytesaw.delivery.pool import LOST, Pool
from bytesaw.errors import Unreachable
from bytesaw.records import Piece
from bytesaw.storage import ssh

OVERWRITE_REMEDY = "replace it with --overwrite (`overwrite: true` under `deliver`)."
CLASH_REMEDY = f"Put {{run}} in --name or the remote folder to keep both, or {OVERWRITE_REMEDY}"
_DIRECT_REMEDY = "If the server allows no rename, pass --direct (`direct: true` under `deliver`)."


@dataclass
class Shipment:
    """What the batches of one call share."""

    run_id: str
    target: Target
    pool: Pool
    contents: Contents
    overwrite: bool
    direct: bool
    out_of_time: Callable[[], bool]
    moved: bool = False

    def is_late(self) -> bool:
        """Never before something has been sent, so that every call gets further."""
        return self.moved and self.out_of_time()


@dataclass
class Batch:
    shipment: Shipment
    page: Page
    save: Callable[[], None]
    problems: dict[str, str] = field(default_factory=dict)  # by name
    _offsets: dict[str, int] = field(default_factory=dict)
    _refused: list[Piece] = field(default_factory=list)
    _unrenamed: set[str] = field(default_factory=set)  # uploaded by this call, with no rename asked for yet
    _littered: set[str] = field(default_factory=set)
    _no_rename: bool = False

    async def send(self, pieces: list[Piece]) -> None:
        """Afterwards each piece is on the page as delivered, has a problem, or is left for lack of time."""
        pool, states = self.shipment.pool, self.page.states
        unsent = [piece for piece in pieces if states.get(piece.name) in (None, "writing")]
        folders = {posixpath.dirname(self.shipment.target.path(piece.name)) for piece in unsent}
        await pool.each(sorted(folders), remote.make_folder)
        # An offset is good once: an upload that starts over would make it wrong.
        self._offsets, self.page.offsets = self.page.offsets, {}
        if self.shipment.direct:
            await pool.each(unsent, self._claim)
        if self.shipment.direct or self._offsets:
            self.save()
        try:
            await pool.each([piece for piece in unsent if piece.name not in self.problems], self._upload)
            # Some servers refuse more than a few open files.
            await pool.each(list(self._refused), self._upload, singly=True)
            self.save()
            await pool.each([piece for piece in pieces if states.get(piece.name) == "uploaded"], self._rename)
        except Unreachable:
            self.save()
            raise
        self.save()
        litter = [name for name in self.problems if name in self._littered and name not in states]
        await pool.each(litter, self._remove_temporary)
        if self._no_rename:
            raise Unreachable(f"{self.shipment.target.account} cannot rename files. {_DIRECT_REMEDY}")

    async def _claim(self, sftp: SFTPClient, piece: Piece) -> None:
        if piece.name not in self.page.states:
            taken = (
                False if self.shipment.overwrite else await remote.exists(sftp, self.shipment.target.path(piece.name))
            )
            if taken:
                self._clash(piece)
            elif taken is False:
                self.page.states[piece.name] = "writing"

    async def _upload(self, sftp: SFTPClient, piece: Piece) -> None:
        shipment, name = self.shipment, piece.name
        self.problems.pop(name, None)
        if shipment.is_late():
            if name in self._offsets:
                self.page.offsets[name] = self._offsets[name]
            return
        try:
            whole = await self._write(sftp, piece)
        except Damaged as error:
            self.problems[name] = f"{name} {error}, so it was not sent. Run again with --overwrite, or upload it anew."
        except LOST:
            raise
        except SFTPError as error:
            self._refused.append(piece)
            remedy = "Check that the user may write there; a path under the login folder starts with /~/."
            if isinstance(error, asyncssh.SFTPNoSuchFile):
                remedy = f"Its folder is missing and could not be made. {remedy}"
            elif shipment.direct and name not in self.page.states:
                remedy = f"It may be there from another run. {CLASH_REMEDY}"
            self.problems[name] = f"Cannot write {shipment.target.url(name)}: {ssh.reason(error)}. {remedy}"
        else:
            if whole:
                self.page.states[name] = "delivered" if shipment.direct else "uploaded"
                self._unrenamed.add(name)
                shipment.moved = True

    async def _write(self, sftp: SFTPClient, piece: Piece) -> bool:
        """False if time ran out part way."""
        shipment, name = self.shipment, piece.name
        path = shipment.target.path(name) if shipment.direct else self._temporary(name)
        start = self._offsets.pop(name, 0)
        if start and await remote.size(sftp, path) not in (start, None):
            start = 0
        fresh = FXF_EXCL if shipment.direct and name not in self.page.states else FXF_TRUNC
        async with shipment.contents.open(piece, shipment.pool.heard) as chunks:
            # With no block size, a write is one request. Every server takes 32 KiB.
            block_size = 0 if piece.size <= 2**15 else -1
            flags = FXF_WRITE if start else FXF_WRITE | FXF_CREAT | fresh
            async with sftp.open(path, flags, encoding=None, block_size=block_size) as file:
                if shipment.direct:
                    self.page.states[name] = "writing"
                else:
                    self._littered.add(name)
                position = 0
                async for chunk in chunks:
                    if position > start and shipment.out_of_time():
                        self.page.offsets[name], shipment.moved = position, True
                        return False
                    if unsent := chunk[max(start - position, 0) :]:
                        await file.write(unsent, max(start, position))
                    position += len(chunk)
                    shipment.pool.heard()
        return True

    async def _rename(self, sftp: SFTPClient, piece: Piece) -> None:
        name, states = piece.name, self.page.states
        temporary, path = self._temporary(name), self.shipment.target.path(name)
        # The protocol says that a plain rename replaces nothing, but some servers do it anyway.
        in_the_way = not self.shipment.overwrite and bool(await remote.exists(sftp, path))
        first_try = name in self._unrenamed
        self._unrenamed.discard(name)
        error = None
        if not in_the_way:
            if self.shipment.overwrite:
                error = await remote.replace(sftp, temporary, path)
            else:
                error = await remote.refusal(sftp.rename(temporary, path))
            if error is None:
                states[name] = "delivered"
                return
        left = await remote.exists(sftp, temporary, ours=True)
        if left is False or (left is None and isinstance(error, asyncssh.SFTPNoSuchFile)):
            states[name] = "taken" if first_try else "delivered"
            return
        if left or first_try:
            # Otherwise an earlier rename may have gone through, and the piece must not be sent again.
            del states[name]
            self._littered.add(name)
        if error is None:
            self._clash(piece)
            return
        self._no_rename |= isinstance(error, asyncssh.SFTPOpUnsupported)
        problem = f"Cannot rename the upload to {self.shipment.target.url(name)}: {ssh.reason(error)}."
        maybe = "" if self.shipment.overwrite else f" If that name is taken, by another run: {CLASH_REMEDY}"
        self.problems[name] = f"{problem} {_DIRECT_REMEDY}{maybe}"

    async def _remove_temporary(self, sftp: SFTPClient, name: str) -> None:
        await remote.refusal(sftp.remove(self._temporary(name)))

    def _clash(self, piece: Piece) -> None:
        self.problems[piece.name] = f"{self.shipment.target.url(piece.name)} is already there. {CLASH_REMEDY}"

    def _temporary(self, name: str) -> str:
        """The same on every try, so that a retry leaves none behind. It is hidden, and has no piece's ending."""
        folder, base = posixpath.split(self.shipment.target.path(name))
        return posixpath.join(folder, f".{base[:50]}.{ids.digest(self.shipment.run_id, name)[:16]}.part")
