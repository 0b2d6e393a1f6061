"""Gathers a bucket's rows by key, in order. What does not fit in memory waits in one temporary file."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO

from bytesaw import limits
from bytesaw.jobs.partition import native
from bytesaw.jobs.partition.spill import KEY_END, ROW_END

IN_MEMORY = 24 * limits.MB
_CHUNK = 256 * limits.KB
_BATCH = 512 * limits.KB  # the kernel sorts so much at once, so that a key has many rows in it


class Groups(ExitStack):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        super().__init__()
        self._chunks = chunks
        self._rows: defaultdict[bytes, bytearray] = defaultdict(bytearray)
        self._extents: defaultdict[bytes, list[tuple[int, int]]] = defaultdict(list)
        self._counts: Counter[bytes] = Counter()  # of the rows in the file
        self._file: IO[bytes] | None = None

    def gather(self) -> list[bytes]:
        """Read the bucket, and give its keys in the order that they first came."""
        held, rest = 0, b""
        kernel = native.library()
        for batch in _batches(self._chunks):
            data = rest + batch
            taken = native.group(kernel, data, self._rows) if kernel else 0
            rest = self._group(data[taken:])
            held += len(batch)
            if held > IN_MEMORY:
                self._put_away()
                held = 0
        return list(self._rows)

    def _group(self, data: bytes) -> bytes:
        """Gives the start of a row that is not whole yet."""
        rest = b""
        for start in range(0, len(data), _CHUNK):
            *rows, rest = (rest + data[start : start + _CHUNK]).split(ROW_END)
            for row in rows:
                key, _, values = row.partition(KEY_END)
                self._rows[key] += values + ROW_END
        return rest

    def count(self, key: bytes) -> int:
        return self._counts.get(key, 0) + self._rows[key].count(ROW_END)

    def rows(self, key: bytes) -> Iterator[bytes]:
        """The key's rows, without their key, in chunks of whole rows."""
        for start, size in self._extents.get(key, ()):
            assert self._file is not None
            self._file.seek(start)
            yield from _whole_rows(self._file.read(size))
        yield from _whole_rows(self._rows[key])

    def _put_away(self) -> None:
        self._file = self._file or self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        for key, rows in self._rows.items():
            if rows:
                self._extents[key].append((self._file.tell(), len(rows)))
                self._counts[key] += rows.count(ROW_END)
                self._file.write(rows)
                rows.clear()


def _batches(chunks: Iterable[bytes]) -> Iterator[bytes]:
    batch, size = [], 0
    for chunk in chunks:
        batch.append(chunk)
        size += len(chunk)
        if size >= min(_BATCH, IN_MEMORY):
            yield b"".join(batch)
            batch, size = [], 0
    yield b"".join(batch)


def _whole_rows(data: bytes | bytearray) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = data.index(ROW_END, min(start + _CHUNK, len(data) - 1)) + 1
        yield bytes(memoryview(data)[start:end])
        start = end
