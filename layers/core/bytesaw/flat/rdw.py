"""Variable-length records from a mainframe. Each opens with a record descriptor word (RDW).

That is four bytes: the record's length, which counts them too, as a big-endian pair, and then two zeros.
"""

from bytesaw import signatures

SIZE = 4
LONGEST = 0xFFFF


def length_at(data: bytes, start: int) -> int | None:
    """None if there is no RDW there."""
    length = int.from_bytes(data[start : start + 2])
    return length if length >= SIZE and data[start + 2 : start + SIZE] == b"\0\0" else None


def records(data: bytes) -> list[bytes]:
    """The whole records that `data` starts with."""
    found, start = [], 0
    while (length := length_at(data, start)) and start + length <= len(data):
        found.append(data[start : start + length])
        start += length
    return found


def describes(head: bytes, encoding: str) -> bool:
    """Whether a file that starts with these bytes is made of such records."""
    if encoding.startswith(("utf-16", "utf-32")) or signatures.marked_encoding(head):  # zeros in the same places
        return False
    found = records(head)
    rest = head[sum(map(len, found)) :]
    return bool(found) and (len(rest) < SIZE or length_at(rest, 0) is not None)


def is_blocked(head: bytes) -> bool:
    """A block descriptor word looks like an RDW, but what it describes is itself whole records."""
    blocks = [block[SIZE:] for block in records(head)]
    return bool(blocks) and all(block and sum(map(len, records(block))) == len(block) for block in blocks)
