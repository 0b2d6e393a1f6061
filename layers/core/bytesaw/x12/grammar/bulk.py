"""Hands whole iterations of a loop to the kernel, and takes over again where it stops."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from bytesaw import kernel, limits
from bytesaw.kernel import x12 as binding
from bytesaw.reader import Reader
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar.packing import Packed
from bytesaw.x12.grammar.table import Move, State, Table
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.syntax.isa import Delimiters

_WINDOW = limits.MB  # within the limit on a segment, so that the kernel never accepts one that is too long
_MARGIN = 64 * limits.KB  # the least that a window has after the place where the kernel starts
_SEAM = 16 * limits.MB  # so near a pause, nothing is read but what is walked
_OUT = limits.MB
_OUT_KEPT = 3 * limits.MB  # JSON that is left where the kernel wrote it, which saves a copy for most fragments
_NOTES = 16_384  # from one call
_MOST_WORDS = 2**21
_PLAIN_HL_ID = re.compile("[1-9][0-9]{0,14}")
_PATIENCE = 16  # failures in a row before the kernel is tried only now and then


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
        notes, self.notes_address = binding.new_buffer(_NOTES * 3 * 8)
        self.notes = notes.cast("q")

    def clear(self) -> None:
        self._kept = 0

    def room(self) -> tuple[int, int]:
        """The address and size of the free part."""
        return self._address + self._kept, min(_OUT, len(self._memory) - self._kept)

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
        self, library: kernel.Library, source: Reader, table: Table, delimiters: Delimiters, encoding: str
    ) -> None:
        self._library, self._source, self._table = library, source, table
        self._walk = new_walk(delimiters, encoding)
        self._base = self._end = 0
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
        tallies: bool,
    ) -> Iterations | None:
        """As `skip`, but `end` is the end of the document's span, and closes what is open.

        Unless it `tallies` findings, it stops before an iteration that has one.
        """
        walk = self._walk
        walk.position, walk.notes, walk.most_notes = position, buffer.notes_address if tallies else None, _NOTES
        (walk.out, walk.out_size), walk.most_items = buffer.room(), sys.maxsize
        if iterations := self._run(walker, state, move, start, end, end_closes=True):
            iterations.text = buffer.take(walk.written)
            if walk.note_count:
                iterations.findings = list(self._findings(buffer.notes[: 3 * walk.note_count]))
        return iterations

    def _findings(self, notes: memoryview) -> Iterator[tuple[Finding, int]]:
        """The first few of each kind with their places, of which the last stands for all the rest."""
        kinds = notes[::3].tolist()
        for kind, count in Counter(kinds).items():
            at, placed = -1, min(count, limits.WARNING_PLACES)
            for number in range(1, placed + 1):
                at = kinds.index(kind, at + 1)
                place = {"byte": self._base + notes[3 * at + 1], "position": self._walk.position + notes[3 * at + 2]}
                for finding in self._packed.findings(kind):
                    yield finding._replace(**place), 1 if number < placed else count - placed + 1

    def _run(
        self, walker: Walker, state: State, move: Move, start: int, end: int, end_closes: bool
    ) -> Iterations | None:
        self._failures += 1
        if start >= end or (self._failures > _PATIENCE and self._failures % _PATIENCE):
            return None
        walk = self._walk
        if state.node.hl_depth and not give_hl_ids(walk, walker.hl_ids_before(move)[: state.node.hl_depth]):
            return None
        if not self._base <= start < self._end or (self._end < end and self._end - start < _MARGIN):
            is_short = end_closes or (self.pause is not None and self.pause - start < _SEAM)
            self._base, stop = (start, min(start + _WINDOW // 2, end)) if is_short else _window_around(start)
            self._end = min(stop, self._source.size)
            walk.source = self._source.read(self._base, self._end)
        walk.offset, walk.end = start - self._base, min(end, self._end) - self._base
        walk.end_closes = end_closes and end <= self._end

        packed = self._packed = self._call(state, move)
        if not walk.segments:
            return None
        self._failures = 0
        walker.state = packed.states[walk.state]
        walker.hl_ids = tuple(map(str, walk.hl_ids[: walker.state.node.hl_depth]))
        return Iterations(self._base + walk.offset, walk.segments, walk.items)

    def _call(self, state: State, move: Move) -> Packed:
        assert move.loop is not None
        walk, packed = self._walk, _packed(self._table)
        with packed.lock:
            walk.state, walk.loop = packed.row(state), packed.member(move.loop)
            packed.lend(walk)
            binding.walk(self._library, walk)
            if packed.answer(walk):
                self._failures = 0
            if len(packed.words) > _MOST_WORDS or (walk.wanted_id and packed.is_full):
                _packed.cache_clear()  # or one source's oddities would slow the next
        return packed


def bulk_walker(source: Reader, table: Table, delimiters: Delimiters, encoding: str) -> BulkWalker | None:
    """None where there is no kernel, or where it could do nothing."""
    library = kernel.library()
    if library is None or not are_plain(delimiters):
        return None
    return BulkWalker(library, source, table, delimiters, encoding)


def new_walk(delimiters: Delimiters, encoding: str) -> binding.Walk:
    walk = binding.Walk()
    walk.element, walk.component, walk.terminator = map(ord, delimiters.marks[:3])
    walk.repetition = ord(delimiters.repetition) if delimiters.repetition else -1
    walk.wrapped = delimiters.wrapped
    walk.is_utf8 = encoding == "utf-8"
    return walk


def give_hl_ids(walk: binding.Walk, hl_ids: tuple[str, ...]) -> bool:
    """False if the kernel cannot hold them."""
    if not all(map(_PLAIN_HL_ID.fullmatch, hl_ids)):
        return False
    walk.hl_ids[: len(hl_ids)] = [int(each) for each in hl_ids]
    return True


@lru_cache(maxsize=16)
def are_plain(delimiters: Delimiters) -> bool:
    single = all(len(mark) == 1 for mark in delimiters.marks)
    return single and (delimiters.component + (delimiters.repetition or "")).isascii()


def _window_around(start: int) -> tuple[int, int]:
    """One of a file's blocks, which comes with no copy, or else a short span across the edge of one."""
    base = start - start % _WINDOW
    return (base, base + _WINDOW) if base + _WINDOW - start >= _MARGIN else (start, start + 2 * _MARGIN)


@lru_cache(maxsize=16)
def _packed(table: Table) -> Packed:
    return Packed(table)
