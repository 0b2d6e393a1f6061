"""The merge step: each order's parts become one piece. The first bucket also settles the ledger."""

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
from bytesaw.jobs.partition.orders.plan import Bad, End, Entry, Part, Shape, Span, Totals, Trailer
from bytesaw.jobs.partition.orders.table import arrays_of
from bytesaw.jobs.partition.rejected_rows import Listing
from bytesaw.stored import decode

_FIELDS = len(Part._fields)


def merge(context: Context[Options], bucket: int, ranges: int, output: Output) -> None:
    options, layout = context.options, context.options.layout
    assert layout
    shape = decode(context.store.read(spill.shape_key(context.scratch)), Shape)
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
        ledger = partial(_ledger, context, ranges, shape.buckets)
        bad_keys = _settle(ledger(), layout, output.findings)
        if rejects and bad_keys:
            output.write(rejects, _rejects(context, shape, ledger(), bad_keys), role="other")


def _rejects(context: Context[Options], shape: Shape, ledger: Iterable[Entry], bad_keys: set[bytes]) -> Iterator[bytes]:
    """The rejects file. It lists each record as it goes."""
    assert context.options.layout
    reader = Records(context.source, context.encoding, context.options.layout, shape.format)
    listing, problems = Listing(context, reader.unit), dict[int, str]()
    yield from context.source.chunks(0, shape.format.start)
    for entry in ledger:
        if isinstance(entry, Bad):
            problems[entry.byte] = entry.problem
        elif isinstance(entry, Span) and entry.key in bad_keys:
            has_key = not entry.key.startswith(spill.REJECTED)
            key = tuple(map(bytes.decode, entry.key.split(spill.SEPARATOR))) if has_key else None
            byte, line = entry.start, entry.line
            while byte < entry.end:
                block = reader.read(byte, entry.end - byte, entry.end)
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


def _parts(chunks: Iterable[bytes]) -> Iterator[tuple[Part, bytes]]:
    """Each with its arrays, which are long. `split` would look at every byte of them, and `index` leaps."""
    for chunk in chunks:
        start = 0
        while start < len(chunk):
            end = chunk.index(spill.ROW_END, start)
            fields = chunk[start:end].split(spill.SEPARATOR, _FIELDS)
            yield Part._make(fields[:_FIELDS]), b"".join(fields[_FIELDS:])
            start = end + 1


def _size(chunks: Iterable[bytes], layout: Layout, findings: Findings) -> int:
    """How many records the order's piece has, or 0 if it gets none."""
    records, is_bad, lines = 0, False, list[int]()
    for part, _ in _parts(chunks):
        records, is_bad = records + int(part.records), is_bad or bool(part.is_bad)
        if part.line and len(lines) < 2:
            lines.append(int(part.line))
    if len(lines) > 1:
        unit = "record" if layout.record_length else "line"
        message = (
            f"{unit} {lines[1]:,}: this order has the same key as the one at {unit} {lines[0]:,}."
            " Remove one, or repeat --by with a column that tells them apart."
        )
        findings.fault(Fault("FAILED_TO_PARSE", message))
        return 0
    if is_bad:
        findings.count(rejected=records)
    return 0 if is_bad else records


def _json(rows: Rows, arrays: list[bytes], line_end: bytes) -> Iterator[bytes]:
    """The parts are gone through once for each array, as an order may not fit in memory."""
    text = b"{" + next(_parts(rows()))[0].header
    for index, opening in enumerate(arrays):
        text += opening
        is_empty = True
        for _, rest in _parts(rows()):
            if objects := rest.split(spill.SEPARATOR, index)[-1].partition(spill.SEPARATOR)[0]:
                yield b"".join((text, b"" if is_empty else b",", line_end, objects))
                text, is_empty = b"", False
        text += b"]" if is_empty else line_end + b"]"
    yield text + b"}\n"


def _ledger(context: Context[Options], ranges: int, slot: int) -> Iterator[Entry]:
    decoder, rest = Decoder(Entry), b""
    for chunk in spill.read(context.store, context.scratch, ranges, slot):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from map(decoder.decode, lines)


def _settle(ledger: Iterable[Entry], layout: Layout, findings: Findings) -> set[bytes]:
    """Check the file, and the orders that span ranges. Gives the keys of the orders that are rejected."""
    audits = {"order": Audit(layout, "order", findings), "file": Audit(layout, "file", findings)}
    bad_keys = set()
    with localcontext(EXACT):
        for entry in ledger:
            match entry:
                case Totals():
                    audits[entry.scope].add(entry)
                case Trailer():
                    audits[entry.scope].close(entry)
                case End():
                    audits["order"].end()
                case Span(is_bad=True):
                    bad_keys.add(entry.key)
    for audit in audits.values():
        audit.end()
    return bad_keys
