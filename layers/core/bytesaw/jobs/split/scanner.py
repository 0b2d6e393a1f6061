"""The scan: counts the records, has the cutter end the pieces, and gathers whole pieces into ranges."""

import dataclasses
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Raw, Struct, field

from bytesaw import limits
from bytesaw.findings import Findings
from bytesaw.flat.dialect import BadRecord, Dialect, Refused
from bytesaw.flat.record_types import Matcher
from bytesaw.flat.records import Framer, RecordBlock
from bytesaw.jobs.base import Context, Scanner
from bytesaw.jobs.split.bulk import bulk_filter
from bytesaw.jobs.split.cutter import Cutter, Mark, Marks
from bytesaw.jobs.split.options import Options, listed
from bytesaw.jobs.split.plan import Counted, RangeDetail, Span, dialect_of
from bytesaw.jobs.split.selection import Filter
from bytesaw.jobs.stretches import Ahead
from bytesaw.stored import NOTHING, Range, decode, encode

_LONG_FOR_ONE_RECORD = 256
_SEAM_BLOCK = limits.KB  # so that the scan reads no more of a stretch than comes with its summary


class _State(Struct):
    dialect: Dialect
    header_end: int
    marks: Marks
    findings: Findings = field(default_factory=Findings)  # these go with the last range
    spans: list[Span] = []
    range_start: int = 0
    ranges: int = 0
    pieces: int = 0
    grouped: bool = False


