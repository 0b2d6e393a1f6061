"""Events, and the envelope that EventBridge would put around them."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Event:
    source: str
    type: str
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
