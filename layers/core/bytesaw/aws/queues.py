"""Messages in the stack's SQS queues, and the error queue as the command line and the API see it."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import boto3
import msgspec
from msgspec.structs import replace

from bytesaw.aws import stacks
from bytesaw.events import Json
from bytesaw.webhooks.message import Message

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient

_HIDDEN_SECONDS = 600
_BATCH = 10


@cache
def client() -> "SQSClient":
    return boto3.client("sqs")


def pack(message: Message) -> str:
    # SQS refuses some characters that a file's name may hold, and only json can escape all but ASCII.
    return json.dumps(msgspec.to_builtins(message), separators=(",", ":"))


def unpack(body: str) -> Message:
    """The body is a packed message, or a bare event that an earlier release's EventBridge rule queued."""
    fields = json.loads(body)
    return Message(event=fields) if "detail-type" in fields else msgspec.convert(fields, Message)


def send_events(url: str, events: list[Json]) -> None:
    """At most ten. SQS answers 200 when it refuses some: on its own, each of those is retried or raises."""
    bodies = [pack(Message(event=event)) for event in events]
    answer = client().send_message_batch(
        QueueUrl=url, Entries=[{"Id": str(number), "MessageBody": body} for number, body in enumerate(bodies)]
    )
    for refused in answer.get("Failed", ()):
        client().send_message(QueueUrl=url, MessageBody=bodies[int(refused["Id"])])


class ErrorQueue:
    def __init__(self, errors_url: str, queue_url: str) -> None:
        self._errors, self._queue = errors_url, queue_url

    @classmethod
    def of_stack(cls, stack: str) -> "ErrorQueue":
        return cls(*stacks.outputs(stack, "WebhookErrors", "WebhookQueue"))

    def count(self) -> int:
        answer = client().get_queue_attributes(QueueUrl=self._errors, AttributeNames=["ApproximateNumberOfMessages"])
        return int(answer["Attributes"]["ApproximateNumberOfMessages"])

    def failed(self, destination: str | None = None) -> Iterator[Message]:
        with self._held() as handles:
            for _, message in self._receive(handles):
                if destination in (None, message.destination):
                    yield message

    def replay(self, destination: str | None = None) -> int:
        """Hands messages back to the sender, each with all of its retries."""
        token, count = uuid.uuid4().hex, 0
        with self._held() as handles:
            for message_id, message in self._receive(handles):
                if message.replay != token and destination in (None, message.destination):
                    fresh = replace(message, attempts=0, reason=None, failed_at=None, replay=token)
                    client().send_message(QueueUrl=self._queue, MessageBody=pack(fresh))
                    client().delete_message(QueueUrl=self._errors, ReceiptHandle=handles.pop(message_id))
                    count += 1
        return count

    def _receive(self, handles: dict[str, str]) -> Iterator[tuple[str, Message]]:
        """Each message once. SQS has no listing, so each is hidden until the end."""
        while True:
            response = client().receive_message(
                QueueUrl=self._errors, MaxNumberOfMessages=_BATCH, WaitTimeSeconds=1, VisibilityTimeout=_HIDDEN_SECONDS
            )
            if not (records := response.get("Messages")):
                return
            new = [record for record in records if record["MessageId"] not in handles]
            handles.update((record["MessageId"], record["ReceiptHandle"]) for record in records)
            yield from ((record["MessageId"], unpack(record["Body"])) for record in new)

    @contextmanager
    def _held(self) -> Iterator[dict[str, str]]:
        """Receipt handles by message id. Those that are left at the end become visible again."""
        handles: dict[str, str] = {}
        try:
            yield handles
        finally:
            left = list(handles.values())
            for start in range(0, len(left), _BATCH):
                client().change_message_visibility_batch(
                    QueueUrl=self._errors,
                    Entries=[
                        {"Id": str(number), "ReceiptHandle": handle, "VisibilityTimeout": 0}
                        for number, handle in enumerate(left[start : start + _BATCH])
                    ],
                )
