"""OpenSSH's server on loopback, with keys of its own, for tests and benchmarks."""

import contextlib
import getpass
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import asyncssh

from scripts.emulator import EmulatorError, wait_for

PROGRAM = shutil.which("sshd", path=os.pathsep.join(["/usr/sbin", "/usr/local/sbin", *os.get_exec_path()]))


@dataclass(frozen=True)
class Sshd:
    port: int
    user: str
    home: Path  # a client's home folder, whose .ssh has a key and trusts this server

    def url(self, path: Path | str) -> str:
        return f"sftp://{self.user}@127.0.0.1:{self.port}{path}"


@contextlib.contextmanager
def running(folder: Path, sftp_options: str = "") -> Iterator[Sshd]:
    if PROGRAM is None:
        raise EmulatorError("OpenSSH's sshd is not installed.")
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    dot_ssh = folder / "home" / ".ssh"
    dot_ssh.mkdir(parents=True)
    host_key = _key(folder / "host_key")
    (folder / "authorized_keys").write_text(_key(dot_ssh / "id_ed25519"))
    (dot_ssh / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key}")
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host_key",
        "AuthorizedKeysFile": folder / "authorized_keys",
        "AuthenticationMethods": "publickey",
        "StrictModes": "no",  # the keys are under a temporary folder
        "PidFile": "none",
        "DisableForwarding": "yes",
        "Subsystem": "sftp internal-sftp",
        "ForceCommand": f"internal-sftp {sftp_options}",
    }
    (folder / "sshd_config").write_text("".join(f"{name} {value}\n" for name, value in settings.items()))
    if os.geteuid() == 0:
        with contextlib.suppress(OSError):
            Path("/run/sshd").mkdir(exist_ok=True)  # Debian's sshd needs it, and leaves making it to its service
    log = folder / "sshd.log"
    with subprocess.Popen([PROGRAM, "-D", "-f", folder / "sshd_config", "-E", log]) as server:

        def listening() -> bool:
            if server.poll() is not None:
                raise EmulatorError(f"sshd stopped:\n{log.read_text()}")
            return log.exists() and "Server listening" in log.read_text()

        try:
            wait_for(listening, "sshd to start", 30)
            yield Sshd(port, getpass.getuser(), dot_ssh.parent)
        finally:
            server.terminate()


def _key(path: Path) -> str:
    """Writes a new private key, and gives the public one."""
    key = asyncssh.generate_private_key("ssh-ed25519")
    path.touch(0o600)
    path.write_bytes(key.export_private_key())
    return key.export_public_key().decode()
