"""A partner's folder of files to fetch, behind SFTP, FTPS or FTP on loopback."""

import contextlib
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import trustme
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

from tests.delivery.servers import PASSWORD, serving

SCHEMES = ["sftp", "ftps", "ftp"]


@dataclass
class Outbox:
    url: str
    folder: Path
    logins: Callable[[], int]
    host_key: str | None = None

    def put(self, name, data, time=None):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if time:
            os.utime(path, (time, time))


@contextlib.contextmanager
def partner_server(scheme, folder, monkeypatch):
    for variable in ("BYTESAW_SFTP_PASSWORD", "BYTESAW_FTP_PASSWORD"):
        monkeypatch.setenv(variable, PASSWORD)
    with (_sftp if scheme == "sftp" else _ftp)(scheme, folder, monkeypatch) as outbox:
        outbox.folder.mkdir()
        yield outbox


@contextlib.contextmanager
def _sftp(scheme, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    with serving(folder / scheme) as partner:
        (folder / ".ssh").mkdir()
        (folder / ".ssh" / "known_hosts").write_text(f"[127.0.0.1]:{partner.port} {partner.host_key}\n")
        yield Outbox(partner.url("/out/"), partner.root / "out", lambda: partner.logins, partner.host_key)


@contextlib.contextmanager
def _ftp(scheme, folder, monkeypatch):
    (folder / scheme).mkdir()
    users, logins = DummyAuthorizer(), []
    users.add_user("edi", PASSWORD, str(folder / scheme), perm="elradfmw")
    attributes = {"authorizer": users, "auth_failed_timeout": 0.001, "on_login": lambda _, user: logins.append(user)}
    if scheme == "ftps":
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca.pem"))
        attributes |= {"certfile": str(folder / "server.pem"), "ssl_context": None, "tls_data_required": True}
    handler = type("Handler", (TLS_FTPHandler if scheme == "ftps" else FTPHandler,), attributes)
    server, stop = FTPServer(("127.0.0.1", 0), handler, ioloop=IOLoop()), threading.Event()

    def loop():
        while not stop.is_set():
            server.ioloop.loop(timeout=0.01, blocking=False)
        server.close_all()

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield Outbox(f"{scheme}://edi@127.0.0.1:{server.address[1]}/out/", folder / scheme / "out", logins.__len__)
    finally:
        stop.set()
        thread.join()
