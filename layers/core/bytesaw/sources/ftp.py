"""Sources on an FTP server, with TLS for ftps://. A password lives only in this process's memory."""

import ftplib
import posixpath
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote, urlsplit

import msgspec

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.servers import ftp as server
from bytesaw.servers.credentials import Refused, typed_credentials
from bytesaw.sources import pinning
from bytesaw.sources.sessions import pool
from bytesaw.stored import Source

_NOT_THERE = "550"
_EMPTY_FOLDER = re.compile(r"[45]50.*(no files|not found|no such)", re.IGNORECASE)  # how some servers list one


@dataclass(frozen=True)
class Address:
    url: str
    root: str  # the login folder's URL
    login: server.Login
    path: str


def find(url: str) -> Source:
    address, _ = parse(url)
    with open_path(url)[0] as session:
        if (found := session.look(address.path)) is None:
            raise _missing(address.url, "file")
    return msgspec.structs.replace(found, url=address.url)  # as it was typed, since a run's id comes from it


def chunks(source: Source) -> Iterator[bytes]:
    with open_path(source.url)[0] as session:
        yield from session.chunks(source)


def open_path(url: str) -> tuple[AbstractContextManager["Session"], str]:
    """A session on the URL's server, and its path there."""
    address, password = parse(url)
    if password is not None:
        typed_credentials.keep(address.root, password)
    return pool.session(address.root, lambda: Session(address, typed_credentials.get(address.root))), address.path


class Session:
    def __init__(self, address: Address, password: str | None) -> None:
        self._root, self._host = address.root, address.login.host
        with self._trouble("read", address.path):
            self._ftp = server.connect(replace(address.login, password=password))

    def look(self, path: str) -> Source | None:
        with self._trouble("read", path):
            try:
                size = int(self._ftp.voidcmd(f"SIZE {path}")[4:])
            except ftplib.error_perm as error:
                if server.code(error) == _NOT_THERE:
                    return None
                raise SourceError(f"{self._host} does not give a file's size, so a read cannot be checked.") from None
            try:
                return self._source(path, size, self._ftp.voidcmd(f"MDTM {path}")[4:].strip())
            except ftplib.error_perm:
                return self._source(path, size, None)

    def entries(self, folder: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Source | None]]:
        with self._trouble("list", folder):
            for name in sorted(filter(wanted, self._names(folder))):
                if found := self.look(folder + name):
                    yield name, found
                    continue
                with self._inside(folder + name) as is_folder:
                    pass
                # A file that may not be read is given too, so that it is not passed over in silence.
                yield name, None if is_folder else self._source(folder + name, 0, None)

    def _names(self, folder: str) -> set[str]:
        """NLST is the one listing that every server has. It is asked from inside, as some take its path for a glob."""
        listed = bytearray()
        with self._inside(folder) as entered:
            if not entered:
                raise _missing(self._root + quote(folder), "folder")
            try:
                self._ftp.retrbinary("NLST", listed.extend)
            except (ftplib.error_perm, ftplib.error_temp) as error:
                if not _EMPTY_FOLDER.match(str(error)):
                    raise
        return {posixpath.basename(line.decode(errors="replace").rstrip("/")) for line in listed.splitlines()}

    @contextmanager
    def _inside(self, folder: str) -> Iterator[bool]:
        home = self._ftp.pwd()
        try:
            self._ftp.cwd(folder or home)
        except ftplib.error_perm:
            yield False
        else:
            yield True
            self._ftp.cwd(home)

    def chunks(self, source: Source, start: int = 0) -> Generator[bytes, None, None]:
        path = parse(source.url)[0].path
        pinning.check(source, self.look(path))
        with self._trouble("read", path):
            with self._ftp.transfercmd(f"RETR {path}", start or None) as connection, connection.makefile("rb") as file:
                size = start
                while chunk := file.read(limits.MB):
                    size += len(chunk)
                    if size > source.size:
                        raise pinning.changed(source)
                    yield chunk
                server.end_transfer(connection)
            self._ftp.voidresp()
        pinning.check(source, self.look(path))
        if size < source.size:
            raise SourceError(f"{self._host} sent {size:,} of the {source.size:,} bytes of {source.name}. Run again.")

    def remove(self, path: str) -> None:
        with self._trouble("delete", path):
            self._ftp.delete(path)

    def move(self, path: str, to: str) -> None:
        with self._trouble("move", path):
            with suppress(ftplib.error_perm):  # it is there already, or the rename will fail too
                self._ftp.mkd(posixpath.dirname(to) or ".")
            self._ftp.rename(path, to)

    def answers(self) -> bool:
        try:
            self._ftp.voidcmd("TYPE I")
        except server.TROUBLE:
            return False
        return True

    def close(self) -> None:
        self._ftp.close()

    def _source(self, path: str, size: int, modified: str | None) -> Source:
        return Source(self._root + quote(path), posixpath.basename(path), size, modified or pinning.undated_version())

    @contextmanager
    def _trouble(self, verb: str, path: str) -> Iterator[None]:
        try:
            yield
        except Refused as error:
            raise SourceError(str(error)) from None
        except server.TROUBLE as error:
            raise SourceError(f"Cannot {verb} {self._root}{quote(path, safe='/*')}: {server.reason(error)}.") from None


def _missing(url: str, what: str) -> UsageError:
    return UsageError(
        f"Cannot read {url}: there is no such {what}, or no permission."
        " The path starts in the login folder; start it with // for the server's root."
    )


def parse(url: str) -> tuple[Address, str | None]:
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
    root = f"{scheme}://{login}{authority.rpartition('@')[2]}/"
    return Address(root + path, root, server.Login(scheme == "ftps", parts.hostname, port, user), file), password
