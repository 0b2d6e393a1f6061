"""Copies each span's kept records into a piece."""

from collections.abc import Iterator
from itertools import compress

from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.split.framing import Framer
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import Span, Work
from bytesaw.jobs.split.selection import Filter
from bytesaw.jobs.split.skim import skimmer


def process(context: Context[Options], work: Work, output: Output) -> None:
    header = context.source.read(0, work.header_end)
    framer, keeps = Framer(context, work.dialect), Filter(context.options, work.dialect)
    kernel = skimmer(context, work.dialect)

    def take(start: int, end: int) -> tuple[int, int, bytes]:
        """Some records from `start`: where they end, how many were left out, and the rest."""
        if kernel:
            skimmed, data = kernel.copy(start, end)
            if skimmed.read:
                return skimmed.end, skimmed.read - skimmed.kept, data
        batch = framer.batch(start, end)
        kept = list(compress(batch.records, keeps(batch)))
        return batch.end, len(batch.records) - len(kept), b"".join(kept)

    def chunks(span: Span) -> Iterator[bytes]:
        yield header
        if span.kept == span.read:
            yield from context.source.chunks(span.start, span.end)
            return
        # Counted afresh, so that the seal checks this step against the scan.
        start, filtered = span.start, 0
        while start < span.end:
            start, left_out, kept = take(start, span.end)
            filtered += left_out
            yield kept
        output.findings.count(filtered=filtered)

    for number, span in enumerate(work.spans, work.first_number):
        output.write(context.name(context.options.name, number=number), chunks(span), records=span.kept)
