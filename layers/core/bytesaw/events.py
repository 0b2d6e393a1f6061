"""Events: their types, the envelope that EventBridge would put around them, and how untyped JSON is written."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import orjson

Json = dict[str, Any]


class EventType(StrEnum):
    """Every event that bytesaw sends. Add a new one here, and webhooks can subscribe to it.

    A job's `events` makes those about its pieces. The steps in pipeline/steps make those about a whole file.
    """

    FRAGMENT_PROCESSED = "fragment.processed.v2"
    TRANSACTION_PROCESSED = "transaction.processed.v2"
    ACKNOWLEDGMENT_CREATED = "acknowledgment.created.v1"
    PIECE_PROCESSED = "piece.processed.v1"
    FILE_DELIVERED = "file.delivered.v2"
    FILE_PROCESSED = "file.processed.v2"
    FILE_FAILED = "file.failed.v2"


OUTCOME_TYPES = (EventType.FILE_PROCESSED, EventType.FILE_FAILED)  # an attempt's last event is one of these


@dataclass(frozen=True, slots=True)
class Event:
    source: str
    type: EventType
    detail: Json
    resources: tuple[str, ...] = ()

    def envelope(self) -> Json:
        return {
            "version": "0",
            "id": str(uuid.UUID(self.detail["idempotencyKey"])),
            "detail-type": self.type,
            "source": self.source,
            "account": "000000000000",
            "time": self.detail["processedAt"][:19] + "Z",
            "region": "local",
            "resources": self.resources,
            "detail": self.detail,
        }


Send = Callable[[Iterable[Event]], None]


def artifact(media_type: str, usage: str, model: str, url: str, size: int) -> Json:
    return {"artifactType": media_type, "usage": usage, "url": url, "sizeBytes": size, "model": model}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_json(value: object) -> bytes:
    """Writes an event, or the body of a webhook or an API response. Typed records use `stored.encode`."""
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        # orjson refuses an integer past 64 bits, and a sender's control number may be one.
        return orjson.dumps(_with_integers_as_digits(value))


def _with_integers_as_digits(value: object) -> object:
    if isinstance(value, dict):
        return {key: _with_integers_as_digits(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_integers_as_digits(each) for each in value]
    return orjson.Fragment(str(value)) if type(value) is int else value
