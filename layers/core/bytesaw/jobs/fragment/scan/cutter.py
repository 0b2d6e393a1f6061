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
from bytesaw.x12.grammar.spans import Fragment, Span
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

    @property
    def byte_limit(self) -> int:
        """The offset at which the open fragment has reached its cap."""
        return self.open.start + limits.FRAGMENT_BYTES - self.body_bytes

    def take(self, state: State, move: Move, here: Span, keeps_together: KeepsTogether | None) -> Fragment | None:
        """Follow the move of the segment at `here`, and give the fragment that it closes, if any."""
        if state.in_head and (not move.state.in_head or (move.loop and move.loop.level is not None)):
            self.ancestors[-1] = _until(self.ancestors[-1], here)
        if move.state.inside != self.inside:
            self._close_span(here)
            self.inside = move.state.inside
        if move.loop is None or move.loop.level is None:
            return None

        level = move.loop.level
        del self.ancestors[level:]
        self.begun = min(self.begun, level)
        fragment, is_large = None, here.start >= self.byte_limit
        if (is_large or (move.loop.is_item and self.items >= self.batch_size)) and not (
            keeps_together and keeps_together(here.start, is_large)
        ):
            if not self.items:
                self.begun = level
            # Ancestors that were opened since the last item go with the next one.
            fragment = self._cut([*self.ancestors, here][self.begun], self.begun)
        if move.loop.is_item:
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
        fragment = Fragment(self.index, self.heads, self.body, goes_on=continued > 0)
        self.index += 1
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
