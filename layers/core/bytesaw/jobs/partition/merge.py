"""The merge step: one bucket of every range's spill becomes a piece for each of its keys."""

import hashlib
from collections.abc import Iterator
from functools import partial

from bytesaw import limits, names
from bytesaw.findings import Fault, Findings, WarningCount
from bytesaw.flat import edges
from bytesaw.jobs.base import Context
from bytesaw.jobs.output import Output
from bytesaw.jobs.partition import formats, rejects, spill
from bytesaw.jobs.partition.groups import Groups
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape
from bytesaw.stored import decode

_FORMULA = "A value that a spreadsheet would run was written as text, after an apostrophe. --verbatim keeps it as it is"
_AHEAD = 256 * limits.KB

_Piece = tuple[str, bytes | Iterator[bytes], int, list[str]]  # its name, its content, its count of rows, and its key


def merge(context: Context[Options], bucket: int, ranges: int, output: Output) -> None:
    options = context.options
    shape = decode(context.store.read(spill.shape_key(context.scratch)), BucketedShape)
    formulas = None if options.verbatim else formats.Formulas()
    writer = formats.writer(options.to, shape.columns, options.layout.rows if options.layout else "", formulas)
    rejects_name = context.name(options.rejects) if options.rejects else None
    with Groups(spill.read(context.store, context.scratch, ranges, bucket, context.in_stack)) as groups:
        try:
            keys = _accepted(groups, output)
        except spill.Abandoned:
            return
        output.findings.count(pieces=len(keys))
        pieces = _pieces(context, groups, writer, list(named_keys(context, keys, rejects_name)), output.findings)
        for name, data, count, parts in _made_ahead(pieces):
            try:
                output.write(name, data, records=count, key=shown_key(parts))
            except formats.Disagreement as error:
                message = f"the rows of key {', '.join(parts)[:100]} disagree on {error}. Do not lift that column."
                output.findings.fault(Fault("FAILED_TO_TRANSLATE", message))
    if formulas and formulas.count:
        warning = WarningCount("FORMULA", _FORMULA, formulas.count, ())
        output.findings.add(Findings(warnings={warning.message: warning}))
    if rejects_name and bucket == 0:
        try:
            found = rejects.Rejects(context, shape, ranges)
        except rejects.TooMany:
            message = f"more than {rejects.MOST_KEYS:,} keys have bad rows. Run without --rejects to see what is wrong."
            output.findings.fault(Fault("FAILED_TO_PARSE", message))
            return
        if not found.is_empty:
            with context.source.expecting(0, context.source.size):
                output.write(rejects_name, found.chunks(), role="other")


def _pieces(
    context: Context[Options],
    groups: Groups,
    writer: formats.Writer,
    named: list[tuple[bytes, list[str], str]],
    findings: Findings,
) -> Iterator[_Piece]:
    refuses_subtotals = context.options.skip_footer != 0
    for key, parts, name in named:
        count, rows = groups.counts[key], groups.one_chunk(key)
        if refuses_subtotals and edges.is_subtotal(parts[0], count):
            remedy = "Remove the subtotals, or pass --skip-footer 0 if it is data."
            findings.fault(Fault("FAILED_TO_PARSE", f"the key {parts[0]} looks like a subtotal. {remedy}"))
        yield name, (rows and writer.whole(rows)) or writer.chunks(partial(groups.rows, key)), count, parts


def _made_ahead(pieces: Iterator[_Piece]) -> Iterator[_Piece]:
    """Making many small pieces and then writing them is quicker than taking turns, which empties the CPU's caches."""
    made, size = [], 0
    for piece in pieces:
        made.append(piece)
        size += len(piece[1]) if isinstance(piece[1], bytes) else _AHEAD
        if size >= _AHEAD:
            yield from made
            made, size = [], 0
    yield from made


def _accepted(groups: Groups, output: Output) -> list[bytes]:
    """The bucket's keys, less those with a rejected row, whose other rows are counted as rejected too."""
    keys = dict.fromkeys(groups.gather())
    for mark in [key for key in keys if key.startswith(spill.REJECTED)]:
        del keys[mark]
        if (key := mark.removeprefix(spill.REJECTED)) in keys:
            del keys[key]
            first = int(next(groups.rows(mark)).partition(spill.ROW_END)[0])
            output.findings.count(rejected=groups.counts[key])
            output.findings.warn("REJECTED_KEY", "A key's sound rows were rejected with its bad one", first)
    return list(keys)


def shown_key(parts: list[str]) -> str | tuple[str, ...]:
    return parts[0] if len(parts) == 1 else tuple(parts)


def named_keys(
    context: Context[Options], keys: list[bytes], reserved: str | None
) -> Iterator[tuple[bytes, list[str], str]]:
    """Of keys whose names differ only in case or Unicode form, the first keeps its name. The others get a mark."""
    if context.in_stack and len(keys) > limits.STACK_BUCKET_KEYS:
        raise spill.too_large(f"One bucket has more than {limits.STACK_BUCKET_KEYS:,} keys", "Send smaller files")
    template, folded_reserved = context.options.template, reserved and names.folded(reserved)
    taken: set[str] = set()
    for key in keys:
        parts = list(map(bytes.decode, key.split(spill.SEPARATOR)))
        text = names.safe("_".join(parts))
        # A_B + C and A + B_C join to the same text, and need not come in the same file.
        ambiguous = len(parts) > 1 and b"_" in key
        name, folded = context.name(template, key=text), names.folded(text)
        if ambiguous or folded in taken or (reserved and names.folded(name) == folded_reserved):
            name = context.name(template, key=f"{text}%~{hashlib.sha256(key).hexdigest()[:12]}")
        taken.add(folded)
        yield key, parts, name
