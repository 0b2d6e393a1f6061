"""A partner's folder of files to fetch, behind SFTP, FTPS or FTP on loopback."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import trustme

from tests.delivery.ftp_server import serving_ftp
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
    certificate = None
    if scheme == "ftps":
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca.pem"))
        certificate = authority.issue_cert("127.0.0.1")
    with serving_ftp(folder / scheme, certificate) as partner:
        yield Outbox(partner.url("/out/"), partner.root / "out", lambda: partner.logins)
