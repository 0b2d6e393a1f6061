"""Sending from the stack.

    bus -> queue -> dispatch -> lanes -> send -> accepted, or the queue again after a delay, or the error queue

The lanes are the message groups of a FIFO queue, and Lambda gives a group to one invocation at a time. A
destination has as many as its `concurrency`, which caps its requests and keeps it out of the others' way.
"""

import asyncio
import math
import os
import time
from collections.abc import Sequence
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from bytesaw import checksum, ids
from bytesaw.api.links import with_api_urls
from bytesaw.aws import queues
from bytesaw.aws.environment import environment, output_store
from bytesaw.aws.observability import count, logger
from bytesaw.events import Json, now
from bytesaw.secrets import SecretError
from bytesaw.webhooks import body, request
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.message import Message, Undeliverable, back_off

_FIRST_DELAY = 90
_SECRET_SECONDS = 60
_PAUSE_SECONDS = 20


class _Variables(msgspec.Struct, frozen=True, rename="upper"):
    webhook_queue: str
    webhook_lanes: str
    webhook_errors: str
    api_url: str = ""


def _variables() -> _Variables:
    return msgspec.convert(dict(os.environ), _Variables)


def dispatch(parcel: Message, message_id: str, webhooks: Sequence[Webhook]) -> None:
    """Puts a new event in a lane of each destination that takes it, and a retry in one of its own."""
    if environment().state_machine_arn not in parcel.event.get("resources", ()):
        logger.warning("Ignored an event that this stack did not send")
        return
    if parcel.destination is None:
        takers = [webhook for webhook in webhooks if parcel.event["detail-type"] in webhook.events]
    else:
        takers = _named(parcel, webhooks)
    for webhook in takers:
        queues.client().send_message(
            QueueUrl=_variables().webhook_lanes,
            MessageBody=queues.pack(replace(parcel, destination=webhook.name)),
            MessageGroupId=f"{webhook.name}/{checksum.crc32(parcel.id.encode()) % webhook.concurrency}",
            MessageDeduplicationId=ids.digest(message_id, webhook.name),
        )


def send(parcel: Message, webhooks: Sequence[Webhook]) -> None:
    for webhook in _named(parcel, webhooks):
        try:
            refusal = asyncio.run(_post(parcel, webhook))
        except Undeliverable as error:
            give_up(parcel, str(error))
        else:
            if refusal:
                _retry(replace(parcel, attempts=parcel.attempts + 1), webhook, refusal)


def _named(parcel: Message, webhooks: Sequence[Webhook]) -> list[Webhook]:
    found = [webhook for webhook in webhooks if webhook.name == parcel.destination]
    if not found:
        give_up(parcel, "the settings no longer have this webhook")
    return found


async def _post(parcel: Message, webhook: Webhook) -> request.Refusal | None:
    content = body.build(parcel.event, output_store(), _public)
    try:
        given = _credentials(webhook, time.monotonic() // _SECRET_SECONDS)
    except SecretError as error:
        return request.Refusal(str(error).rstrip("."))
    async with request.client(webhook) as http:
        return await request.post(http, webhook, given, parcel.key, content)


@lru_cache(maxsize=64)
def _credentials(webhook: Webhook, period: float) -> request.Credentials:
    return request.credentials(webhook)


def _public(event: Json) -> Json:
    """Without the resource that the rule matched on, and with the API's URLs if there is one."""
    own = shown = event["detail"]
    if base := _variables().api_url:
        shown = with_api_urls(event["detail-type"], own, base)
    urls = {old["url"]: new["url"] for old, new in zip(own["artifacts"], shown["artifacts"], strict=True)}
    resources = [urls.get(each, each) for each in event["resources"] if each != environment().state_machine_arn]
    return event | {"resources": resources, "detail": shown}


def _retry(parcel: Message, webhook: Webhook, refusal: request.Refusal) -> None:
    _credentials.cache_clear()  # the secret may have been rotated
    if parcel.attempts > webhook.retries:
        give_up(parcel, refusal.reason)
    else:
        first = _FIRST_DELAY if webhook.retry_delay is None else webhook.retry_delay
        delay = math.ceil(back_off(first, parcel.attempts, refusal.retry_after))
        queues.client().send_message(
            QueueUrl=_variables().webhook_queue, MessageBody=queues.pack(parcel), DelaySeconds=delay
        )
        logger.info("Webhook will be retried", destination=webhook.name, key=parcel.key, reason=refusal.reason)
    if refusal.status == 429:
        # Holds the lane, or the events behind this one would spend their retries on the same answer.
        time.sleep(min(refusal.retry_after or 1, _PAUSE_SECONDS))


def give_up(parcel: Message, reason: str) -> None:
    failed = replace(parcel, reason=reason, failed_at=now())
    queues.client().send_message(QueueUrl=_variables().webhook_errors, MessageBody=queues.pack(failed))
    logger.warning("Webhook failed", destination=parcel.destination, key=parcel.key, reason=reason)
    count("WebhooksFailed")
