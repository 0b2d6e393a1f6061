"""Every handler under Lambda's runtime interface: Python 3.13, the built layer and no other package."""

import contextlib
import json
import platform
import re
import socket
import subprocess
import sys

import httpx
import psutil
import pytest

from scripts import emulator, seed
from tests.aws.cloud import sample_event

PYTHON = emulator.TOOLS / "runtime" / "bin" / "python"
IS_ARM = platform.machine() == "aarch64"
IN_ORDER = ["start", "scan", "survey", "process", "merge", "seal", "deliver", "publish", "finish", "fail"]
IN_ORDER += ["webhooks", "api", "collect"]

pytestmark = [
    pytest.mark.stack,
    pytest.mark.skipif(sys.platform != "linux", reason="the runtime interface is a Linux program"),
    pytest.mark.skipif(not PYTHON.exists(), reason="`make tools` needs Python 3.13 to install the runtime client"),
]


@pytest.fixture
def variables(tmp_path):
    """What a function is given: env.json, pointed at a seeded emulator, and the layer."""
    emulator.sam(tmp_path, "build", "--build-dir", tmp_path / "build", LAYER_FOR="lambda" if IS_ARM else "native")
    command = [sys.executable, "-m", "scripts.seed", "--port", "0"]
    with subprocess.Popen(command, cwd=emulator.ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            endpoint = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            in_docker = seed.VARIABLES["AWS_ENDPOINT_URL"]
            yield (
                emulator.environment(tmp_path)
                | {name: value.replace(in_docker, endpoint) for name, value in seed.VARIABLES.items()}
                | {"PYTHONPATH": str(tmp_path / "build" / "CoreLayer" / "python"), "PYTHONDONTWRITEBYTECODE": "1"}
            )
        finally:
            server.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def invoke(name, variables):
    [interface] = emulator.TOOLS.glob(
        f"sam/lib/*/*/samcli/local/rapid/aws-lambda-rie-{'arm64' if IS_ARM else 'x86_64'}"
    )
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        port, runtime_port = first.getsockname()[1], second.getsockname()[1]
    # Without these, it listens on every interface.
    addresses = ["--runtime-interface-emulator-address", f"127.0.0.1:{port}"]
    addresses += ["--runtime-api-address", f"127.0.0.1:{runtime_port}"]
    command = [interface, *addresses, PYTHON, "-m", "awslambdaric", "handler.handler"]
    with subprocess.Popen(command, cwd=emulator.ROOT / "functions" / name, env=variables) as rie:
        try:
            emulator.wait_for(lambda: is_listening(port), "the runtime interface", 30)
            url = f"http://127.0.0.1:{port}/2015-03-31/functions/function/invocations"
            return httpx.post(url, json=sample_event(name), timeout=120, trust_env=False).json()
        finally:
            for process in [*psutil.Process(rie.pid).children(recursive=True), rie]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()


def test_every_handler_answers_its_sample_event(variables):
    assert sorted(IN_ORDER) == sorted(path.parent.name for path in emulator.ROOT.glob("functions/*/handler.py"))
    program = "import sys; from bytesaw import kernel; print(sys.version_info[:2], bool(kernel.library()))"
    variables.pop("BYTESAW_PURE_PYTHON", None)
    assert subprocess.check_output([PYTHON, "-c", program], env=variables, text=True) == "(3, 13) True\n"

    answers = {name: invoke(name, variables) for name in IN_ORDER}
    assert {name: answer for name, answer in answers.items() if "errorType" in answer} == {}
    assert answers["start"].keys() == {"runId"}
    assert answers["scan"]["done"]
    assert answers["survey"] == answers["process"] == answers["merge"] == answers["publish"] == {}
    assert answers["seal"]["delivering"] is answers["deliver"]["delivering"] is False
    assert answers["finish"]["failed"] is False
    assert answers["fail"] == {"runId": seed.RUN_ID}
    assert answers["webhooks"] == {"batchItemFailures": []}
    assert answers["collect"] == {"collected": 0}
    assert answers["api"]["statusCode"] == 200
    assert json.loads(answers["api"]["body"])["items"]
