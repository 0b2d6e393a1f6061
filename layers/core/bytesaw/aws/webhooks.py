"""Sending from the stack.

    bus.send -> queue -> dispatch -> lanes -> send -> accepted, or the queue again after a delay, or the error queue

The lanes are the message groups of a FIFO queue, and Lambda gives a group to one invocation at a time. A
destination has as many as its `concurrency`, which caps its requests and keeps it out of the others' way.
"""

import asyncio
import math
import os
import time
from collections.abc import Sequence
from functools import cache, partial

import msgspec
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from msgspec.structs import replace

from bytesaw import checksum, ids, secrets
from bytesaw.api.links import with_api_urls
from bytesaw.aws import batches, drops, queues
from bytesaw.aws.environment import environment, output_store
from bytesaw.aws.observability import count, logger
from bytesaw.aws.secrets_manager import SecretsManager
from bytesaw.events import Json, now
from bytesaw.pipeline import layout
from bytesaw.stored import Placement, encode
from bytesaw.webhooks import body, request
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.message import UNHANDLED, Message, Undeliverable, back_off

_FIRST_DELAY = 90
_SECRET_SECONDS = 60
_SETTINGS_SECONDS = 10
_PAUSE_SECONDS = 20
_MOST_RECEIVES = 10  # after this many errors of our own, a message leaves its lane so that later ones can go
_LAST_RECEIVE = 10  # WebhookQueue's maxReceiveCount, after which SQS itself moves a message to the error queue


class _Variables(msgspec.Struct, frozen=True, rename="upper"):
    webhook_lanes: str
    webhook_errors: str
    api_url: str = ""


def _variables() -> _Variables:
    return msgspec.convert(dict(os.environ), _Variables)


@cache
def secrets_manager() -> SecretsManager:
    """One for the life of the function's process, so that its cache lasts from one invocation to the next."""
    return SecretsManager(_SECRET_SECONDS)


class Sender:
    """What one invocation leaves for the next: the settings, and open connections."""

    def __init__(self) -> None:
        self.runner = asyncio.Runner()  # a connection lasts only as long as its event loop
        self.client = cache(request.client)
        self._webhooks: Sequence[Webhook] = ()
        self._read_at = 0.0

    def webhooks(self, event: Json) -> Sequence[Webhook]:
        """Settings that are never older than the batch's messages. So a backlog shares one read."""
        queued_at = max(int(record["attributes"]["SentTimestamp"]) for record in event["Records"]) / 1000
        if self._read_at <= max(queued_at, (started := time.time()) - _SETTINGS_SECONDS):
            self._webhooks, self._read_at = drops.current_webhooks(), started
        return self._webhooks


@cache
def sender() -> Sender:
    return Sender()


def settings_for(event: Json) -> Sequence[Webhook]:
    """If they cannot be read, the batch fails. What that sends to the error queue is marked on its run first."""
    try:
        return sender().webhooks(event)
    except Exception:
        for record in map(SQSRecord, event["Records"]):
            if not batches.is_fifo(record) and int(record.attributes.approximate_receive_count) >= _LAST_RECEIVE:
                _mark_failed(queues.unpack(record.body), UNHANDLED)
        raise


def handle(record: SQSRecord, webhooks: Sequence[Webhook]) -> None:
    """Dispatches a record from the queue, or sends one from a lane."""
    message = queues.unpack(record.body)
    if not batches.is_fifo(record):
        dispatch(message, record.message_id, webhooks)
    elif int(record.attributes.approximate_receive_count) > _MOST_RECEIVES:
        give_up(message, UNHANDLED)
    else:
        send(message, webhooks)


