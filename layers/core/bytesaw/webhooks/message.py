"""An event on its way to one destination. It points to its artifact, and holds none of it."""

import random
from typing import Literal

from msgspec import Struct

from bytesaw import ids, limits
from bytesaw.events import Json

UNHANDLED = "the sender could not handle it: check the settings, and the function's log"


class Undeliverable(Exception):
    """Trying again will not help until someone changes something. The message is safe to show."""


class Message(Struct, frozen=True, kw_only=True, rename="camel"):
    version: Literal[1] = 1
    destination: str | None = None  # None until the settings have been read
    event: Json
    attempts: int = 0
    reason: str | None = None
    failed_at: str | None = None
    replay: str | None = None  # the replay that last took it, which must not take it twice

    @property
    def key(self) -> str:
        return str(self.event["detail"]["idempotencyKey"])

    @property
    def run_id(self) -> str | None:
        return ids.parse_execution_id(self.event["detail"]["fileExecutionId"])

    @property
    def id(self) -> str:
        """Unlike the key, it differs between two copies of a transaction, in one file or in two."""
        detail = self.event["detail"]
        return ids.idempotency_key(self.key, detail["fileExecutionId"], detail.get("transactionId"))


def back_off(first: float, attempts: int, asked: float = 0) -> float:
    """Seconds until the next try: doubled each time, jittered, and no less than the receiver asked for."""
    return float(min(max(first * 2 ** (attempts - 1), asked) * random.uniform(1, 1.25), limits.WEBHOOK_DELAY_SECONDS))
