"""An example consumer: loads each artifact once, and knows when it has all of a file.

Events come at least once and in any order, so a file's outcome may overtake its fragments. Every step
here can be repeated, and whichever event comes last completes the file. Needs only boto3.
"""

import json
import os
from typing import Any

import boto3
from botocore.exceptions import ClientError

Json = dict[str, Any]

COUNTERS = {"transaction.processed.v2": "transactionsSeen", "fragment.processed.v2": "piecesSeen"}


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
        if counter := COUNTERS.get(event["detail-type"]):
            self.load(detail)
            self.tally(detail, counter)
        else:
            self.expect(detail, failed=event["detail-type"] == "file.failed.v2")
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

    def tally(self, detail: Json, counter: str) -> None:
        """Counts an event once towards its own file, even if another file had already loaded it."""
        file = detail["fileExecutionId"]
        seen = {"id": f"{file}/{detail['transactionId']}/{detail.get('fragmentIndex', 'transaction')}"}
        try:
            self.ledger.meta.client.transact_write_items(
                TransactItems=[
                    {
                        "Put": {
                            "TableName": self.ledger.name,
                            "Item": seen,
                            "ConditionExpression": "attribute_not_exists(id)",
                        }
                    },
                    {
                        "Update": {
                            "TableName": self.ledger.name,
                            "Key": {"id": file},
                            "UpdateExpression": f"ADD {counter} :one",
                            "ExpressionAttributeValues": {":one": 1},
                        }
                    },
                ]
            )
        except ClientError:
            if "Item" not in self.ledger.get_item(Key=seen, ConsistentRead=True):
                raise

    def expect(self, detail: Json, failed: bool) -> None:
        """Records how much there is to wait for. The highest attempt stands."""
        self.update_if(
            detail["fileExecutionId"],
            "attribute_not_exists(attempt) OR attempt < :attempt",
            "SET attempt = :attempt, hasFaults = :failed, "
            "transactionsDue = :transactions, piecesDue = :pieces, "
            "transactionsSeen = if_not_exists(transactionsSeen, :zero), "
            "piecesSeen = if_not_exists(piecesSeen, :zero) REMOVE hasEverything",
            {
                ":attempt": detail["attempt"],
                ":failed": failed,
                ":transactions": detail["totals"]["transactions"]["announced"],
                ":pieces": detail["totals"]["pieces"]["announced"],
                ":zero": 0,
            },
        )

    def complete(self, file: str) -> None:
        """Sets hasEverything once an attempt. A stream on the table can start whatever comes next."""
        if self.update_if(
            file,
            "attribute_not_exists(hasEverything) AND transactionsSeen >= transactionsDue AND piecesSeen >= piecesDue",
            "SET hasEverything = :yes",
            {":yes": True},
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