def dispatch(message: Message, message_id: str, webhooks: Sequence[Webhook]) -> None:
    """Puts a new event in a lane of each destination that subscribes to it. A retry goes only to its destination."""
    if environment().state_machine_arn not in message.event.get("resources", ()):
        logger.warning("Ignored an event that this stack did not send")
        return
    if message.destination is None:
        subscribers = [webhook for webhook in webhooks if message.event["detail-type"] in webhook.events]
    else:
        subscribers = _named(message, webhooks)
    for webhook in subscribers:
        queues.client().send_message(
            QueueUrl=_variables().webhook_lanes,
            MessageBody=queues.pack(replace(message, destination=webhook.name)),
            MessageGroupId=f"{webhook.name}/{checksum.crc32(message.id.encode()) % webhook.concurrency}",
            MessageDeduplicationId=ids.digest(message_id, webhook.name),
        )
    if message.destination is None:
        _clear_mark(message)


def send(message: Message, webhooks: Sequence[Webhook]) -> None:
    for webhook in _named(message, webhooks):
        try:
            refusal = sender().runner.run(_post(message, webhook))
        except Undeliverable as error:
            give_up(message, str(error))
        else:
            if refusal:
                _retry(replace(message, attempts=message.attempts + 1), webhook, refusal)
            else:
                _clear_mark(message)


def _named(message: Message, webhooks: Sequence[Webhook]) -> list[Webhook]:
    found = [webhook for webhook in webhooks if webhook.name == message.destination]
    if not found:
        give_up(message, "the settings no longer have this webhook")
    return found


async def _post(message: Message, webhook: Webhook) -> request.Refusal | None:
    content = body.build(message.event, output_store(), _public)
    try:
        given = request.credentials(webhook, partial(secrets.fetch, manager=secrets_manager()))
    except secrets.SecretError as error:
        return request.Refusal(str(error).rstrip("."))
    return await request.post(sender().client(webhook), webhook, given, message.key, content)


def _public(event: Json) -> Json:
    """Without the resource that names the stack, and with the API's URLs if there is one."""
    own = shown = event["detail"]
    if base := _variables().api_url:
        shown = with_api_urls(event["detail-type"], own, base)
    urls = {old["url"]: new["url"] for old, new in zip(own["artifacts"], shown["artifacts"], strict=True)}
    resources = [urls.get(each, each) for each in event["resources"] if each != environment().state_machine_arn]
    return event | {"resources": resources, "detail": shown}


def _retry(message: Message, webhook: Webhook, refusal: request.Refusal) -> None:
    secrets_manager().clear_cache()  # the secret may have been rotated
    if message.attempts > webhook.retries:
        give_up(message, refusal.reason)
    else:
        first = _FIRST_DELAY if webhook.retry_delay is None else webhook.retry_delay
        delay = math.ceil(back_off(first, message.attempts, refusal.retry_after))
        queues.client().send_message(
            QueueUrl=environment().webhook_queue, MessageBody=queues.pack(message), DelaySeconds=delay
        )
        logger.info("Webhook will be retried", destination=webhook.name, key=message.key, reason=refusal.reason)
    if refusal.status == 429:
        # Holds the lane, or the events behind this one would spend their retries on the same answer.
        time.sleep(min(refusal.retry_after or 1, _PAUSE_SECONDS))


def give_up(message: Message, reason: str) -> None:
    failed = _mark_failed(message, reason)  # first, so that no replay can clear the mark before it is there
    queues.client().send_message(QueueUrl=_variables().webhook_errors, MessageBody=queues.pack(failed))
    logger.warning("Webhook failed", destination=message.destination, key=message.key, reason=reason)
    count("WebhooksFailed")


def _mark_failed(message: Message, reason: str) -> Message:
    failed = replace(message, reason=reason, failed_at=now())
    if mark := _mark(failed):
        output_store().write(mark, encode(failed))
    return failed


def _clear_mark(message: Message) -> None:
    if message.replay and (mark := _mark(message)):
        output_store().delete(mark)


def _mark(message: Message) -> str | None:
    """What tells the API that a run still owes this event, since the error queue cannot be searched."""
    if message.run_id is None:
        return None
    return layout.failed_webhook(message.run_id, Placement.IN_PLACE, message.destination or "ALL", message.id)
