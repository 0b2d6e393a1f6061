"""The scan inside one transaction: follow the guide's table, and tell the cutter of the moves that matter."""

import sys
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import checksum
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, Scanned, Transaction
from bytesaw.jobs.fragment.scan.cutter import Cutter
from bytesaw.jobs.fragment.scan.ranges import PieceCounter, RangeBuilder
from bytesaw.jobs.fragment.writers.base import Planner
from bytesaw.stored import NOTHING
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar import placing
from bytesaw.x12.grammar.bulk import BulkWalker, bulk_walker
from bytesaw.x12.grammar.spans import PartyAgain, Span
from bytesaw.x12.grammar.table import Fork, Move, State, Table
from bytesaw.x12.grammar.walker import Walker, WalkerState
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.envelopes import ENVELOPE
from bytesaw.x12.syntax.framing import Block, Framer
from bytesaw.x12.syntax.notes import Located

_SMALL = 100  # segments, of which Python passes fewer in less time than calls of the kernel take


class OpenTransaction(Struct, omit_defaults=True):
    transaction: Transaction
    cutter: Cutter
    summed_to: int  # how far its checksum has got
    segments: int = 0
    state: WalkerState = WalkerState()
    damage: tuple[int, str] | None = None  # the first that is in no item: its byte and message
    located_damage: Located | None = None  # the same, for an acknowledgment


class TransactionScanner:
    def __init__(self, context: Context[Options], framer: Framer, ranges: RangeBuilder, planner: Planner) -> None:
        self._context, self._framer, self._ranges, self._planner = context, framer, ranges, planner
        self._bulk_walker = lru_cache(maxsize=8)(partial(bulk_walker, context.source, encoding=context.encoding))
        self._last_size = _SMALL

    def follow(self, current: OpenTransaction, table: Table, block: Block, first: int) -> tuple[int, str | None]:
        """Go some way from the block's segment `first`, and give the index reached, which may be past the block.

        With it comes the id there if that ends the transaction. An SE has been followed; any other has not.
        """
        transaction, cutter = current.transaction, current.cutter
        segments, separator = block.segments, block.separator
        walker = Walker(table, current.state, block.delimiters.component)
        # After a small transaction, the next is taken to be small too, until it has proved larger.
        is_small = max(self._last_size, current.segments) < _SMALL
        state, kernel = walker.state, None if is_small else self._bulk_walker(table, block.delimiters)
        keeps_together = self._planner.keeps_together(transaction)
        before = current.segments - first
        # Without the kernel, items pass with only a count until the block is full or the cap on bytes is near.
        room = 0
        for index in range(first, len(segments)):
            segment_id = segments[index].partition(separator)[0]
            move = state[segment_id]
            if type(move) is Fork:
                move = walker.choose(move, segments[index].split(separator))
            if move.tell_scan:
                if move.next_item and cutter.items < room and segment_id not in ENVELOPE:
                    cutter.items += 1
                elif segment_id in ENVELOPE and segment_id != "SE" and (before + index or cutter.inside):
                    # Not the transaction's own ST. A survey starts counting from 0 inside a fragment.
                    current.segments = before + index
                    return index, segment_id
                else:
                    start = block.start_of(index)
                    here = Span(start, start, before + index + 1, walker.state_before(state, move))
                    if move.spoils_previous or move.may_be_stray:
                        absorbed = Finding(Kind.ABSORBED, start, here.position, segment_id)
                        _doubt(current, state.node, absorbed, is_sure=move.spoils_previous)
                    if fragment := cutter.take(state, move, here, keeps_together):
                        self._ranges.add_fragment(transaction.unit, fragment, cutter.open.start)
                        cutter.batch_size = self._ranges.batch_size(transaction.setup)
                    if move.damage:
                        _take_damage(current, move, segment_id, here)
                    if segment_id == "SE":
                        current.segments = self._last_size = here.position
                        return index, segment_id
                    room = cutter.batch_size if block.end < cutter.byte_limit and not kernel else 0
            if kernel and move.in_bulk and (taken := self._in_bulk(kernel, cutter, walker, state, move, block, index)):
                reached = index + taken
                break
            state = move.state
        else:
            walker.state, reached = state, len(segments)
        current.state, current.segments = walker.saved(), before + reached
        return reached, None

    def sum(self, current: OpenTransaction, end: int) -> int:
        """Line breaks are left out, so that a resend may be wrapped anew. Gives how many bytes it took in."""
        added = 0
        for chunk in self._context.source.chunks(current.summed_to, end):
            unwrapped = chunk.translate(None, b"\r\n") if b"\n" in chunk or b"\r" in chunk else chunk
            current.transaction.checksum = checksum.crc32(unwrapped, current.transaction.checksum)
            current.summed_to += len(chunk)
            added += len(unwrapped)
        return added

    def _in_bulk(
        self, kernel: BulkWalker, cutter: Cutter, walker: Walker, state: State, move: Move, block: Block, index: int
    ) -> int:
        """Let the kernel pass over iterations that need no cut, and give how many segments they have."""
        assert move.loop is not None
        end = cutter.byte_limit if cutter.inside else self._context.source.size
        kernel.pause = self._framer.pause
        iterations = kernel.skip(walker, state, move, block.start_of(index), end, cutter.room(move.loop))
        if iterations is None:
            return 0
        cutter.skipped(move.loop, iterations.items)
        if iterations.end > block.end:
            self._framer.jump(iterations.end)
        return iterations.segments


def scanned_alone(context: Context[Options], table: Table, bundle: Part, transaction: Transaction) -> Part:
    """The part that one transaction of a bundle would have had."""
    assert bundle.scanned is not None
    start, end = transaction.start, transaction.end
    framer = Framer(context.source, start, end, transaction.delimiters, context.block_size)
    scanner = TransactionScanner(context, framer, PieceCounter(context), Planner(context, NOTHING))
    cutter = Cutter(sys.maxsize, Span(start, start, 1, WalkerState()))
    current = OpenTransaction(transaction, cutter, end)
    while isinstance(block := framer.next(), Block):
        index, ending = 0, None
        while index < len(block.segments) and not ending:
            index, ending = scanner.follow(current, table, block, index)
        if ending:
            break
    assert isinstance(block, Block)
    fragment, trailer = cutter.finish(end, current.segments), block.start_of(index)
    counts = {"segments": current.segments, "items": cutter.earlier_items}
    extent = replace(bundle.scanned.extent, start=start, trailer=trailer, frame=cutter.frame, **counts)
    return Part(transaction.unit, [fragment] if fragment else [], Scanned(transaction, extent), True, bundle.piece)


def _take_damage(current: OpenTransaction, move: Move, segment_id: str, here: Span) -> None:
    assert move.damage is not None
    kind, subject, loop = move.damage
    if loop.parent is None and move.implied:
        cutter = current.cutter
        cutter.party_again = cutter.party_again or PartyAgain(here.start, here.position, segment_id, subject)
    else:
        _doubt(current, loop, Finding(kind, here.start, here.position, segment_id, subject=subject))


def _doubt(current: OpenTransaction, node: Node, finding: Finding, is_sure: bool = True) -> None:
    if owner := placing.owner(node):
        current.cutter.doubt(owner, finding.byte)
    elif is_sure and current.damage is None:
        current.damage = finding.byte, finding.message
        current.located_damage = Located.of(current.transaction.unit, finding)
