"""The scan: cut the source into ranges between records, and tell each which order is open where it starts."""

from functools import cached_property

from msgspec import Raw

from bytesaw import limits
from bytesaw.errors import UsageError
from bytesaw.findings import Findings
from bytesaw.flat.boundaries import Block, count_lines
from bytesaw.flat.layout import width
from bytesaw.flat.shape import EMPTY, Unusable, refuse_utf16
from bytesaw.flat.typed_records import Format, Records, find_format
from bytesaw.jobs.base import Context
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.blocks import UNCHANGED, BlockScanner, Passed, Progress
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.orders.plan import BucketedFormat, RangeDetail
from bytesaw.jobs.partition.reading import is_recoded
from bytesaw.stored import Range, decode, encode

_BUCKET_BYTES = 4 * limits.MB  # a bucket writes a file for each of its orders, which may be small
_LAST_RECORDS = 64  # of a block, which mostly show what is open at its end


class _State(Progress):
    format: Format | None = None
    header: int | None = None
    detail: RangeDetail | None = None  # of the open range


class OrderScanner(BlockScanner[_State]):
    _too_long = (
        "a record here or soon after is longer than {limit} MB."
        " If records have no line ends, give the layout a `record_length`."
    )

    def __init__(self, context: Context[Options], checkpoint: Raw | None) -> None:
        layout = context.options.layout
        assert layout
        if context.options.to == "csv":
            raise UsageError("An order with record types has no one set of columns. Pass --to json or --to jsonl.")
        if context.options.skip_footer or context.options.carries:
            raise UsageError("With record types, the layout does the work of --skip-footer and --blank-key carry.")
        super().__init__(context, decode(checkpoint, _State) if checkpoint else _State())
        self._layout = layout
        self._opens = {code: record.opens for code, record in layout.records.items() if record.opens or record.closes}

    def _begin(self) -> Format:
        state, context, layout = self._state, self._context, self._layout
        options, source = context.options, context.source
        head = source.read(0, limits.MB)
        refuse_utf16(head)
        if len(head) == source.size and not head.strip():
            raise Unusable(EMPTY)
        recoded = is_recoded(context)
        if layout.is_fixed and not layout.record_length and not count_lines(head.strip()):
            widest = max(width(record.columns) for record in layout.records.values())
            if len(head.strip().decode(context.encoding, "replace")) > widest:
                raise Unusable("the records have no line ends. Give the layout a `record_length`.")
        state.format = found = find_format(source, context.encoding, layout, options.stated, recoded)
        state.offset, state.line, state.detail = found.start, found.line, RangeDetail(found.start, found.line)
        return found

    @cached_property
    def _records(self) -> Records:
        return Records(self._context.source, self._context.encoding, self._layout, self._state.format or self._begin())

    def _extent(self) -> tuple[int, int]:
        return (self._state.format or self._begin()).start, self._context.source.size

    def _read(self, start: int, size: int) -> Passed:
        block = self._records.read(start, size)
        self._refuse_bad_quote(block, "Mend the record, or pass --quote none if quotes are text.")
        self._refuse_short_record(self._records.lengths, block, self._state.line)
        self._refuse_short_line(block, self._of_its_type)
        return Passed(start, block.end, self._records.count_lines(block), header=self._open_order(block))

    def _of_its_type(self, others: list[bytes], last: bytes) -> list[bytes]:
        """A trailer is compared with none, as it is often short and has checks of its own."""
        *codes, own = self._records.types([*others, last])
        if (kind := self._layout.records.get(own)) and (kind.closes or kind.omit):
            return []
        return [record for record, code in zip(others, codes, strict=True) if code == own]

    def _advance(self) -> list[Range]:
        state, context = self._state, self._context
        found = state.format or self._begin()
        block = self._pass()
        state.offset, state.line, state.header = block.end, state.line + block.lines, block.header_after(state.header)
        self.done = block.end == context.source.size
        if self.done:
            self.buckets = _bucket_count(block.end)
            context.store.write(spill.shape_key(context.scratch), encode(BucketedFormat(found, self.buckets)))
        elif block.end < self._range_end(state.range_start):
            return []

        findings = Findings()
        if not state.range_start:
            findings.count(read=found.line - 1, filtered=found.line - 1)
        closed = Range(state.range_start, block.end, Raw(encode(state.detail)), findings)
        state.range_start, state.detail = block.end, RangeDetail(block.end, state.line, state.header)
        return [closed]

    def _open_order(self, block: Block) -> int | None:
        """Only the last record that opens or closes something matters, so look from the end."""
        records = self._records
        rest, offset, count = records.split(block), block.end, _LAST_RECORDS
        while some := rest[-count:]:
            types = records.types(some)
            if marks := self._opens.keys() & types:
                index = len(types) - 1 - min(map(types[::-1].index, marks))
                return offset - sum(map(len, some[index:])) if self._opens[types[index]] else None
            del rest[-count:]
            offset, count = offset - sum(map(len, some)), 2 * count
        return UNCHANGED


def _bucket_count(size: int) -> int:
    return spill.bucket_count(size // _BUCKET_BYTES + 1, size)
