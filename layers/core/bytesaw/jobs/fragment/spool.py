"""Keeps the finished parts of a large JSON document on disk, so that memory does not grow with it."""

import tempfile
from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from bytesaw import limits
from bytesaw.records import encode

_MARK = b"\0"  # JSON never holds this byte, so it can bracket a reference to the spool


class Spool:
    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(8 * limits.MB)  # noqa: SIM115
        self._size = 0

    def put_away(self, entries: list[Any]) -> None:
        """Replace an array's entries with a reference, all but the last, which may still be open."""
        first = len(entries) - 1
        while first > 0 and not isinstance(entries[first - 1], Raw):
            first -= 1
        if first < len(entries) - 1:
            text = encode(entries[first:-1])[1:-1]
            self._file.write(text)
            entries[first:-1] = [Raw(b"%b%d,%d%b" % (_MARK, self._size, len(text), _MARK))]
            self._size += len(text)

    def chunks(self, document: object) -> Iterator[bytes]:
        """The document's JSON. This uses the spool up."""
        with self._file:
            text = encode(document)
            yield from self._expanded(text) if self._size else [text]
            yield b"\n"

    def _expanded(self, text: bytes) -> Iterator[bytes]:
        for index, part in enumerate(text.split(_MARK)):
            if index % 2 == 0:
                yield part
            else:
                start, size = map(int, part.split(b","))
                self._file.seek(start)
                yield from self._expanded(self._file.read(size))
