"""The webhooks that the command line has kept because they failed, by run. A stack's are in its error queue."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from bytesaw.errors import DamagedRecord
from bytesaw.pipeline import runs
from bytesaw.stores.base import Store
from bytesaw.webhooks.message import Message
from bytesaw.webhooks.outbox import _FAILED

_REMEMBERED = 200_000


def counts(store: Store) -> Counter[str | None]:
    """By execution id."""
    return Counter(_execution_of(store, key) for key in store.keys(_FAILED))


def of_execution(store: Store, execution_id: str) -> Iterator[str]:
    return (key for key in store.keys(_FAILED) if _execution_of(store, key) == execution_id)


def load(store: Store, key: str) -> Message | None:
    """None if it has been accepted since it was listed."""
    return runs.find_sound(store, key, Message)


def _execution_of(store: Store, key: str) -> str | None:
    try:
        return _read_execution(store, key)
    except (FileNotFoundError, DamagedRecord, PermissionError):
        return None


@lru_cache(_REMEMBERED)
def _read_execution(store: Store, key: str) -> str:
    """A key derives from its execution's id, so the answer never changes."""
    return str(runs.read(store, key, Message).event["detail"]["fileExecutionId"])
