"""Sources on an FTP server, with TLS for ftps://. A password lives only in this process's memory."""

import ftplib
import os
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.servers.credentials import typed_credentials
from bytesaw.sources import pinning
from bytesaw.stored import Source

PASSWORD_VARIABLE = "BYTESAW_FTP_PASSWORD"
IMPLICIT_TLS_PORT = 990
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class _Address:
    url: str
    secure: bool
    host: str
    port: int
    user: str
    path: str


def find(url: str) -> Source:
    address, password = _parse(url)
    typed_credentials.keep(address.url, password)
    with _session(address) as ftp:
        try:
            size, modified = _status(ftp, address.path)
        except ftplib.error_perm as error:
            if _code(error) != "550":
                raise SourceError(f"{address.host} does not give a file's size, so a read cannot be checked.") from None
            raise UsageError(
                f"Cannot read {address.url}: there is no such file, or no permission."
                " The path starts in the login folder; start it with // for the server's root."
            ) from None
    return Source(address.url, address.path.rpartition("/")[2], size, modified or pinning.undated_version())


def chunks(source: Source) -> Iterator[bytes]:
    address, _ = _parse(source.url)
    found = source.size, pinning.known_version(source)
    with _session(address) as ftp:
        if _status(ftp, address.path) != found:
            raise pinning.changed(source)
        with ftp.transfercmd(f"RETR {address.path}") as connection, connection.makefile("rb") as file:
            size = 0
            while chunk := file.read(limits.MB):
                size += len(chunk)
                if size > source.size:
                    raise pinning.changed(source)
                yield chunk
            if isinstance(connection, ssl.SSLSocket):
                _end_tls(connection)
        ftp.voidresp()
        if _status(ftp, address.path) != found:
            raise pinning.changed(source)
        if size < source.size:
            raise SourceError(f"{address.host} sent {size:,} of the {source.size:,} bytes of {source.name}. Run again.")


def _parse(url: str) -> tuple[_Address, str | None]:
    """No message here repeats the URL: in a malformed one, the password could be anywhere."""
    scheme, _, rest = url.partition("://")
    authority, _, path = rest.partition("/")
    malformed = UsageError(
        f"SOURCE must look like {scheme}://user@host/folder/file. In a user, password or path,"
        " write @ as %40; in a password, / as %2F, ? as %3F and # as %23."
        f" Or put the password in {PASSWORD_VARIABLE}."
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
    return _Address(public, scheme == "ftps", parts.hostname, port, user, file), password


@contextmanager
def _session(address: _Address) -> Iterator[ftplib.FTP]:
    password = typed_credentials.get(address.url)
    if password is None:
        password = os.environ.get(PASSWORD_VARIABLE, "") if address.user else ""
    if re.search("[\r\n\ud800-\udfff]", password):
        raise UsageError("The FTP password has a line end in it, or is not UTF-8.")
    try:
        with closing(_Secure(context=ssl.create_default_context()) if address.secure else ftplib.FTP()) as ftp:
            ftp.connect(address.host, address.port, _TIMEOUT_SECONDS)
            # The control connection is silent during a long read, and firewalls drop silent ones.
            assert ftp.sock is not None
            ftp.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            _log_in(ftp, address, password)
            ftp.voidcmd("TYPE I")
            yield ftp
    except ssl.SSLCertVerificationError as error:
        raise SourceError(
            f"The certificate of {address.host} is not trusted: {error.verify_message.rstrip('.')}."
            " For a private authority, name its certificate in SSL_CERT_FILE."
        ) from None
    except ftplib.Error as error:
        raise SourceError(f"Cannot read {address.url}: the server answered {_code(error)}.") from None
    except (OSError, EOFError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "the connection timed out or broke"
        raise SourceError(f"Cannot read {address.url}: {reason}.") from None


def _log_in(ftp: ftplib.FTP, address: _Address, password: str) -> None:
    if isinstance(ftp, _Secure) and not isinstance(ftp.sock, ssl.SSLSocket):
        try:
            ftp.auth()
        except ftplib.error_perm:
            raise SourceError(f"{address.host} does not offer TLS, so the password was not sent.") from None
    try:
        ftp.login(address.user, password)
    except ftplib.error_perm as error:
        advice = "" if address.secure else " If the server requires TLS, use ftps://."
        raise SourceError(
            f"{address.host} refused the login ({_code(error)})."
            f" Check the user in the URL, and {PASSWORD_VARIABLE}.{advice}"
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
