"""The scan of a flat file: find its header, then cut it into ranges between records."""

from msgspec import Raw, Struct, field
from msgspec.structs import asdict, replace

from bytesaw import limits
from bytesaw.findings import Fault, Findings
from bytesaw.flat import shape
from bytesaw.flat.boundaries import BAD_QUOTE, Boundaries, TooLong, count_lines
from bytesaw.flat.shape import Unusable
from bytesaw.jobs.base import Context, Scanner
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape, RangeDetail
from bytesaw.stored import Range, decode, encode

_BUCKET_BYTES = 16 * limits.MB
_BUCKET_LINES = 5_000  # every line may have a key of its own
_BUCKETS_FOR_LINES = 256
_BUCKETS = 2_048


class _State(Struct):
    shape: BucketedShape | None = None
    offset: int = 0
    line: int = 1
    range_start: int = 0
    detail: RangeDetail = field(default=RangeDetail(0, 1), name="work")  # of the open range, under its stored name
    ranges: int = 0


class RowScanner(Scanner):
    def __init__(self, context: Context[Options], checkpoint: Raw | None) -> None:
        self._context = context
        self._state = decode(checkpoint, _State) if checkpoint else _State()

    @property
    def offset(self) -> int:
        return self._state.offset

    def checkpoint(self) -> Raw:
        return Raw(encode(self._state))

    def step(self) -> list[Range]:
        state = self._state
        try:
            return self._advance(state.shape or self._begin())
        except TooLong:
            limit = limits.RECORD_BYTES // limits.MB
            error = Unusable(f"a record here or soon after is longer than the limit of {limit} MB.", state.line)
        except Unusable as unusable:
            error = unusable
        findings = Findings()
        findings.fault(Fault("FAILED_TO_PARSE", str(error), state.offset))
        self.done = True
        return [Range(state.range_start, self._context.source.size, findings=findings)]

    def _begin(self) -> BucketedShape:
        state, context = self._state, self._context
        options = context.options
        plain = shape.find(context.source, context.encoding, options.by, options.layout, options.delimiter)
        state.shape = found = BucketedShape(**asdict(plain))
        state.offset, state.line, state.detail = found.start, found.line, RangeDetail(found.start, found.line)
        return found

    def _advance(self, found: BucketedShape) -> list[Range]:
        state, context = self._state, self._context
        # A range's rows wait in a temporary file until they are spilled.
        range_size = min(context.range_size, limits.MAX_RANGE_BYTES)
        size = max(1, min(4 * context.block_size, state.range_start + range_size - state.offset))
        block = Boundaries(found.delimiter).read(context.source, state.offset, size, context.source.size)
        if block.bad_quote is not None and not context.options.rejects:
            line = state.line + count_lines(block.data[: block.bad_quote])
            raise Unusable(f"{BAD_QUOTE}. Mend the row, or pass --rejects.", line)
        state.offset = block.end
        state.line += count_lines(block.data)
        self.done = block.end == context.source.size
        if self.done:
            by_lines = min(state.line // _BUCKET_LINES, _BUCKETS_FOR_LINES)
            self.buckets = min(max(1, by_lines, block.end // _BUCKET_BYTES), _BUCKETS)
            context.store.write(spill.shape_key(context.scratch), encode(replace(found, buckets=self.buckets)))
        elif block.end - state.range_start < range_size:
            return []

        findings = Findings()
        if not state.ranges:
            findings.count(read=found.skipped, filtered=found.skipped)
        closed = Range(state.range_start, block.end, Raw(encode(state.detail)), findings)
        state.ranges += 1
        state.range_start, state.detail = block.end, RangeDetail(block.end, state.line)
        return [closed]
