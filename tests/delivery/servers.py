"""An SFTP server on loopback, in a thread, that can be made odd in the ways that partners' servers are."""

import asyncio
import contextlib
import os
import threading
from dataclasses import dataclass, field
from pathlib import Path

import asyncssh

PASSWORD = "s3cret/Pa55"


@dataclass
class Partner:
    root: Path
    port: int = 0
    host_key: str = ""
    client_key: asyncssh.SSHKey | None = None
    renames: str = "posix"  # or plain, replacing (a plain rename that overwrites) or none
    stats: bool = True
    reads: bool = True
    takes: str | None = None  # moves a file away once it is "renamed", or once it is "closed"
    most_connections: int = 99
    most_open_files: int = 999
    drop_after_bytes: int | None = None  # once
    drop_after_renames: int | None = None  # once, before it answers
    on_read: object = None
    reopens: str = "as is"  # or "emptied", or "losing writes"
    synced: set = field(default_factory=set)
    logins: int = 0
    refusals: int = 0
    peak: int = 0
    written: int = 0
    open_files: int = 0
    connections: set = field(default_factory=set)
    arrivals: list = field(default_factory=list)  # (name, bytes) as each became visible, or was taken

    def url(self, folder="/in"):
        return f"sftp://edi@127.0.0.1:{self.port}{folder}"

    def files(self, folder="in"):
        """Hidden ones too."""
        paths = sorted(path for path in (self.root / folder).rglob("*") if path.is_file())
        return {path.relative_to(self.root / folder).as_posix(): path.read_bytes() for path in paths}

    @property
    def names(self):
        return [name for name, _ in self.arrivals]


class _Logins(asyncssh.SSHServer):
    def __init__(self, partner):
        self.partner = partner

    def connection_made(self, connection):
        self.connection, partner = connection, self.partner
        if len(partner.connections) >= partner.most_connections:
            connection.abort()
            return
        partner.connections.add(connection)
        partner.peak = max(partner.peak, len(partner.connections))

    def connection_lost(self, error):
        self.partner.connections.discard(self.connection)

    def password_auth_supported(self):
        return True

    def public_key_auth_supported(self):
        return True

    def validate_password(self, user, password):
        self.partner.refusals += password != PASSWORD
        return password == PASSWORD

    def validate_public_key(self, user, key):
        return self.partner.client_key is not None and key.public_data == self.partner.client_key.public_data

    def auth_completed(self):
        self.partner.logins += 1


class _Files(asyncssh.SFTPServer):
    def __init__(self, channel, partner):
        super().__init__(channel, chroot=os.fsencode(partner.root))
        self.partner, self.written, self.losing = partner, {}, set()

    def open(self, path, flags, attributes):
        if not flags & asyncssh.FXF_WRITE and not self.partner.reads:
            raise asyncssh.SFTPPermissionDenied("Permission denied")
        if self.partner.open_files >= self.partner.most_open_files:
            raise asyncssh.SFTPFailure("Too many open files")
        resumed = flags == asyncssh.FXF_WRITE
        if resumed and self.partner.reopens == "emptied":
            flags |= asyncssh.FXF_TRUNC
        file = super().open(path, flags, attributes)
        if resumed and self.partner.reopens == "losing writes":
            self.losing.add(file)
        self.partner.open_files += 1
        if flags & asyncssh.FXF_WRITE:
            self.written[file] = Path(os.fsdecode(self.map_path(path)))
        return file

    def read(self, file, offset, size):
        if self.partner.on_read:
            self.partner.on_read()
        return super().read(file, offset, size)

    def write(self, file, offset, data):
        partner = self.partner
        partner.written += len(data)
        if partner.drop_after_bytes is not None and partner.written > partner.drop_after_bytes:
            partner.drop_after_bytes = None
            self.connection.abort()
        return len(data) if file in self.losing else super().write(file, offset, data)

    def fsync(self, file):
        file.flush()
        self.partner.synced.add(self.written[file].read_bytes())

    def close(self, file):
        super().close(file)
        self.partner.open_files -= 1
        path = self.written.pop(file, None)
        if path and (self.partner.takes == "closed" or not path.name.startswith(".")):
            self._arrived(path)

    def lstat(self, path):
        if not self.partner.stats:
            raise asyncssh.SFTPPermissionDenied("Permission denied")
        return super().lstat(path)

    stat = lstat

    def rename(self, old, new):
        if self.partner.renames == "none":
            raise asyncssh.SFTPOpUnsupported("No rename")
        (super().posix_rename if self.partner.renames == "replacing" else super().rename)(old, new)
        self._renamed(new)

    def posix_rename(self, old, new):
        if self.partner.renames != "posix":
            raise asyncssh.SFTPOpUnsupported("No posix-rename")
        super().posix_rename(old, new)
        self._renamed(new)

    def _renamed(self, new):
        path = Path(os.fsdecode(self.map_path(new)))
        if not path.name.startswith("."):
            self._arrived(path)
        if self.partner.drop_after_renames == len(self.partner.arrivals):
            self.partner.drop_after_renames = None
            self.connection.abort()

    def _arrived(self, path):
        self.partner.arrivals.append((path.name, path.read_bytes()))
        if self.partner.takes:
            path.unlink()


@contextlib.contextmanager
def serving(root, key_type="ssh-ed25519", **algorithms):
    root.mkdir()
    key = asyncssh.generate_private_key(key_type)
    partner = Partner(root, host_key=key.export_public_key().decode().strip())
    loop = asyncio.new_event_loop()

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_host_keys=[key],
            server_factory=lambda: _Logins(partner),
            sftp_factory=lambda channel: _Files(channel, partner),
            **algorithms,
        )

    async def stop():
        server.close()
        for connection in list(partner.connections):
            connection.abort()
            await connection.wait_closed()

    server = loop.run_until_complete(listen())
    partner.port = server.get_port()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield partner
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result(10)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
