"""Adds up both sides of a balance, exactly, as segments go by."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.table import Move
from bytesaw.x12.guides import balances
from bytesaw.x12.guides.model import Balance, Term
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.values import AMOUNT, EXACT


class Equation(NamedTuple):
    """A balance as a sum that must come to zero."""

    balance: Balance
    weights: dict[str, list[tuple[int, Decimal]]]  # by segment id: an element, or 0 to count, and what it weighs

    def failure(self, byte: int, position: int) -> Finding:
        total, terms = self.balance
        kind = Kind.UNBALANCED if any(term.element for term in terms) else Kind.WRONG_COUNT
        return Finding(kind, byte, position, total.segment, total.element, 0, balances.right_side(self.balance))


def equation(balance: Balance, scope: Node) -> Equation:
    weights = defaultdict(list)
    for term in (balance.total._replace(sign=-1), *balance.terms):
        weights[term.segment].append((term.element, Decimal(term.sign).scaleb(-_implied_decimals(term, scope))))
    return Equation(balance, dict(weights))


def _implied_decimals(term: Term, scope: Node) -> int:
    segments = (node.segment for node in scope.downwards() if node.entry and node.segment.id == term.segment)
    kind = next((each.type for segment in segments for each in segment.elements if each.position == term.element), "")
    return int(kind[1]) if kind.startswith("N") else 0


class Tally:
    """With no total, or with an amount that is not a number, there is no verdict: other rules speak of those."""

    def __init__(self, equation: Equation) -> None:
        self.equation = equation
        self.total_at: tuple[int, int] | None = None  # byte and position
        self._difference = Decimal()

    def add(self, row: list[str], byte: int = 0, position: int = 0) -> None:
        total = self.equation.balance.total
        for element, weight in self.equation.weights.get(row[0], ()):
            text = "".join(row[element : element + 1]).strip(" ") if element else "1"
            if not text:
                continue
            amount = Decimal(text if AMOUNT.fullmatch(text) else "NaN")
            self._difference = EXACT.fma(amount, weight, self._difference)
            if element == total.element and row[0] == total.segment:
                self.total_at = self.total_at or (byte, position)

    def add_sum(self, amount: Decimal) -> None:
        """What some segments come to, weighted."""
        self._difference = EXACT.add(self._difference, amount)

    @property
    def is_off(self) -> bool:
        return bool(self._difference) and not self._difference.is_nan()

    def failures(self) -> list[Finding]:
        return [self.equation.failure(*self.total_at)] if self.total_at and self.is_off else []


class OpenTallies:
    """The tallies of the loops that are open, outermost first, each with its loop's depth."""

    def __init__(self) -> None:
        self._open: list[tuple[int, Tally]] = []

    def __len__(self) -> int:
        return len(self._open)

    def open(self, loop: Node, equations: tuple[Equation, ...]) -> None:
        self._open += [(loop.depth, Tally(each)) for each in equations]

    def add(self, row: list[str], byte: int, position: int) -> None:
        for _, tally in self._open:
            tally.add(row, byte, position)

    def add_sums(self, amounts: list[Decimal]) -> None:
        for (_, tally), amount in zip(self._open, amounts, strict=False):
            tally.add_sum(amount)

    def close(self, move: Move) -> list[tuple[int, Finding]]:
        """End the loops that the move leaves."""
        kept = move.implied.depth - 1 if move.implied else move.depth
        found: list[tuple[int, Finding]] = []
        while self._open and self._open[-1][0] > kept:
            depth, tally = self._open.pop()
            found += [(depth, finding) for finding in tally.failures()]
        return found
