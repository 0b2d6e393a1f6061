"""The server as a step sees it: plain calls over one pool of connections. They raise `Unreachable`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from bytesaw import secrets
from bytesaw.delivery import ftp, remote, sftp
from bytesaw.delivery.connections import Connections
from bytesaw.delivery.contents import Contents
from bytesaw.delivery.destination import NoLogin, Target, host_keys
from bytesaw.delivery.ledger import Page
from bytesaw.delivery.remote import Remote
from bytesaw.delivery.upload import NEWER_REMEDY, OVERWRITE_REMEDY, PageUpload, Transfer
from bytesaw.errors import Unreachable
from bytesaw.servers import ssh
from bytesaw.servers.credentials import typed_credentials
from bytesaw.servers.ftp import Login as FtpLogin
from bytesaw.servers.server_url import Account
from bytesaw.stored import Destination, Piece, Run


@dataclass(frozen=True)
class Sender:
    _runner: asyncio.Runner
    _transfer: Transfer

    def send(self, pieces: list[Piece], page_name: str, page: Page, save: Callable[[], None]) -> dict[str, str]:
        """Send what the page lacks, and give the problems by name."""
        upload = PageUpload(self._transfer, page_name, page, save)
        self._runner.run(upload.send(pieces))
        return upload.problems

    def clear_done_file(self, name: str) -> None:
        """Another run's done file would vouch for this one's pieces before they are all there."""
        target = self._transfer.target

        async def clear(server: Remote, path: str) -> None:
            if self._transfer.may_replace(name):
                await remote.refusal(server.remove(path))
            if await server.exists(path):
                remedy = f"Put {{run}} in its name or the remote folder, or {OVERWRITE_REMEDY}"
                remedy = NEWER_REMEDY if self._transfer.is_newer(name) else remedy
                raise Unreachable(f"The done file {target.url(name)} is already there. {remedy}")

        self._runner.run(self._transfer.connections.each([target.path(name)], clear))

    def check_collected(self, names: Iterable[str]) -> None:
        """Raises if any of these files, which a newer run sent, is still there."""
        target = self._transfer.target

        async def check(server: Remote, name: str) -> None:
            if await server.exists(target.path(name)):
                raise Unreachable(f"{target.url(name)} is already there. {NEWER_REMEDY}")

        self._runner.run(self._transfer.connections.each(names, check))

    def retire(self, pieces: Iterable[Piece]) -> list[str]:
        """Remove an earlier run's pieces, if they are still as it sent them. Gives the problems."""
        target, problems = self._transfer.target, []

        async def remove(server: Remote, piece: Piece) -> None:
            path = target.path(piece.name)
            if await server.exists(path) and (error := await remote.refusal(remote.retire(server, path, piece))):
                problem = f"{target.url(piece.name)} is left from an earlier run, and would pass for part of this one"
                problems.append(f"{problem}. Removing it failed: {error}.")

        self._runner.run(self._transfer.connections.each(pieces, remove))
        return problems


@contextmanager
def opened(
    run: Run,
    destination: Destination,
    target: Target,
    contents: Contents,
    out_of_time: Callable[[], bool],
    is_newer: Callable[[str], bool],
) -> Iterator[Sender]:
    connections = Connections(target.account, _connector(destination, target.account), destination.connections)
    overwrite = run.task.overwrite or destination.overwrite
    transfer = Transfer(run.id, target, connections, contents, overwrite, destination.direct, out_of_time, is_newer)
    with asyncio.Runner() as runner:
        try:
            yield Sender(runner, transfer)
        finally:
            runner.run(connections.close())


def _connector(destination: Destination, account: Account) -> Callable[[], Awaitable[Remote]]:
    references = destination.password, destination.private_key, destination.passphrase
    try:
        password, private_key, passphrase = (reference and secrets.fetch(reference) for reference in references)
    except secrets.SecretError as error:
        raise NoLogin(str(error)) from None
    if account.scheme == "sftp":
        return partial(sftp.connect, ssh.Login(account, host_keys(destination), password, private_key, passphrase))
    password = password or typed_credentials.get(str(account))
    secure = account.scheme == "ftps"
    return partial(ftp.connect, FtpLogin(secure, account.host, account.port_or_default, account.user or "", password))
