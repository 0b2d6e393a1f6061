"""Sends events to EventBridge and, if the settings have a webhook, to the webhooks' queue. Or raises.

PutEvents answers 200 when some entries failed, and when the bus does not exist. Both are checked here.
"""

import json
import random
import time
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config

from bytesaw import limits
from bytesaw.aws import drops, queues
from bytesaw.aws.environment import environment
from bytesaw.aws.failures import ServiceError
from bytesaw.errors import UsageError
from bytesaw.events import Event, Json, now, to_json
from bytesaw.overlap import InFlight

if TYPE_CHECKING:
    from mypy_boto3_events import EventBridgeClient
    from mypy_boto3_events.type_defs import PutEventsRequestEntryTypeDef as Entry

IN_FLIGHT = 4  # times the Publish Map's concurrency, this is near the smallest Regions' quota
_ATTEMPTS = 6
_TRANSIENT = {"InternalFailure", "InternalException", "ThrottlingException"}


@cache
def client() -> "EventBridgeClient":
    return boto3.client("events", config=Config(retries={"mode": "standard", "max_attempts": 8}))


def send(events: Iterable[Event]) -> None:
    bus = environment().event_bus
    with InFlight[object](IN_FLIGHT) as requests:
        for number, batch in enumerate(_batches(_entry(event, bus) for event in events)):
            if number == 0:
                _require(bus)
                put = _put
                if _may_have_webhooks():
                    queues.client()  # making one is not safe in threads
                    put = _put_and_queue
            requests.start(partial(put, batch))


def _may_have_webhooks() -> bool:
    try:
        return bool(drops.current_webhooks())
    except UsageError:
        return True  # the events wait in the queue until the settings are mended


def _require(bus: str) -> None:
    try:
        client().describe_event_bus(Name=bus)
    except client().exceptions.ResourceNotFoundException:
        raise ServiceError(f"The event bus {bus} does not exist. Create it, or change EventBusName.") from None


def _entry(event: Event, bus: str) -> "Entry":
    return {
        "EventBusName": bus,
        "Source": event.source,
        "DetailType": event.type,
        "Detail": to_json(event.detail).decode(),
        # The ARN lets a rule on a shared bus tell this stack's events from another's.
        "Resources": [*event.resources, environment().state_machine_arn],
    }


def _batches(entries: Iterable["Entry"]) -> Iterator[list["Entry"]]:
    batch: list[Entry] = []
    total = 0
    for entry in entries:
        # A little more than EventBridge counts, which is only the values.
        size = len(to_json(entry))
        if batch and (len(batch) == limits.PUT_EVENTS_ENTRIES or total + size > limits.PUT_EVENTS_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(entry)
        total += size
    if batch:
        yield batch


def _put_and_queue(entries: list["Entry"]) -> list[str]:
    event_ids = _put(entries)
    queues.send_events(environment().webhook_queue, list(map(_as_on_the_bus, entries, event_ids)))
    return event_ids


def _as_on_the_bus(entry: "Entry", event_id: str) -> Json:
    region, account = environment().state_machine_arn.split(":")[3:5]
    return {
        "version": "0",
        "id": event_id,
        "detail-type": entry["DetailType"],
        "source": entry["Source"],
        "account": account,
        "time": now()[:19] + "Z",
        "region": region,
        "resources": entry["Resources"],
        "detail": json.loads(entry["Detail"]),
    }


def _put(entries: list["Entry"]) -> list[str]:
    """Gives the id that the bus gave each."""
    event_ids, left = [""] * len(entries), list(range(len(entries)))
    for attempt in range(_ATTEMPTS):
        if attempt:
            time.sleep(random.uniform(0, 0.1 * 2**attempt))
        results = client().put_events(Entries=[entries[number] for number in left])["Entries"]
        for number, result in zip(left, results, strict=True):
            event_ids[number] = result.get("EventId", "")
        left = [number for number, result in zip(left, results, strict=True) if result.get("ErrorCode")]
        if not left:
            return event_ids
        codes = {result["ErrorCode"] for result in results if result.get("ErrorCode")}
        if not codes <= _TRANSIENT:
            break
    raise ServiceError(f"EventBridge refused {len(left)} event(s): {', '.join(sorted(codes))}.")
