"""Sources on an FTP server, with TLS for ftps://. A password lives only in this process's memory."""

import ftplib
import os
import re
import socket
import ssl
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.stored import Source

PASSWORD = "BYTESAW_FTP_PASSWORD"
IMPLICIT_TLS_PORT = 990
_TIMEOUT_SECONDS = 60
_UNDATED = "undated-"

# By a source's URL, which is stored and so cannot hold one.
_passwords: dict[str, str] = {}


@dataclass(frozen=True)
class _Place:
    url: str
    secure: bool
    host: str
    port: int
    user: str
    path: str


def find(url: str) -> Source:
    place, password = _parse(url)
    if password is None:
        _passwords.pop(place.url, None)
    else:
        _passwords[place.url] = password
    with _session(place) as ftp:
        try:
            size, modified = _status(ftp, place.path)
        except ftplib.error_perm as error:
            if _code(error) != "550":
                raise SourceError(f"{place.host} does not give a file's size, so a read cannot be checked.") from None
            raise UsageError(
                f"Cannot read {place.url}: there is no such file, or no permission."
                " The path starts in the login folder; start it with // for the server's root."
            ) from None
    # With no date, tomorrow's file could pass for today's, so every look is a new version.
    return Source(place.url, place.path.rpartition("/")[2], size, modified or _UNDATED + uuid.uuid4().hex)


def chunks(source: Source) -> Iterator[bytes]:
    place, _ = _parse(source.url)
    found = source.size, None if source.version.startswith(_UNDATED) else source.version
    changed = SourceError(f"{source.name} changed while it was being read. Run again once it is complete.")
    with _session(place) as ftp:
        if _status(ftp, place.path) != found:
            raise changed
        size = 0
        with ftp.transfercmd(f"RETR {place.path}") as connection, connection.makefile("rb") as file:
            while chunk := file.read(limits.MB):
                size += len(chunk)
                if size > source.size:
                    raise changed
                yield chunk
            if isinstance(connection, ssl.SSLSocket):
                _end_tls(connection)
        ftp.voidresp()
        if _status(ftp, place.path) != found:
            raise changed
        if size < source.size:
            raise SourceError(f"{place.host} sent {size:,} of the {source.size:,} bytes of {source.name}. Run again.")


def _parse(url: str) -> tuple[_Place, str | None]:
    """No message here repeats the URL: in a malformed one, the password could be anywhere."""
    scheme, _, rest = url.partition("://")
    authority, _, path = rest.partition("/")
    malformed = UsageError(
        f"SOURCE must look like {scheme}://user@host/folder/file. In a user, password or path,"
        f" write @ as %40; in a password, / as %2F, ? as %3F and # as %23. Or put the password in {PASSWORD}."
    )
    try:
        parts = urlsplit(f"//{authority}")
        port = parts.port or ftplib.FTP_PORT
        (parts.hostname or "").encode("idna")
        user, file = unquote(parts.username or ""), unquote(path, errors="strict")
        (user + file).encode()
    except ValueError:
        raise malformed from None
    password = None if parts.password is None else unquote(parts.password)
    if not parts.hostname or parts.netloc != authority or "@" in path or not file.rpartition("/")[2]:
        raise malformed
    if re.search(r"[\x00-\x1f]", user + file):
        raise UsageError("SOURCE has a control character in its user or path.")
    login = f"{parts.username}@" if parts.username else ""
    public = f"{scheme}://{login}{authority.rpartition('@')[2]}/{path}"
    return _Place(public, scheme == "ftps", parts.hostname, port, user, file), password


@contextmanager
def _session(place: _Place) -> Iterator[ftplib.FTP]:
    password = _passwords.get(place.url, os.environ.get(PASSWORD, "") if place.user else "")
    if re.search("[\r\n\ud800-\udfff]", password):
        raise UsageError("The FTP password has a line end in it, or is not UTF-8.")
    try:
        with closing(_Secure(context=ssl.create_default_context()) if place.secure else ftplib.FTP()) as ftp:
            ftp.connect(place.host, place.port, _TIMEOUT_SECONDS)
            # The control connection is silent during a long read, and firewalls drop silent ones.
            assert ftp.sock is not None
            ftp.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            _log_in(ftp, place, password)
            ftp.voidcmd("TYPE I")
            yield ftp
    except ssl.SSLCertVerificationError as error:
        raise SourceError(
            f"The certificate of {place.host} is not trusted: {error.verify_message.rstrip('.')}."
            " For a private authority, name its certificate in SSL_CERT_FILE."
        ) from None
    except ftplib.Error as error:
        raise SourceError(f"Cannot read {place.url}: the server answered {_code(error)}.") from None
    except (OSError, EOFError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "the connection timed out or broke"
        raise SourceError(f"Cannot read {place.url}: {reason}.") from None


def _log_in(ftp: ftplib.FTP, place: _Place, password: str) -> None:
    if isinstance(ftp, _Secure) and not isinstance(ftp.sock, ssl.SSLSocket):
        try:
            ftp.auth()
        except ftplib.error_perm:
            raise SourceError(f"{place.host} does not offer TLS, so the password was not sent.") from None
    try:
        ftp.login(place.user, password)
    except ftplib.error_perm as error:
        advice = "" if place.secure else " If the server requires TLS, use ftps://."
        raise SourceError(
            f"{place.host} refused the login ({_code(error)}). Check the user in the URL, and {PASSWORD}.{advice}"
        ) from None
    if isinstance(ftp, _Secure):
        ftp.prot_p()


def _status(ftp: ftplib.FTP, path: str) -> tuple[int, str | None]:
    """The file's size, and its modification time if the server gives one."""
    size = int(ftp.voidcmd(f"SIZE {path}")[4:])
    try:
        return size, ftp.voidcmd(f"MDTM {path}")[4:].strip()
    except ftplib.error_perm:
        return size, None


def _code(error: ftplib.Error) -> str:
    """Only the number: a server's own words may repeat what it was sent."""
    found = re.match("[0-9]{3}", str(error))
    return found[0] if found else "in something other than FTP"


def _end_tls(connection: ssl.SSLSocket) -> None:
    # Some servers wait for this, and others have hung up already. The size tells whether all arrived.
    connection.settimeout(5)
    with suppress(OSError):
        connection.unwrap()


class _Secure(ftplib.FTP_TLS):
    """Adds what ftplib lacks: implicit TLS, and the session reuse that vsftpd and FileZilla require."""

    def getresp(self) -> str:
        if self.port == IMPLICIT_TLS_PORT and self.sock and not isinstance(self.sock, ssl.SSLSocket):
            self.sock = self.context.wrap_socket(self.sock, server_hostname=self.host)
            self.file = self.sock.makefile("r", encoding=self.encoding)
        return super().getresp()

    def ntransfercmd(self, cmd: str, rest: int | str | None = None) -> tuple[socket.socket, int | None]:
        connection, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        return self.context.wrap_socket(connection, server_hostname=self.host, session=self.sock.session), size
