"""How rows pass from process to merge: one scratch object a range, with a slot for each bucket.

The object starts with the offset of each slot, and of the end.
A row is its key, KEY_END, its values and ROW_END, in UTF-8, which never uses those bytes or SEPARATOR.

A rejected row leaves a mark in its key's slot: a row whose key starts with REJECTED, and whose value is its offset in
the source. The last slot lists all rejected rows, each as that offset, SEPARATOR and what is wrong with it, and then
its keys, each after a KEY_END.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import accumulate

from bytesaw import checksum, limits, names
from bytesaw.errors import SourceError
from bytesaw.spilling import Spilled, SpillFile
from bytesaw.stores.base import Store

KEY_END, ROW_END, SEPARATOR = b"\xfd", b"\xfe", b"\xff"
REJECTED = b"\xfc"
_OFFSET = 8
_READ = 4 * limits.MB
IN_MEMORY = 7 * limits.MB  # of a range's rows. The smallest range fits
_FEW_BUCKETS, _MOST_BUCKETS = 256, 2_048
_SLOTS = 50_000  # in all of a run's spills, past which it keeps to few buckets
_FULL_BUCKET = 400 * limits.MB


class Abandoned(Exception):
    """The range had a fault, so the run will have no pieces."""


def bucket_count(wanted: int, size: int) -> int:
    """Merge reads twice for each bucket and range, so a source of many ranges gets fewer, fuller buckets."""
    ranges = size // limits.MAX_RANGE_BYTES + 1
    affordable = max(_FEW_BUCKETS, _SLOTS // ranges, size // _FULL_BUCKET)
    return max(1, min(wanted, affordable, _MOST_BUCKETS))


def too_large(what: str, remedy: str) -> SourceError:
    return SourceError(
        f"{what}, which is the stack's limit. {remedy}, or use the command line, which has no such limit."
    )


def bucket_of(key: Sequence[str], buckets: int) -> int:
    """Keys whose names could clash meet in one bucket."""
    return checksum.crc32(names.folded("_".join(key)).encode()) % buckets


def encoded_key(key: Sequence[str]) -> bytes:
    return SEPARATOR.join(part.encode() for part in key)


def shape_key(scratch: str) -> str:
    return f"{scratch}shape.json"


def key_of(scratch: str, range_number: int) -> str:
    return f"{scratch}spill/{range_number}"


class Slots(ExitStack):
    """A range's rows, by slot. Rows are added to `held`. What does not fit in memory waits in one temporary file."""

    def __init__(self, buckets: int) -> None:
        super().__init__()
        self.held = [bytearray() for _ in range(buckets + 1)]
        self._on_disk: list[list[Spilled]] = [[] for _ in self.held]
        self._file = self.enter_context(SpillFile())

    def make_room(self) -> None:
        """Only the fullest slots move, so a range that nearly fits is not written twice."""
        sizes = list(map(len, self.held))
        excess = sum(sizes) - IN_MEMORY
        if excess <= 0:
            return
        for slot in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
            self._on_disk[slot].append(self._file.add(self.held[slot]))
            self.held[slot].clear()
            if (excess := excess - sizes[slot]) <= 0:
                return

    def chunks(self) -> Iterator[bytes]:
        """The spill object."""
        slots = list(zip(self.held, self._on_disk, strict=True))
        sizes = (len(rows) + sum(part.size for part in on_disk) for rows, on_disk in slots)
        yield struct.pack(f"<{len(slots) + 1}Q", *accumulate(sizes, initial=_OFFSET * (len(slots) + 1)))
        for rows, on_disk in slots:
            yield from map(self._file.read, on_disk)
            yield bytes(rows)
            rows.clear()

    def abandoned(self) -> Iterator[bytes]:
        """The spill object of a range with a fault: every offset is 0."""
        yield bytes(_OFFSET * (len(self.held) + 1))


def read(store: Store, scratch: str, ranges: int, slot: int, in_stack: bool = False) -> Iterator[bytes]:
    """One slot of every range, in order, in chunks that may end anywhere."""
    keys = [key_of(scratch, range_number) for range_number in range(ranges)]
    offsets = store.read_spans((key, _OFFSET * slot, _OFFSET * (slot + 2)) for key in keys)
    slots = [struct.unpack("<2Q", pair) for pair in offsets]
    if not all(start for start, _ in slots):
        raise Abandoned
    if in_stack and sum(end - start for start, end in slots) > limits.STACK_BUCKET_BYTES:
        most = limits.STACK_BUCKET_BYTES // (1024 * limits.MB)
        raise too_large(f"The rows of one key, or of a few, pass {most} GB", "Add a column to `by`")
    yield from store.read_spans(
        (key, offset, min(offset + _READ, end))
        for key, (start, end) in zip(keys, slots, strict=True)
        for offset in range(start, end, _READ)
    )
