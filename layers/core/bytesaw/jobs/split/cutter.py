"""Decides where pieces end. A piece takes whole units while they fit; a unit is a group, or else one record.

Only running totals are held, so a piece or group may be of any size. They are held at three marks: `piece`, where the
open piece starts; `unit`, where the open unit starts; and `here`, how far the source has been read.

With 4 records to a piece, and groups that start at H:

    record   0 1 2 3 4 5 6 7
    type     H D H D D H D (end)

    At 2, the first group ends. Records 0-1 fit, so `unit` moves to 2.
    At 5, the second ends. Records 0-4 do not fit, so the piece ends at `unit`: 0-1. `piece` moves to 2, `unit` to 5.
    At 7, the third ends. Records 2-6 do not fit, so the piece ends at `unit`: 2-4. The last piece is 5-6.

A unit is never cut. One with too many records gets a piece of its own and a warning; one over the byte cap is a fault.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress
from operator import mul
from typing import NamedTuple

from msgspec import Struct

from bytesaw import sizes
from bytesaw.findings import Findings
from bytesaw.flat.dialect import Refused
from bytesaw.flat.records import RecordBlock
from bytesaw.jobs.split.bulk import BulkFilter
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import Counted, Span
from bytesaw.kernel.records import Taken


class Mark(NamedTuple):
    """An offset between two records, and the totals of the records before it."""

    offset: int
    read: int = 0
    kept: int = 0
    size: int = 0  # of the kept records, counted only under a byte cap
    skip: int | None = None  # for a cut in a stretch: the kept records between `offset` and it, which `kept` includes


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

    def add(self, block: RecordBlock, kept: list[bool], opens_group: list[bool] | None) -> Iterator[Span]:
        """Take in a block, and give the pieces that it completes."""
        marks, before = self._marks, self._marks.here
        size = sum(map(len, compress(block.records, kept))) if self._cap else 0
        marks.here = Mark(block.end, before.read + len(kept), before.kept + kept.count(True), before.size + size)
        if opens_group is not None:
            yield from self._cut(block, kept, before, list(compress(range(len(kept)), opens_group)))
        elif self._fits(marks.here):
            marks.unit = marks.here
        else:
            yield from self._cut(block, kept, before, range(1, len(kept) + 1))

    def add_in_bulk(self, bulk: BulkFilter, end: int) -> tuple[bool, bool]:
        """Take in plain records that fit the open piece. Says whether there were any, and whether one opens a group."""
        marks, piece, here = self._marks, self._marks.piece, self._marks.here
        if not self._fits(here):
            return False, False
        records = self._options.records - (here.kept - piece.kept)
        room = self._cap - self._header_bytes - (here.size - piece.size) if self._cap else end
        taken, before_group = bulk.count(here.offset, end, records, room)

        def after(some: Taken) -> Mark:
            size = here.size + some.kept_bytes if self._cap else 0
            return Mark(here.offset + some.end, here.read + some.read, here.kept + some.kept, size)

        marks.here = after(taken)
        if not self._options.group:
            marks.unit = marks.here
        elif before_group is not None:
            marks.unit = after(before_group)
        return bool(taken.read), before_group is not None

    def jump(self, stretch: Counted) -> Iterator[Span]:
        """Take in records by their counts alone. Not for groups, or under a byte cap."""
        marks, before, records = self._marks, self._marks.here, self._options.records
        marks.here = Mark(stretch.end, before.read + stretch.read, before.kept + stretch.kept)
        for kept in range(marks.piece.kept + records, marks.here.kept, records):
            marks.unit = Mark(before.offset, before.read, kept, skip=kept - before.kept)
            yield self._end_piece()
        marks.unit = marks.here

    def finish(self) -> Iterator[Span]:
        yield from self._end_unit(self._marks.here)
        if self._marks.here.kept:
            yield self._end_piece()

    def _cut(self, block: RecordBlock, kept: list[bool], before: Mark, edges: Sequence[int]) -> Iterator[Span]:
        """`edges` are the indexes of the records that start a unit."""
        if not edges:
            return
        offsets = block.offsets()
        counts = list(accumulate(kept, initial=before.kept))
        sizes = list(accumulate(map(mul, map(len, block.records), kept), initial=before.size)) if self._cap else None

        def mark(index: int) -> Mark:
            return Mark(offsets[index], before.read + index, counts[index], sizes[index] if sizes else 0)

        # Totals only grow, so a binary search finds the first edge that overfills the open piece.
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
        is_rough = start.skip is not None or end.skip is not None
        return Span(start.offset, end.offset, end.read - start.read, end.kept - start.kept, is_rough, start.skip or 0)

    def _fits(self, end: Mark) -> bool:
        return end.kept - self._marks.piece.kept <= self._options.records and not self._over_cap(end)

    def _over_cap(self, end: Mark) -> bool:
        size = end.size - self._marks.piece.size
        return self._cap is not None and size > 0 and self._header_bytes + size > self._cap
