"""The webhooks that have failed, by run."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from bytesaw import ids
from bytesaw.errors import DamagedRecord
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Placement, Run
from bytesaw.stores.base import Store
from bytesaw.webhooks.message import Message
from bytesaw.webhooks.outbox import KEPT, UNSORTED

MOST_COUNTED = 1_000  # one listing from S3
_REMEMBERED = 200_000
_executions: dict[str, str] = {}  # by key


def count(store: Store, run: Run, unsorted: Counter[str | None]) -> int:
    own = _counted(store.keys(layout.failed_webhooks(run.id, run.placement)))
    return min(own + unsorted[ids.execution_id(run.id)], MOST_COUNTED)


def total(store: Store) -> int:
    """Of the command line's."""
    return _counted(chain(store.keys(KEPT), store.keys(UNSORTED)))


def counts(store: Store) -> Counter[str | None]:
    """By execution id, of those that the first release kept. Each must be read to tell."""
    return Counter(_execution_of(store, key) for key in _unsorted(store))


def of_run(store: Store, run: Run, start: str) -> Iterator[tuple[str, str]]:
    """Each one's place and key, from the place `start` on."""
    prefix = layout.failed_webhooks(run.id, run.placement)
    for key in store.keys(prefix, prefix + start if start else ""):
        yield key.removeprefix(prefix), key
    for key in _unsorted(store) if run.placement is Placement.STAGED else ():
        place = f"old/{key.removeprefix(UNSORTED)}"  # which sorts after any hex digit
        if place >= start and _execution_of(store, key) == ids.execution_id(run.id):
            yield place, key


def _unsorted(store: Store) -> Iterator[str]:
    return islice(store.keys(UNSORTED), MOST_COUNTED)


def _counted(keys: Iterator[str]) -> int:
    return sum(1 for _ in islice(keys, MOST_COUNTED))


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
