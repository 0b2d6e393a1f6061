"""The process step for a bundle: the kernel translates many transactions in one call, and Python only cuts its text."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter

from msgspec.structs import replace

from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, Scanned, Transaction
from bytesaw.jobs.fragment.reporting import Reporter
from bytesaw.jobs.fragment.scan.transactions import scanned_alone
from bytesaw.jobs.fragment.writers.base import BundleSlice, Writer
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar import totals, vouching
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import WalkerState
from bytesaw.x12.grammar.whole import Row, Walked
from bytesaw.x12.translation.forms import Object

_START = attrgetter("start")


def write(writer: Writer, part: Part, table: Table, detail: Object | None, is_answered: bool) -> Iterator[Part]:
    """Yields each transaction that the kernel hands back, for the caller to write in its turn."""
    assert part.scanned is not None and part.bundle is not None and writer.translator is not None
    context, first, bundle = writer.context, part.scanned.transaction, part.bundle
    walker, buffer = writer.translator.whole_walkers(table, first.delimiters), writer.translator.buffer
    # Under these options a finding does more than warn, so its transaction is handed back.
    notes_findings, place = not (context.options.strict or context.options.validate or is_answered), 0
    while place < len(bundle.starts):
        taken = 0
        if walked := walker.translate(bundle.starts[place], bundle.ends[-1], buffer, notes_findings):
            unbalanced = _unbalanced(context, part.scanned, table, walked)
            if not notes_findings:
                del walked.rows[_sound_count(context, first, table, walked) :]
                del walked.rows[next((place for place, _ in unbalanced), len(walked.rows)) :]
            if taken := len(walked.rows):
                sliced = BundleSlice(first, bundle, place, table, walked, detail, Counter())
                _warn(writer, sliced, dict(unbalanced) if notes_findings else {})
                writer.begin(part)
                writer.bundle(sliced)
        walker.took(taken)
        if not taken:
            yield scanned_alone(context, table, part, bundle.transaction(first, place))
        place += taken or 1


def _sound_count(context: Context[Options], first: Transaction, table: Table, walked: Walked) -> int:
    """How many come before the first that may break a rule."""
    if not context.options.validate:
        return len(walked.rows)
    voucher = vouching.for_review(context.text, table, first.delimiters, validate=True)
    assert voucher is not None
    end = walked.base + walked.rows[-1].end
    are_sound = (voucher.transaction(table, walked.base + row.start, end) for row in walked.rows)
    return sum(takewhile(bool, are_sound))


def _unbalanced(
    context: Context[Options], first: Scanned, table: Table, walked: Walked
) -> Iterator[tuple[int, list[Finding]]]:
    """The places of those whose totals are wrong, with what is wrong."""
    delimiters, item_count = first.transaction.delimiters, totals.item_count(table)
    strictly = context.options.validate and totals.has_ancestors_to_check(table)
    element, terminator = delimiters.element.encode("latin-1"), delimiters.segment.encode("latin-1")
    before_count = item_count.segment.encode() + element * item_count.element if item_count else None
    for place, row in enumerate(walked.rows):
        is_settled = not row.total
        if before_count and row.total > 0:
            right = b"%b%d" % (before_count, row.items)
            is_settled = walked.data.startswith((right + terminator, right + element), row.total)
        if strictly or not is_settled:
            start, trailer, frame = walked.base + row.start, walked.base + row.trailer, _frame(row, walked.base)
            extent = replace(first.extent, start=start, trailer=trailer, frame=frame, items=row.items)
            if found := totals.check(context.source, delimiters, table, extent, strictly):
                yield place, found


def _frame(row: Row, base: int) -> list[Span]:
    """The spans of a transaction's frame. They lack the walker's state, which totals do not need."""
    if not row.body:
        return [Span(base + row.start, base + row.end, 1, WalkerState())]
    after = row.heading_segments + row.body_segments + 1
    spans = (row.start, row.body, 1), (row.tail, row.end, after)
    return [Span(base + start, base + end, position, WalkerState()) for start, end, position in spans]


def _warn(writer: Writer, sliced: BundleSlice, unbalanced: dict[int, list[Finding]]) -> None:
    """Report the warnings, and count those of each file."""
    walked, rows = sliced.walked, sliced.walked.rows

    def owner(offset: int) -> tuple[int, bool]:
        place = bisect_right(rows, offset, key=_START) - 1
        return place, rows[place].body <= offset < rows[place].tail

    for offset, count in walked.counts():
        sliced.warnings[owner(offset)] += count
    for place, found in unbalanced.items():
        sliced.warnings[place, False] += len(found)
    located = [(owner(finding.byte - walked.base), finding, count) for finding, count in walked.findings()]
    located += [((place, False), finding, 1) for place, found in unbalanced.items() for finding in found]
    for (place, is_in_fragment), finding, count in located:
        transaction = sliced.transaction(place)
        report = Reporter(writer.output.findings, False, transaction.unit, transaction.number, transaction.control)
        report.fragment = 0 if is_in_fragment else -1
        report.count(finding, count)
