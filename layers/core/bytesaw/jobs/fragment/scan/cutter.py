"""Decides where one transaction's fragments begin and end. Each segment lands in one body, or in the frame.

Take a batch size of 2, with claims (C) under subscribers (S) under one provider (P):

    ST BHT   P S1 C1 C2   C3 S2 C4   S3 C5   SE
    frame    body 0       body 1     body 2  frame

Fragment 1 continues P and S1, so their segments before C1 are its heads. The cut before C5 moves back to S3, because an
ancestor goes with its first item. Fragment 2 therefore has only P as a head.
"""

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import limits
from bytesaw.jobs.fragment.writers.base import KeepsTogether
from bytesaw.x12.grammar.spans import Fragment, PartyAgain, Span
from bytesaw.x12.grammar.table import Move, State
from bytesaw.x12.guides.outline import Node


class Cutter(Struct):
    """A span that is still open has its start as its end. It gets its true end from the span that follows it."""

    batch_size: int
    open: Span
    inside: bool = False  # whether the open span is a fragment's
    frame: list[Span] = []
    frame_bytes: int = 0
    oversized: Span | None = None  # the first span that took a piece past a limit
    # The open fragment
    index: int = 0
    heads: list[Span] = []
    body: list[Span] = []
    body_bytes: int = 0
    items: int = 0
    # The head of each open ancestor. The first `begun` of them already have an item or a cut inside them.
    ancestors: list[Span] = []
    begun: int = 0
    earlier_items: int = 0
    # Damage: in the open fragment, where it was last seen, and the outermost open ancestor that has any
    damaged: bool = False
    damaged_at: int = -1
    damaged_level: int | None = None
    party_again: PartyAgain | None = None

    @property
    def byte_limit(self) -> int:
        """The offset at which the open fragment has reached its cap."""
        return self.open.start + limits.FRAGMENT_BYTES - self.body_bytes

    def take(self, state: State, move: Move, here: Span, keeps_together: KeepsTogether | None) -> Fragment | None:
        """Follow the move of the segment at `here`, and give the fragment that it closes, if any."""
        opened = [loop for loop in (move.implied, move.loop) if loop and loop.level is not None]
        if state.in_head and (opened or not move.state.in_head):
            self.ancestors[-1] = _until(self.ancestors[-1], here)
        if move.state.inside != self.inside:
            self._close_span(here)
            self.inside = move.state.inside
        fragment = None
        for loop in opened:
            fragment = self._begin(loop, here, keeps_together, may_cut=fragment is None) or fragment
        return fragment

    def doubt(self, loop: Node, byte: int) -> None:
        """The open iteration of an item or ancestor is damaged, so every fragment that has any of it needs a review."""
        assert loop.level is not None
        self.damaged, self.damaged_at = True, byte
        if not loop.is_item and (self.damaged_level is None or loop.level < self.damaged_level):
            self.damaged_level = loop.level

    def _begin(self, loop: Node, here: Span, keeps_together: KeepsTogether | None, may_cut: bool) -> Fragment | None:
        level = loop.level
        assert level is not None
        del self.ancestors[level:]
        self.begun = min(self.begun, level)
        if self.damaged_level is not None and level <= self.damaged_level:
            self.damaged_level = None
        fragment, is_large = None, here.start >= self.byte_limit
        is_due = may_cut and (is_large or (loop.is_item and self.items >= self.batch_size))
        if is_due and not (keeps_together and keeps_together(here.start, is_large)):
            if not self.items:
                self.begun = level
            # Ancestors that were opened since the last item go with the next one.
            fragment = self._cut([*self.ancestors, here][self.begun], self.begun)
        if loop.is_item:
            self.items += 1
            self.begun = level
        else:
            self.ancestors.append(here)
        return fragment

    def skipped(self, loop: Node, items: int) -> None:
        """Count whole iterations of the loop whose first move was just taken, none of which needed a cut."""
        if items and loop.level is not None:
            self.items += items - loop.is_item
            self.begun = loop.level

    def room(self, loop: Node) -> int:
        """How many items those iterations may hold."""
        return self.batch_size - self.items + loop.is_item

    def finish(self, end: int, segments: int) -> Fragment | None:
        self._close_span(replace(self.open, start=end, position=segments + 1))
        return self._cut(self.open, 0) if self.body else None

    def _cut(self, at: Span, continued: int) -> Fragment:
        self._close_span(at)
        damaged = self.damaged or self.party_again is not None
        fragment = Fragment(
            self.index, self.heads, self.body, continued > 0, self.earlier_items, damaged, self.party_again, self.items
        )
        self.index += 1
        self.earlier_items += self.items
        self.damaged = self.damaged_level is not None or self.damaged_at >= at.start
        self.heads, self.body = self.ancestors[:continued], []
        self.items = self.body_bytes = 0
        return fragment

    def _close_span(self, following: Span) -> None:
        span, self.open = _until(self.open, following), following
        if span.end == span.start:
            return
        if self.inside:
            self.body_bytes += span.end - span.start
        else:
            self.frame_bytes += span.end - span.start
        uncut = max(self.frame_bytes, self.body_bytes - limits.FRAGMENT_BYTES)
        if self.oversized is None and (uncut > limits.UNCUT_BYTES or len(self.frame) > limits.UNCUT_SPANS):
            self.oversized = span
        if len(self.frame) <= limits.UNCUT_SPANS + 1:
            (self.body if self.inside else self.frame).append(span)


def _until(span: Span, following: Span) -> Span:
    return replace(span, end=following.start, segments=following.position - span.position)
