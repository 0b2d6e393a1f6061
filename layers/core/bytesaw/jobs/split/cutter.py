"""Decides where pieces end. A piece takes whole units while they fit; a unit is a group, or else one record.

Only running totals are held, so a piece or group may be of any size.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress
from operator import mul
from typing import NamedTuple

from msgspec import Struct

from bytesaw import sizes
from bytesaw.findings import Findings
from bytesaw.jobs.split.dialect import Refused
from bytesaw.jobs.split.framing import Batch
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import Span
from bytesaw.jobs.split.skim import Skimmer


class Mark(NamedTuple):
    """A place between two records, and the totals before it."""

    offset: int
    read: int = 0
    kept: int = 0
    size: int = 0  # of the kept records, counted only under a byte cap


class Marks(Struct):
    piece: Mark  # where the open piece starts
    unit: Mark  # where the open unit starts
    here: Mark


class Cutter:
    def __init__(self, options: Options, header_bytes: int, marks: Marks, findings: Findings) -> None:
        self._options = options
        self._cap = sizes.parse(options.max_bytes) if options.max_bytes else None
        self._header_bytes = header_bytes
        self._marks = marks
        self._findings = findings

    def add(self, batch: Batch, kept: list[bool], opens_group: list[bool] | None) -> Iterator[Span]:
        """Take in a batch, and give the pieces that it completes."""
        marks, before = self._marks, self._marks.here
        size = sum(map(len, compress(batch.records, kept))) if self._cap else 0
        marks.here = Mark(batch.end, before.read + len(kept), before.kept + kept.count(True), before.size + size)
        if opens_group is not None:
            yield from self._cut(batch, kept, before, list(compress(range(len(kept)), opens_group)))
        elif self._fits(marks.here):
            marks.unit = marks.here
        else:
            yield from self._cut(batch, kept, before, range(1, len(kept) + 1))

    def skim(self, skimmer: Skimmer, end: int) -> bool:
        """Take in plain records that fit the open piece, and say whether there were any. Not for groups."""
        piece, here = self._marks.piece, self._marks.here
        records = self._options.records - (here.kept - piece.kept)
        room = self._cap - self._header_bytes - (here.size - piece.size) if self._cap else end
        taken = skimmer.count(here.offset, end, records, room)
        size = here.size + taken.kept_bytes if self._cap else 0
        self._marks.unit = self._marks.here = Mark(taken.end, here.read + taken.read, here.kept + taken.kept, size)
        return taken.read > 0

    def finish(self) -> Iterator[Span]:
        yield from self._end_unit(self._marks.here)
        if self._marks.here.kept:
            yield self._end_piece()

    def _cut(self, batch: Batch, kept: list[bool], before: Mark, edges: Sequence[int]) -> Iterator[Span]:
        """`edges` are the indexes of the records that start a unit."""
        if not edges:
            return
        offsets = batch.offsets()
        counts = list(accumulate(kept, initial=before.kept))
        sizes = list(accumulate(map(mul, map(len, batch.records), kept), initial=before.size)) if self._cap else None

        def mark(index: int) -> Mark:
            return Mark(offsets[index], before.read + index, counts[index], sizes[index] if sizes else 0)

        done = 0
        while done < len(edges):
            full = bisect_left(edges, True, done, key=lambda index: not self._fits(mark(index)))
            if full > done:
                self._marks.unit = mark(edges[full - 1])
            if full < len(edges):
                yield from self._end_unit(mark(edges[full]))
            done = full + 1

    def _end_unit(self, end: Mark) -> Iterator[Span]:
        marks, unit = self._marks, self._marks.unit
        if end.kept > unit.kept and not self._fits(end):
            if unit.kept > marks.piece.kept:
                yield self._end_piece()
            if self._over_cap(end):
                what = "group" if self._options.group else "record"
                needs = self._header_bytes + end.size - unit.size
                message = f"this {what} needs a piece of {needs:,} bytes, but the cap is {self._cap:,}."
                raise Refused(f"{message} Raise --max-bytes.", unit.offset, self._options.header + unit.read + 1)
            if not self._fits(end):
                message = f"A group has more than {self._options.records:,} record(s), so its piece has too"
                self._findings.warn("LARGE_GROUP", message, unit.offset)
        marks.unit = end

    def _end_piece(self) -> Span:
        start, end = self._marks.piece, self._marks.unit
        self._marks.piece = end
        return Span(start.offset, end.offset, end.read - start.read, end.kept - start.kept)

    def _fits(self, end: Mark) -> bool:
        return end.kept - self._marks.piece.kept <= self._options.records and not self._over_cap(end)

    def _over_cap(self, end: Mark) -> bool:
        size = end.size - self._marks.piece.size
        return self._cap is not None and size > 0 and self._header_bytes + size > self._cap
