"""The scan of a flat file: find its header, then cut it into ranges between records."""

from functools import cached_property

from msgspec import Raw, field
from msgspec.structs import asdict, replace

from bytesaw import limits
from bytesaw.findings import Findings
from bytesaw.flat import footers, shape
from bytesaw.flat.blanks import CTRL_Z
from bytesaw.flat.boundaries import Block
from bytesaw.flat.fixed_lengths import FixedLengths
from bytesaw.flat.shape import Unusable
from bytesaw.jobs.base import Context
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.blocks import BlockScanner, Passed, Progress
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape, RangeDetail
from bytesaw.jobs.partition.reading import RowReader, is_recoded
from bytesaw.stored import Range, decode, encode

_BUCKET_BYTES = 16 * limits.MB
_BUCKET_LINES = 5_000  # every line may have a key of its own
_SMALL_BUCKETS = 32  # enough to keep workers busy. Each costs two reads a range, so further ones wait for more lines
_LARGE_BUCKET_LINES = 35_000
_BUCKETS_FOR_LINES = 256
_OTHER_QUOTES = "If quotes are plain text, pass --quote none. If they are written as \\\", pass --escape '\\'."


class _State(Progress):
    shape: BucketedShape | None = None
    detail: RangeDetail = field(default=RangeDetail(0, 1), name="work")  # of the open range, under its stored name
    ranges: int = 0
    key: tuple[str, ...] = ()  # the last, where keys are carried down


class RowScanner(BlockScanner[_State]):
    _too_long = "a record here or soon after is longer than the limit of {limit} MB."

    def __init__(self, context: Context[Options], checkpoint: Raw | None) -> None:
        super().__init__(context, decode(checkpoint, _State) if checkpoint else _State())

    def _begin(self) -> BucketedShape:
        state, context = self._state, self._context
        options = context.options
        plain = shape.find(context.source, context.encoding, options.by, options.layout, options.stated)
        state.shape = found = self._with_end(BucketedShape(**asdict(plain)))
        state.offset, state.line, state.detail = found.start, found.line, RangeDetail(found.start, found.line)
        return found

    def _with_end(self, found: BucketedShape) -> BucketedShape:
        source, encoding, count = self._context.source, self._context.encoding, self._context.options.skip_footer
        if lengths := RowReader(self._context, found).lengths:
            return self._with_fixed_ends(found, lengths, count or 0)
        if count:
            return replace(found, end=footers.skipped(source, found, encoding, count))
        if count is None and (lines := footers.suspected(source, found, encoding)):
            return replace(found, end=lines[0].start, footer=len(lines))
        last = next(iter(footers.last_lines(source, found, encoding, 1)), None)
        # DOS ends a file with Ctrl-Z, which would otherwise be part of the last value if no line end is before it.
        end = last.start + len(last.data.rstrip(CTRL_Z)) if last and last.data.endswith(CTRL_Z) else None
        return replace(found, end=end, last_row=last.start if last else None)

    def _with_fixed_ends(self, found: BucketedShape, lengths: FixedLengths, footer: int) -> BucketedShape:
        """Where there are no lines, `skip_lines` and --skip-footer count records."""
        context, source = self._context, self._context.source
        layout = context.options.layout
        assert layout and layout.record_length
        if layout.skip_lines:
            start = lengths.read(source, found.start, layout.skip_lines * layout.record_length, source.size).end
            skipped = lengths.count(source.read(found.start, start))
            found = replace(found, header_start=start, start=start, line=skipped + 1, skipped=skipped)
        if not footer:
            return found
        if is_recoded(context):
            raise Unusable(f"--skip-footer cannot count records with no line ends in {context.run.task.encoding}.")
        records = (source.size - found.start) // layout.record_length
        if records < footer:
            raise Unusable(f"--skip-footer is {footer:,}, but there are only {records:,} record(s).")
        end = found.start + (records - footer) * layout.record_length
        self._refuse_short_record(lengths, Block(end, source.read(end, source.size)), found.line + records - footer)
        return replace(found, end=end)

    @cached_property
    def _reader(self) -> RowReader:
        return RowReader(self._context, self._state.shape or self._begin())

    def _extent(self) -> tuple[int, int]:
        found = self._state.shape or self._begin()
        return found.start, found.rows_end(self._context.source.size)

    def _read(self, start: int, size: int) -> Passed:
        options, reader = self._context.options, self._reader
        block = reader.boundaries.read(self._context.source, start, size, self._extent()[1])
        if not options.rejects:
            self._refuse_bad_quote(block, f"Mend the row, or pass --rejects. {_OTHER_QUOTES}")
        self._refuse_short_record(reader.lengths, block, self._state.line)
        self._refuse_short_line(block)
        key = reader.last_key(block, ()) if options.carries else ()
        return Passed(start, block.end, reader.count_lines(block.data), key)

    def _advance(self) -> list[Range]:
        state, context = self._state, self._context
        found = state.shape or self._begin()
        reader, end = self._reader, found.rows_end(context.source.size)
        block = self._pass()
        state.offset, state.line, state.key = block.end, state.line + block.lines, block.key_after(state.key)
        self.done = block.end == end
        if self.done and found.footer:
            raise Unusable(
                "this looks like a total or a footer, not a row of the table."
                f" Pass --skip-footer {found.footer} to leave it out, or --skip-footer 0 if it is data.",
                state.line,
            )
        if self.done:
            self.buckets = _bucket_count(block.end, state.line)
            context.store.write(spill.shape_key(context.scratch), encode(replace(found, buckets=self.buckets)))
        elif block.end < self._range_end(state.range_start):
            return []

        findings = Findings()
        if not state.ranges:
            findings.count(read=found.skipped, filtered=found.skipped)
        if self.done:
            tail = context.source.read(end, context.source.size)
            tail = tail.lstrip(CTRL_Z)
            footer = len(reader.lengths.split(tail) if reader.lengths else tail.splitlines())
            findings.count(read=footer, filtered=footer)
        closed = Range(
            state.range_start, context.source.size if self.done else block.end, Raw(encode(state.detail)), findings
        )
        state.ranges += 1
        state.range_start, state.detail = block.end, RangeDetail(block.end, state.line, state.key)
        return [closed]


def _bucket_count(size: int, lines: int) -> int:
    small = min(lines // _BUCKET_LINES, _SMALL_BUCKETS)
    by_lines = min(max(small, lines // _LARGE_BUCKET_LINES), _BUCKETS_FOR_LINES)
    return spill.bucket_count(max(by_lines, size // _BUCKET_BYTES), size)
