"""Stores that 4c02ea3's functions wrote, under today's functions and state machine on moto."""

import json
from urllib.parse import parse_qsl

import boto3
import pytest
import requests

from scripts.seed import VARIABLES
from tests.api.support import event
from tests.aws.cloud import account
from tests.effort import stride
from tests.released import stores
from tests.released.api import KEY, Api
from tests.support import bytesaw

OUTPUT = VARIABLES["OUTPUT_BUCKET"]
STORES = stores.listed("stack")
CASES = [name for name, moment in STORES if moment == "finished"]
FAILED = [name for name, moment in STORES if moment == "failed"]
UNDER_WAY = [(name, moment) for name, moment in STORES if moment not in ("finished", "failed")]


class Stack:
    def __init__(self, cloud):
        self.cloud, self.s3 = cloud, boto3.client("s3")
        self.api = Api(self._ask, self._download)

    def restore(self, name, moment):
        """With no moment, only the source and the settings."""
        released = stores.load(name, "stack", moment)
        for key in self._keys():
            self.s3.delete_object(Bucket=OUTPUT, Key=key)
        for key, data in released.store.items():
            self.s3.put_object(Bucket=OUTPUT, Key=key, Body=data)
        self.cloud.configure("bytesaw.yaml", json.dumps(released.case["settings"]))
        for file, data in released.inputs.items():
            if file == released.case["source"]:
                self.cloud.upload(file, data)
            else:
                self.cloud.configure(file, data.decode())
        return released

    def notify(self, released):
        return self.start(released.case["stack"]["notification"])

    def start(self, request):
        """Gives the events that follow."""
        self.cloud.invoke("start", request)
        for execution in self.cloud.executions():
            assert self.cloud.wait(execution["name"])["status"] == "SUCCEEDED"
        return self.cloud.events()

    def assert_whole(self, released):
        assert {key: self._read(key) for key in self._keys() if not key.startswith(".bytesaw/")} == released.pieces
        verified = bytesaw("verify", f"s3://{OUTPUT}")
        assert verified.status == 0, verified.out + verified.err

    def _keys(self):
        return [each["Key"] for each in self.s3.list_objects_v2(Bucket=OUTPUT).get("Contents", [])]

    def _read(self, key):
        return self.s3.get_object(Bucket=OUTPUT, Key=key)["Body"].read()

    def _ask(self, path):
        path, _, query = path.partition("?")
        response = self.cloud.invoke("api", event(path, dict(parse_qsl(query)), headers={"authorization": KEY}))
        assert response["statusCode"] == 200, response["body"]
        return response["body"]

    def _download(self, url):
        """moto answers this in the test's own process."""
        response = requests.get(url, timeout=30)
        response.raise_for_status()
        return response.content


@pytest.fixture
def stack(monkeypatch):
    with account(monkeypatch) as cloud:
        # Under a name of its own, as the function remembers keys.
        secret = boto3.client("secretsmanager").create_secret(Name="released", SecretString=KEY)
        monkeypatch.setenv("API_KEY_SECRET", secret["ARN"])
        yield Stack(cloud)


@pytest.mark.parametrize("name", CASES[:: stride()])
def test_the_same_drop_gives_the_same_pieces_and_keys(name, stack):
    released = stack.restore(name, None)
    released.assert_announced_by(stack.notify(released))
    stack.assert_whole(released)


@pytest.mark.parametrize("name", CASES)
def test_a_finished_store_verifies_is_served_and_ignores_a_repeated_notification(name, stack):
    released = stack.restore(name, "finished")
    assert (stack.notify(released), stack.cloud.executions()) == ([], [])
    stack.assert_whole(released)
    stack.api.assert_serves(released, f"s3://{OUTPUT}/")

    piece = max(released.pieces)
    stack.s3.put_object(Bucket=OUTPUT, Key=piece, Body=released.pieces[piece][::-1])
    assert bytesaw("verify", f"s3://{OUTPUT}").status == 1


@pytest.mark.parametrize(("name", "moment"), UNDER_WAY[:: stride()])
def test_a_run_that_was_under_way_is_finished(name, moment, stack):
    released = stack.restore(name, moment)
    if moment != "sealed":
        stack.api.assert_serves_no_piece(released)
    released.assert_announced_by(stack.notify(released))
    stack.assert_whole(released)


@pytest.mark.parametrize("name", FAILED)
def test_a_run_that_failed_is_finished_by_a_retry(name, stack):
    released = stack.restore(name, "failed")
    assert stack.api.get(f"/executions/{released.execution_id}")["status"] == "FAILED"
    released.assert_announced_by(stack.start({"retry": {"executionId": released.execution_id}}))
    stack.assert_whole(released)
    assert stack.api.get(f"/executions/{released.execution_id}")["attempt"] == 2
