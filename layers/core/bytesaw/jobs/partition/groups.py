"""Gathers a bucket's rows by key, in order. What does not fit in memory waits in one temporary file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

from bytesaw import kernel, limits
from bytesaw.jobs.partition.spill import KEY_END, ROW_END
from bytesaw.kernel import rows as row_kernel
from bytesaw.spilling import Spilled, SpillFile

IN_MEMORY = 24 * limits.MB
_CHUNK = 256 * limits.KB
_BLOCK = 3 * limits.MB  # the kernel sorts so much at once, so that a key has many rows in it


class Groups(ExitStack):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        super().__init__()
        self._chunks = chunks
        self._first: dict[bytes, bytes] = {}  # the rows that the kernel sorted first, which are often all
        self._rows: defaultdict[bytes, bytearray] = defaultdict(bytearray)
        self._on_disk: defaultdict[bytes, list[Spilled]] = defaultdict(list)
        self.counts: defaultdict[bytes, int] = defaultdict(int)  # of each key's rows
        self._file = self.enter_context(SpillFile())

    def gather(self) -> list[bytes]:
        """Read the bucket, and give its keys in the order that they first came."""
        held, rest = 0, b""
        library = kernel.library()
        for block in _blocks(self._chunks):
            data = rest + block
            taken = 0
            for grouped in row_kernel.group(library, data) if library else ():
                self._add(grouped)
                taken = grouped.stop
            rest = self._group(data[taken:])
            held += len(block)
            if held > IN_MEMORY:
                self._move_to_disk()
                held = 0
        return list(self.counts)

    def _add(self, grouped: row_kernel.Grouped) -> None:
        if not self.counts:
            self._first = dict(zip(grouped.keys, grouped.rows, strict=True))
            self.counts.update(zip(grouped.keys, grouped.counts, strict=True))
            return
        for key, count, rows in zip(grouped.keys, grouped.counts, grouped.rows, strict=True):
            self._rows[key] += rows
            self.counts[key] += count

    def _group(self, data: bytes) -> bytes:
        """Adds the whole rows to their keys, and gives what is left: the start of the next row."""
        rest = b""
        for start in range(0, len(data), _CHUNK):
            *rows, rest = (rest + data[start : start + _CHUNK]).split(ROW_END)
            for row in rows:
                key, _, values = row.partition(KEY_END)
                self._rows[key] += values + ROW_END
                self.counts[key] += 1
        return rest

    def one_chunk(self, key: bytes) -> bytes | None:
        """All of `rows` at once, if they are few, as they are for most keys."""
        first, rest = self._first.get(key, b""), self._rows.get(key, b"")
        return None if len(first) + len(rest) > _CHUNK or key in self._on_disk else first + rest

    def rows(self, key: bytes) -> Iterator[bytes]:
        """The key's rows, without their key, in chunks of whole rows."""
        yield from _whole_rows(self._first.get(key, b""))
        for part in self._on_disk.get(key, ()):
            yield from _whole_rows(self._file.read(part))
        yield from _whole_rows(self._rows.get(key, b""))

    def _move_to_disk(self) -> None:
        for key, rows in self._rows.items():
            if rows:
                self._on_disk[key].append(self._file.add(rows))
                rows.clear()


def _blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    block, size = [], 0
    for chunk in chunks:
        block.append(chunk)
        size += len(chunk)
        if size >= min(_BLOCK, IN_MEMORY):
            yield _taken(block)
            size = 0
    yield _taken(block)


def _taken(chunks: list[bytes]) -> bytes:
    """They are not kept beside their copy."""
    joined = b"".join(chunks)
    chunks.clear()
    return joined


def _whole_rows(data: bytes | bytearray) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = data.index(ROW_END, min(start + _CHUNK, len(data) - 1)) + 1
        yield bytes(memoryview(data)[start:end])
        start = end
