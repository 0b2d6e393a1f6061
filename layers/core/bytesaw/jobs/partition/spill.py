"""How rows pass from process to merge: one scratch object a range, with a slot for each bucket.

The object starts with the offset of each slot, and of the end. The last slot holds the rejected rows as they were.
A row is its key, KEY_END, its values and ROW_END, in UTF-8, which never uses those bytes or SEPARATOR.
"""

import struct
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate

from bytesaw import checksum, limits
from bytesaw.storage.base import Store

KEY_END, ROW_END, SEPARATOR = b"\xfd", b"\xfe", b"\xff"
_OFFSET = 8
_READ = 4 * limits.MB


class Abandoned(Exception):
    """The range had a fault, so the run will have no pieces."""


def folded(text: str) -> str:
    """The same for any two texts that some file system takes for one name."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).upper().casefold())


def bucket_of(key: Sequence[str], buckets: int) -> int:
    """Keys whose names could clash meet in one bucket."""
    return checksum.crc32(folded("_".join(key)).encode()) % buckets


def shape_key(scratch: str) -> str:
    return f"{scratch}shape.json"


def key_of(scratch: str, item: int) -> str:
    return f"{scratch}spill/{item}"


def write(store: Store, scratch: str, item: int, slots: Sequence[bytearray], abandoned: bool) -> None:
    ends = list(accumulate(map(len, slots), initial=_OFFSET * (len(slots) + 1)))
    index = struct.pack(f"<{len(ends)}Q", *([0] * len(ends) if abandoned else ends))
    store.write(key_of(scratch, item), index if abandoned else _chunks(index, slots))


def _chunks(index: bytes, slots: Sequence[bytearray]) -> Iterator[bytes]:
    yield index
    for slot in slots:
        for start in range(0, len(slot), _READ):
            yield bytes(memoryview(slot)[start : start + _READ])
        slot.clear()


def read(store: Store, scratch: str, ranges: int, slot: int) -> Iterator[bytes]:
    """One slot of every range, in order, in chunks that may end anywhere."""
    for item in range(ranges):
        key = key_of(scratch, item)
        start, end = struct.unpack("<2Q", store.read_span(key, _OFFSET * slot, _OFFSET * (slot + 2)))
        if not start:
            raise Abandoned
        for offset in range(start, end, _READ):
            yield store.read_span(key, offset, min(offset + _READ, end))
