"""Copies each span's kept records into a piece."""

from collections.abc import Iterator
from itertools import compress

from bytesaw.flat.records import Framer
from bytesaw.jobs.base import Context
from bytesaw.jobs.output import Output
from bytesaw.jobs.split.bulk import bulk_filter
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import RangeDetail, Span
from bytesaw.jobs.split.selection import Filter


def process(context: Context[Options], detail: RangeDetail, output: Output) -> None:
    header = context.source.read(0, detail.header_end)
    framer = Framer(context.text, detail.dialect, context.options.record_length)
    keeps = Filter(context.options, detail.dialect)
    bulk = bulk_filter(context, detail.dialect, finds_strays=False)

    def take(start: int, end: int) -> tuple[int, int, bytes]:
        """Some records from `start`: where they end, how many were left out, and the bytes of those that were kept."""
        if bulk:
            taken, data = bulk.copy(start, end)
            if taken.read:
                return start + taken.end, taken.read - taken.kept, data
        block = framer.block(start, end)
        kept = list(compress(block.records, keeps(block)))
        return block.end, len(block.records) - len(kept), b"".join(kept)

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

    for number, span in enumerate(detail.spans, detail.first_number):
        output.write(context.name(context.options.name, number=number), chunks(span), records=span.kept)
