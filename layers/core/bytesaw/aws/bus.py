"""Sends events to EventBridge, or raises.

PutEvents answers 200 when some entries failed, and when the bus does not exist. Both are checked here.
"""

import random
import time
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config

from bytesaw import limits
from bytesaw.aws.environment import environment
from bytesaw.aws.failures import ServiceError
from bytesaw.events import Event, to_json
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
    with InFlight[None](IN_FLIGHT) as requests:
        for number, batch in enumerate(_batches(_entry(event, bus) for event in events)):
            if number == 0:
                _require(bus)
            requests.start(partial(_put, batch))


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


def _put(entries: list["Entry"]) -> None:
    for attempt in range(_ATTEMPTS):
        if attempt:
            time.sleep(random.uniform(0, 0.1 * 2**attempt))
        results = client().put_events(Entries=entries)["Entries"]
        entries = [entry for entry, result in zip(entries, results, strict=True) if result.get("ErrorCode")]
        if not entries:
            return
        codes = {result["ErrorCode"] for result in results if result.get("ErrorCode")}
        if not codes <= _TRANSIENT:
            break
    raise ServiceError(f"EventBridge refused {len(entries)} event(s): {', '.join(sorted(codes))}.")
