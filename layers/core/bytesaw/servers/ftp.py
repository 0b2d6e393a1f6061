"""Logging in to an FTP server. With TLS, the certificate is checked and nothing goes in the clear."""

import ftplib
import os
import re
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass, field

from bytesaw.errors import UsageError
from bytesaw.servers.credentials import Refused

PASSWORD_VARIABLE = "BYTESAW_FTP_PASSWORD"
IMPLICIT_TLS_PORT = 990
TROUBLE = (ftplib.Error, OSError, EOFError, ValueError)

_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Login:
    """With no user, the login is anonymous. With no password, that in `PASSWORD_VARIABLE` is used."""

    secure: bool
    host: str
    port: int
    user: str
    password: str | None = field(default=None, repr=False)


def connect(login: Login) -> ftplib.FTP:
    """A connection in binary mode, for the caller to close. Raises `Refused`, or one of `TROUBLE`, which may pass."""
    password = login.password
    if password is None:
        password = os.environ.get(PASSWORD_VARIABLE, "") if login.user else ""
    if re.search("[\r\n\ud800-\udfff]", password):
        raise UsageError("The FTP password has a line end in it, or is not UTF-8.")
    ftp = _Secure(context=ssl.create_default_context()) if login.secure else ftplib.FTP()
    try:
        ftp.connect(login.host, login.port, _TIMEOUT_SECONDS)
        # The control connection is silent during a long transfer, and firewalls drop silent ones.
        assert ftp.sock is not None
        ftp.sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        _log_in(ftp, login, password)
        ftp.voidcmd("TYPE I")
    except BaseException as error:
        ftp.close()
        if isinstance(error, ssl.SSLCertVerificationError):
            raise Refused(
                f"The certificate of {login.host} is not trusted: {error.verify_message.rstrip('.')}."
                " For a private authority, name its certificate in SSL_CERT_FILE."
            ) from None
        raise
    return ftp


def _log_in(ftp: ftplib.FTP, login: Login, password: str) -> None:
    if isinstance(ftp, _Secure) and not isinstance(ftp.sock, ssl.SSLSocket):
        try:
            ftp.auth()
        except ftplib.error_perm:
            raise Refused(f"{login.host} does not offer TLS, so the password was not sent.") from None
    try:
        ftp.login(login.user, password)
    except ftplib.error_perm as error:
        advice = "" if login.secure else " If the server requires TLS, use ftps://."
        problem = "Check the user in the URL, and the password" if password else "No password is set"
        raise Refused(
            f"{login.host} refused the login ({code(error)})."
            f" {problem} ({PASSWORD_VARIABLE}, or `password` in the settings).{advice}"
        ) from None
    if isinstance(ftp, _Secure):
        try:
            ftp.prot_p()
        except ftplib.error_perm:
            raise Refused(f"{login.host} does not offer TLS for files, so none was transferred.") from None


def code(error: ftplib.Error) -> str:
    """Only the number: a server's own words may repeat what it was sent."""
    found = re.match("[0-9]{3}", str(error))
    return found[0] if found else "in something other than FTP"


def reason(error: Exception) -> str:
    if isinstance(error, ftplib.Error):
        return f"the server answered {code(error)}"
    return getattr(error, "strerror", None) or "the connection timed out or broke"


def end_transfer(connection: socket.socket) -> None:
    # Some servers wait for TLS to be ended, and others have hung up already. Their reply tells whether all arrived.
    if isinstance(connection, ssl.SSLSocket):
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
