"""Keeps the finished parts of a JSON document aside, on disk once they are large, so that memory does not grow."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

from msgspec import Raw

from bytesaw import limits
from bytesaw.records import encode

IN_MEMORY = 8 * limits.MB
# JSON never holds NUL, so it can bracket a reference to a part. The letter says whether all before it is aside too.
_MARK, _PART, _ALL_BEFORE = b"\0", b"p", b"a"


class Spool:
    def __init__(self) -> None:
        self._parts: list[bytes | tuple[int, int]] = []
        self._size = 0
        self._file: IO[bytes] | None = None

    def keep(self, text: bytes, kind: bytes = _PART) -> Raw:
        """What to put in an array in place of entries that are JSON already."""
        self._size += len(text)
        if self._size <= IN_MEMORY:
            self._parts.append(text)
        else:
            import tempfile  # slow to import, and few documents are this large

            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._parts.append((self._file.tell(), self._file.write(text)))
        return Raw(b"%b%b%d%b" % (_MARK, kind, len(self._parts) - 1, _MARK))

    def put_away(self, entries: list[Any]) -> None:
        """Replace an array's entries with a reference, all but the last, which may still be open."""
        first = len(entries) - 1
        while first > 0 and not (isinstance(entries[first - 1], Raw) and bytes(entries[first - 1])[1:2] == _ALL_BEFORE):
            first -= 1
        if first < len(entries) - 1:
            entries[first:-1] = [self.keep(encode(entries[first:-1])[1:-1], _ALL_BEFORE)]

    def chunks(self, document: object) -> Iterator[bytes]:
        """The document's JSON. This uses the spool up."""
        with self._file or ExitStack():
            yield from self._expanded(encode(document) + b"\n")

    def _expanded(self, text: bytes) -> Iterator[bytes]:
        for index, piece in enumerate(text.split(_MARK)):
            if index % 2 == 0:
                yield piece
            elif piece.startswith(_PART):
                yield self._part(int(piece[1:]))
            else:
                yield from self._expanded(self._part(int(piece[1:])))

    def _part(self, number: int) -> bytes:
        part = self._parts[number]
        if not isinstance(part, tuple):
            return part
        assert self._file is not None
        self._file.seek(part[0])
        return self._file.read(part[1])
