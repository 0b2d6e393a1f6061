"""Where a cut may not fall: inside an 834's family, between a reversal and its correction, or where a piece would owe.

The first two are settled by the bytes near the cut. The last needs a running sum, which is kept in a `Ledger`.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate

from msgspec import Struct

from bytesaw import limits
from bytesaw.reader import Reader
from bytesaw.x12.syntax.framing import segment_start
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.search import Found, Row, rows_in, value
from bytesaw.x12.syntax.values import EXACT
from bytesaw.x12.writing import totals
from bytesaw.x12.writing.totals import Refusal

_MEMBER_BYTES = 16 * limits.KB
_MEMBER_IDS = frozenset({"INS", "REF"})
_REVERSAL_BYTES = 256 * limits.KB  # how far from a reversal its correction is looked for
_CLAIM_IDS = frozenset({"CLP", "SE"})
_PAYMENT_IDS = frozenset({"BPR", "CLP"})
_REVERSAL = "22"  # in CLP02


class Ledger(Struct):
    """An 835's money, as far as `read_to`."""

    start: int  # of the transaction
    read_to: int
    in_piece: Decimal = Decimal()
    left: Decimal = Decimal()  # of BPR02, for the later claims and the provider adjustments

    def cut(self, source: Reader, delimiters: Delimiters, byte: int) -> bool:
        """Close the piece at `byte`, unless it or all that follows it would have a negative payment."""
        for row in rows_in(source.chunks(self.read_to, byte), delimiters, _PAYMENT_IDS):
            with suppress(Refusal):  # the writer refuses what is not an amount
                if row[0] == "BPR":
                    self.left = EXACT.add(self.left, totals.amount(row, 2))
                else:
                    paid = totals.amount(row, 4)
                    self.in_piece = EXACT.add(self.in_piece, paid)
                    self.left = EXACT.subtract(self.left, paid)
        self.read_to = byte
        if self.in_piece < 0 or self.left < 0:
            return False
        self.in_piece = Decimal()
        return True


class Neighbours:
    """What the items around a byte say of a cut there. The source is read in fixed windows, each parsed once."""

    def __init__(self, source: Reader) -> None:
        self._source = source
        self._members = lru_cache(maxsize=2)(self._read_members)
        self._claims = lru_cache(maxsize=2)(self._read_claims)

    def joins_family(self, delimiters: Delimiters, byte: int, is_large: bool) -> bool:
        """Whether the member at `byte` goes with the one before: the same subscriber's id, or else any dependant."""
        starts, members = self._members(delimiters, byte // _MEMBER_BYTES)
        index = bisect_left(starts, byte)
        earlier = members[index - 1][1] if index else ""
        kind, subscriber = members[index] if index < len(members) else ("Y", "")
        if subscriber and subscriber == earlier:
            return True
        # A file of changes may be nothing but dependants of different subscribers, and has to be cut somewhere.
        return kind == "N" and not (is_large and subscriber and earlier)

    def parts_a_reversal(self, delimiters: Delimiters, byte: int) -> bool:
        """Whether a reversal is on one side of `byte`, and its correction on the other."""
        starts, open_pairs = self._claims(delimiters, byte // _REVERSAL_BYTES)
        return open_pairs[bisect_left(starts, byte)] > 0

    def _read_members(self, delimiters: Delimiters, window: int) -> tuple[list[int], list[tuple[str, str]]]:
        """Where each member starts, and its INS01 and subscriber's id."""
        starts: list[int] = []
        members: list[tuple[str, str]] = []
        for start, row in self._rows(delimiters, _MEMBER_IDS, window, _MEMBER_BYTES):
            if row[0] == "INS":
                starts.append(start)
                members.append((value(row, 1), ""))
            elif members and value(row, 1) == "0F":
                members[-1] = members[-1][0], value(row, 2)
        return starts, members

    def _read_claims(self, delimiters: Delimiters, window: int) -> tuple[list[int], list[int]]:
        """Where each claim starts, and how many pairs a cut before it would part."""
        starts: list[int] = []
        changes = [0]
        latest: dict[tuple[int, str, bool], int] = {}
        for start, row in self._rows(delimiters, _CLAIM_IDS, window, _REVERSAL_BYTES):
            if row[0] == "SE":
                latest.clear()
                continue
            is_reversal = value(row, 2) == _REVERSAL
            starts.append(start)
            changes.append(0)
            for position in (1, 7):  # the provider's number for the claim, and the payer's
                if number := value(row, position):
                    other = latest.get((position, number, not is_reversal))
                    if other is not None and start - starts[other] <= _REVERSAL_BYTES:
                        changes[other + 1] += 1
                        changes[-1] -= 1
                    latest[position, number, is_reversal] = len(starts) - 1
        return starts, list(accumulate(changes))

    def _rows(self, delimiters: Delimiters, ids: frozenset[str], window: int, size: int) -> Iterator[tuple[int, Row]]:
        """The rows of a window and of the one on each side, each with where its id is."""
        first = max(window - 1, 0) * size
        data = self._source.read(first, (window + 2) * size + limits.KB)  # and the rest of a segment at the edge
        padding, names = segment_start(delimiters, ids)
        text = delimiters.segment + data.decode("latin-1")
        places = re.finditer(f"{re.escape(delimiters.segment)}{padding}(?={names})", text, re.DOTALL)
        starts = (first + place.end() - len(delimiters.segment) for place in places)
        return zip(starts, Found(data, delimiters, ids).rows, strict=True)
