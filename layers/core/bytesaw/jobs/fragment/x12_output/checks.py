"""Whether a transaction can be cut at all, and where an 834 can."""

from bytesaw import limits
from bytesaw.jobs.fragment.framing import batches, may_be_quoted
from bytesaw.jobs.fragment.isa import Delimiters
from bytesaw.jobs.fragment.plan import Span, Transaction
from bytesaw.jobs.fragment.x12_output import totals
from bytesaw.jobs.fragment.x12_output.text import Refusal, Text, rows_in, value
from bytesaw.storage.base import Reader

_MEMBER_BYTES = 16 * limits.KB
_MEMBER_IDS = frozenset({b"INS", b"REF"})


def advice(refusal: Refusal) -> str:
    return f"this cannot be cut into valid X12: {refusal}. --no-fragments keeps each transaction whole."


def check_shell(source: Reader, transaction: Transaction, shell: list[Span]) -> None:
    """Every piece gets the heading, and the trailer as far as it can be recomputed."""
    if transaction.treatment.guide_id is None:
        raise Refusal(f"the {transaction.set} has no guide to say where its loops are")
    if len(shell) != 2:
        raise Refusal(f"other data stands between the iterations of {transaction.treatment.loop}")
    heading, trailer = shell
    rows = rows_in(source.chunks(heading.start, heading.end), transaction.delimiters, totals.TOTAL_IDS)
    totals.refuse_repeated(rows, transaction.set, "the heading")
    allowed = ("CTT", "SE", "PLB") if transaction.set == "835" else ("CTT", "SE")
    for batch in batches(source, trailer.start, trailer.end, transaction.delimiters, limits.MB):
        for segment_id in (segment.partition(batch.separator)[0] for segment in batch.segments):
            if segment_id not in allowed:
                name = segment_id if may_be_quoted(segment_id) else "a segment"
                raise Refusal(f"{name} after the items speaks of them all, and cannot be recomputed")


def check_balance(source: Reader, transaction: Transaction) -> None:
    """Each piece pays its own claims, so the pieces sum to the original only if the original balances."""
    delimiters, heading = transaction.delimiters, transaction.shell[0]
    stated = list(rows_in(source.chunks(heading.start, heading.end), delimiters, frozenset({b"BPR"})))
    if len(stated) != 1:
        raise Refusal("the heading does not have one BPR")
    paid = totals.payment(rows_in(source.chunks(transaction.start, transaction.end), delimiters, totals.MONEY_IDS))
    if totals.amount(stated[0], 2) != paid:
        raise Refusal("it does not balance: BPR02 is not the claims' payments less the provider adjustments")


def joins_family(source: Reader, delimiters: Delimiters, start: int, is_large: bool) -> bool:
    """Whether the member at `start` goes with the one before: the same subscriber's id, or else any dependant."""

    def members(first: int, end: int) -> list[tuple[bytes, bytes]]:
        found: list[tuple[bytes, bytes]] = []
        for row in Text(source.read(max(first, 0), end), delimiters, _MEMBER_IDS).rows:
            if row[0] == b"INS":
                found.append((value(row, 1), b""))
            elif found and value(row, 1) == b"0F":
                found[-1] = found[-1][0], value(row, 2)
        return found

    *_, (_, earlier) = [(b"", b""), *members(start - _MEMBER_BYTES, start)]
    (kind, subscriber), *_ = [*members(start, start + _MEMBER_BYTES), (b"Y", b"")]
    if subscriber and subscriber == earlier:
        return True
    # A file of changes may be nothing but dependants of different subscribers, and has to be cut somewhere.
    return kind == b"N" and not (is_large and subscriber and earlier)
