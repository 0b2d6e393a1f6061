"""Files dropped in the deployed stack, with the functions' roles enforced."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from scripts import emulator
from tests.aws.inventory import error_of, inventory, kinds

pytestmark = pytest.mark.stack


def artifacts(events, read):
    """Every announced artifact's bytes, by transaction, fragment and usage."""
    found = {}
    for detail in (event["detail"] for event in events if "transactionId" in event["detail"]):
        control = detail["x12"]["metadata"]["transaction"]["controlNumber"]
        for artifact in detail["artifacts"]:
            body = found[control, detail.get("fragmentIndex"), artifact["usage"]] = read(artifact["url"])
            assert len(body) == artifact["sizeBytes"]
    return found


def test_a_real_846_gives_the_same_bytes_as_the_cli(stack, shared, tmp_path):
    source = shared / "corpus" / "Stedi-Demos+read-edi-demo" / "input-846.edi"
    events = stack.run(source.name, source.read_bytes())
    assert events[-1]["detail-type"] == "file.processed.v2"
    deployed = artifacts(events, stack.read)
    fragments = [deployed[key] for key in sorted(key for key in deployed if key[1] is not None)]
    assert [len(json.loads(body)["item_identification_LIN_loop"]) for body in fragments] == [800, 800, 419]
    assert not any(b"x-unmapped" in body for body in deployed.values())

    log = tmp_path / "events.jsonl"
    cli = Path(sys.executable).with_name("bytesaw")
    subprocess.run([cli, "fragment", source, tmp_path / "out", "--events", log], check=True)
    local = map(json.loads, log.read_text().splitlines())
    assert deployed == artifacts(local, lambda url: Path(url2pathname(urlsplit(url).path)).read_bytes())


def test_an_awkward_key_goes_through(stack):
    events = stack.run("in box/café +%20?#.edi", inventory(2))
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 1, "file.processed": 1}


@pytest.mark.parametrize(
    "body", [b"", inventory(900)[:-200], b"sku,quantity\nPRIVATE,9\n"], ids=["empty", "truncated", "not X12"]
)
def test_a_bad_file_announces_only_its_located_failure(stack, body):
    message = error_of(stack.run("bad.edi", body))
    assert "byte " in message
    assert "PRIVATE" not in message


def test_what_is_held_back_is_neither_announced_nor_left_in_the_bucket(stack):
    stack.configure({"bytesaw.yaml": b"routes: [{match: '*', job: fragment, range_size: 1000}]"})
    events = stack.run("half.edi", inventory(2, 1700, miscount=1))
    assert kinds(events) == {"transaction.processed": 1, "fragment.processed": 1, "file.failed": 1}
    assert events[-1]["detail"]["totals"]["pieces"] == {"announced": 1, "heldBack": 3}

    bucket = stack.outputs["OutputBucket"]
    prefix = json.loads(stack.read(events[-1]["detail"]["manifestUrl"]))["run"]["prefix"]
    left = stack.s3.list_objects_v2(Bucket=bucket, Prefix=prefix)["Contents"]
    announced = {artifact["url"] for event in events[:-1] for artifact in event["detail"]["artifacts"]}
    assert {f"s3://{bucket}/{piece['Key']}" for piece in left} == announced


def test_settings_apply_without_a_redeploy(stack):
    stack.configure({"bytesaw.yaml": b"routes: [{match: 'acme/*', job: fragment, batch_size: 2}]"})
    assert kinds(stack.run("acme/a.edi", inventory(5)))["fragment.processed"] == 3
    assert "No route" in error_of(stack.run("other/a.edi", inventory(5)))


def test_a_guide_is_read_from_the_settings_bucket(stack):
    settings = b"""
guides: [{id: ours, file: ./guides/ours.yaml}]
routes: [{match: '*', job: fragment, guide: ours}]
"""
    stack.configure({"bytesaw.yaml": settings})
    assert "guides/ours.yaml" in error_of(stack.run("guided.edi", inventory(1)))

    [guide] = (emulator.ROOT / "layers").rglob("846*.yaml")
    stack.configure({"bytesaw.yaml": settings, "guides/ours.yaml": guide.read_bytes()})
    first, *_ = stack.run("guided.edi", inventory(1))
    assert first["detail"]["x12"]["transactionSetting"]["guideId"] == "ours"


