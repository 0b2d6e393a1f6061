"""Spans that a survey has walked on an assumption. The scan jumps over one if it arrives in the state assumed."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import checksum
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.jobs.fragment.scan.transactions import OpenTransaction
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.grammar.walker import WalkerState
from bytesaw.x12.syntax.envelopes import Nesting
from bytesaw.x12.syntax.isa import Delimiters

UNKNOWN_ID = "9" * 15  # stands for an HL that opened before the window, and that nothing in it has named


class Siblings(Struct, frozen=True, array_like=True, tag="siblings"):
    """Whole transactions of one group, groups of one interchange, or interchanges."""

    start: int
    end: int
    delimiters: Delimiters | None
    depth: int  # how many levels are open around them
    count: int  # that they add to the innermost of those
    units: int
    transactions: int
    pieces: int

    def apply(self, nesting: Nesting) -> None:
        nesting.units += self.units
        nesting.transactions += self.transactions
        if nesting.levels:
            nesting.levels[-1].count += self.count


class Reached(Struct, frozen=True, array_like=True):
    """Where a walk over items stands. Counts and positions are from its start."""

    offset: int
    items: int
    segments: int
    state: WalkerState
    ancestors: list[Span | None]  # None for one that opened before the start
    begun: int
    crc32: int
    summed: int  # the bytes in that CRC


class Stretch(Struct, frozen=True, array_like=True, tag="stretch"):
    """Sound items of one transaction, from just after an item's first segment.

    Where the cuts fall depends on how many items came before, but no choice of them meets the cap on bytes. More than a
    batch of such items follows the stretch, so the scan comes to a cut there, and from then on knows all that it did.
    """

    start: int
    delimiters: Delimiters
    rules: str  # from `rules_of`
    assumed: WalkerState
    first_cut: int  # comes by this offset at the latest
    to: Reached

    @property
    def end(self) -> int:
        return self.to.offset

    def fits(self, current: OpenTransaction) -> bool:
        cutter, ids, assumed = current.cutter, current.state.hl_ids, self.assumed.hl_ids
        return (
            rules_of(current.transaction) == self.rules
            and replace(current.state, hl_ids=ids[: len(assumed)]) == _known(self.assumed, ids)
            and len(ids) >= len(assumed)
            and "0" not in ids  # which the survey took to mean no parent
            and cutter.damaged_level is None
            and self.first_cut < cutter.byte_limit
        )

    def apply(self, current: OpenTransaction) -> int:
        """Gives how many fragments it closes. The one left open has a false start, and must not be written."""
        cutter, to, ids = current.cutter, self.to, current.state.hl_ids
        cuts = (cutter.items + to.items - 1) // cutter.batch_size
        cutter.index += cuts
        cutter.earlier_items += cuts * cutter.batch_size
        cutter.items += to.items - cuts * cutter.batch_size
        cutter.ancestors, cutter.begun = list(self._ancestors(current)), to.begun
        cutter.heads, cutter.body, cutter.body_bytes, cutter.damaged = [], [], 0, False
        current.state, current.segments = _known(to.state, ids), current.segments + to.segments
        cutter.open = Span(to.offset, to.offset, current.segments + 1, current.state)
        transaction = current.transaction
        transaction.checksum = checksum.crc32_combine(transaction.checksum, to.crc32, to.summed)
        current.summed_to = to.offset
        return cuts

    def _ancestors(self, current: OpenTransaction) -> Iterator[Span]:
        for level, span in enumerate(self.to.ancestors):
            if span is None:
                yield current.cutter.ancestors[level]
            else:
                state = _known(span.state, current.state.hl_ids)
                yield replace(span, position=span.position + current.segments, state=state)


Jump = Siblings | Stretch


def rules_of(transaction: Transaction) -> str:
    """All that decides how a transaction is walked and cut."""
    return f"{transaction.set} {transaction.release} {transaction.setup.fingerprint}"


def _known(state: WalkerState, ids: tuple[str, ...]) -> WalkerState:
    known = (ids[at] if each == UNKNOWN_ID and at < len(ids) else each for at, each in enumerate(state.hl_ids))
    return replace(state, hl_ids=tuple(known))
