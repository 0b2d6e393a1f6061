"""The process step: read one range's records, check the orders that lie within it, and spill each by its key."""

from bisect import bisect_left
from decimal import localcontext
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from bytesaw import limits
from bytesaw.findings import Fault
from bytesaw.flat.boundaries import Block
from bytesaw.flat.fixed_width import Misfit
from bytesaw.flat.shape import undecodable
from bytesaw.flat.typed_records import NO_TYPE, UNKNOWN, Records
from bytesaw.jobs.base import Context
from bytesaw.jobs.output import Output
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.orders.audit import EXACT, Audit, checks_of
from bytesaw.jobs.partition.orders.bulk import bulk_details
from bytesaw.jobs.partition.orders.parsed_block import ParsedBlock, arrays_of
from bytesaw.jobs.partition.orders.plan import Bad, BucketedFormat, End, Note, OrderSpan, RangeDetail, Totals, Trailer
from bytesaw.jobs.partition.orders.type_reader import TypeReader
from bytesaw.jobs.partition.reading import block_bytes
from bytesaw.stored import decode, encode


def process(context: Context[Options], detail: RangeDetail, end: int, output: Output) -> None:
    if context.store.size(spill.shape_key(context.scratch)) is None:
        return  # the scan stopped at a fault
    bucketed = decode(context.store.read(spill.shape_key(context.scratch)), BucketedFormat)
    with spill.Slots(bucketed.buckets) as slots, localcontext(EXACT):
        orders = _Orders(context, bucketed, output, slots.held)
        if detail.header is not None:
            orders.go_on_with(detail.header)
        offset, line = detail.start, detail.line
        while offset < end and output.findings.fault_count < limits.LISTED_FAULTS:
            block = orders.records.read(offset, block_bytes(context), end)
            orders.take(block, line)
            slots.make_room()
            offset, line = block.end, line + orders.records.count_lines(block)
        orders.finish()
        chunks = slots.abandoned() if output.findings.fault_count else slots.chunks()
        output.spill(spill.key_of(context.scratch, output.range_number), chunks)


class _Order(NamedTuple):
    key: bytes
    slot: bytearray
    began_here: bool  # if not, its totals are noted for merge


class _Block:
    def __init__(
        self, parsed: ParsedBlock, block: Block, records: list[bytes], arrays: list[set[str]], openers: set[str]
    ) -> None:
        self.parsed = parsed
        self._start, self._records = block.start, records
        self.bad = sorted(parsed.errors)
        self._arrays = [(parsed.positions(codes), parsed.objects(codes)) for codes in arrays]
        self.headers = dict(zip(parsed.positions(openers), parsed.objects(openers), strict=True))

    @cached_property
    def offsets(self) -> list[int]:
        return list(accumulate(map(len, self._records), initial=self._start))

    def arrays(self, start: int, end: int) -> list[list[bytes]]:
        return [objects[bisect_left(at, start) : bisect_left(at, end)] for at, objects in self._arrays]

    def has_bad(self, start: int, end: int) -> bool:
        return bisect_left(self.bad, start) != bisect_left(self.bad, end)


