"""The merge step: one bucket of every range's spill becomes a piece for each of its keys."""

import hashlib
from collections.abc import Iterator
from functools import partial
from itertools import chain

from bytesaw import names
from bytesaw.findings import Fault
from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.partition import formats, spill
from bytesaw.jobs.partition.groups import Groups
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.plan import BucketedShape
from bytesaw.stored import decode


def merge(context: Context[Options], bucket: int, ranges: int, output: Output) -> None:
    options = context.options
    shape = decode(context.store.read(spill.shape_key(context.scratch)), BucketedShape)
    write = formats.writer(options.to, shape.columns, options.layout.rows if options.layout else "")
    rejects = context.name(options.rejects) if options.rejects else None
    with Groups(spill.read(context.store, context.scratch, ranges, bucket)) as groups:
        try:
            keys = groups.gather()
        except spill.Abandoned:
            return
        output.findings.count(pieces=len(keys))
        for key, parts, name in _named(context, keys, rejects):
            try:
                output.write(name, write(partial(groups.rows, key)), records=groups.count(key), key=_shown(parts))
            except formats.Disagreement as error:
                message = f"the rows of key {', '.join(parts)[:100]} disagree on {error}. Do not lift that column."
                output.findings.fault(Fault("FAILED_TO_TRANSLATE", message))
    if rejects and bucket == 0:
        rows = spill.read(context.store, context.scratch, ranges, shape.buckets)
        if first := next(rows, None):
            header = context.source.chunks(shape.header_start, shape.start)
            output.write(rejects, chain(header, [first], rows), role="other")


def _shown(parts: list[str]) -> str | tuple[str, ...]:
    return parts[0] if len(parts) == 1 else tuple(parts)


def _named(
    context: Context[Options], keys: list[bytes], reserved: str | None
) -> Iterator[tuple[bytes, list[str], str]]:
    """Of keys whose names differ only in case or Unicode form, the first keeps its name. The others get a mark."""
    template = context.options.template
    taken: set[str] = set()
    for key in keys:
        parts = [part.decode() for part in key.split(spill.SEPARATOR)]
        text = names.safe("_".join(parts))
        # A_B + C and A + B_C join to the same text, and need not come in the same file.
        ambiguous = len(parts) > 1 and any("_" in part for part in parts)
        name = context.name(template, key=text)
        if ambiguous or names.folded(text) in taken or names.folded(name) == names.folded(reserved or ""):
            name = context.name(template, key=f"{text}%~{hashlib.sha256(key).hexdigest()[:12]}")
        taken.add(names.folded(text))
        yield key, parts, name
