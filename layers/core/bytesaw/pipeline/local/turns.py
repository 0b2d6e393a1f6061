"""The order in which runs put their pieces in DEST. Writing it needs DEST's lock."""

from typing import Literal

from msgspec import Struct

from bytesaw.pipeline import layout, runs
from bytesaw.stored import encode
from bytesaw.stores.base import Store


class Placed(Struct, frozen=True):
    """Of two runs that have a piece of one name, the one with the higher turn wrote it last."""

    turn: int
    version: Literal[1] = 1


def mark_placed(store: Store, run_id: str) -> None:
    record = encode(Placed(_last_turn(store) + 1))
    store.write(layout.LAST_PLACED, record)
    store.write(layout.placed(run_id), record)


def _last_turn(store: Store) -> int:
    if latest := _placed(store, layout.LAST_PLACED):
        return latest.turn
    marks = (_placed(store, layout.placed(run_id)) for run_id in runs.listed(store))
    return max((mark.turn for mark in marks if mark), default=0)


def _placed(store: Store, key: str) -> Placed | None:
    try:
        return runs.find_sound(store, key, Placed)
    except PermissionError:  # another user's run wrote it, from a private source
        return None