class SplitScanner(Scanner):
    def __init__(self, context: Context[Options], checkpoint: Raw | None) -> None:
        self._context = context
        self._size = context.source.size
        self._refusal: Refused | None = None
        try:
            self._state = state = decode(checkpoint, _State) if checkpoint else _begin(context)
        except Refused as refusal:
            self._state = state = _State(Dialect(context.encoding), 0, Marks(Mark(0), Mark(0), Mark(0)))
            self._refusal = refusal
            return
        options = context.options
        self._framer = Framer(context.text, state.dialect, context.options.record_length)
        seam_text = dataclasses.replace(context.text, block_size=min(context.block_size, _SEAM_BLOCK))
        self._seam_framer = Framer(seam_text, state.dialect, options.record_length)
        self._ahead = Ahead(context.summaries(self.offset), list[Counted])
        self._filter = Filter(options, state.dialect)
        self._opens_group = Matcher(listed(options.group), options.type_at, state.dialect) if options.group else None
        self._bulk = bulk_filter(context, state.dialect)
        self._cutter = Cutter(options, state.header_end, state.marks, state.findings)

    @property
    def offset(self) -> int:
        return self._state.marks.here.offset

    def checkpoint(self) -> Raw:
        return Raw(encode(self._state))

    def step(self) -> list[Range]:
        if self._refusal:
            return [self._give_up(self._refusal)]
        ranges: list[Range] = []
        try:
            for closed in self._add_to_ranges(self._advance()) if self.offset < self._size else self._finish():
                ranges.append(closed)
        except BadRecord as bad:
            ranges.append(self._give_up(bad.numbered(self._context.options.header + self._state.marks.here.read + 1)))
        except Refused as refusal:
            ranges.append(self._give_up(refusal))
        return ranges

    def spans(self) -> Iterator[Span]:
        """All that are left, without their ranges."""
        while self.offset < self._size:
            yield from self._read(self._size)
        yield from self._cutter.finish()

    def _advance(self) -> Iterator[Span]:
        stretch = self._ahead.first_from(self.offset)
        if stretch and stretch.start == self.offset:
            return self._cutter.jump(stretch)
        return self._read(stretch.start if stretch else self._size)

    def _read(self, until: int) -> Iterator[Span]:
        """Take in some records that start before `until`."""
        state = self._state
        if self._bulk:
            took, opened = self._cutter.add_in_bulk(self._bulk, until)
            state.grouped |= opened
            if took:
                return iter(())
        block = self._next_block(until)
        for byte in self._framer.stray_line_ends(block):
            message = "A record holds a line end of another kind. If that should end it, pass --line-end any"
            state.findings.warn("MIXED_LINE_ENDS", message, byte)
        opens_group = self._opens_group(block) if self._opens_group else None
        state.grouped = state.grouped or any(opens_group or ())
        return self._cutter.add(block, self._filter(block), opens_group)

    def _next_block(self, until: int) -> RecordBlock:
        """It stops short of a record that may be two, so that any earlier fault is the one reported."""
        is_seam = until < self._size and until - self.offset < self._context.block_size
        framer = self._seam_framer if is_seam else self._framer
        options, block = self._context.options, framer.block(self.offset, self._size).until(until)
        joined = self._framer.first_joined(block) if options.has_types and not options.line_end else None
        if not joined:
            return block
        start, stray = joined
        if start > block.start:
            return self._framer.block(block.start, start)
        raise BadRecord(
            "this record holds a line end of another kind, so it may be two records of different types."
            f" Pass --line-end any if it is, or --line-end {self._state.dialect.line_end} if it is one.",
            stray,
        )

    def _finish(self) -> Iterator[Range]:
        state, total = self._state, self._state.marks.here
        yield from self._add_to_ranges(self._cutter.finish())
        if not total.kept:
            state.findings.count(read=total.read, filtered=total.read)
        for code, message in self._warnings(total):
            state.findings.warn(code, message, state.header_end)
        self.done = True
        yield self._close(self._size)

    def _warnings(self, total: Mark) -> Iterator[tuple[str, str]]:
        """For results that more likely come of a wrong option than of what the user wanted."""
        options = self._context.options
        check = "Check the types' spelling and letter case, --type-at and --encoding"
        if not total.read:
            yield "NO_RECORDS", "The source has no records, so there is no piece"
            return
        if not total.kept:
            yield "NOTHING_KEPT", f"No record was kept, so there is no piece. {check}"
        if options.omit and total.kept == total.read:
            yield "NOTHING_OMITTED", f"No record has a type to omit. {check}"
        if options.group and not self._state.grouped:
            yield "NO_GROUP", f"No record starts a group, so all are in one. {check}"
        if total.read == 1 and self._size > _LONG_FOR_ONE_RECORD and not (options.record_length or options.header):
            remedy = "--record-length" + " or --encoding" * (self._context.run.task.encoding == "utf-8")
            yield "ONE_RECORD", f"The whole source is one record. If it has more, pass {remedy}"

    def _add_to_ranges(self, spans: Iterable[Span]) -> Iterator[Range]:
        state = self._state
        for span in spans:
            if state.spans and self._context.is_full(span.start - state.range_start, len(state.spans), state.ranges):
                yield self._close(span.start)
            state.spans.append(span)

    def _close(self, end: int) -> Range:
        state = self._state
        findings = Findings()
        findings.count(read=sum(span.read for span in state.spans), pieces=len(state.spans))
        if end == self._size:
            findings.add(state.findings)
        closed = Range(
            state.range_start, end, Raw(encode(self._detail(state.spans))) if state.spans else NOTHING, findings
        )
        state.pieces += len(state.spans)
        state.range_start, state.ranges, state.spans = end, state.ranges + 1, []
        return closed

    def _detail(self, spans: list[Span]) -> RangeDetail:
        return RangeDetail(self._state.dialect, self._state.header_end, self._state.pieces + 1, spans)

    def _give_up(self, refusal: Refused) -> Range:
        """A fault holds back every piece, so there is no reason to read on.

        This range is not processed, so it counts what that would have. It stops at the open unit, since how far
        the scan has read into that depends on its blocks.
        """
        state, piece, unit = self._state, self._state.marks.piece, self._state.marks.unit
        read = sum(span.read for span in state.spans) + unit.read - piece.read
        kept = sum(span.kept for span in state.spans) + unit.kept - piece.kept
        if state.spans and state.spans[0].is_rough:  # the range before counts up to the true cut
            read -= next(exact_spans(self._context, self._detail(state.spans))).read
        findings = Findings()
        findings.count(read=read, filtered=read - kept, pieces=len(state.spans))
        findings.fault(refusal.fault)
        self.done = True
        return Range(state.range_start, self._size, findings=findings)


def exact_spans(context: Context[Options], detail: RangeDetail) -> Iterator[Span]:
    """Scans a range again. The first span is not one of its own: it leads from its start to its first piece."""
    first = detail.spans[0]
    here = piece = Mark(first.start)
    if detail.first_number == 1:
        yield Span(first.start, first.start, 0, 0)
    else:
        piece = Mark(first.start, kept=first.skip - context.options.records)
    state = _State(detail.dialect, detail.header_end, Marks(piece, here, here))
    scanner = SplitScanner(context, Raw(encode(state)))
    yield from islice(scanner.spans(), len(detail.spans) + (detail.first_number > 1))


def _begin(context: Context[Options]) -> _State:
    dialect, size = dialect_of(context), context.source.size
    framer = Framer(context.text, dialect, context.options.record_length)
    end = size if size == dialect.first else 0  # a BOM alone is no record
    for _ in range(context.options.header):
        if end < size:
            end = framer.one(end, size).end
    if end > limits.RECORD_BYTES:
        raise Refused(f"the header is longer than the limit of {limits.RECORD_BYTES // limits.MB} MB. Lower --header.")
    return _State(dialect, end, Marks(Mark(end), Mark(end), Mark(end)))
