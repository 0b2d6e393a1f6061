"""The merge step: each order's spilled rows become one piece. The first bucket also settles the ranges' notes."""

from collections.abc import Iterable, Iterator
from decimal import localcontext
from functools import partial

import orjson
from msgspec.json import Decoder

from bytesaw.findings import Fault, Findings
from bytesaw.flat.layout import Layout
from bytesaw.flat.typed_records import NO_TYPE, Records
from bytesaw.jobs.base import Context
from bytesaw.jobs.output import Output
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.formats import Rows
from bytesaw.jobs.partition.groups import Groups
from bytesaw.jobs.partition.merge import named_keys, shown_key
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.orders.audit import EXACT, Audit
from bytesaw.jobs.partition.orders.parsed_block import arrays_of
from bytesaw.jobs.partition.orders.plan import Bad, BucketedFormat, End, Note, OrderSpan, SpilledRow, Totals, Trailer
from bytesaw.jobs.partition.rejected_rows import Listing
from bytesaw.stored import decode

_FIELDS = len(SpilledRow._fields)


def merge(context: Context[Options], bucket: int, ranges: int, output: Output) -> None:
    options, layout = context.options, context.options.layout
    assert layout
    bucketed = decode(context.store.read(spill.shape_key(context.scratch)), BucketedFormat)
    rejects = context.name(options.rejects) if options.rejects else None
    arrays = [b",%b:[" % orjson.dumps(name) for name in arrays_of(layout)]
    with Groups(spill.read(context.store, context.scratch, ranges, bucket, context.in_stack)) as groups:
        try:
            keys = groups.gather()
        except spill.Abandoned:
            return
        sound = {key: size for key in keys if (size := _size(groups.rows(key), layout, output.findings))}
        output.findings.count(pieces=len(sound))
        for key, values, name in named_keys(context, list(sound), rejects):
            chunks = _json(partial(groups.rows, key), arrays, b"\n" if options.to == "json" else b"")
            output.write(name, chunks, records=sound[key], key=shown_key(values))
    if bucket == 0:
        notes = partial(_notes, context, ranges, bucketed.buckets)
        bad_keys = _settle(notes(), layout, output.findings)
        if rejects and bad_keys:
            output.write(rejects, _rejects(context, bucketed, notes(), bad_keys), role="other")


def _rejects(
    context: Context[Options], bucketed: BucketedFormat, notes: Iterable[Note], bad_keys: set[bytes]
) -> Iterator[bytes]:
    """The rejects file. It lists each record as it goes."""
    assert context.options.layout
    reader = Records(context.source, context.encoding, context.options.layout, bucketed.format)
    listing, problems = Listing(context, reader.counted_in), dict[int, str]()
    yield from context.source.chunks(0, bucketed.format.start)
    for note in notes:
        if isinstance(note, Bad):
            problems[note.byte] = note.problem
        elif isinstance(note, OrderSpan) and note.key in bad_keys:
            has_key = not note.key.startswith(spill.REJECTED)
            key = tuple(map(bytes.decode, note.key.split(spill.SEPARATOR))) if has_key else None
            byte, line = note.start, note.line
            while byte < note.end:
                block = reader.read(byte, note.end - byte, note.end)
                records = reader.split(block)
                for record, code, at in zip(
                    records, reader.types(records), reader.lines(block, records, line), strict=False
                ):
                    if code != NO_TYPE:
                        listing.add(at, byte, key, problems.pop(byte, None))
                    byte += len(record)
                byte, line = block.end, line + reader.count_lines(block)
                yield block.data
    listing.write_page()


def _spilled_rows(chunks: Iterable[bytes]) -> Iterator[tuple[SpilledRow, bytes]]:
    """Each with its arrays, which are long. `split` would look at every byte of them, and `index` is far quicker."""
    for chunk in chunks:
        start = 0
        while start < len(chunk):
            end = chunk.index(spill.ROW_END, start)
            fields = chunk[start:end].split(spill.SEPARATOR, _FIELDS)
            yield SpilledRow._make(fields[:_FIELDS]), b"".join(fields[_FIELDS:])
            start = end + 1


def _size(chunks: Iterable[bytes], layout: Layout, findings: Findings) -> int:
    """How many records the order's piece has, or 0 if it gets none."""
    records, is_bad, lines = 0, False, list[int]()
    for row, _ in _spilled_rows(chunks):
        records, is_bad = records + int(row.records), is_bad or bool(row.is_bad)
        if row.line and len(lines) < 2:
            lines.append(int(row.line))
    if len(lines) > 1:
        message = (
            f"{layout.counted_in} {lines[1]:,}: this order has the same key as the one at"
            f" {layout.counted_in} {lines[0]:,}. Remove one, or repeat --by with a column that tells them apart."
        )
        findings.fault(Fault("FAILED_TO_PARSE", message))
        return 0
    if is_bad:
        findings.count(rejected=records)
    return 0 if is_bad else records


def _json(rows: Rows, arrays: list[bytes], line_end: bytes) -> Iterator[bytes]:
    """The rows are gone through once for each array, as an order may not fit in memory."""
    text = b"{" + next(_spilled_rows(rows()))[0].header
    for index, opening in enumerate(arrays):
        text += opening
        is_empty = True
        for _, rest in _spilled_rows(rows()):
            if objects := rest.split(spill.SEPARATOR, index)[-1].partition(spill.SEPARATOR)[0]:
                yield b"".join((text, b"" if is_empty else b",", line_end, objects))
                text, is_empty = b"", False
        text += b"]" if is_empty else line_end + b"]"
    yield text + b"}\n"


def _notes(context: Context[Options], ranges: int, slot: int) -> Iterator[Note]:
    decoder, rest = Decoder(Note), b""
    for chunk in spill.read(context.store, context.scratch, ranges, slot):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from map(decoder.decode, lines)


def _settle(notes: Iterable[Note], layout: Layout, findings: Findings) -> set[bytes]:
    """Check the file, and the orders that span ranges. Gives the keys of the orders that are rejected."""
    audits = {"order": Audit(layout, "order", findings), "file": Audit(layout, "file", findings)}
    bad_keys = set()
    with localcontext(EXACT):
        for note in notes:
            match note:
                case Totals():
                    audits[note.scope].add(note)
                case Trailer():
                    audits[note.scope].close(note)
                case End():
                    audits["order"].end()
                case OrderSpan(is_bad=True):
                    bad_keys.add(note.key)
    for audit in audits.values():
        audit.end()
    return bad_keys
