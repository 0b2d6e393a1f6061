"""The survey inside a transaction: guess the state at some item, and walk on from there as the scan would."""

from collections.abc import Iterator

from msgspec.structs import replace

from bytesaw import limits
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.jobs.fragment.scan.cutter import Cutter
from bytesaw.jobs.fragment.scan.jumps import UNKNOWN_ID, Reached, Stretch, rules_of
from bytesaw.jobs.fragment.scan.ranges import PieceCounter
from bytesaw.jobs.fragment.scan.transactions import OpenTransaction, TransactionScanner
from bytesaw.jobs.fragment.writers.base import Planner
from bytesaw.stored import NOTHING
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import Walker, WalkerState, hl_id
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.envelopes import ENVELOPE
from bytesaw.x12.syntax.framing import Block, Framer, Unframed

_LOOK = 128 * limits.KB  # how far to read for examples, and for a place to start
_EARLIER = Span(-1, -1, 0, WalkerState())  # an ancestor that opened before the stretch


class StretchFinder:
    """Takes the bytes from `start` to `end` to be in a transaction like `model`."""

    def __init__(self, context: Context[Options], model: Transaction, table: Table, start: int, end: int) -> None:
        self._context, self._model, self._table, self._end = context, model, table, end
        self.offset = start  # how far the guess has held
        self._framer = Framer(context.source, start, context.source.size, model.delimiters, context.block_size)
        self._cuts = PieceCounter(context)
        self._scanner = TransactionScanner(context, self._framer, self._cuts, Planner(context, NOTHING))
        self._examples = sorted(self._openings().items(), key=lambda example: example[0].level or 0)

    def stretches(self) -> Iterator[Stretch]:
        while self._examples and (current := self._next_item()):
            stretch, is_inside = self._walk(current)
            if stretch:
                yield stretch
            if not is_inside:
                return

    def _rows(self, start: int, end: int) -> Iterator[tuple[list[str], int]]:
        """Each segment that begins within reach, with its end."""
        self._framer.jump(start)
        self._framer.delimiters = self._model.delimiters
        while self._framer.offset < min(end, start + _LOOK) and (block := self._block()):
            for index in range(len(block.segments)):
                yield block.row(index), block.end_of(index)

    def _block(self) -> Block | None:
        try:
            found = self._framer.next() if self._framer.delimiters and not self._framer.done else None
        except Unframed:
            return None
        return found if isinstance(found, Block) else None

    def _openings(self) -> dict[Node, WalkerState]:
        """For each item's and ancestor's loop, a state from which the model opened it."""
        walker, found = Walker(self._table, WalkerState(), self._model.delimiters.component), {}
        for row, _ in self._rows(self._model.start, self._context.source.size):
            before, move = walker.saved(), walker.step(row)
            if row[0] == "SE":
                break
            # Only an HL says which levels are open around it.
            if move.loop and move.loop.level is not None and (row[0] == "HL" or not move.loop.hl_depth):
                found[move.loop] = before
        return found

    def _next_item(self) -> OpenTransaction | None:
        """The walk as it may stand after the first segment of the next item."""
        walker = None
        for row, end in self._rows(self.offset, self._end):
            if row[0] in ENVELOPE and row[0] != "ST":
                return None
            self.offset = end
            if not (walker := walker or self._guess(row)):
                continue
            move = walker.step(row)
            if move.repaired or not move.state.inside:
                walker = None
            elif move.loop and move.loop.is_item and move.loop.level is not None:
                level, state = move.loop.level, walker.saved()
                cutter = Cutter(self._model.setup.batch_size, Span(end, end, 1, state), inside=True, items=1)
                cutter.ancestors, cutter.begun = [_EARLIER] * level, level
                return OpenTransaction(replace(self._model, checksum=0), cutter, end, state=state)
        return None

    def _guess(self, row: list[str]) -> Walker | None:
        """A walker for which this segment opens an item or an ancestor."""
        component = self._model.delimiters.component
        for loop, example in self._examples:
            if loop.segment.id in (row[0], ""):
                ids = [UNKNOWN_ID] * self._table.outline.nodes[example.node].hl_depth
                if 1 < loop.hl_depth <= len(ids) + 1:
                    ids[loop.hl_depth - 2] = hl_id(row, 2)
                state = replace(example, hl_ids=tuple(ids))
                if (move := Walker(self._table, state, component).step(row)).loop is loop and not move.repaired:
                    return Walker(self._table, state, component)
        return None

    def _walk(self, current: OpenTransaction) -> tuple[Stretch | None, bool]:
        """Go on until anything is unusual. Also says whether that left it inside the transaction."""
        cutter, start, assumed = current.cutter, self.offset, current.state
        cuts = self._cuts.last_starts
        cuts.extend([start, start])
        waiting: list[Reached] = []  # for more than a batch to follow them
        safe, first_cut, summed, ending = None, None, 0, None
        self._framer.jump(start)
        while self.offset < self._end and not ending:
            fragments_from = cuts[0]  # however the cuts fall, the open fragment began no earlier
            if (block := self._block()) is None:
                ending = "the end"
                break
            index = 0
            while index < len(block.segments) and not ending:
                index, ending = self._scanner.follow(current, self._table, block, index)
            self.offset = block.start_of(index) if ending else self._framer.offset
            is_near_the_cap = self.offset - fragments_from >= limits.FRAGMENT_BYTES
            if ending or is_near_the_cap or block.wrong_length or not _is_plain(current):
                break
            if first_cut is None and cutter.index:
                first_cut = self.offset
            summed += self._scanner.sum(current, self.offset)
            items = cutter.earlier_items + cutter.items - 1
            while waiting and waiting[0].items + cutter.batch_size < items:
                safe = waiting.pop(0)
            if safe and safe.items >= cutter.batch_size * limits.RANGE_PIECES:
                break
            ancestors = [None if span is _EARLIER else span for span in cutter.ancestors]
            counts = items, current.segments, current.state, ancestors, cutter.begun
            waiting.append(Reached(self.offset, *counts, current.transaction.checksum, summed))
        if safe is None or first_cut is None or safe.items < cutter.batch_size:
            return None, not ending
        return Stretch(start, self._model.delimiters, rules_of(self._model), assumed, first_cut, safe), not ending


def _is_plain(current: OpenTransaction) -> bool:
    cutter = current.cutter
    return cutter.inside and not (cutter.frame or cutter.party_again or current.damage) and cutter.damaged_at < 0
