"""Logging in to an SFTP server. Nothing turns off the check of its host key."""

import asyncio
import os
from dataclasses import dataclass, field
from typing import Any

import asyncssh

from bytesaw.servers.credentials import Refused, typed_credentials
from bytesaw.servers.server_url import Account

PASSWORD_VARIABLE = "BYTESAW_SFTP_PASSWORD"
TROUBLE = (asyncssh.Error, OSError)

_LOGIN_SECONDS = 30
_KEEPALIVE_SECONDS = 15
_REASON_CHARACTERS = 200


@dataclass(frozen=True)
class Login:
    """What is not given is found as ssh finds it."""

    account: Account
    host_keys: tuple[str, ...] = ()
    password: str | None = field(default=None, repr=False)
    private_key: str | None = field(default=None, repr=False)
    passphrase: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Session:
    connection: asyncssh.SSHClientConnection
    sftp: asyncssh.SFTPClient

    async def close(self) -> None:
        self.connection.close()
        try:
            await asyncio.wait_for(self.connection.wait_closed(), 5)
        except TimeoutError:
            self.connection.abort()


async def connect(login: Login) -> Session:
    """Raises `Refused`, or one of `TROUBLE`, which may pass."""
    account = login.account
    try:
        options = _options(login)
        connection = await asyncssh.connect(account.host, account.port or (), **options)
    except asyncssh.HostKeyNotVerifiable:
        trusted = "the route's `host_key`" if login.host_keys else "~/.ssh/known_hosts"
        raise Refused(
            f"The host key of {account} is unknown or has changed: it is not in {trusted}. Check its fingerprint with "
            "the server's owner, then trust it by logging in once with sftp, or with `host_key` in a route."
        ) from None
    except asyncssh.PermissionDenied:
        places = f"{PASSWORD_VARIABLE}, or `password` in a route"
        if options["password"]:
            raise Refused(f"{account} refused the login. Check the user name and the password ({places}).") from None
        raise Refused(
            f"{account} refused the login, and no password is set ({places}). Set one, or check the user name and key."
        ) from None
    except asyncssh.KeyExchangeFailed as error:
        raise Refused(
            f"Cannot agree with {account} on a trusted host key or a cipher: {reason(error)}. "
            "An old algorithm can be allowed in ~/.ssh/config, as with `Ciphers +aes128-cbc`."
        ) from None
    except ValueError as error:
        raise Refused(f"Cannot use the SSH keys or the files in ~/.ssh for {account}: {reason(error)}.") from None
    _gather_writes(connection)
    try:
        return Session(connection, await asyncio.wait_for(connection.start_sftp_client(), _LOGIN_SECONDS))
    except BaseException:
        connection.abort()
        raise


def _gather_writes(connection: asyncssh.SSHClientConnection) -> None:
    """Send the requests of one turn of the event loop together. An SSH packet for each is most of a small file's cost.

    The library has no setting for this, so the writer that its SFTP client will be given is wrapped.
    """
    open_session = connection.open_session

    async def opened(*arguments: Any, **options: Any) -> Any:
        streams = await open_session(*arguments, **options)
        writer = streams[0]
        waiting: list[bytes] = []

        def flush() -> None:
            if not writer.channel.is_closing():  # if it is, the reader fails these requests
                writer.channel.write(b"".join(waiting))
            waiting.clear()

        def write(data: bytes) -> None:
            if not waiting:
                asyncio.get_running_loop().call_soon(flush)
            waiting.append(data)

        vars(writer)["write"] = write
        return streams

    vars(connection)["open_session"] = opened


def _options(login: Login) -> dict[str, Any]:
    typed = typed_credentials.get(str(login.account))
    options: dict[str, Any] = {
        "username": login.account.user or (),
        # Empty means ~/.ssh/known_hosts. Left out, a line in ~/.ssh/config could turn the check off.
        "known_hosts": ([*map(asyncssh.import_public_key, login.host_keys)], [], []) if login.host_keys else b"",
        "password": login.password or typed or os.environ.get(PASSWORD_VARIABLE) or None,
        "agent_forwarding": False,
        "connect_timeout": _LOGIN_SECONDS,
        "keepalive_interval": _KEEPALIVE_SECONDS,
    }
    if not _has_chosen_ciphers(login.account):
        # AES-GCM first: it costs far less for each packet than the library's first choice, ChaCha20.
        options["encryption_algs"] = "^aes128-gcm@openssh.com,aes256-gcm@openssh.com"
    if login.private_key:
        options |= {"client_keys": [asyncssh.import_private_key(login.private_key, login.passphrase)], "agent_path": ""}
    elif login.password:
        options["client_keys"] = None
    return options


def _has_chosen_ciphers(account: Account) -> bool:
    """Whether ~/.ssh/config names any for this server. An option of ours would override them."""
    found = asyncssh.SSHClientConnectionOptions(
        config=(), host=account.host, port=account.port or (), username=account.user or (), client_keys=None
    )
    return bool(found.config.get("Ciphers"))


def reason(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    if isinstance(error, OSError) and error.errno and error.errno > 0:
        return os.strerror(error.errno)
    return (str(error) or type(error).__name__)[:_REASON_CHARACTERS].rstrip(".")
