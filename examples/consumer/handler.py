"""An example consumer: loads each artifact once, and knows when it has all of a file.

Events come at least once and in any order, so a file's outcome may overtake its fragments. Every step
here can be repeated, and whichever event comes last completes the file. Needs only boto3.

There are no DynamoDB transactions: those that meet on one file's item would cancel each other.
"""

import hashlib
import json
import os
from typing import Any

import boto3
from botocore.exceptions import ClientError

Json = dict[str, Any]

OUTCOMES = ("file.processed.v2", "file.failed.v2")
COUNT = "seen_"  # starts the name of each count in a file's item


def handler(event: Json, context: object) -> Json:
    consumer = Consumer(os.environ["LEDGER_TABLE"], os.environ["WAREHOUSE_BUCKET"])
    failures = []
    for message in event["Records"]:
        try:
            consumer.take(json.loads(message["body"]))
        except ClientError as error:
            print(f"Message {message['messageId']} will be tried again: {code(error)}")
            failures.append({"itemIdentifier": message["messageId"]})
    return {"batchItemFailures": failures}


def code(error: ClientError) -> str:
    return error.response["Error"]["Code"]


class Consumer:
    def __init__(self, table: str, warehouse: str) -> None:
        self.ledger = boto3.resource("dynamodb").Table(table)
        self.s3 = boto3.client("s3")
        self.warehouse = warehouse

    def take(self, event: Json) -> None:
        detail = event["detail"]
        if event["detail-type"] in OUTCOMES:
            self.expect(detail, failed=event["detail-type"] == "file.failed.v2")
        else:
            self.load(detail)
            self.tally(detail)
        self.complete(detail["fileExecutionId"])

    def load(self, detail: Json) -> None:
        """Put your own load here. Keyed on idempotencyKey, it skips what a corrected resend repeats."""
        url = next(artifact["url"] for artifact in detail["artifacts"] if artifact["usage"] == "output")
        bucket, _, key = url.removeprefix("s3://").partition("/")
        body = self.s3.get_object(Bucket=bucket, Key=key)["Body"].read()
        try:
            self.s3.put_object(Bucket=self.warehouse, Key=detail["idempotencyKey"], Body=body, IfNoneMatch="*")
        except ClientError as error:
            if code(error) != "PreconditionFailed":
                raise

    def tally(self, detail: Json) -> None:
        """Counts an event once towards its own file, even if its idempotencyKey was loaded before.

        Adding to a set can be repeated. An item holds 400 KB, so a file has 256 sets: room for five million events.
        """
        file = detail["fileExecutionId"]
        place = [detail.get(name) for name in ("transactionId", "fragmentIndex", "pieceIndex")]
        digest = hashlib.sha256(json.dumps(place).encode()).hexdigest()
        count, member = COUNT + digest[:2], digest[2:18]
        item: Json = self.ledger.update_item(
            Key={"id": f"{file}/{count}"},
            UpdateExpression="ADD seen :member",
            ExpressionAttributeValues={":member": {member}},
            ReturnValues="ALL_NEW",
        )["Attributes"]
        size = {":size": len(item["seen"])}
        self.update_if(file, f"attribute_not_exists({count}) OR {count} < :size", f"SET {count} = :size", size)

    def expect(self, detail: Json, failed: bool) -> None:
        """Records how much there is to wait for. The highest attempt stands."""
        due = detail["totals"]["transactions"]["announced"] + detail["totals"]["pieces"]["announced"]
        self.update_if(
            detail["fileExecutionId"],
            "attribute_not_exists(attempt) OR attempt < :attempt",
            "SET attempt = :attempt, hasFaults = :failed, eventsDue = :due REMOVE hasEverything",
            {":attempt": detail["attempt"], ":failed": failed, ":due": due},
        )

    def complete(self, file: str) -> None:
        """Sets hasEverything once an attempt. A stream on the table can start whatever comes next."""
        item: Json = self.ledger.get_item(Key={"id": file}, ConsistentRead=True)["Item"]
        seen = sum(value for name, value in item.items() if name.startswith(COUNT))
        if self.update_if(
            file,
            "attribute_not_exists(hasEverything) AND eventsDue <= :seen",
            "SET hasEverything = :yes",
            {":yes": True, ":seen": seen},
        ):
            print(f"Everything that was announced for {file} is loaded.")

    def update_if(self, file: str, condition: str, update: str, values: Json) -> bool:
        try:
            self.ledger.update_item(
                Key={"id": file},
                ConditionExpression=condition,
                UpdateExpression=update,
                ExpressionAttributeValues=values,
            )
        except ClientError as error:
            if code(error) != "ConditionalCheckFailedException":
                raise
            return False
        return True
