"""Where pieces that fill up across transactions end. Only the source and the batch size decide that."""

from msgspec import Struct

from bytesaw import limits

_FRAGMENT_ITEMS = 800  # that are translated at a time
_BROKEN = 1_000  # transactions. Each leaves a fault in a receipt, and a range can end only between pieces.


class Filling(Struct):
    """The open pieces: one of items and one of transactions for each guide, all with one number."""

    batch_size: int
    most_bytes: int
    number: int = 0
    start: int = 0
    items: int = 0
    transactions: int = 0
    broken: int = 0

    @classmethod
    def first(cls, batch_size: int, source_size: int) -> "Filling":
        # A range ends only between pieces, and a Map takes only so many ranges.
        return cls(batch_size, max(limits.LINES_SOURCE_BYTES, source_size // limits.RANGES))

    @property
    def fragment_items(self) -> int:
        """How many items the next fragment may have."""
        return min(_FRAGMENT_ITEMS, self.batch_size - self.items)

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.transactions)

    def end_if_full(self, offset: int) -> bool:
        has_room = self.items < self.batch_size and self.transactions < min(self.batch_size, limits.LINES_TRANSACTIONS)
        if has_room and self.broken < _BROKEN and offset - self.start < self.most_bytes:
            return False
        self.number, self.start = self.number + 1, offset
        self.items = self.transactions = self.broken = 0
        return True
