"""The balances that no one fragment can check. This runs for every transaction, so it reads as little as it can."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bytesaw import limits
from bytesaw.reader import Reader
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar import vouching
from bytesaw.x12.grammar.no_guide import NoGuideTable
from bytesaw.x12.grammar.packed_rules import PackedSums
from bytesaw.x12.grammar.spans import Extent, Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.tallies import Equation, OpenTallies, Tally, equation
from bytesaw.x12.grammar.walker import Walker, WalkerState
from bytesaw.x12.guides.model import Loop, Term
from bytesaw.x12.guides.outline import Node, Outline
from bytesaw.x12.syntax import search
from bytesaw.x12.syntax.framing import BINARY_IDS, Block, Framer, blocks
from bytesaw.x12.syntax.isa import Delimiters

_CHUNK = 256 * limits.KB
_SMALL = 4 * limits.KB  # of a transaction that is not worth calls of the kernel
_ANY_SEGMENTS = NoGuideTable(None)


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
    plan, transaction = _plan_of(table), _Transaction(source, delimiters, extent)
    found = [finding for number in range(len(plan.whole)) for finding in transaction.failures(table, number)]
    if strictly and plan.ancestors:
        found += transaction.failures_of_loops(table, plan.ancestors)
    return found


def item_count(table: Table) -> Term | None:
    """The total that counts the items, if the transaction has no other."""
    whole = _plan_of(table).whole
    return whole[0].equation.balance.total if len(whole) == 1 and whole[0].counts_items else None


def has_ancestors_to_check(table: Table) -> bool:
    return bool(_plan_of(table).ancestors)


def _plan_of(table: Table) -> _Plan:
    if table not in _PLANS:
        _PLANS[table] = _plan(table.outline)
    return _PLANS[table]


def _whole_sums(table: Table, number: int) -> PackedSums:
    """A balance of the whole transaction takes no notice of where a segment stands."""
    equations = [_plan_of(table).whole[number].equation]
    return PackedSums(_ANY_SEGMENTS, lambda loop: () if loop.parent else equations)


def _loop_sums(table: Table) -> PackedSums:
    return PackedSums(table, lambda loop: _plan_of(table).ancestors.get(loop, ()))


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

    def failures(self, table: Table, number: int) -> list[Finding]:
        balance = _plan_of(table).whole[number]
        total = balance.equation.balance.total
        places = self._extent.frame if balance.in_frame else [self._body]

        def stated() -> list[str] | None:
            return next(
                (row for span in reversed(places) for row in self._rows(span, frozenset([total.segment]))), None
            )

        # A transaction with no total, or one that its count of items settles, need not be read through.
        if balance.counts_items or (balance.in_frame and table.outline.top):
            row = stated()
            if row is None or (balance.counts_items and search.value(row, total.element) == str(self._extent.items)):
                return []
        tally = Tally(balance.equation)
        if voucher := self._voucher(_whole_sums, table, number):
            self._add_up(tally, voucher)
        else:
            for row in self._rows(self._body, frozenset(balance.equation.weights)):
                tally.add(row)
        if not tally.is_off or stated() is None or not self._has_value(total):
            return []
        totals = (
            balance.equation.failure(block.start_of(index), position)
            for span in places
            for block, index, position in self._segments(span)
            if block.row(index)[0] == total.segment
        )
        return list(islice(totals, 1))

    def failures_of_loops(self, table: Table, loops: dict[Node, tuple[Equation, ...]]) -> list[Finding]:
        """The first balance that fails. One is enough to hold the transaction back, and keeps memory flat."""
        walker, tallies = Walker(table, WalkerState(), self._delimiters.component), OpenTallies()
        voucher, end, position = self._voucher(_loop_sums, table), self._extent.frame[-1].end, 1
        framer = self._framer(end)
        for block in framer.blocks():
            for index in range(len(block.segments)):
                row, byte, state = block.row(index), block.start_of(index), walker.state
                move = walker.step(row)
                if failed := tallies.close(move):
                    return [finding for _, finding in failed]
                if (
                    voucher
                    and move.in_bulk
                    and (run := voucher.iterations(walker, state, move, byte, end, len(tallies)))
                ):
                    tallies.add_sums(run.sums)
                    position += run.segments
                    framer.jump(run.end)
                    break
                for loop in filter(None, (move.implied, move.loop)):
                    tallies.open(loop, loops.get(loop, ()))
                tallies.add(row, byte, position)
                position += 1
        return []

    def _add_up(self, tally: Tally, voucher: vouching.Voucher) -> None:
        """Python takes a block from wherever the kernel stops."""
        walker, end = Walker(_ANY_SEGMENTS, WalkerState(), self._delimiters.component), self._body.end
        move, framer = walker.step([""]), self._framer(end)
        for block in framer.blocks():
            for index in range(len(block.segments)):
                tally.add(block.row(index))
            if run := voucher.iterations(walker, walker.state, move, framer.offset, end, open_sums=1):
                tally.add_sum(*run.sums)
                framer.jump(run.end)

    def _has_value(self, total: Term) -> bool:
        return any(search.value(row, total.element) for row in self._rows(self._body, frozenset([total.segment])))

    def _voucher(self, make: Callable[..., PackedSums], *arguments: object) -> vouching.Voucher | None:
        if self._body.end - self._body.start < _SMALL:
            return None
        return vouching.voucher(self._source, self._delimiters, "latin-1", make, *arguments)

    def _framer(self, end: int) -> Framer:
        framer = Framer(self._source, self._extent.start, end, self._delimiters, _CHUNK)
        framer.jump(self._extent.start)
        return framer

    def _rows(self, span: Span, ids: frozenset[str]) -> Iterator[list[str]]:
        """The span's segments that have these ids."""
        chunks = (self._source.read(at, min(at + _CHUNK, span.end)) for at in range(span.start, span.end, _CHUNK))
        for given, row in enumerate(search.rows_in(chunks, self._delimiters, ids | BINARY_IDS)):
            if row[0] in BINARY_IDS:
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
