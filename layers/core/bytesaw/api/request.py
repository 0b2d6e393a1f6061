"""What an endpoint is given."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from bytesaw.api import failed_webhooks
from bytesaw.stores.base import Store


class ErrorQueue(Protocol):
    """Where a stack keeps its failed webhooks."""

    def count(self) -> int: ...

    def replay(self) -> int: ...


@dataclass(frozen=True)
class Request:
    store: Store
    base_url: str
    query: Mapping[str, str]
    can_retry: bool = False
    error_queue: ErrorQueue | None = None

    @cached_property
    def failed_webhook_counts(self) -> Counter[str | None]:
        """Counted once for a whole page of runs."""
        return failed_webhooks.counts(self.store)
