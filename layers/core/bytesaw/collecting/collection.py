"""The `collect` section of the settings: which folders to fetch from, and how to log in."""

import posixpath
import re
import threading
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from bytesaw import ids, secrets
from bytesaw.delivery.destination import check_secrets, host_keys
from bytesaw.document import Document
from bytesaw.errors import UsageError
from bytesaw.servers import server_url
from bytesaw.sources.sessions import Session
from bytesaw.stored import Destination

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_REQUEST_SECONDS = 120
_FETCHING = threading.Lock()  # making a client for Secrets Manager is not safe in threads


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """As it is typed. `password`, `private_key` and `passphrase` say where a secret is."""

    url: str
    pattern: str = "*"
    every: str = "5m"
    quiet: str = "2m"
    after: Literal["leave", "move", "delete"] = "leave"
    move_to: str | None = None
    host_key: str | tuple[str, ...] = ()
    password: str | None = None
    private_key: str | None = None
    passphrase: str | None = None


@dataclass(frozen=True)
class Collection:
    entry: Entry
    account: str  # user@host
    port: int
    folder: str  # empty for the login folder, and otherwise ending in `/`
    every: int  # seconds
    quiet: int
    host_keys: tuple[str, ...]

    @property
    def id(self) -> str:
        return ids.digest(self.account, self.port, self.folder, self.entry.pattern)[:20]

    @property
    def move_to(self) -> str:
        return _folder(posixpath.join(self.folder, self.entry.move_to or ""))

    def connect(self) -> Session:
        from bytesaw.servers import ssh  # slow to import, and most who read the settings never collect
        from bytesaw.sources import ftp, sftp

        references = self.entry.password, self.entry.private_key, self.entry.passphrase
        try:
            with _FETCHING:
                password, private_key, passphrase = (each and secrets.fetch(each) for each in references)
        except secrets.SecretError as error:
            raise UsageError(str(error)) from None
        if not self.entry.url.startswith("sftp:"):
            return ftp.Session(ftp.parse(f"{self.entry.url}/*")[0], password)
        account, _ = server_url.parse(self.entry.url)
        return sftp.Session(ssh.Login(account, self.host_keys, password, private_key, passphrase), _REQUEST_SECONDS)


def parse_section(section: Document) -> tuple[Collection, ...]:
    found: dict[str, Collection] = {}
    for index in range(len(section.value or ())):
        collection = _collection(section.at(index))
        if found.setdefault(collection.id, collection) is not collection:
            raise section.at(index).error("this folder and pattern are already collected. Keep one of the two.")
    return tuple(found.values())


def _collection(document: Document) -> Collection:
    entry = document.convert(Entry)
    with document.at("url").blamed():
        account, port, folder = _parse_url(entry.url)
    with document.blamed():
        _check_login(entry)
        keys = host_keys(Destination(url=entry.url, host_key=entry.host_key))
    if not re.fullmatch(r"[^/]+", entry.pattern):
        raise document.at("pattern").error("`pattern` is for names in one folder, such as '*.csv'. It has no `/`.")
    every, quiet = _seconds(entry.every, document.at("every")), _seconds(entry.quiet, document.at("quiet"))
    collection = Collection(entry, account, port, folder, every, quiet, keys)
    if (entry.after == "move") != (collection.move_to != folder):
        raise document.error("`after: move` and `move_to` go together, and `move_to` must be another folder.")
    return collection


def _parse_url(url: str) -> tuple[str, int, str]:
    if not url.startswith(("sftp://", "ftps://", "ftp://")):
        raise UsageError("`url` is a folder on an sftp://, ftps:// or ftp:// server.")
    account, path = server_url.parse(url)
    if server_url.has_password(url):
        raise UsageError("settings hold no password. Take it out of the URL, and say where it is with `password`.")
    if "*" in path:
        raise UsageError("`url` is a folder. Say which names to take with `pattern`.")
    return f"{account.user}@{account.host}" if account.user else account.host, account.port_or_default, _folder(path)


def _folder(path: str) -> str:
    path = posixpath.normpath(re.sub("/+", "/", path))
    return "" if path == "." else path.rstrip("/") + "/"


def _check_login(entry: Entry) -> None:
    check_secrets(entry.password, entry.private_key, entry.passphrase)
    if not entry.url.startswith("sftp:"):
        if entry.host_key or entry.private_key or entry.passphrase:
            raise UsageError("`host_key`, `private_key` and `passphrase` are for SFTP. FTP takes only `password`.")
    elif not entry.host_key:
        raise UsageError("an SFTP server needs `host_key`: its public key as ssh-keyscan prints it.")


def _seconds(text: str, document: Document) -> int:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,5}) ?([smhd])", text)):
        raise document.error(f"{text!r} is not a length of time. Write one such as 90s, 5m, 2h or 1d.")
    return int(found[1]) * _UNITS[found[2]]
