"""One block's records as JSON objects and as numbers to add up.

The records of each type are read together. When one of them is bad, they are halved until it is found.
"""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from itertools import accumulate, chain, groupby, repeat
from operator import mul

from bytesaw.flat.fixed_width import Misfit
from bytesaw.flat.layout import Check, Layout
from bytesaw.flat.typed_records import Records
from bytesaw.jobs.partition.orders.bulk import BulkDetails
from bytesaw.jobs.partition.orders.type_reader import TypeReader

Number = int | Decimal


def arrays_of(layout: Layout) -> list[str]:
    return list(dict.fromkeys(record.rows for record in layout.records.values() if record.rows))


def _shares(check: Check, values: dict[str, list[str]], count: int) -> Iterable[Number]:
    shares: Iterable[Number] = repeat(1, count)
    if check.sum:
        try:
            shares = list(map(int, values[check.sum]))
        except ValueError:
            shares = [Decimal(value or 0) for value in values[check.sum]]
    for name, wanted in check.where.items():
        shares = map(mul, shares, map(frozenset(wanted).__contains__, map(str.strip, values[name])))
    return shares


class ParsedBlock:
    """Everything is by a record's position in the block."""

    def __init__(
        self,
        records: Records,
        readers: list[TypeReader],
        block: list[bytes],
        checks: list[Check],
        bulk: BulkDetails | None,
    ) -> None:
        self.types = records.types(block)
        self.keys: dict[int, tuple[str, ...]] = {}
        self.stated: dict[int, list[Decimal]] = {}
        self.errors: dict[int, Misfit | UnicodeDecodeError] = {}
        self._records, self._block, self._checks, self._bulk = records, block, checks, bulk
        self._shares: list[list[Number]] = [[0] * len(block) for _ in checks]
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        start = 0
        for code, run in groupby(self.types):
            end = start + len(list(run))
            self._positions[code] += range(start, end)
            start = end
        self.present = set(self._positions)
        self._objects: defaultdict[str, list[bytes]] = defaultdict(list)  # beside `_positions`
        for reader in readers:
            if reader.code in self.present:
                self._take(reader, self._positions[reader.code])
        self._running = [list(accumulate(shares, initial=0)) for shares in self._shares]

    def positions(self, codes: set[str]) -> list[int]:
        lists = [self._positions[code] for code in codes & self.present]
        return lists[0] if len(lists) == 1 else sorted(chain.from_iterable(lists))

    def count(self, codes: set[str]) -> int:
        return sum(len(self._positions[code]) for code in codes & self.present)

    def objects(self, codes: set[str]) -> list[bytes]:
        """One for each of `positions`, which is empty for a bad record."""
        found = {code: iter(self._objects[code]) for code in codes & self.present}
        if len(found) == 1:
            return self._objects[min(found)]
        return [next(found[self.types[position]]) for position in self.positions(codes)]

    def totals(self, checks: slice, start: int, end: int) -> list[Number]:
        return [running[end] - running[start] for running in self._running[checks]]

    def _take(self, reader: TypeReader, positions: list[int]) -> None:
        some = list(map(self._block.__getitem__, positions))
        try:
            objects, values, keys = (self._bulk and self._bulk.read(reader, some)) or reader.read(self._records, some)
        except (Misfit, UnicodeDecodeError) as error:
            if len(positions) == 1:
                self.errors[positions[0]] = error
                self._objects[reader.code].append(b"")
            else:
                self._take(reader, positions[: len(positions) // 2])
                self._take(reader, positions[len(positions) // 2 :])
            return
        self.keys.update(zip(positions, keys, strict=False))
        self._objects[reader.code] += objects or repeat(b"", len(positions))
        for check, shares in zip(self._checks, self._shares, strict=True):
            if reader.code in check.of:
                for position, share in zip(positions, _shares(check, values, len(positions)), strict=True):
                    shares[position] = share
        if reader.record.closes:
            for index, position in enumerate(positions):
                self.stated[position] = [Decimal(values[check.column][index] or 0) for check in reader.record.checks]
