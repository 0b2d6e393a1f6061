"""Counts a span's loops, to tell a person what a source holds and which loop to cut it on."""

from collections import Counter

from bytesaw import limits
from bytesaw.jobs.base import READ_BLOCK
from bytesaw.jobs.fragment.framing import batches
from bytesaw.jobs.fragment.isa import Delimiters
from bytesaw.jobs.fragment.outline import Node
from bytesaw.jobs.fragment.plan import Span, Transaction
from bytesaw.jobs.fragment.table import Table
from bytesaw.jobs.fragment.walker import Walker
from bytesaw.storage.base import Reader

_MANY = 100


def count_loops(source: Reader, span: Span, table: Table, delimiters: Delimiters, most: int) -> Counter[Node]:
    """Iterations of each repeating loop, in about the first `most` bytes."""
    counts: Counter[Node] = Counter()
    walker = Walker(table, span.place, delimiters.component)
    for batch in batches(source, span.start, span.end, delimiters, READ_BLOCK):
        if batch.start - span.start >= most:
            break
        moves = [walker.step(segment.split(batch.separator)) for segment in batch.segments]
        counts.update(move.loop for move in moves if move.loop and move.loop.repeats)
    return counts


def too_large(source: Reader, span: Span, table: Table, transaction: Transaction) -> str:
    """Says that the fragment loop leaves too much in one piece, and what to do instead."""
    loop = _busiest(count_loops(source, span, table, transaction.delimiters, limits.UNCUT_BYTES))
    choice = f"--loop {table.outline.shortest_name(loop)}, which repeats most here, or " if loop else ""
    return (
        f"cutting on {transaction.treatment.loop} leaves more than the limit of {limits.UNCUT_BYTES // limits.MB} MB"
        f" or {limits.UNCUT_SPANS:,} separate parts in one piece. Pass {choice}--no-fragments."
    )


def _busiest(counts: Counter[Node]) -> Node | None:
    """The outermost loop among those that repeat most, if any repeats enough to be the cause of a large size."""
    threshold = max(max(counts.values(), default=0) // _MANY, _MANY)
    return min(
        (loop for loop, count in counts.items() if count >= threshold), key=lambda loop: loop.depth, default=None
    )
