"""The order in which runs' transactions became readable: positions from 1, with no gaps and no clock.

A position is taken only once the one before it has been. So a run never turns up behind one that a reader has seen,
however early it started.
"""

from itertools import count
from typing import Literal

from msgspec import Struct

from bytesaw.pipeline import layout, runs
from bytesaw.stored import Manifest, encode
from bytesaw.stores.base import Store


class _Position(Struct, frozen=True):
    run: str
    position: int
    version: Literal[1] = 1


def append(store: Store, manifest: Manifest) -> None:
    """Give a run whose pieces are in place the next position, unless it has one."""
    if not manifest.totals.transactions.announced:
        return
    run_id, following = manifest.run.id, latest(store) + 1
    claim = runs.find_sound(store, layout.feed_claim(run_id), _Position)
    if claim and _is_won(store, claim):
        return
    for position in count(following):
        entry = _Position(run_id, position)
        # The claim goes first, so that a retry can tell whether the position was won.
        store.write(layout.feed_claim(run_id), encode(entry))
        if store.create(layout.feed(position), encode(entry)) or _is_won(store, entry):
            return


def _is_won(store: Store, claim: _Position) -> bool:
    return runs.find_sound(store, layout.feed(claim.position), _Position) == claim


def latest(store: Store) -> int:
    return next(filter(None, map(layout.parse_feed, store.keys(layout.FEED))), 0)


def run_at(store: Store, position: int) -> str | None:
    """None if that run has been forgotten since. Its position stays taken."""
    entry = runs.find_sound(store, layout.feed(position), _Position)
    return entry.run if entry and runs.find_sound(store, layout.feed_claim(entry.run), _Position) == entry else None
