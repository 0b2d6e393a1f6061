"""Which run the files in a shared DEST belong to. Only the holder of DEST's lock writes these records."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal

from msgspec import Struct

from bytesaw.names import HIDDEN_FOLDER
from bytesaw.pipeline import layout, runs
from bytesaw.records import Piece, decode, encode
from bytesaw.storage.base import Store

_LATEST = f"{HIDDEN_FOLDER}/placed.json"


class Placed(Struct, frozen=True):
    """Of two runs that have a piece of one name, the one with the higher turn wrote it last."""

    turn: int
    version: Literal[1] = 1


def mark_placed(store: Store, run_id: str) -> None:
    latest = runs.find(store, _LATEST, Placed)
    record = encode(Placed(latest.turn + 1 if latest else 1))
    store.write(_LATEST, record)
    store.write(layout.placed(run_id), record)


def retired(run_id: str) -> str:
    """Lists of this run's pieces that later runs removed on request."""
    return f"{layout.records(run_id)}retired/"


def write_list(store: Store, key: str, pieces: Iterable[Piece]) -> None:
    store.write(key, chain([b'{"version":1}\n'], (encode(piece) + b"\n" for piece in pieces)))


def read_list(store: Store, key: str) -> Iterator[Piece]:
    return (decode(line, Piece) for line in islice(_lines(store, key), 1, None))


def _lines(store: Store, key: str) -> Iterator[bytes]:
    rest = b""
    for chunk in store.chunks(key):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
