"""The scripts behind `make local` and `make seed`."""

import json
import re
import subprocess
import sys
from itertools import islice, takewhile

import boto3
import pytest

from scripts import emulator, seed
from tests.aws.inventory import kinds

pytestmark = pytest.mark.stack


def test_make_local_prints_a_subscribers_events_and_exits(monkeypatch):
    monkeypatch.setenv("MAKEFLAGS", "w")  # as under `make -C DIR test`, which has every make below it name its folder
    command = ["make", "-s", "--no-print-directory", "local"]
    result = subprocess.run(command, cwd=emulator.ROOT, stdout=subprocess.PIPE, check=True)
    events = map(json.loads, result.stdout.splitlines())
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 1, "file.processed": 1}


def test_a_kept_stack_explains_a_failure_and_takes_the_corrected_file(tmp_path):
    sound = (emulator.ROOT / "tests/data/inventory.edi").read_bytes()
    (tmp_path / "in.edi").write_bytes(sound.replace(b"SE*37*", b"SE*99*"))
    command = [sys.executable, "-m", "scripts.local", tmp_path / "in.edi", "--keep"]
    with subprocess.Popen(
        command, cwd=emulator.ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as kept:
        try:
            said = "".join(takewhile(lambda line: "Ctrl-C" not in line, kept.stdout))
            assert re.search(r"^in.edi: byte \d+.* SE01 says 99", said, re.MULTILINE), said
            variables = dict(re.findall(r"export (\w+)=(.+)", said))
            s3 = boto3.client("s3", endpoint_url=variables["AWS_ENDPOINT_URL"])
            s3.put_object(Bucket=variables["INPUT_BUCKET"], Key="in.edi", Body=sound)
            events = [json.loads(line) for line in islice(kept.stdout, 3)]
        finally:
            kept.terminate()
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 1, "file.processed": 1}
    assert kept.returncode == 0


def test_the_seeded_emulator_matches_env_json_and_stops_when_told():
    command = [sys.executable, "-m", "scripts.seed", "--port", "0"]
    with subprocess.Popen(command, cwd=emulator.ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            endpoint = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            machines = boto3.client("stepfunctions", endpoint_url=endpoint).list_state_machines()["stateMachines"]
        finally:
            server.terminate()
    assert [machine["stateMachineArn"] for machine in machines] == [seed.VARIABLES["STATE_MACHINE_ARN"]]
    assert server.returncode == 0
