"""Runs ministack and the SAM CLI on loopback, out of reach of any real account.

Each use has its own port and folder, so several can run at once.
"""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
REGION = "us-east-1"

T = TypeVar("T")


class EmulatorError(Exception):
    """A tool failed, or something that was expected did not happen."""


def wait_for(probe: Callable[[], T | None], what: str, seconds: float = 180) -> T:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise EmulatorError(f"Gave up after {seconds:g} s of waiting for {what}.")
        time.sleep(0.1)
    return found


def environment(folder: Path) -> dict[str, str]:
    """This process's environment, with no real credentials and no Docker."""
    return {name: value for name, value in os.environ.items() if not name.startswith("AWS_")} | {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
        "TMPDIR": str(folder),
        "no_proxy": "127.0.0.1,localhost",
    }


def tool(name: str) -> Path:
    path = TOOLS / name / "bin" / name
    if not path.exists():
        raise EmulatorError(f"{name} is not installed. Run `make tools`.")
    return path


def sam(folder: Path, *arguments: str | Path, **variables: str) -> str:
    """Runs the SAM CLI on this repository, and returns what it printed."""
    # A recent date here keeps the CLI from asking the internet for a newer version.
    (folder / "metadata.json").write_text(json.dumps({"lastVersionCheck": time.time()}))
    result = subprocess.run(
        [tool("sam"), *arguments],
        cwd=ROOT,
        env=environment(folder) | {"SAM_CLI_TELEMETRY": "0", "__SAM_CLI_APP_DIR": str(folder)} | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode:
        raise EmulatorError(f"sam {arguments[0]} failed:\n{result.stdout}")
    return result.stdout


@contextlib.contextmanager
def ministack(folder: Path, port: int = 0, **variables: str) -> Iterator[str]:
    """Yields the endpoint of a new emulator that enforces the functions' roles."""
    with socket.socket() as spare:
        try:
            spare.bind(("127.0.0.1", port))
        except OSError as error:
            raise EmulatorError(f"Cannot listen on port {port}: {error.strerror}.") from None
        port = spare.getsockname()[1]
    options = {
        "AUTH": "true",
        "BIND_HOST": "127.0.0.1",
        "GATEWAY_PORT": str(port),
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
    }
    log = folder / "ministack.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [tool("ministack")],
            cwd=folder,
            env=environment(folder) | options | variables,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def listening() -> bool:
        if server.poll() is not None:
            raise EmulatorError(f"ministack stopped:\n{log.read_text()}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        wait_for(listening, "ministack to start", 60)
        yield f"http://127.0.0.1:{port}"
    finally:
        # The whole group, so that the functions' processes end too.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
