"""Keeps the finished parts of a JSON document aside, on disk once they are large, so that memory does not grow."""

from collections.abc import Iterator
from typing import Any

import orjson

from bytesaw import limits
from bytesaw.spilling import Spilled, SpillFile

IN_MEMORY = 8 * limits.MB
GAP = b"0"
# JSON never holds NUL, so it can bracket a reference to a part. The letter says whether all before it is aside too.
_MARK, _PART, _ALL_BEFORE = b"\0", b"p", b"a"


class Reference:
    """Stands in an array for entries that have been set aside."""

    __slots__ = ("kind", "number")

    def __init__(self, kind: bytes, number: int) -> None:
        self.kind, self.number = kind, number


def _written(reference: Reference) -> orjson.Fragment:
    return orjson.Fragment(b"%b%b%d%b" % (_MARK, reference.kind, reference.number, _MARK))


class Parts:
    def __init__(self) -> None:
        self._parts: list[bytes | Spilled] = []
        self._size = 0
        self._file = SpillFile()

    def keep(self, text: bytes, kind: bytes = _PART) -> Reference:
        """What to put in an array in place of entries that are JSON already."""
        self._size += len(text)
        self._parts.append(text if self._size <= IN_MEMORY else self._file.add(text))
        return Reference(kind, len(self._parts) - 1)

    def put_away(self, entries: list[Any]) -> None:
        """Replace an array's entries with a reference, all but the last, which may still be open."""
        first = len(entries) - 1
        while first > 0 and not (isinstance(entries[first - 1], Reference) and entries[first - 1].kind == _ALL_BEFORE):
            first -= 1
        if first < len(entries) - 1:
            entries[first:-1] = [self.keep(orjson.dumps(entries[first:-1], default=_written)[1:-1], _ALL_BEFORE)]

    def chunks(self, document: object, apart: list[bytes] | None = None) -> Iterator[bytes]:
        """The document's JSON, which can be given only once. With `apart`, what was kept goes there, for a `GAP`."""
        with self._file:
            yield from self._expanded(orjson.dumps(document, default=_written, option=orjson.OPT_APPEND_NEWLINE), apart)

    def _expanded(self, text: bytes, apart: list[bytes] | None) -> Iterator[bytes]:
        for index, chunk in enumerate(text.split(_MARK)):
            if index % 2 == 0:
                yield chunk
            elif chunk.startswith(_ALL_BEFORE):
                yield from self._expanded(self._part(int(chunk[1:])), apart)
            elif apart is None:
                yield self._part(int(chunk[1:]))
            else:
                apart.append(self._part(int(chunk[1:])))
                yield GAP

    def _part(self, number: int) -> bytes:
        part = self._parts[number]
        return self._file.read(part) if isinstance(part, Spilled) else part
