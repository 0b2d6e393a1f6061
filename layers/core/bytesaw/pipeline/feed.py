"""The order in which runs' transactions became readable: positions from 1, with no gaps and no clock.

A position is taken only once the one before it has been. So a run never turns up behind one that a reader has seen,
however early it started.
"""

from typing import Literal

from msgspec import Struct

from bytesaw.pipeline import layout, runs
from bytesaw.records import Manifest, encode
from bytesaw.storage.base import Store


class _Place(Struct, frozen=True):
    run: str
    position: int
    version: Literal[1] = 1


def append(store: Store, manifest: Manifest) -> None:
    """Give a run whose pieces are in place the next position, unless it has one."""
    run_id = manifest.run.id
    while manifest.totals.transactions.announced:
        place = _Place(run_id, latest(store) + 1)
        claim = runs.find(store, layout.feed_claim(run_id), _Place)
        if claim and runs.find(store, layout.feed(claim.position), _Place) == claim:
            return
        # The claim goes first, so that a retry can tell whether the position was won.
        store.write(layout.feed_claim(run_id), encode(place))
        if store.create(layout.feed(place.position), encode(place)):
            return


def latest(store: Store) -> int:
    return next(filter(None, map(layout.parse_feed, store.keys(layout.FEED))), 0)


def run_at(store: Store, position: int) -> str | None:
    """None if that run has been forgotten since. Its position stays taken."""
    place = runs.find(store, layout.feed(position), _Place)
    return place.run if place and runs.find(store, layout.feed_claim(place.run), _Place) == place else None
