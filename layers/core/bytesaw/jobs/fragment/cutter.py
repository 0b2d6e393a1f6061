"""Decides where one transaction's fragments begin and end. Every segment lands in exactly one body or shell.

The shell is what lies outside the outermost repeating ancestor: the transaction's own artifact.
"""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import limits
from bytesaw.jobs.fragment.outline import Node
from bytesaw.jobs.fragment.plan import Fragment, Span
from bytesaw.jobs.fragment.table import Move, State

Joins = Callable[
    [int, bool], bool
]  # whether what starts at a byte must stay with what is before, even in a large piece


class Cutter(Struct):
    """Spans come in with no length, as the place of one segment, and get their end later."""

    batch_size: int
    open: Span
    inside: bool = False  # whether the open span is a fragment's
    shell: list[Span] = []
    shell_bytes: int = 0
    oversized: Span | None = None  # the first span that took a piece past a limit
    # The open fragment
    index: int = 0
    heads: list[Span] = []
    body: list[Span] = []
    body_bytes: int = 0
    items: int = 0
    # The head of each open ancestor. The first `settled` began before the last item or cut.
    ancestors: list[Span] = []
    settled: int = 0

    @property
    def byte_limit(self) -> int:
        """The offset at which the open fragment has reached its cap."""
        return self.open.start + limits.FRAGMENT_BYTES - self.body_bytes

    def take(self, state: State, move: Move, here: Span, joins: Joins | None) -> Fragment | None:
        """Follow a notable move, and give the fragment that it closes, if any."""
        if state.in_head and (not move.state.in_head or (move.loop and move.loop.level is not None)):
            self.ancestors[-1] = _until(self.ancestors[-1], here)
        if move.state.inside != self.inside:
            self._close_span(here)
            self.inside = move.state.inside
        if move.loop is None or move.loop.level is None:
            return None

        level = move.loop.level
        del self.ancestors[level:]
        self.settled = min(self.settled, level)
        fragment, is_large = None, here.start >= self.byte_limit
        if (is_large or (move.loop.is_item and self.items >= self.batch_size)) and not (
            joins and joins(here.start, is_large)
        ):
            if not self.items:
                self.settled = level
            # Ancestors that were opened since the last item go with the next one.
            fragment = self._cut([*self.ancestors, here][self.settled], self.settled)
        if move.loop.is_item:
            self.items += 1
            self.settled = level
        else:
            self.ancestors.append(here)
        return fragment

    def skipped(self, loop: Node, items: int) -> None:
        """Count whole iterations of the loop whose first move was just taken, none of which needed a cut."""
        if items and loop.level is not None:
            self.items += items - loop.is_item
            self.settled = loop.level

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
            self.shell_bytes += span.end - span.start
        uncut = max(self.shell_bytes, self.body_bytes - limits.FRAGMENT_BYTES)
        if self.oversized is None and (uncut > limits.UNCUT_BYTES or len(self.shell) > limits.UNCUT_SPANS):
            self.oversized = span
        if len(self.shell) <= limits.UNCUT_SPANS + 1:
            (self.body if self.inside else self.shell).append(span)


def _until(span: Span, following: Span) -> Span:
    return replace(span, end=following.start, segments=following.position - span.position)
