"""An SFTP server in memory, with the part of asyncssh's client that delivery uses. `trouble` sees every request."""

import asyncio
from types import SimpleNamespace

import asyncssh
from asyncssh import FXF_CREAT, FXF_EXCL, FXF_TRUNC, FXF_WRITE, SFTPFailure, SFTPNoSuchFile

from bytesaw.servers import ssh


class Server:
    def __init__(self, trouble):
        self.trouble = trouble
        self.files = {}  # the oldest first
        self.arrivals = []  # (name, bytes) as each became visible
        self.stats = self.reads = self.posix = True
        self.collects = False  # takes a file once it has its own name
        self.drops_temporaries = False  # as each is closed

    @property
    def temporaries(self):
        return [path for path in self.files if path.endswith(".part")]

    async def connect(self, login):
        client = _Client(self)
        await client.request(lambda: None)
        return ssh.Session(client, client)

    def arrive(self, path):
        if not path.endswith(".part"):
            self.arrivals.append((path.rpartition("/")[2], bytes(self.files[path])))
            if self.collects:
                del self.files[path]

    def find(self, path):
        if path not in self.files:
            raise SFTPNoSuchFile("No such file")
        return self.files[path]

    def move(self, old, new, replacing):
        self.find(old)
        if new in self.files and not replacing:
            raise SFTPFailure("Failure")
        self.files[new] = self.files.pop(old)
        self.arrive(new)


def _allow(allowed):
    if not allowed:
        raise asyncssh.SFTPPermissionDenied("Permission denied")


class _Client:
    """The connection too."""

    def __init__(self, server):
        self.server, self.lost = server, False

    async def request(self, act):
        """Trouble strikes before the server acts, or before its answer arrives."""
        await self._travel()
        result = act()
        await self._travel()
        return result

    async def _travel(self):
        await asyncio.sleep(0)
        self.lost = self.server.trouble() or self.lost
        if self.lost:
            raise asyncssh.SFTPConnectionLost("Connection lost")

    def close(self):
        self.lost = True

    abort = close

    async def wait_closed(self):
        pass

    def mkdir(self, path):
        return self.request(lambda: None)

    def lstat(self, path):
        return self.request(lambda: _allow(self.server.stats) or SimpleNamespace(size=len(self.server.find(path))))

    def remove(self, path):
        return self.request(lambda: (self.server.find(path), self.server.files.pop(path)))

    def rename(self, old, new):
        return self.request(lambda: self.server.move(old, new, replacing=False))

    def posix_rename(self, old, new):
        return self.request(lambda: _allow(self.server.posix) or self.server.move(old, new, replacing=True))

    def open(self, path, flags, **options):
        return _File(self, path, asyncssh.FXF_READ if flags == "rb" else flags)


class _File:
    def __init__(self, client, path, flags):
        self.request, self.server, self.path, self.flags = client.request, client.server, path, flags

    def _open(self):
        files = self.server.files
        _allow(self.flags & FXF_WRITE or self.server.reads)
        if self.flags & FXF_EXCL and self.path in files:
            raise SFTPFailure("Failure")
        if self.flags & FXF_TRUNC:
            files.pop(self.path, None)
        if self.flags & FXF_CREAT:
            files.setdefault(self.path, bytearray())
        self.data = self.server.find(self.path)
        return self

    def _close(self):
        if self.flags & FXF_WRITE and self.server.files.get(self.path) is self.data:
            self.server.arrive(self.path)
            if self.server.drops_temporaries and self.path.endswith(".part"):
                del self.server.files[self.path]

    def __await__(self):
        return self.request(self._open).__await__()

    async def __aenter__(self):
        return await self

    async def __aexit__(self, *error):
        await self.close()

    def close(self):
        return self.request(self._close)

    def read(self, size, offset):
        return self.request(lambda: bytes(self.data[offset : offset + size]))

    def write(self, data, offset):
        return self.request(lambda: self.data.__setitem__(slice(offset, offset + len(data)), data))

    def fsync(self):
        return self.request(lambda: None)
