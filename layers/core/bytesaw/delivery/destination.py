"""Checking a destination as it was typed, and working out where it points for one run."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from bytesaw import ids, names, secrets
from bytesaw.errors import Unreachable, UsageError
from bytesaw.servers import server_url
from bytesaw.stored import Destination

_HOST_KEY = re.compile(r"(?:\A|\s)((?:ssh|ecdsa)-\S+ AAAA[A-Za-z0-9+/]+=*)(?:\s|\Z)")


class NoLogin(Unreachable):
    """The server cannot be reached, or does not let us in. Other runs would fare no better just now."""


def checked(destination: Destination) -> Destination:
    """The destination as it may be stored, with no password in its URL."""
    account, folder = server_url.parse(destination.url)
    server_url.keep_password(destination.url)
    try:
        known = names.fields(folder) <= names.RUN_FIELDS.keys() and "\0" not in folder.format_map(names.RUN_FIELDS)
    except (ValueError, KeyError, IndexError):
        known = False
    if not known:
        raise UsageError(f"The folder {folder!r} is not a valid template. It takes {{source}}, {{date}} and {{run}}.")
    if account.scheme != "sftp" and (destination.host_key or destination.private_key or destination.passphrase):
        raise UsageError(f"`host_key`, `private_key` and `passphrase` are for sftp://. Remove them for {account}.")
    check_secrets(destination.password, destination.private_key, destination.passphrase)
    # With no rename, only a done file tells a reader that the others are whole.
    done_file = destination.done_file or ("{source}.done" if destination.direct else None)
    if done_file:
        names.check_template(done_file, {})
    return replace(destination, url=account.url(folder), done_file=done_file, host_key=host_keys(destination))


def check_secrets(password: str | None, private_key: str | None, passphrase: str | None) -> None:
    """Each that is given must say where a secret is."""
    for setting, reference in (("password", password), ("private_key", private_key), ("passphrase", passphrase)):
        if reference is not None:
            secrets.check(reference, setting)


def host_keys(destination: Destination) -> tuple[str, ...]:
    """Each may be a line of a .pub file, or of ssh-keyscan's output."""
    lines = (destination.host_key,) if isinstance(destination.host_key, str) else destination.host_key
    keys = [_HOST_KEY.findall(line) for line in lines]
    if not all(keys):
        raise UsageError("`host_key` is the server's public key as ssh-keyscan prints it, such as ssh-ed25519 AAAA...")
    return tuple(key for found in keys for key in found)


@dataclass(frozen=True)
class Target:
    """A destination with one run's fields filled in."""

    account: server_url.Account
    folder: str
    done_file: str | None
    tag: str | None = None  # with one, files lie in the folder itself, and have it in their names

    @classmethod
    def of(cls, destination: Destination, fields: Mapping[str, str]) -> "Target":
        account, folder = server_url.parse(destination.url)
        done_file = destination.done_file and destination.done_file.format_map(fields)
        return cls(account, posixpath.normpath(folder.format_map(fields)), done_file)

    @property
    def id(self) -> str:
        """Names the ledger. How one logs in is no part of it, so a new password sends nothing twice."""
        account = self.account
        protocol = () if account.scheme == "sftp" else ("ftp",)  # with TLS or not
        return ids.digest(*protocol, account.user, account.host, account.port_or_default, self.folder)[:20]

    def path(self, name: str) -> str:
        if name and self.tag:
            stem, ending = posixpath.splitext(posixpath.basename(name))
            name = f"{stem}-{self.tag}{ending}"
        return name if self.folder == "." else posixpath.join(self.folder, name)

    def url(self, name: str = "") -> str:
        return self.account.url(self.path(name))
