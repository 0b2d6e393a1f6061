"""The scripts behind `make local` and `make seed`."""

import json
import re
import subprocess
import sys

import boto3
import pytest

from scripts import emulator, seed
from tests.aws.inventory import kinds

pytestmark = pytest.mark.stack


def test_make_local_prints_a_subscribers_events_and_exits():
    result = subprocess.run(["make", "-s", "local"], cwd=emulator.ROOT, stdout=subprocess.PIPE, check=True)
    events = map(json.loads, result.stdout.splitlines())
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 1, "file.processed": 1}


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
