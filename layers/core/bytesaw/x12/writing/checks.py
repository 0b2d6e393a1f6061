"""Whether a transaction can be cut into valid X12, and where."""

from bytesaw import limits
from bytesaw.reader import Reader
from bytesaw.x12.grammar.spans import Extent
from bytesaw.x12.syntax.framing import blocks, may_be_quoted
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.search import rows_in
from bytesaw.x12.writing import headings, totals
from bytesaw.x12.writing.totals import Refusal


def check_frame(source: Reader, delimiters: Delimiters, set_id: str, extent: Extent, loop: str) -> None:
    """Every piece gets the heading, and the summary as far as it can be recomputed."""
    if len(extent.frame) != 2:
        raise Refusal(f"other data stands between the iterations of {loop}")
    heading, summary = extent.frame
    headings.refuse_replacement(source, delimiters, heading)
    rows = rows_in(source.chunks(heading.start, heading.end), delimiters, totals.TOTAL_IDS)
    totals.refuse_repeated(rows, set_id, "the heading")
    allowed = ("CTT", "SE", "PLB") if set_id == "835" else ("CTT", "SE")
    for block in blocks(source, summary.start, summary.end, delimiters, limits.MB):
        for segment_id in (segment.partition(block.separator)[0] for segment in block.segments):
            if segment_id not in allowed:
                name = segment_id if may_be_quoted(segment_id) else "a segment"
                raise Refusal(f"{name} after the items speaks of them all, and cannot be recomputed")


def check_balance(source: Reader, delimiters: Delimiters, extent: Extent) -> None:
    """Each piece of an 835 pays its own claims, so the pieces sum to the original only if the original balances."""
    heading = extent.frame[0]
    stated = list(rows_in(source.chunks(heading.start, heading.end), delimiters, frozenset({"BPR"})))
    if len(stated) != 1:
        raise Refusal("the heading does not have one BPR")
    paid = totals.payment(rows_in(source.chunks(extent.start, extent.trailer), delimiters, totals.MONEY_IDS))
    if totals.amount(stated[0], 2) != paid:
        raise Refusal("it does not balance: BPR02 is not the claims' payments less the provider adjustments")


def check_no_adjustments(source: Reader, delimiters: Delimiters, extent: Extent) -> None:
    """An 835's provider adjustments go in its last piece, so that piece cannot be left out."""
    summary = extent.frame[-1]
    if any(rows_in(source.chunks(summary.start, summary.end), delimiters, frozenset({"PLB"}))):
        raise Refusal("every claim of the last piece is rejected, which leaves its provider adjustments with no piece")
