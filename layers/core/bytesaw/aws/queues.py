"""Parcels in the stack's SQS queues, and the error queue as the command line sees it."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import boto3
import msgspec
from msgspec.structs import replace

from bytesaw.webhooks.message import Message

if TYPE_CHECKING:
    from mypy_boto3_sqs import SQSClient

_HIDDEN_SECONDS = 600
_BATCH = 10


@cache
def client() -> "SQSClient":
    return boto3.client("sqs")


def pack(parcel: Message) -> str:
    # ASCII, because SQS refuses some characters that a file's name may hold.
    return json.dumps(msgspec.to_builtins(parcel), separators=(",", ":"))


def unpack(body: str) -> Message:
    """A message is a parcel, or a bare event as the rule left it."""
    message = json.loads(body)
    return Message(event=message) if "detail-type" in message else msgspec.convert(message, Message)


class ErrorQueue:
    def __init__(self, errors_url: str, queue_url: str) -> None:
        self._errors, self._queue = errors_url, queue_url

    def failed(self, destination: str | None = None) -> Iterator[Message]:
        with self._held() as handles:
            for _, parcel in self._receive(handles):
                if destination in (None, parcel.destination):
                    yield parcel

    def replay(self, destination: str | None = None) -> int:
        """Hands parcels back to the sender, each with all of its retries."""
        token, count = uuid.uuid4().hex, 0
        with self._held() as handles:
            for message_id, parcel in self._receive(handles):
                if parcel.replay != token and destination in (None, parcel.destination):
                    fresh = replace(parcel, attempts=0, reason=None, failed_at=None, replay=token)
                    client().send_message(QueueUrl=self._queue, MessageBody=pack(fresh))
                    client().delete_message(QueueUrl=self._errors, ReceiptHandle=handles.pop(message_id))
                    count += 1
        return count

    def _receive(self, handles: dict[str, str]) -> Iterator[tuple[str, Message]]:
        """Each message once. SQS has no listing, so each is hidden until the end."""
        while True:
            messages = client().receive_message(
                QueueUrl=self._errors, MaxNumberOfMessages=_BATCH, WaitTimeSeconds=1, VisibilityTimeout=_HIDDEN_SECONDS
            )
            if not messages.get("Messages"):
                return
            new = [message for message in messages["Messages"] if message["MessageId"] not in handles]
            handles.update((message["MessageId"], message["ReceiptHandle"]) for message in messages["Messages"])
            yield from ((message["MessageId"], unpack(message["Body"])) for message in new)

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
