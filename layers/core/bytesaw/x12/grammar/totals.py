"""The balances that no one fragment can check. This runs for every transaction, so it reads as little as it can."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bytesaw import limits
from bytesaw.reader import Reader
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar.spans import Extent, Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.tallies import Equation, OpenTallies, Tally, equation
from bytesaw.x12.grammar.walker import Walker, WalkerState
from bytesaw.x12.guides.model import Loop, Term
from bytesaw.x12.guides.outline import Node, Outline
from bytesaw.x12.syntax import search
from bytesaw.x12.syntax.framing import Block, blocks
from bytesaw.x12.syntax.isa import Delimiters

_BINARY = frozenset({"BIN", "BDS"})
_CHUNK = 256 * limits.KB


class _Whole(NamedTuple):
    """A balance of the whole transaction."""

    equation: Equation
    in_frame: bool  # its total is never inside a fragment
    counts_items: bool


class _Plan(NamedTuple):
    whole: list[_Whole]
    ancestors: dict[Node, tuple[Equation, ...]]


_PLANS: WeakKeyDictionary[Table, _Plan] = WeakKeyDictionary()


def check(source: Reader, delimiters: Delimiters, table: Table, extent: Extent, strictly: bool) -> list[Finding]:
    """The transaction's own balances and, `strictly`, those of the fragment loop's ancestors."""
    if table not in _PLANS:
        _PLANS[table] = _plan(table.outline)
    plan, transaction = _PLANS[table], _Transaction(source, delimiters, extent)
    found = [finding for balance in plan.whole for finding in transaction.failures(balance)]
    if strictly and plan.ancestors:
        found += transaction.failures_of_loops(table, plan.ancestors)
    return found


def _plan(outline: Outline) -> _Plan:
    in_fragments = {node.segment.id for node in outline.top.downwards()} if outline.top else set()
    items = {node.segment.id for node in outline.nodes if node.is_item}
    # An id that also has other places, as HL has, cannot be counted by the items that it opens.
    others = {
        node.segment.id
        for node in outline.nodes[1:]
        if node.parent and not node.is_item and (node.position or not node.parent.is_item)
    }
    whole = [
        _Whole(
            equation(balance, outline.root),
            balance.total.segment not in in_fragments,
            any(balance.terms == (Term(item),) for item in items - others),
        )
        for balance in outline.balances
    ]
    ancestors = {
        node: tuple(equation(balance, node) for balance in node.entry.balances)
        for node in outline.around_items
        if isinstance(node.entry, Loop) and node.entry.balances
    }
    return _Plan(whole, ancestors)


class _Transaction:
    def __init__(self, source: Reader, delimiters: Delimiters, extent: Extent) -> None:
        self._source, self._delimiters, self._extent = source, delimiters, extent
        self._body = Span(extent.start, extent.trailer, 1, WalkerState())

    def failures(self, balance: _Whole) -> list[Finding]:
        total = balance.equation.balance.total
        places = self._extent.frame if balance.in_frame else [self._body]
        # A transaction with no total, or one that its count of items settles, need not be read through.
        stated = (row for span in reversed(places) for row in self._rows(span, frozenset([total.segment])))
        row = next(stated, None)
        if row is None or (balance.counts_items and search.value(row, total.element) == str(self._extent.items)):
            return []
        tally = Tally(balance.equation)
        for row in self._rows(self._body, frozenset(balance.equation.weights)):
            tally.add(row)
        if not tally.failures():
            return []
        totals = (
            balance.equation.failure(block.start_of(index), position)
            for span in places
            for block, index, position in self._segments(span)
            if block.row(index)[0] == total.segment
        )
        return [next(totals)]

    def failures_of_loops(self, table: Table, loops: dict[Node, tuple[Equation, ...]]) -> list[Finding]:
        """The first balance that fails. One is enough to hold the transaction back, and keeps memory flat."""
        walker, tallies = Walker(table, WalkerState(), self._delimiters.component), OpenTallies()
        to_the_end = Span(self._extent.start, self._extent.frame[-1].end, 1, WalkerState())
        for block, index, position in self._segments(to_the_end):
            row = block.row(index)
            move = walker.step(row)
            if failed := tallies.close(move):
                return [finding for _, finding in failed]
            for loop in filter(None, (move.implied, move.loop)):
                tallies.open(loop, loops.get(loop, ()))
            tallies.add(row, block.start_of(index), position)
        return []

    def _rows(self, span: Span, ids: frozenset[str]) -> Iterator[list[str]]:
        """The span's segments that have these ids."""
        chunks = (self._source.read(at, min(at + _CHUNK, span.end)) for at in range(span.start, span.end, _CHUNK))
        for given, row in enumerate(search.rows_in(chunks, self._delimiters, ids | _BINARY)):
            if row[0] in _BINARY:
                # Binary data can look like any segment, so only framing can read on from here.
                rows = (block.row(index) for block, index, _ in self._segments(span))
                yield from islice((each for each in rows if each[0] in ids), given, None)
                return
            yield row

    def _segments(self, span: Span) -> Iterator[tuple[Block, int, int]]:
        """Each segment as its block, its index there, and its position in the transaction."""
        position = span.position
        for block in blocks(self._source, span.start, span.end, self._delimiters, _CHUNK):
            yield from ((block, index, position + index) for index in range(len(block.segments)))
            position += len(block.segments)
