"""The survey of one window, and the second scan of a range whose cuts the first one jumped over."""

import dataclasses
import sys
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Raw
from msgspec.structs import replace

from bytesaw.flat.dialect import Refused
from bytesaw.flat.records import Framer
from bytesaw.jobs.base import Context
from bytesaw.jobs.split.cutter import Mark
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import Counted, RangeDetail
from bytesaw.jobs.split.scanner import SplitScanner, exact_spans
from bytesaw.jobs.stretches import GUESSES
from bytesaw.stored import Range, decode, encode

_STRETCH_BLOCKS = 16  # a second scan starts at a stretch's start, and so does the scan after a wrong guess


def can_survey(options: Options) -> bool:
    """Counts do not tell where groups or a cap on bytes cut, and only the RDW before it tells where an RDW is."""
    return not (options.group or options.max_bytes or options.record_length == "rdw")


def survey(context: Context[Options], start: int, end: int) -> Iterator[Counted]:
    uncut = dataclasses.replace(context, options=replace(context.options, records=sys.maxsize))
    return _Surveyor(uncut, None).stretches(start, end)


def completed(context: Context[Options], range_: Range) -> Range:
    detail = decode(range_.detail, RangeDetail)
    if not any(span.is_rough for span in detail.spans):
        return range_
    _, *spans = exact_spans(context, detail)
    range_.findings.count(read=sum(span.read for span in spans) - sum(span.read for span in detail.spans))
    return replace(range_, detail=Raw(encode(replace(detail, spans=spans))))


class _Surveyor(SplitScanner):
    """The scan, keeping only counts. It leaves out what has a fault or a warning, for the scan to find."""

    def stretches(self, start: int, end: int) -> Iterator[Counted]:
        if self._refusal:
            return
        marks, warnings = self._state.marks, self._state.findings.warnings
        for _ in range(GUESSES):
            with suppress(Refused):
                if self.offset < start < end:
                    marks.here = Mark(start)
                    marks.here = Mark(self._guess(start))
                    if self.offset < end:
                        self._read_to(self.offset + 1)  # by then, even a start inside quotes has mostly come right
                while (first := marks.here).offset < end:
                    warnings.clear()
                    self._read_to(min(first.offset + _STRETCH_BLOCKS * self._context.block_size, end))
                    if not warnings:
                        here = marks.here
                        yield Counted(first.offset, here.offset, here.read - first.read, here.kept - first.kept)
            if (start := self.offset + self._context.block_size) >= end:
                return

    def _read_to(self, offset: int) -> None:
        while self.offset < offset:
            list(self._read(offset))

    def _guess(self, start: int) -> int:
        dialect, length = self._state.dialect, self._context.options.record_length
        if isinstance(length, int):
            return start + (dialect.first - start) % length
        lines = Framer(self._context.text, replace(dialect, csv=None), None)
        return lines.one(start - start % dialect.width, self._size).end
