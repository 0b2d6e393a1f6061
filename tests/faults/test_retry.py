import io
import json
from types import SimpleNamespace

import boto3
import pytest
from moto import mock_aws

from bytesaw.api.links import PREFIX
from bytesaw.aws import retry_request
from bytesaw.aws.api import Deployed
from bytesaw.aws.secrets_manager import SecretsManager
from bytesaw.errors import UsageError
from bytesaw.pipeline import runs, steps
from bytesaw.stores.s3 import S3Store
from tests.api.support import event
from tests.faults.inputs import CASES, CSV, route
from tests.faults.world import OUTPUT, World, refusal
from tests.support import bytesaw


def failed_at(make, word, case="partition"):
    world = make(CASES[case][0])

    def outage(moment, key):
        if moment == "before" and word in key:
            raise refusal("AccessDenied")

    world.trouble = outage
    world.drop("in", CASES[case][1])
    del world.trouble
    assert world.outcome["detail-type"] == "file.failed.v2"
    return world


def succeeds(world):
    world.settle()
    return world.events[-1]["detail-type"] == "file.processed.v2"


@pytest.mark.parametrize("case", ["fragment", "partition", "split"])
def test_a_retry_skips_work_that_has_receipts(make, case):
    world = failed_at(make, "receipts/000001", case)
    world.retry()
    assert succeeds(world)
    assert {count for key, count in world.writes.items() if "receipts/" in key} == {1}


def test_a_sealed_run_needs_neither_its_source_nor_scratch(make):
    world = failed_at(make, "items/publish")
    world.expire()
    world.upload("in", b"other")
    world.retry()
    assert succeeds(world) and len(world.announced) == 5


def test_two_retries_at_once_start_one_execution(make):
    world, answers = failed_at(make, "manifest"), []

    def rival(moment, key):
        if moment == "before":
            del world.trouble
            answers.append(world.retry())

    world.trouble = rival
    answers.append(world.retry())
    assert [(answer["attempt"], answer["started"]) for answer in answers] == [(2, True), (2, False)]
    assert len(world.executions) == 2 and succeeds(world)


def test_an_old_attempt_cannot_end_a_newer_one_or_lend_it_an_error(make):
    world = failed_at(make, "manifest")
    old = {"runId": world.executions[0][:-2], "attempt": 1}
    world.retry()
    world.call("fail", {"detail": {"name": "old", "status": "FAILED", "input": json.dumps(old)}})
    with pytest.raises(UsageError, match="a later one has taken over"):
        world.call("finish", old)
    steps.finish(S3Store(OUTPUT), old["runId"], list, attempt=1)
    assert runs.load_outcome(S3Store(OUTPUT), runs.load_run(S3Store(OUTPUT), old["runId"])) is None
    world.call("fail", {"detail": world.waiting.pop() | {"status": "ABORTED"}})
    assert world.outcome["detail"]["errors"][0]["message"].endswith("-2 was stopped.")


def test_a_refused_drop_is_retried_once_the_settings_are_mended(make):
    world = make("rutes: []")
    world.drop("in", CSV)
    assert "no setting `rutes`" in world.retry()["refusal"]["message"]
    world.configure(route("partition"))
    assert [world.retry()["started"] for _ in range(2)] == [True, False]
    assert succeeds(world)
    assert "has completed" in world.retry()["refusal"]["message"]


def test_a_corrected_encoding_is_a_new_run_and_only_on_request(make):
    world = make(route("partition"))
    world.drop("in", b"id,note\n1,caf\xe9\n")
    world.configure(route("partition", "encoding: cp1252"))
    same = world.retry()
    assert "other settings" in world.retry(currentSettings=True)["refusal"]["message"]
    assert not succeeds(world)
    assert world.retry(currentSettings=True)["executionId"] != same["executionId"]
    assert succeeds(world)


def test_changed_delivery_settings_apply_to_the_same_run(make):
    world = failed_at(make, "manifest")
    world.configure(route("partition", "deliver: 'sftp://me@127.0.0.1/in'").replace("300", "100"))
    assert world.retry(currentSettings=True)["attempt"] == 2
    task = runs.load_run(S3Store(OUTPUT), world.executions[0][:-2]).task
    assert (task.deliver.url, task.range_size) == ("sftp://me@127.0.0.1/in", 300)


def test_a_late_notification_starts_nothing_under_newer_settings(make):
    world = make(route("partition"))
    notification = world.drop("in", CSV)
    world.configure(route("split"))
    world.call("start", notification)
    assert len(world.executions) == 1


@pytest.fixture
def invocable(make, monkeypatch):
    world = failed_at(make, "manifest")

    def invoke(FunctionName, Payload):
        return {"Payload": io.StringIO(json.dumps(World.call(world, FunctionName, json.loads(Payload))))}

    monkeypatch.setattr(retry_request, "client", lambda: SimpleNamespace(invoke=invoke))
    return world, world.outcome["detail"]["fileExecutionId"]


def test_the_route(invocable, monkeypatch):
    world, execution = invocable
    monkeypatch.setattr(SecretsManager, "read", lambda self, name: "key")

    def post(body, key="key"):
        request = event(f"{PREFIX}/executions/retry", headers={"authorization": key}, method="POST")
        return Deployed(S3Store(OUTPUT), "secret", "start").resolve(request | {"body": json.dumps(body)})

    assert post({"executionId": execution}, "wrong")["statusCode"] == 403
    bodies = [[], {"executionId": "x"}, {"executionId": "00000000-0000-0000-0000-000000000000"}]
    assert [post(body)["statusCode"] for body in bodies] == [400, 400, 404]
    assert not world.waiting
    answer = json.loads(post({"executionId": execution})["body"])
    assert answer == {"executionId": execution, "attempt": 2, "started": True}
    for ids in ([], [execution] * 1001):
        assert post({"condition": {"executionIds": ids}})["statusCode"] == 400
    again, unknown = json.loads(post({"condition": {"executionIds": [execution, "x", execution]}})["body"])["items"]
    assert (again, unknown["error"]["code"]) == (answer | {"started": False}, "BAD_REQUEST")
    assert succeeds(world) and post({"executionId": execution})["statusCode"] == 409


def test_the_command(invocable, monkeypatch):
    world, execution = invocable
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    template = {"Resources": {}, "Outputs": {"StartFunction": {"Value": "start"}}}
    with mock_aws():
        boto3.client("cloudformation").create_stack(StackName="mine", TemplateBody=json.dumps(template))
        assert "no stack other" in bytesaw("retry", execution, "--stack", "other").err
        assert f"Attempt 2 of execution {execution} has started" in bytesaw("retry", execution, "--stack", "mine").out
        assert succeeds(world)
        again = bytesaw("retry", execution, "--stack", "mine")
    assert again.status == 2 and "has completed" in again.err
