"""Hands whole iterations of a loop to the kernel, and takes over again where it stops."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from bytesaw import kernel, limits
from bytesaw.kernel import x12 as binding
from bytesaw.reader import Reader
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar.kernel_walks import View, give_hl_ids, is_worth_trying, library_for, new_walk
from bytesaw.x12.grammar.packing import Packed
from bytesaw.x12.grammar.punctuation import Style
from bytesaw.x12.grammar.table import Move, State, Table
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.isa import Delimiters

_VIEW = limits.MB  # within the limit on a segment, so that the kernel never accepts one that is too long
_MARGIN = 64 * limits.KB  # the least that the view has after the place where the kernel starts
_SEAM = 16 * limits.MB  # within this of a pause, the view ends where the walk does
_OUT = limits.MB
_OUT_KEPT = 3 * limits.MB  # JSON that is left where the kernel wrote it, which saves a copy for most fragments
_NOTES = 16_384  # from one call


@dataclass(slots=True)
class Iterations:
    """Whole iterations. `text` is their JSON, with commas between. It may lie in a `JsonBuffer`."""

    end: int
    segments: int
    items: int
    text: bytes = b""
    findings: Sequence[tuple[Finding, int]] = ()  # each with how many it stands for


class JsonBuffer:
    """Where the kernel writes. What it has kept is good until `clear`, so one buffer serves one document at a time."""

    def __init__(self) -> None:
        self._memory, self._address = binding.new_buffer(_OUT_KEPT + _OUT)
        self._kept = 0
        notes, self._notes_address = binding.new_buffer(_NOTES * 3 * 8)
        self._notes = notes.cast("q")

    def clear(self) -> None:
        self._kept = 0

    def lend(self, walk: binding.Walk, position: int, notes_findings: bool) -> None:
        """Let a walk write to the free part. Unless it `notes_findings`, it stops before the first."""
        walk.out, walk.out_size = self._address + self._kept, min(_OUT, len(self._memory) - self._kept)
        walk.notes, walk.most_notes = self._notes_address if notes_findings else None, _NOTES
        walk.position, walk.most_items = position, sys.maxsize

    def notes(self, count: int) -> memoryview:
        """Three words for each: what it stands for, its offset in the view, and its segment's number."""
        return self._notes[: 3 * count]

    def take(self, size: int) -> bytes:
        """What the kernel has just written to the free part."""
        text = self._memory[self._kept : self._kept + size]
        if self._kept + size > _OUT_KEPT:
            return bytes(text)
        self._kept += size
        return cast(bytes, text)


class BulkWalker:
    """Made for each use of a source, and cheap to make, as the packed table is shared."""

    def __init__(
        self,
        library: kernel.Library,
        source: Reader,
        table: Table,
        delimiters: Delimiters,
        encoding: str,
        style: Style,
    ) -> None:
        self._library, self._table, self._style = library, table, style
        self._walk = new_walk(delimiters, encoding)
        self._view = View(source, self._walk)
        self._failures = 0
        self.pause: int | None = None  # as the framer's

    def skip(
        self, walker: Walker, state: State, move: Move, start: int, end: int, most_items: int
    ) -> Iterations | None:
        """Pass over iterations that end before `end`, from the segment at `start`, whose move was just chosen."""
        self._walk.out, self._walk.most_items = None, most_items
        return self._run(walker, state, move, start, min(end, self.pause or end), end_closes=False)

    def translate(
        self,
        walker: Walker,
        state: State,
        move: Move,
        start: int,
        end: int,
        buffer: JsonBuffer,
        position: int,
        notes_findings: bool,
        end_closes: bool,
    ) -> Iterations | None:
        """As `skip`, but `end` is the end of the document's span, and may close what is open.

        Unless it `notes_findings`, it stops before an iteration that has one.
        """
        walk = self._walk
        buffer.lend(walk, position, notes_findings)
        if iterations := self._run(walker, state, move, start, end, end_closes):
            iterations.text = buffer.take(walk.written)
            if walk.note_count:
                notes = buffer.notes(walk.note_count)
                iterations.findings = list(findings_in(notes, self._packed, self._view.start, position))
        return iterations

    def _run(
        self, walker: Walker, state: State, move: Move, start: int, end: int, end_closes: bool
    ) -> Iterations | None:
        self._failures += 1
        if start >= end or not is_worth_trying(self._failures):
            return None
        walk, view = self._walk, self._view
        if state.node.hl_depth and not give_hl_ids(walk, walker.hl_ids_before(move)[: state.node.hl_depth]):
            return None
        if view.lacks(start, end, _MARGIN):
            is_short = end_closes or (self.pause is not None and self.pause - start < _SEAM)
            view.move(*((start, min(start + _VIEW // 2, end)) if is_short else _block_around(start)))
        view.aim(start, end)
        walk.end_closes = end_closes and end <= view.end

        packed = self._packed = packed_table(self._table, self._style)
        if call(binding.walk, self._library, walk, packed, state, move.loop):
            self._failures = 0
        if not walk.segments:
            return None
        self._failures = 0
        walker.state = packed.states[walk.state]
        walker.hl_ids = tuple(map(str, walk.hl_ids[: walker.state.node.hl_depth]))
        return Iterations(view.start + walk.offset, walk.segments, walk.items)


def bulk_walker(
    source: Reader, table: Table, delimiters: Delimiters, style: Style = Style.DOCUMENT, *, encoding: str
) -> BulkWalker | None:
    """None where there is no kernel, or where it could do nothing."""
    library = library_for(delimiters)
    return BulkWalker(library, source, table, delimiters, encoding, style) if library else None


def call(
    function: Callable[[kernel.Library, binding.Walk], None],
    library: kernel.Library,
    walk: binding.Walk,
    packed: Packed,
    state: State,
    loop: Node | None,
) -> bool:
    """Make one walk from `state`, and say whether it stopped only for a part of the table that is now compiled."""
    with packed.lock:
        walk.state, walk.loop = packed.row(state), packed.member(loop) if loop else 0
        packed.lend(walk)
        function(library, walk)
        answered = packed.answer(walk)
        if packed.is_overgrown(walk):
            packed_table.cache_clear()
    return answered


def findings_in(notes: memoryview, packed: Packed, base: int, position: int) -> Iterator[tuple[Finding, int]]:
    """The first few of each kind with their places, of which the last stands for all the rest."""
    kinds = notes[::3].tolist()
    for kind, count in Counter(kinds).items():
        at, placed = -1, min(count, limits.WARNING_PLACES)
        for number in range(1, placed + 1):
            at = kinds.index(kind, at + 1)
            byte, own_position = base + notes[3 * at + 1], position + notes[3 * at + 2]
            for finding in packed.findings(kind):
                yield finding._replace(byte=byte, position=own_position), 1 if number < placed else count - placed + 1


def _block_around(start: int) -> tuple[int, int]:
    """One of a file's blocks, which comes with no copy, or else a short span across the edge of one."""
    base = start - start % _VIEW
    return (base, base + _VIEW) if base + _VIEW - start >= _MARGIN else (start, start + 2 * _MARGIN)


@lru_cache(maxsize=16)
def packed_table(table: Table, style: Style) -> Packed:
    return Packed(table, style)
