"""Which run the files in a shared folder belong to: in DEST, under its lock, or at an SFTP destination."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal

from msgspec import Struct

from bytesaw.errors import DamagedRecord
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Piece, decode_stored, encode
from bytesaw.stores.base import Store

_LIST_HEADER = b'{"version":1}'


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


def write_list(store: Store, key: str, pieces: Iterable[Piece]) -> None:
    store.write(key, chain([_LIST_HEADER + b"\n"], (encode(piece) + b"\n" for piece in pieces)))


def read_list(store: Store, key: str) -> Iterator[Piece]:
    lines = _lines(store, key)
    if next(lines, None) != _LIST_HEADER:
        raise DamagedRecord(key)
    for line in lines:
        yield decode_stored(key, line, Piece)


def _lines(store: Store, key: str) -> Iterator[bytes]:
    rest = b""
    for chunk in store.chunks(key):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
