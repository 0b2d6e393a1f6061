"""Sorts a fragment into what is sound and what must be rejected, before any of it is written.

An iteration is rejected for its own findings or for an ancestor's. Its last finding may show only in the segment after
it, so the walk looks one segment past each span. Ancestors are read again in every fragment that continues them, so no
fragment depends on another.

Where the kernel vouches for a run of iterations, the walk jumps over it, and it counts as one iteration that is sound.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from bytesaw.reader import SourceText
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar import vouching
from bytesaw.x12.grammar.rules import RuleChecker
from bytesaw.x12.grammar.spans import Fragment, Span
from bytesaw.x12.grammar.table import Move, State, Table
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.framing import Block, Framer, blocks
from bytesaw.x12.syntax.isa import Delimiters

_PEEK = 256  # bytes to read at first after a span
_FEW = 30  # segments in a frame, which are not worth calls of the kernel
_EARLY = 3  # items, within which the kernel may have stopped for something that all of them have


@dataclass(frozen=True)
class Rejected:
    """An item, or an ancestor that has none. The first item of a rejected ancestor also has that ancestor's spans."""

    index: int | None  # among the transaction's items, from 0
    spans: list[Span]
    item_start: int | None  # where its opener is, unless that is lost
    findings: list[Finding]


@dataclass(frozen=True)
class Verdict:
    sound: Fragment
    rejected: list[Rejected]
    fatal: list[Finding]  # what no item or ancestor of this fragment can answer for, so that the transaction must


@dataclass(eq=False)
class _Iteration:
    loop: Node
    parent: "_Iteration | None"
    start: int | None  # None if its opener is lost
    is_continued: bool
    index: int | None = None
    findings: list[Finding] = field(default_factory=list)
    vouched_items: int | None = None  # if it stands for a run that the kernel vouched for
    has_items: bool = False
    has_sound_item: bool = False

    def lineage(self) -> Iterator["_Iteration"]:
        iteration: _Iteration | None = self
        while iteration:
            yield iteration
            iteration = iteration.parent

    @property
    def is_sound(self) -> bool:
        return not any(each.findings for each in self.lineage())


class _Step(NamedTuple):
    before: State
    move: Move
    row: list[str]
    byte: int
    position: int


