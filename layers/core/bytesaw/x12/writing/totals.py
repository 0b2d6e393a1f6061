"""What a piece has to say anew of itself, and the totals that stop a transaction from being cut.

Repeating a total would count it twice, and sharing it out would be a guess. So it is recomputed, or the cut is refused.
"""

import decimal
from collections.abc import Iterable
from decimal import Decimal

from bytesaw.x12.syntax.search import Row, value
from bytesaw.x12.syntax.values import AMOUNT, EXACT

# Segments that speak for all that is under them, with the elements that do. None means any.
_TOTALS: dict[str, tuple[int, ...] | None] = {
    **dict.fromkeys(["AMT", "BPR", "BPS", "ISS", "QTY", "STC", "TDS"]),
    **dict.fromkeys(["CLM", "CLP", "IT1", "PO1", "RMR", "SN1", "SV1", "SV2", "SV3", "SVC"]),
    **dict.fromkeys(["AK2", "AK3", "IK3"]),
    "ITD": (8, 10),
    "MEA": (3,),
    "SAC": (5,),
    "TD1": (2, 7, 9),
    "TXI": (2,),
}
TOTAL_IDS = frozenset(_TOTALS)
MONEY_IDS = frozenset({"BPR", "CLP", "PLB"})

_MEMBERS = {"TO": ("Y", "N"), "ET": ("Y",), "DT": ("N",)}  # an 834's QTY01, and the INS01s that it counts


class Refusal(Exception):
    """A piece could not be valid. The message quotes no value."""


def refuse_repeated(rows: Iterable[Row], set_id: str, where: str) -> None:
    for row in rows:
        recomputed = (set_id, row[0]) == ("835", "BPR") or (
            (set_id, row[0]) == ("834", "QTY") and value(row, 1) in _MEMBERS
        )
        positions = _TOTALS[row[0]]
        if not recomputed and (positions is None or any(value(row, position) for position in positions)):
            raise Refusal(f"{row[0]} in {where} has a total or verdict that each piece would repeat")


def renumber_levels(levels: list[Row]) -> None:
    """HL ids from 1, their parents, and whether each still has children."""
    known: dict[str, Row] = {}
    with_children: Row | None = None  # the HL before, if the source says that it has children
    for number, row in enumerate(levels, 1):
        if len(row) < 4:
            raise Refusal("an HL has no level code")
        own, parent = row[1].strip(" ").lstrip("0"), row[2].strip(" ").lstrip("0")
        if parent:
            if (above := known.get(parent)) is None:
                raise Refusal("an HL names a parent that is not above it")
            row[2] = above[1]
            if len(above) > 4 and above[4]:
                above[4] = "1"
        elif with_children and with_children[3] != row[3] != levels[0][3]:  # a child that names no parent
            with_children[4] = "1"
        with_children = row if value(row, 4) == "1" else None
        if len(row) > 4 and row[4]:
            row[4] = "0"
        row[1] = str(number)
        known[own] = row


def count_members(rows: list[Row]) -> None:
    """The QTY in an 834's heading."""
    kinds = [value(row, 1) for row in rows if row[0] == "INS"]
    for row in rows:
        if row[0] == "INS":
            return
        if row[0] == "QTY":
            row[2:3] = [str(sum(map(kinds.count, _MEMBERS[value(row, 1)])))]


def payment(rows: Iterable[Row]) -> Decimal:
    """What an 835 pays: its claims' payments, less its provider adjustments."""
    total = Decimal()
    for row in rows:
        if row[0] == "CLP":
            total = EXACT.add(total, amount(row, 4))
        elif row[0] == "PLB":
            for position in range(4, len(row), 2):
                total = EXACT.subtract(total, amount(row, position) if value(row, position) else 0)
    return total


def pay_own_claims(rows: list[Row], is_whole: bool) -> None:
    """The scan cuts so that no payment is out of bounds, but rejecting claims can undo that."""
    total = payment(rows)
    if total < 0:
        raise Refusal("a piece's payment would be negative")
    for row in rows:
        if row[0] == "BPR":
            stated = amount(row, 2)
            if total > stated and not is_whole:
                raise Refusal("without its rejected claims, a piece would pay more than the whole")
            row[2:3] = [_spelled(total)]
            if stated and not total:
                # A notice that moves no money names no banks, but keeps its date.
                date = row[16:17]
                row[1:] = ["H", "0", "C", "NON", *([""] * 11 + date if any(date) else [])]


def counts_its_claims(rows: list[Row]) -> bool:
    """Whether an LX's TS304 is the number of claims that it has here."""
    claims = sum(row[0] == "CLP" for row in rows)
    return any(row[0] == "TS3" and value(row, 4).lstrip("0") == str(claims) for row in rows)


def summarize_provider(rows: list[Row]) -> bool:
    """TS3 and TS2 of an LX that has only some of its claims here. True if a total had to be left out."""
    claims = [row for row in rows if row[:1] == ["CLP"]]
    left_out = False
    for row in rows:
        if row[:1] == ["TS3"]:
            left_out |= any(row[6:])
            with decimal.localcontext(EXACT):
                charged = sum((amount(claim, 3) for claim in claims), Decimal())
            row[4:] = [str(len(claims)), _spelled(charged)]
        elif row[:1] == ["TS2"]:
            left_out = True
            row.clear()
    return left_out


def amount(row: Row, position: int) -> Decimal:
    if not AMOUNT.fullmatch(value(row, position)):
        raise Refusal(f"{row[0]}{position:02} is not an amount")
    return Decimal(value(row, position))


def _spelled(number: Decimal) -> str:
    return format(number.normalize(EXACT), "f")
