"""Copies each span's kept records into a piece."""

from collections.abc import Iterator
from itertools import compress

from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.split.framing import Framer
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import Span, Work
from bytesaw.jobs.split.selection import Filter


def process(context: Context[Options], work: Work, output: Output) -> None:
    header = context.source.read(0, work.header_end)
    framer, keeps = Framer(context, work.dialect), Filter(context.options, work.dialect)

    def chunks(span: Span) -> Iterator[bytes]:
        yield header
        if span.kept == span.read:
            yield from context.source.chunks(span.start, span.end)
            return
        # Counted afresh, so that the seal checks this step against the scan.
        filtered = 0
        for batch in framer.batches(span.start, span.end):
            kept = list(compress(batch.records, keeps(batch)))
            filtered += len(batch.records) - len(kept)
            yield b"".join(kept)
        output.findings.count(filtered=filtered)

    for number, span in enumerate(work.spans, work.first_number):
        output.write(context.name(context.options.name, number=number), chunks(span), records=span.kept)
