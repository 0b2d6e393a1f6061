"""The survey of one window: what the scan may jump over there, if the window is like the head of the file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Raw

from bytesaw import limits
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment import writers
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.jobs.fragment.scan.jumps import Jump, Siblings
from bytesaw.jobs.fragment.scan.ranges import OpenRange, PieceCounter
from bytesaw.jobs.fragment.scan.scanner import X12Scanner
from bytesaw.jobs.fragment.scan.state import ScanState
from bytesaw.jobs.fragment.scan.stretches import StretchFinder
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.jobs.fragment.writers.base import Planner
from bytesaw.stored import encode
from bytesaw.x12.syntax.envelopes import Level, Nesting
from bytesaw.x12.syntax.framing import Block
from bytesaw.x12.syntax.isa import Delimiters


def can_survey(options: Options) -> bool:
    """Not if a format has its own say in the cuts, or if the delimiters may have to come from the whole source."""
    return writers.get(options.to).planner is Planner and not options.release


def survey(context: Context[Options], start: int, end: int) -> list[Jump]:
    return [jump for jump in _jumps(context, start, end) if jump.end <= end]


def _jumps(context: Context[Options], start: int, end: int) -> Iterator[Jump]:
    head, setups = _Surveyor(context, None), Setups(context.options, context.run.task.encoding)
    while not (head.done or head.first or head.offset > limits.MB):
        head.step()
    if not (model := head.first):
        return
    finder = StretchFinder(context, model, setups.table(model), max(start, model.start), end)
    yield from finder.stretches()
    if (offset := _after_trailer(context, model.delimiters, finder.offset, end)) is None:
        return
    nesting = Nesting([Level("", 0), Level("", 0)], model.envelope)
    state = ScanState(offset, model.delimiters, nesting, seen_isa=True, headers=[(0, 0), (0, 0)])
    surveyor = _Surveyor(context, Raw(encode(state)))
    yield from surveyor.siblings(end)
    if last := surveyor.unfinished:
        yield from StretchFinder(context, last, setups.table(last), last.start, end).stretches()


def _after_trailer(context: Context[Options], delimiters: Delimiters, start: int, end: int) -> int | None:
    """The end of what looks like the next SE."""
    element, terminator = (re.escape(mark.encode("latin-1")) for mark in (delimiters.element, delimiters.segment))
    trailer = re.compile(rb"SE(?<![0-9A-Z]SE)%b[0-9]+%b[ -~]{1,20}?%b" % (element, element, terminator))
    for chunk in context.source.chunks(start, end):
        if found := trailer.search(chunk):
            return start + found.end()
        start += len(chunk)
    return None


class _Mark(NamedTuple):
    """Just after a trailer."""

    offset: int
    siblings: int
    units: int
    transactions: int
    pieces: int


@dataclass
class _Open:
    depth: int
    level: Level | None
    around: tuple[object, ...]  # what must not change, as a jump would not change it
    delimiters: Delimiters | None
    first: _Mark
    last: _Mark

    def closed(self) -> Siblings:
        counts = (last - first for first, last in zip(self.first[1:], self.last[1:], strict=True))
        return Siblings(self.first.offset, self.last.offset, self.delimiters, self.depth, *counts)


class _Surveyor(X12Scanner):
    """The scan, keeping only counts. Its findings are dropped, as each range is scanned again when it is processed."""

    first: Transaction | None = None

    def _range_builder(self, state: OpenRange) -> PieceCounter:
        self._counter = PieceCounter(self._context)
        self._open: list[_Open] = []
        self._found: list[Siblings] = []
        self._end = 0
        return self._counter

    @property
    def unfinished(self) -> Transaction | None:
        return self._state.open.transaction if self._state.open else None

    def siblings(self, end: int) -> list[Siblings]:
        self._end = end
        self._after_trailer(self.offset)
        while self.offset < end and not self.done:
            self.step()
            self._findings.taken()
        self._close_all()
        return self._found

    def _next_transaction(self, block: Block, row: list[str], start: int) -> Transaction:
        transaction = super()._next_transaction(block, row, start)
        self.first = self.first or transaction
        return transaction

    def _after_trailer(self, end: int) -> None:
        if end > self._end:
            return
        nesting, delimiters = self._state.nesting, self._framer.delimiters
        depth, level = len(nesting.levels), nesting.levels[-1] if nesting.levels else None
        mark = _Mark(end, level.count if level else 0, nesting.units, nesting.transactions, self._counter.pieces)
        around = (level.held, level.warnings, len(level.flaws), delimiters) if level else (delimiters,)
        at = next((at for at in reversed(range(len(self._open))) if self._open[at].depth <= depth), None)
        if at is None or self._open[at].level is not level or self._open[at].around != around:
            self._open.append(_Open(depth, level, around, delimiters, mark, mark))
            return
        del self._open[at + 1 :]  # what was inside the level that has just closed
        siblings = self._open[at]
        siblings.last = mark
        if self._context.is_full(end - siblings.first.offset, mark.pieces - siblings.first.pieces, 0):
            self._close_all()
            self._open.append(_Open(depth, level, around, delimiters, mark, mark))

    def _close_all(self) -> None:
        self._found += [each.closed() for each in self._open if each.last is not each.first]
        self._open.clear()
