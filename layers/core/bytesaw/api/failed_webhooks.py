"""The webhooks that the command line has kept because they failed, by run. A stack's are in its error queue."""

import sys
from collections import Counter
from collections.abc import Iterator

from bytesaw.errors import DamagedRecord
from bytesaw.pipeline import runs
from bytesaw.stores.base import Store
from bytesaw.webhooks.message import Message
from bytesaw.webhooks.outbox import FAILED

_REMEMBERED = 200_000
_executions: dict[str, str] = {}  # by key


def counts(store: Store) -> Counter[str | None]:
    """By execution id."""
    return Counter(_execution_of(store, key) for key in store.keys(FAILED))


def of_execution(store: Store, execution_id: str) -> Iterator[str]:
    return (key for key in store.keys(FAILED) if _execution_of(store, key) == execution_id)


def load(store: Store, key: str) -> Message | None:
    """None if it has been accepted since it was listed."""
    return runs.find_sound(store, key, Message)


def _execution_of(store: Store, key: str) -> str | None:
    """A key derives from its execution's id, so the answer never changes."""
    if key in _executions:
        return _executions[key]
    try:
        found = sys.intern(runs.read(store, key, Message).event["detail"]["fileExecutionId"])
    except (FileNotFoundError, DamagedRecord, PermissionError):
        return None
    if len(_executions) < _REMEMBERED:
        _executions[key] = found
    return found