class _Orders:
    def __init__(
        self, context: Context[Options], bucketed: BucketedFormat, output: Output, slots: list[bytearray]
    ) -> None:
        options, layout = context.options, context.options.layout
        assert layout
        self.records = Records(context.source, context.encoding, layout, bucketed.format)
        self._context, self._findings, self._slots, self._buckets = context, output.findings, slots, bucketed.buckets
        self._types = types = layout.records
        self._readers = [
            TypeReader(layout, code, options.by, options.blank_key == "keep", self.records.mark) for code in types
        ]
        self._arrays = [{code for code in types if types[code].rows == name} for name in arrays_of(layout)]
        self._openers = {code for code, record in types.items() if record.opens}
        self._bulk = bulk_details(context, self.records)
        self._edges = {code for code, record in types.items() if record.opens or record.closes}
        self._file_trailers = {code for code, record in types.items() if record.closes == "file"}
        self._omitted = {NO_TYPE, *(code for code, record in types.items() if record.omit)}
        self._in_orders = {code for code, record in types.items() if record.rows or record.closes == "order"}
        of_order, of_file = checks_of(layout, "order"), checks_of(layout, "file")
        self._checks = [check for _, check in of_order + of_file]
        self._order_checks, self._file_checks = slice(len(of_order)), slice(len(of_order), None)
        self._between = b",\n" if options.to == "json" else b","
        self._audit = Audit(layout, "order", output.findings)
        self._order: _Order | None = None

    def go_on_with(self, header: int) -> None:
        parsed = ParsedBlock(self.records, self._readers, [self.records.read(header, 1).data], [], None)
        self._open(parsed.keys.get(0) or header, began_here=False)

    def take(self, block: Block, line: int) -> None:
        records = self.records.split(block)
        parsed = ParsedBlock(self.records, self._readers, records, self._checks, self._bulk)
        self._block = taken = _Block(parsed, block, records, self._arrays, self._openers)
        self._lines = self.records.lines(block, records, line)
        self._findings.count(read=len(records), filtered=parsed.count(self._omitted))
        self._report(parsed)
        start = 0
        for position in parsed.positions(self._edges):
            record = self._types[parsed.types[position]]
            if record.closes == "order":
                self._add(start, position + 1)
                self._close(position)
                start = position + 1
                continue
            self._add(start, position)
            self._end()
            start = position
            if record.opens:
                self._open(parsed.keys.get(position) or taken.offsets[position], began_here=True)
        self._add(start, len(records))
        if self._file_trailers:
            self._note_file_totals(parsed)

    def finish(self) -> None:
        if self._audit.open:
            self._note(self._audit.open)

    def _open(self, parts: tuple[str, ...] | int, began_here: bool) -> None:
        """`parts` are the key, or else the header's offset."""
        if isinstance(parts, int):
            # A bad header has no key. Its order goes by one that no text can spell, to be rejected in merge.
            self._order = _Order(spill.REJECTED + b"%d" % parts, self._slots[0], began_here)
        else:
            key = spill.encoded_key(parts)
            self._order = _Order(key, self._slots[spill.bucket_of(parts, self._buckets)], began_here)

    def _add(self, start: int, end: int) -> None:
        """Give the records [start, end) to the open order."""
        block, order, parsed = self._block, self._order, self._block.parsed
        if start == end:
            return
        if order is None:
            stray = next((at for at in range(start, end) if parsed.types[at] in self._in_orders), None)
            if stray is not None:
                advice = "Ask the sender for a whole file, or check `opens` and `closes` in the layout"
                self._fault(stray, f"this record of type {parsed.types[stray]} is in no order. {advice}")
            return
        arrays, is_bad = block.arrays(start, end), bool(block.bad) and block.has_bad(start, end)
        opens = start in block.headers
        fields = [
            b"%d" % (sum(map(len, arrays)) + opens),
            b"1" * is_bad,
            *((b"%d" % self._lines[start], block.headers[start]) if opens else (b"", b"")),
            *map(self._between.join, arrays),
        ]
        order.slot.extend(b"".join((order.key, spill.KEY_END, spill.SEPARATOR.join(fields), spill.ROW_END)))
        if self._context.options.rejects:
            self._note(OrderSpan(order.key, block.offsets[start], block.offsets[end], is_bad, self._lines[start]))
        if self._audit.trailers:
            values = parsed.totals(self._order_checks, start, end)
            totals = Totals("order", self._lines[start], block.offsets[start], values, is_bad)
            (self._audit.add if order.began_here else self._note)(totals)

    def _close(self, position: int) -> None:
        if self._order:
            (self._audit.close if self._order.began_here else self._note)(self._trailer(position))
        self._order = None

    def _end(self) -> None:
        if self._order and self._order.began_here:
            self._audit.end()
        elif self._order:
            self._note(End())
        self._order = None

    def _trailer(self, position: int) -> Trailer:
        parsed, byte = self._block.parsed, self._block.offsets[position]
        scope = self._types[parsed.types[position]].closes
        assert scope
        return Trailer(scope, self._lines[position], byte, parsed.types[position], parsed.stated.get(position))

    def _note_file_totals(self, parsed: ParsedBlock) -> None:
        """What follows a file's trailer is another file, as when two were joined."""
        start = 0
        for trailer in [*parsed.positions(self._file_trailers), None]:
            end = len(parsed.types) if trailer is None else trailer + 1
            first = next((at for at in range(start, end) if parsed.types[at] != NO_TYPE), None)
            if first is not None:
                values, is_bad = parsed.totals(self._file_checks, start, end), self._block.has_bad(start, end)
                self._note(Totals("file", self._lines[first], self._block.offsets[first], values, is_bad))
            if trailer is not None:
                self._note(self._trailer(trailer))
            start = end

    def _report(self, parsed: ParsedBlock) -> None:
        if UNKNOWN in parsed.present:
            known = ", ".join(self._types)
            for position in parsed.positions({UNKNOWN})[: limits.LISTED_FAULTS]:
                advice = "Add it to the layout's `records`, with `omit: true` if it is not wanted, or check --encoding"
                self._fault(position, f"its type is none of {known}. {advice}")
                parsed.errors.setdefault(position, Misfit())
            self._block.bad = sorted(parsed.errors)
        for position, error in parsed.errors.items():
            record = self._types.get(parsed.types[position])
            if record is None:
                continue
            if isinstance(error, UnicodeDecodeError):
                self._fault(position, undecodable(self._context.encoding).rstrip("."))
            elif record.omit or record.closes:
                self._fault(position, f"{error}. Mend the record")
            elif self._context.options.rejects:
                message = f"An order was rejected for one of its records: {error}"
                self._findings.warn("REJECTED_ROW", message, self._block.offsets[position])
                self._note(Bad(self._block.offsets[position], str(error)))
            else:
                self._fault(position, f"{error}. Mend the record, or pass --rejects")

    def _fault(self, position: int, problem: str) -> None:
        message = f"{self.records.counted_in} {self._lines[position]:,}: {problem}."
        self._findings.fault(Fault("FAILED_TO_PARSE", message, self._block.offsets[position]))

    def _note(self, note: Note) -> None:
        self._slots[-1] += encode(note) + b"\n"
