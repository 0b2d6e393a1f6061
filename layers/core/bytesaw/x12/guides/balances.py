"""Totals that must balance, written as equations, and those that the standard gives each set."""

import re
from functools import cache

from bytesaw.errors import UsageError
from bytesaw.x12 import SEGMENT_ID
from bytesaw.x12.guides.model import Balance, Term

_ELEMENT = rf"({SEGMENT_ID})(0[1-9]|[1-9][0-9])"
_TERM = rf"(?:{_ELEMENT}|count\(({SEGMENT_ID})\))"
_EQUATION = re.compile(rf"{_ELEMENT}={_TERM}(?:[-+]{_TERM})*")

_ADJUSTMENTS = "CAS03 + CAS06 + CAS09 + CAS12 + CAS15 + CAS18"
_LINES = {
    **dict.fromkeys(("830", "832", "846", "852", "862", "867"), "LIN"),
    **dict.fromkeys(("850", "855"), "PO1"),
    **dict.fromkeys(("860", "865"), "POC"),
    "810": "IT1",
    "856": "HL",
    "861": "RCD",
}
# By set, and by the segment that opens the loop. ST stands for the whole transaction.
_STANDARD = {
    **{(transaction_set, "ST"): f"CTT01 = count({line})" for transaction_set, line in _LINES.items()},
    ("835", "ST"): "BPR02 = CLP04 - PLB04 - PLB06 - PLB08 - PLB10 - PLB12 - PLB14",
    ("835", "CLP"): f"CLP03 = CLP04 + {_ADJUSTMENTS}",
    ("835", "SVC"): f"SVC02 = SVC03 + {_ADJUSTMENTS}",
    ("837", "CLM"): "CLM02 = SV102 + SV203 + SV302",
}


@cache
def standard(transaction_set: str, opener: str = "ST") -> tuple[Balance, ...]:
    text = _STANDARD.get((transaction_set, opener))
    return (parse(text),) if text else ()


def parse(text: str) -> Balance:
    equation = text.replace(" ", "")
    if not _EQUATION.fullmatch(equation):
        raise UsageError(f"`{text}` must be an equation such as `SVC02 = SVC03 + CAS03` or `CTT01 = count(LIN)`.")
    total, *terms = (
        Term(segment or counted, int(position or 0), -1 if sign == "-" else 1)
        for sign, segment, position, counted in re.findall(rf"(^|[-+=]){_TERM}(?=[-+=]|$)", equation)
    )
    return Balance(total, tuple(terms))


def written(balance: Balance) -> str:
    return f"{_name(balance.total)} = {right_side(balance)}"


def right_side(balance: Balance) -> str:
    return " ".join(f"{'-' if term.sign < 0 else '+'} {_name(term)}" for term in balance.terms).removeprefix("+ ")


def _name(term: Term) -> str:
    return f"{term.segment}{term.element:02}" if term.element else f"count({term.segment})"
