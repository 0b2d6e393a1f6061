"""What a piece has to say anew of itself, and the totals that stop a transaction from being cut.

Repeating a total would count it twice, and sharing it out would be a guess. So it is recomputed, or the cut is refused.
"""

import decimal
import re
from collections.abc import Iterable
from decimal import Decimal

from bytesaw.jobs.fragment.x12_output.text import Refusal, Row, value

# Segments that speak for all that is under them, with the elements that do. None means any.
_TOTALS: dict[bytes, tuple[int, ...] | None] = {
    **dict.fromkeys([b"AMT", b"BPR", b"BPS", b"ISS", b"QTY", b"STC", b"TDS"]),
    **dict.fromkeys([b"CLM", b"CLP", b"IT1", b"PO1", b"RMR", b"SN1", b"SV1", b"SV2", b"SV3", b"SVC"]),
    **dict.fromkeys([b"AK2", b"AK3", b"IK3"]),
    b"ITD": (8, 10),
    b"MEA": (3,),
    b"SAC": (5,),
    b"TD1": (2, 7, 9),
    b"TXI": (2,),
}
TOTAL_IDS = frozenset(_TOTALS)
MONEY_IDS = frozenset({b"BPR", b"CLP", b"PLB"})

_MEMBERS = {b"TO": (b"Y", b"N"), b"ET": (b"Y",), b"DT": (b"N",)}  # an 834's QTY01, and the INS01s that it counts
_AMOUNT = re.compile(rb"[-+]?(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})")
_EXACT = decimal.Context(prec=100)


def refuse_repeated(rows: Iterable[Row], set_id: str, where: str) -> None:
    for row in rows:
        recomputed = (set_id, row[0]) == ("835", b"BPR") or (
            (set_id, row[0]) == ("834", b"QTY") and value(row, 1) in _MEMBERS
        )
        positions = _TOTALS[row[0]]
        if not recomputed and (positions is None or any(value(row, position) for position in positions)):
            raise Refusal(f"{row[0].decode()} in {where} has a total or verdict that each piece would repeat")


def renumber_levels(levels: list[Row]) -> None:
    """HL ids from 1, their parents, and whether each still has children."""
    known: dict[bytes, Row] = {}
    for number, row in enumerate(levels, 1):
        if len(row) < 4:
            raise Refusal("an HL has no level code")
        own, parent = row[1].strip(b" ").lstrip(b"0"), row[2].strip(b" ").lstrip(b"0")
        if parent:
            if (above := known.get(parent)) is None:
                raise Refusal("an HL names a parent that is not above it")
            row[2] = above[1]
            if len(above) > 4 and above[4]:
                above[4] = b"1"
        if len(row) > 4 and row[4]:
            row[4] = b"0"
        row[1] = b"%d" % number
        known[own] = row


def count_members(rows: list[Row]) -> None:
    """The QTY in an 834's heading."""
    kinds = [value(row, 1) for row in rows if row[0] == b"INS"]
    for row in rows:
        if row[0] == b"INS":
            return
        if row[0] == b"QTY":
            row[2:3] = [b"%d" % sum(map(kinds.count, _MEMBERS[value(row, 1)]))]


def payment(rows: Iterable[Row]) -> Decimal:
    """What an 835 pays: its claims' payments, less its provider adjustments."""
    total = Decimal()
    for row in rows:
        if row[0] == b"CLP":
            total = _EXACT.add(total, amount(row, 4))
        elif row[0] == b"PLB":
            for position in range(4, len(row), 2):
                total = _EXACT.subtract(total, amount(row, position) if value(row, position) else 0)
    return total


def pay_own_claims(rows: list[Row]) -> None:
    total = payment(rows)
    if total < 0:
        raise Refusal("a piece's payment would be negative. A larger --batch-size may avoid that")
    for row in rows:
        if row[0] == b"BPR":
            row[2:3] = [_spelled(total)]


def summarize_provider(rows: list[Row]) -> bool:
    """TS3 and TS2 of an LX that has only some of its claims here. True if a total had to be left out."""
    claims = [row for row in rows if row[:1] == [b"CLP"]]
    left_out = False
    for row in rows:
        if row[:1] == [b"TS3"]:
            left_out |= any(row[6:])
            with decimal.localcontext(_EXACT):
                charged = sum((amount(claim, 3) for claim in claims), Decimal())
            row[4:] = [b"%d" % len(claims), _spelled(charged)]
        elif row[:1] == [b"TS2"]:
            left_out = True
            row.clear()
    return left_out


def amount(row: Row, position: int) -> Decimal:
    if not _AMOUNT.fullmatch(value(row, position)):
        raise Refusal(f"{row[0].decode()}{position:02} is not an amount")
    return Decimal(value(row, position).decode())


def _spelled(number: Decimal) -> bytes:
    return format(number.normalize(_EXACT), "f").encode()
