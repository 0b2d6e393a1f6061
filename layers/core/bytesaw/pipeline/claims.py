"""Which run the files in a shared folder belong to: in DEST, under its lock, or at an SFTP destination."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal

from msgspec import Struct

from bytesaw.pipeline import layout, runs
from bytesaw.records import Piece, decode, encode
from bytesaw.storage.base import Store

_LIST_HEADER = b'{"version":1}'


class Placed(Struct, frozen=True):
    """Of two runs that have a piece of one name, the one with the higher turn wrote it last."""

    turn: int
    version: Literal[1] = 1


def mark_placed(store: Store, run_id: str) -> None:
    latest = runs.find(store, layout.LAST_PLACED, Placed)
    record = encode(Placed(latest.turn + 1 if latest else 1))
    store.write(layout.LAST_PLACED, record)
    store.write(layout.placed(run_id), record)


def write_list(store: Store, key: str, pieces: Iterable[Piece]) -> None:
    store.write(key, chain([_LIST_HEADER + b"\n"], (encode(piece) + b"\n" for piece in pieces)))


def read_list(store: Store, key: str) -> Iterator[Piece]:
    return (decode(line, Piece) for line in _lines(store, key) if line != _LIST_HEADER)


def _lines(store: Store, key: str) -> Iterator[bytes]:
    rest = b""
    for chunk in store.chunks(key):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
