"""The example consumer, given real runs' events in the worst orders that EventBridge allows."""

import copy
import json
import random

import boto3
import pytest
from botocore.client import BaseClient
from botocore.exceptions import ClientError

from examples.consumer import handler as consumer
from tests.aws.cloud import account
from tests.aws.inventory import inventory


@pytest.fixture
def cloud(monkeypatch):
    with account(monkeypatch) as cloud:
        boto3.client("s3").create_bucket(Bucket="warehouse")
        boto3.client("s3").put_bucket_versioning(Bucket="warehouse", VersioningConfiguration={"Status": "Enabled"})
        boto3.client("dynamodb").create_table(
            TableName="ledger",
            KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )
        monkeypatch.setenv("LEDGER_TABLE", "ledger")
        monkeypatch.setenv("WAREHOUSE_BUCKET", "warehouse")
        yield cloud


def deliver(*events):
    records = [{"messageId": str(n), "body": json.dumps(event)} for n, event in enumerate(events)]
    return consumer.handler({"Records": records}, None)["batchItemFailures"]


def status(event):
    ledger = boto3.resource("dynamodb").Table("ledger")
    return ledger.get_item(Key={"id": event["detail"]["fileExecutionId"]})["Item"]


def loads():
    return len(boto3.client("s3").list_object_versions(Bucket="warehouse")["Versions"])


@pytest.mark.parametrize("last", [0, 2, -1])
def test_a_file_is_complete_only_with_its_last_event(cloud, last):
    events = cloud.run("a.edi", inventory(1700))
    straggler = events.pop(last)
    assert deliver(*random.Random(last).sample(events * 2, 2 * len(events))) == []
    assert "hasEverything" not in status(straggler)
    deliver(straggler, straggler)
    assert status(straggler)["hasEverything"]
    assert loads() == 4


def test_a_corrected_resend_completes_and_loads_only_what_is_new(cloud):
    damaged = cloud.run("a.edi", inventory(3, 4, miscount=1))
    deliver(*damaged)
    assert status(damaged[0])["hasEverything"] and status(damaged[0])["hasFaults"]
    assert loads() == 2

    corrected = cloud.run("a.edi", inventory(3, 4))
    deliver(*reversed(corrected))
    assert status(corrected[0])["hasEverything"] and not status(corrected[0])["hasFaults"]
    assert loads() == 4


def test_the_highest_attempt_stands(cloud):
    *pieces, second = cloud.run("a.edi", inventory(1))
    first = copy.deepcopy(second) | {"detail-type": "file.failed.v2"}
    for tally in first["detail"]["totals"].values():
        tally["announced"] = 0
    second["detail"]["attempt"] = 2

    deliver(first, second, first)
    assert "hasEverything" not in status(second)
    deliver(*pieces)
    assert status(second)["hasEverything"] and not status(second)["hasFaults"]


def test_a_failed_load_is_handed_back_and_not_counted(cloud):
    lost, *others = cloud.run("a.edi", inventory(1))
    for artifact in lost["detail"]["artifacts"]:
        artifact["url"] += ".missing"
    assert deliver(lost, *others) == [{"itemIdentifier": "0"}]
    assert "hasEverything" not in status(lost)


def test_two_transactions_with_one_key_are_loaded_once_and_both_counted(cloud):
    cloud.configure("bytesaw.yaml", "routes: [{match: '*', job: fragment, duplicates: allow}]")
    *announced, outcome = cloud.run("a.edi", inventory(2) * 2)
    assert (len(announced), len({event["detail"]["idempotencyKey"] for event in announced})) == (4, 2)
    deliver(outcome, *announced[1:])
    assert "hasEverything" not in status(outcome)
    deliver(announced[0])
    assert status(outcome)["hasEverything"]
    assert loads() == 2


def test_a_flat_file_is_complete_with_its_last_piece(cloud):
    cloud.configure("bytesaw.yaml", "routes: [{match: '*', job: split, records: 1}]")
    # Enough that some share a set.
    straggler, *others = cloud.run("a.txt", b"row\n" * 40)
    deliver(*others)
    assert "hasEverything" not in status(straggler)
    deliver(straggler)
    assert status(straggler)["hasEverything"]
    assert loads() == 40


def test_no_event_is_handed_back_while_another_is_writing_to_its_files_item(cloud, monkeypatch):
    """DynamoDB then cancels a transaction, and takes plain writes in turn. moto does neither."""
    events, call = cloud.run("a.edi", inventory(2)), BaseClient._make_api_call

    def busy(client, operation, arguments):
        if operation.startswith("Transact"):
            raise ClientError({"Error": {"Code": "TransactionCanceledException"}}, operation)
        return call(client, operation, arguments)

    monkeypatch.setattr(BaseClient, "_make_api_call", busy)
    assert deliver(*events) == []
    assert status(events[0])["hasEverything"]
