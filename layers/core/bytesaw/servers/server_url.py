"""sftp://user@host:port/path, and the same for ftps:// and ftp://.

A password typed in one stays in this process, and is in no URL that is given out.
"""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

from bytesaw.errors import UsageError
from bytesaw.servers.credentials import typed_credentials

_URL = re.compile(
    r"(?P<scheme>sftp|ftps?)://(?:(?P<user>[^:/]*)(?::(?P<password>[^/]*))?@)?"
    r"(?P<host>\w[\w.-]*|\[[0-9A-Fa-f:.]+\])(?::(?P<port>[0-9]{1,5}))?(?P<path>/.*)?"
)


@dataclass(frozen=True)
class Account:
    """What is None is left to the protocol's defaults, and for SFTP first to ~/.ssh/config."""

    user: str | None
    host: str
    port: int | None
    scheme: str = "sftp"

    def __str__(self) -> str:
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{user}{host}{f':{self.port}' if self.port else ''}"

    @property
    def port_or_default(self) -> int:
        """It takes no account of ~/.ssh/config."""
        return self.port or (22 if self.scheme == "sftp" else 21)

    @property
    def path_rule(self) -> str:
        if self.scheme == "sftp":
            return "a path under the login folder starts with /~/"
        return "the path starts in the login folder, or with // at the server's root"

    def url(self, path: str) -> str:
        if self.scheme != "sftp":
            return f"{self}/{quote(path, safe='/{}')}"
        return str(self) + quote(path if path.startswith("/") else f"/~/{path}", safe="/{}")


def has_password(url: str) -> bool:
    return bool((found := _URL.fullmatch(url)) and found["password"])


def keep_password(url: str) -> None:
    """Hands the URL's password, if it has one, to `typed_credentials` for its account."""
    if (found := _URL.fullmatch(url)) and found["password"]:
        typed_credentials.keep(str(_account(found)), unquote(found["password"]))


def parse(url: str) -> tuple[Account, str]:
    """The account and the path, which is relative if it is under the login folder."""
    found = _URL.fullmatch(url)
    # In user:12/34@host and user:a@b/c@host, what looks like the start of a path is the end of a password.
    may_hold_password = found and (found["port"] if found["user"] is None else found["password"] is not None)
    ambiguous = found and may_hold_password and "@" in (found["path"] or "")
    if not found or ambiguous or not 0 < int(found["port"] or 22) < 2**16:
        raise UsageError(
            "A server's URL looks like sftp://user@host:22/path, or starts with ftps:// or ftp://."
            " Percent-encode any other @, : or /."
        )
    account, path = _account(found), re.sub(r"\A/~(/+|\Z)", "", unquote(found["path"] or ""))
    if account.scheme == "sftp":
        return account, path
    if re.search(r"[\x00-\x1f]", f"{account.user}{path}"):
        raise UsageError("An FTP URL cannot have a control character in its user or path.")
    return account, path.removeprefix("/")


def _account(found: re.Match[str]) -> Account:
    port = int(found["port"]) if found["port"] else None
    return Account(unquote(found["user"] or "") or None, found["host"].strip("[]").lower(), port, found["scheme"])
