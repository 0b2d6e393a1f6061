"""The server in memory as ftplib's client shows it. An upload that is cut off leaves what had arrived."""

import ftplib
import socket

from asyncssh import SFTPError


class Client:
    def __init__(self, server):
        self.server, self.sock = server, _Unconnected()
        self._request(lambda: None)

    def _request(self, act):
        """Trouble strikes before the server acts, or before its answer arrives."""
        self._travel()
        try:
            result = act()
        except SFTPError:
            raise ftplib.error_perm("550 No.") from None
        self._travel()
        return result

    def _travel(self):
        if self.server.trouble():
            raise EOFError

    def voidcmd(self, command):
        return f"213 {self._request(lambda: self._obey(*command.split(' ', 1)))}"

    sendcmd = voidcmd

    def _obey(self, verb, path):
        if verb == "RNTO":
            return self.server.move(self.path, path, replacing=self.server.posix)
        if verb == "MKD":
            return None
        self.path, size = path, len(self.server.find(path))
        if verb == "DELE":
            del self.server.files[path]
        return size

    def transfercmd(self, command):
        self.verb, self.path = command.split(" ", 1)
        return self._request(self._open)

    def _open(self):
        server, channel = self.server, _Unconnected()
        if self.verb == "STOR":
            server.files.pop(self.path, None)
            server.files[self.path] = bytearray()
        elif not server.reads:
            raise ftplib.error_perm("550 No.")
        data = server.find(self.path)
        unread = [b"", bytes(data)]
        channel.sendall = lambda chunk: self._request(lambda: data.extend(chunk))
        channel.recv = lambda size: self._request(unread.pop)
        return channel

    def voidresp(self):
        self._request(self._end)

    def _end(self):
        if self.verb == "STOR" and self.server.drops_temporaries:
            self.server.files.pop(self.path, None)

    def putcmd(self, command):
        assert command == "QUIT"

    def close(self):
        self.sock = None


class _Unconnected(socket.socket):
    """A socket with no descriptor."""

    def __init__(self):
        self._io_refs, self._closed = 0, False