class Review:
    """For one fragment or one frame. With `validate`, the guide's rules count as well as damage."""

    def __init__(
        self, text: SourceText, table: Table, delimiters: Delimiters, validate: bool, uses_kernel: bool = True
    ) -> None:
        self._text, self._table, self._delimiters = text, table, delimiters
        self._rules = RuleChecker(table, delimiters, text.encoding) if validate else None
        self._uses_kernel = uses_kernel
        self._open: list[_Iteration] = []
        self._parts: list[tuple[_Iteration, Span]] = []  # the body, cut wherever its owner changes
        self._fatal: list[Finding] = []
        self._fragment = Fragment(0, [], [])
        self._items = 0
        self._in_heads = False

    @cached_property
    def _voucher(self) -> vouching.Voucher | None:
        validate = self._rules is not None
        return vouching.for_review(self._text, self._table, self._delimiters, validate) if self._uses_kernel else None

    def frame(self, spans: list[Span]) -> Iterator[Finding]:
        """All that is wrong outside the fragments."""
        self._uses_kernel &= sum(span.segments for span in spans) > _FEW
        for span in spans:
            for _ in self._walk(span):
                yield from self._fatal
                self._fatal.clear()
        yield from self._fatal

    def fragment(self, fragment: Fragment, keeps_bare_ancestors: bool) -> Verdict:
        """Without `keeps_bare_ancestors`, one whose items are all rejected goes with them."""
        if self._rules and not fragment.damaged and self._is_sound(fragment):
            return Verdict(fragment, [], [])
        self._fragment, self._in_heads = fragment, True
        for span in fragment.heads:
            list(self._walk(span))
        continued, self._in_heads = list(self._open), False
        for span in fragment.body:
            list(self._walk(span))
        for iteration, _ in self._parts:
            for each in iteration.lineage() if iteration.loop.is_item or iteration.vouched_items else ():
                each.has_items = True
                each.has_sound_item |= iteration.is_sound

        def is_kept(iteration: _Iteration) -> bool:
            is_bare = any(each.has_items and not each.has_sound_item for each in iteration.lineage())
            return iteration.is_sound and (keeps_bare_ancestors or not is_bare)

        if any(iteration.vouched_items is not None and not is_kept(iteration) for iteration, _ in self._parts):
            # A run goes down with its ancestor, so its items must be told apart after all.
            again = Review(self._text, self._table, self._delimiters, bool(self._rules), uses_kernel=False)
            return again.fragment(fragment, keeps_bare_ancestors)
        kept = [(iteration, span) for iteration, span in self._parts if is_kept(iteration)]
        in_use = {each for iteration, _ in kept for each in iteration.lineage()}
        heads = [span for span, iteration in zip(fragment.heads, continued, strict=True) if iteration in in_use]
        rejected = _rejected([part for part in self._parts if not is_kept(part[0])])
        indexes = frozenset(each.index for each in rejected if each.index is not None)
        sound = replace(fragment, heads=heads, body=_joined([span for _, span in kept]), rejected=indexes)
        return Verdict(sound, rejected, self._fatal)

    def _is_sound(self, fragment: Fragment) -> bool:
        """A quick look, which is all that most fragments need."""
        if self._voucher:
            if self._voucher.spans(self._table, fragment.heads + fragment.body):
                return True
            if self._voucher.items_seen > _EARLY:
                return False
        source, delimiters = self._text.source, self._delimiters
        rules = RuleChecker(self._table, delimiters, self._text.encoding)
        for span in fragment.heads + fragment.body:
            walker = Walker(self._table, span.state, delimiters.component)
            after = Framer(source, span.end, source.size, delimiters, _PEEK).next()
            rows = (
                segment.split(block.separator)
                for block in blocks(source, span.start, span.end, delimiters, self._text.block_size)
                for segment in block.segments
            )
            if span.start == span.end or not isinstance(after, Block) or not after.segments:
                return False
            if not rules.finds_nothing(walker, rows, after.row(0)):
                return False
        return True

    def _walk(self, span: Span) -> Iterator[None]:
        """Yields after each segment."""
        walker = Walker(self._table, span.state, self._delimiters.component)
        steps, run = self._steps(walker, span), None
        while step := next(steps, None):
            move = step.move
            if step.byte > span.start:
                self._close(step, walker)
            if step.byte >= span.end:
                if span.start == span.end:  # the head of an ancestor that has no segment of its own
                    self._enter(step, [move.implied], walker)
                elif self._parts and not self._in_heads:
                    self._end_part(step)
                return
            self._enter(step, [move.implied, move.loop], walker, begins_span=step.byte == span.start)
            # An item that ends a run is one that the kernel has just declined.
            is_declined = run and move.next_item
            if run := self._vouched(step, walker, span.end) if move.in_bulk and not is_declined else None:
                steps = self._steps(walker, replace(span, start=run.end, position=step.position + run.segments))
                continue
            for finding in self._rules.segment(move, step.row, step.byte, step.position) if self._rules else ():
                if not move.damage:
                    self._blame(move.state.depth, finding)
            yield

    def _vouched(self, step: _Step, walker: Walker, end: int) -> vouching.Vouched | None:
        """Let the iteration that was just entered stand for as many as the kernel vouches for."""
        loop, iteration = step.move.loop, self._open[-1] if self._open else None
        assert loop is not None
        if not self._voucher or self._in_heads or self._fragment.party_again:
            return None
        if (iteration and not iteration.is_sound) or (self._rules and not self._rules.can_skip(loop)):
            return None
        run = self._voucher.iterations(walker, step.before, step.move, step.byte, end)
        if run and iteration:
            iteration.vouched_items = run.items
            self._items += run.items - loop.is_item
        return run

    def _steps(self, walker: Walker, span: Span) -> Iterator[_Step]:
        """The span's segments, and then as many more of the transaction's as the caller takes."""
        source, position = self._text.source, span.position
        after = max(span.start, span.end)
        for start, end, size in ((span.start, span.end, self._text.block_size), (after, source.size, _PEEK)):
            framer = Framer(source, start, end, self._delimiters, size)
            if self._voucher:
                framer.jump(start)
            for block in framer.blocks():
                for index in range(len(block.segments)):
                    before, row = walker.state, block.row(index)
                    yield _Step(before, walker.step(row), row, block.start_of(index), position)
                    position += 1
                    if row[0] == "SE":
                        return

    def _close(self, step: _Step, walker: Walker) -> None:
        """What a segment shows of the iterations that were open before it."""
        move = step.move
        if move.spoils_previous or (move.may_be_stray and not self._leads_to_an_item(step, walker)):
            self._blame(step.before.depth, Finding(Kind.ABSORBED, step.byte, step.position, step.row[0]))
        for depth, finding in self._rules.closing(move, step.byte, step.position) if self._rules else ():
            self._blame(depth, finding)

    def _leads_to_an_item(self, step: _Step, walker: Walker) -> bool:
        """An implied ancestor with no item is more likely a part of the item before, out of its order."""
        implied, here = step.move.implied, Span(step.byte, step.byte, step.position, walker.state_before(*step[:2]))
        assert implied is not None
        for later in self._steps(Walker(self._table, here.state, self._delimiters.component), here):
            if later.byte > step.byte and (later.move.implied or later.move.depth < implied.depth):
                break
            if later.move.loop in self._table.damages.owners or implied.is_item:
                return True
        return False

    def _enter(self, step: _Step, loops: list[Node | None], walker: Walker, begins_span: bool = False) -> None:
        move = step.move
        depth = move.implied.depth - 1 if move.implied else move.depth
        while self._open and self._open[-1].loop.depth > depth:
            self._open.pop()
        for loop in loops:
            if loop and loop.level is not None:
                self._begin(loop, None if loop is move.implied else step.byte)
                self._add_part(step, walker)
        if self._open and not self._in_heads and (begins_span or self._parts[-1][0] is not self._open[-1]):
            self._add_part(step, walker)
        if move.damage and move.damage.loop.parent:
            kind, subject, loop = move.damage
            self._blame(loop.depth, Finding(kind, step.byte, step.position, step.row[0], subject=subject))

    def _begin(self, loop: Node, start: int | None) -> None:
        iteration = _Iteration(loop, self._open[-1] if self._open else None, start, self._in_heads)
        if loop.is_item:
            iteration.index = self._fragment.first_item + self._items
            self._items += 1
        self._open.append(iteration)

    def _add_part(self, step: _Step, walker: Walker) -> None:
        """Begin a part for the innermost open iteration. A part has -1 segments until it has ended."""
        iteration, again = self._open[-1], self._fragment.party_again
        if again and step.byte >= again.byte and iteration.parent is None and not iteration.findings:
            iteration.findings.append(
                Finding(Kind.PARTY_AGAIN, again.byte, again.position, again.segment, subject=again.key)
            )
        if self._in_heads or (
            self._parts and self._parts[-1][0] is iteration and self._parts[-1][1].start == step.byte
        ):
            return
        if self._parts and self._parts[-1][1].segments < 0:
            self._end_part(step)
        self._parts.append((iteration, Span(step.byte, step.byte, step.position, walker.state_before(*step[:2]), -1)))

    def _end_part(self, step: _Step) -> None:
        iteration, span = self._parts[-1]
        self._parts[-1] = iteration, replace(span, end=step.byte, segments=step.position - span.position)

    def _blame(self, depth: int, finding: Finding) -> None:
        """A finding about the loop that is open at `depth` goes to the item or ancestor that it is in."""
        owner = next((each for each in reversed(self._open) if each.loop.depth <= depth), None)
        # An ancestor that earlier fragments have sent can no longer be taken back.
        is_late = owner is not None and owner.is_continued and not self._in_heads and owner.is_sound
        (self._fatal if owner is None or is_late else owner.findings).append(finding)


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and joined[-1].end == span.start:
            joined[-1] = replace(joined[-1], end=span.end, segments=joined[-1].segments + span.segments)
        else:
            joined.append(span)
    return joined


def _rejected(parts: list[tuple[_Iteration, Span]]) -> list[Rejected]:
    """An ancestor's spans go with the item that follows them under it."""
    groups: list[tuple[_Iteration, list[Span]]] = []
    for iteration, span in parts:
        last = groups[-1][0] if groups else None
        if last and last in iteration.lineage():
            groups[-1] = iteration, [*groups[-1][1], span]
        elif last and iteration in last.lineage():
            groups[-1][1].append(span)
        else:
            groups.append((iteration, [span]))
    return [
        Rejected(
            iteration.index,
            spans,
            iteration.start if iteration.loop.is_item else None,
            sorted(
                (finding for each in iteration.lineage() for finding in each.findings), key=lambda found: found.byte
            ),
        )
        for iteration, spans in groups
    ]
