"""Sources on an FTP server, with TLS for ftps://. A password lives only in this process's memory."""

import ftplib
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.servers import ftp as server
from bytesaw.servers.credentials import Refused, typed_credentials
from bytesaw.sources import pinning
from bytesaw.stored import Source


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
            if server.code(error) != "550":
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
            server.end_transfer(connection)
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
        f" Or put the password in {server.PASSWORD_VARIABLE}."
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
    login = server.Login(address.secure, address.host, address.port, address.user, typed_credentials.get(address.url))
    try:
        with closing(server.connect(login)) as ftp:
            yield ftp
    except Refused as error:
        raise SourceError(str(error)) from None
    except server.TROUBLE as error:
        raise SourceError(f"Cannot read {address.url}: {server.reason(error)}.") from None


def _status(ftp: ftplib.FTP, path: str) -> tuple[int, str | None]:
    """The file's size, and its modification time if the server gives one."""
    size = int(ftp.voidcmd(f"SIZE {path}")[4:])
    try:
        return size, ftp.voidcmd(f"MDTM {path}")[4:].strip()
    except ftplib.error_perm:
        return size, None
