"""The scan inside one transaction: follow the guide's table, and tell the cutter of the moves that matter."""

from functools import lru_cache, partial

from msgspec import Struct

from bytesaw import checksum
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.cutter import Cutter
from bytesaw.jobs.fragment.framing import Batch, Framer
from bytesaw.jobs.fragment.gathering import Gatherer
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Span, Transaction
from bytesaw.jobs.fragment.sprint import Sprinter, sprinter
from bytesaw.jobs.fragment.table import ENVELOPE, Fork, Move, State, Table
from bytesaw.jobs.fragment.walker import Place, Walker
from bytesaw.jobs.fragment.x12_output import checks


class OpenTransaction(Struct):
    transaction: Transaction
    cutter: Cutter
    summed_to: int
    segments: int = 0
    place: Place = Place()


class Follower:
    def __init__(self, context: Context[Options], framer: Framer, gatherer: Gatherer) -> None:
        self._context, self._framer, self._gatherer = context, framer, gatherer
        self._sprinter = lru_cache(maxsize=8)(partial(sprinter, context.source, encoding=context.encoding))

    def follow(self, current: OpenTransaction, table: Table, batch: Batch, first: int) -> tuple[int, str | None]:
        """Go some way from the batch's segment `first`, and give the index reached, which may be past the batch.

        With it comes the id there if that ends the transaction. An SE has been followed; any other has not.
        """
        transaction, cutter = current.transaction, current.cutter
        segments, separator = batch.segments, batch.separator
        walker = Walker(table, current.place, batch.delimiters.component)
        state, kernel = walker.state, self._sprinter(table, batch.delimiters)
        keeps_families = (self._context.options.to, transaction.set) == ("x12", "834")
        joins = partial(checks.joins_family, self._context.source, batch.delimiters) if keeps_families else None
        before = current.segments - first
        # Without the kernel, items pass with only a count until the batch is full or the cap on bytes is near.
        room = 0
        for index in range(first, len(segments)):
            segment_id = segments[index].partition(separator)[0]
            move = state[segment_id]
            if type(move) is Fork:
                move = walker.choose(move, segments[index].split(separator))
            if move.notable:
                if move.next_item and cutter.items < room and segment_id not in ENVELOPE:
                    cutter.items += 1
                elif segment_id in ENVELOPE and segment_id != "SE" and before + index:
                    current.segments = before + index
                    return index, segment_id
                else:
                    start = batch.start_of(index)
                    here = Span(start, start, before + index + 1, walker.place_before(state, move))
                    if fragment := cutter.take(state, move, here, joins):
                        self._gatherer.add_fragment(transaction.unit, fragment, cutter.open.start)
                    if segment_id == "SE":
                        current.segments = here.position
                        return index, segment_id
                    room = cutter.batch_size if batch.end < cutter.byte_limit and not kernel else 0
            if kernel and move.in_bulk and (taken := self._sprint(kernel, cutter, walker, state, move, batch, index)):
                reached = index + taken
                break
            state = move.state
        else:
            walker.state, reached = state, len(segments)
        current.place, current.segments = walker.place(), before + reached
        return reached, None

    def sum(self, current: OpenTransaction, end: int) -> None:
        """Line breaks are left out, so that a resend that is wrapped anew has the same checksum."""
        for chunk in self._context.source.chunks(current.summed_to, end):
            unwrapped = chunk.translate(None, b"\r\n") if b"\n" in chunk or b"\r" in chunk else chunk
            current.transaction.checksum = checksum.crc32(unwrapped, current.transaction.checksum)
            current.summed_to += len(chunk)

    def _sprint(
        self, kernel: Sprinter, cutter: Cutter, walker: Walker, state: State, move: Move, batch: Batch, index: int
    ) -> int:
        """Let the kernel pass over iterations that need no cut, and give how many segments they have."""
        assert move.loop is not None
        end = cutter.byte_limit if cutter.inside else self._context.source.size
        stretch = kernel.skip(walker, state, move, batch.start_of(index), end, cutter.room(move.loop))
        if stretch is None:
            return 0
        cutter.skipped(move.loop, stretch.items)
        if stretch.end > batch.end:
            self._framer.jump(stretch.end)
        return stretch.segments
