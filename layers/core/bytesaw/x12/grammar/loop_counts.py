"""Counts a span's loops, to tell a person what a source holds and which loop to cut it on."""

from collections import Counter

from bytesaw import limits
from bytesaw.reader import Reader
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.framing import blocks
from bytesaw.x12.syntax.isa import Delimiters

_MANY = 100


def count_loops(source: Reader, span: Span, table: Table, delimiters: Delimiters, most: int) -> Counter[Node]:
    """Iterations of each repeating loop, in about the first `most` bytes."""
    counts: Counter[Node] = Counter()
    walker = Walker(table, span.state, delimiters.component)
    for block in blocks(source, span.start, span.end, delimiters, 64 * limits.KB):
        if block.start - span.start >= most:
            break
        moves = [walker.step(segment.split(block.separator)) for segment in block.segments]
        counts.update(move.loop for move in moves if move.loop and move.loop.repeats)
    return counts


def too_large(source: Reader, span: Span, table: Table, delimiters: Delimiters, cut_on: str) -> str:
    """Says that the fragment loop leaves too much in one piece, and what to do instead."""
    loop = _busiest(count_loops(source, span, table, delimiters, limits.UNCUT_BYTES))
    name = loop and table.outline.name_of(loop)
    choice = f"--loop {name}, which repeats most here, or " if name else ""
    return (
        f"cutting on {cut_on} leaves more than the limit of {limits.UNCUT_BYTES // limits.MB} MB"
        f" or {limits.UNCUT_SPANS:,} separate parts in one piece. Pass {choice}--no-fragments."
    )


def _busiest(counts: Counter[Node]) -> Node | None:
    """The outermost loop among those that repeat most, if any repeats enough to be the cause of a large size."""
    threshold = max(max(counts.values(), default=0) // _MANY, _MANY)
    return min(
        (loop for loop, count in counts.items() if count >= threshold), key=lambda loop: loop.depth, default=None
    )