def test_a_stopped_execution_ends_in_file_failed(own_stack):
    """The emulator goes on retrying a stopped task and fails it a minute later, which a later test would hear."""
    stack = own_stack
    # A notification for a file that is gone: the scan fails, and the emulator retries it for a while.
    event = json.loads((emulator.ROOT / "events" / "start.json").read_text())
    event["detail"]["bucket"]["name"] = stack.outputs["InputBucket"]
    event["detail"]["object"]["key"] = "gone.edi"
    functions, start = stack.client("lambda"), stack.outputs["StartFunction"]
    run_id = json.load(functions.invoke(FunctionName=start, Payload=json.dumps(event))["Payload"])["runId"]
    emulator.wait_for(lambda: "gone.edi was replaced" in stack.logs(), "the scan to fail")

    execution = stack.outputs["StateMachine"].replace(":stateMachine:", ":execution:")
    stack.client("stepfunctions").stop_execution(executionArn=f"{execution}:{run_id}-1")
    assert "was stopped. Last error: gone.edi was replaced" in error_of(stack.collect("gone.edi"))


def test_logs_and_metrics_hold_no_record_contents(stack):
    stack.run("private.edi", inventory(2, 2, miscount=1))
    emulator.wait_for(lambda: '"RunsFailed"' in stack.logs(), "the metric")
    assert "PRIVATE" not in stack.logs()


def test_an_existing_bucket_prefix_bus_key_and_boundary_can_be_used(stack):
    stack.s3.create_bucket(Bucket="company")
    stack.s3.put_bucket_notification_configuration(
        Bucket="company", NotificationConfiguration={"EventBridgeConfiguration": {}}
    )
    stack.client("events").create_event_bus(Name="company")
    stack.subscribe("company")
    parameters = {"InputBucketName": "company", "InputPrefix": "edi/", "EventBusName": "company"}
    key = stack.client("kms").create_key()["KeyMetadata"]["Arn"]
    allow = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    boundary = stack.client("iam").create_policy(PolicyName="company", PolicyDocument=json.dumps(allow))["Policy"]
    parameters |= {"KmsKeyArn": key, "PermissionsBoundaryArn": boundary["Arn"], "AlarmEmail": "ops@example.invalid"}
    parameters |= {"DeliverSubnetIds": "subnet-0a,subnet-0b", "DeliverSecurityGroupIds": "sg-0a"}
    outputs = stack.deploy(stack.template, "second", **parameters)
    queue = stack.sqs.get_queue_attributes(QueueUrl=outputs["DeadLetters"], AttributeNames=["All"])
    assert queue["Attributes"]["KmsMasterKeyId"] == key
    [subscription] = stack.client("sns").list_subscriptions_by_topic(TopicArn=outputs["AlarmTopic"])["Subscriptions"]
    assert subscription["Endpoint"] == "ops@example.invalid"
    assert (outputs["InputBucket"], outputs["EventBusName"]) == ("company", "company")

    for key in ("payroll/outside.edi", "edi/inside.edi"):
        stack.s3.put_object(Bucket="company", Key=key, Body=inventory(1))
    assert kinds(stack.collect("inside.edi"))["file.processed"] == 1
    started = stack.s3.list_objects_v2(Bucket=outputs["OutputBucket"], Prefix=".bytesaw/index/started/")
    assert len(started["Contents"]) == 1


def test_the_example_consumer_gets_everything_through_its_rule(stack):
    parameters = {name: stack.outputs[name] for name in ("EventBusName", "OutputBucket")}
    outputs = stack.deploy(emulator.ROOT / "examples" / "consumer" / "template.yaml", "consumer", **parameters)
    key = {"id": {"S": stack.run("consumed.edi", inventory(900))[-1]["detail"]["fileExecutionId"]}}
    ledger = stack.client("dynamodb")
    emulator.wait_for(
        lambda: "hasEverything" in ledger.get_item(TableName=outputs["Ledger"], Key=key).get("Item", {}),
        "the consumer to have everything",
        60,
    )
    assert len(stack.s3.list_objects_v2(Bucket=outputs["Warehouse"])["Contents"]) == 3
    stack.client("cloudformation").delete_stack(StackName="consumer")
