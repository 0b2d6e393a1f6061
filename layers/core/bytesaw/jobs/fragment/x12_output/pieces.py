"""The process step for X12 output: a range's share of one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager

from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, Transaction
from bytesaw.jobs.fragment.x12_output import checks, numbers
from bytesaw.jobs.fragment.x12_output.interchange import Interchanges
from bytesaw.jobs.fragment.x12_output.text import Refusal
from bytesaw.records import Fault

SHARED_TRACE = "The pieces of an 835 share its trace number, TRN02, and sum to its payment"


def write(
    context: Context[Options],
    output: Output,
    part: Part,
    transaction: Transaction,
    folder: str,
    line_id: str,
    first: int,
) -> None:
    """`first` is the first control number of the partners' block."""
    is_whole = transaction.fragment_count == 1
    interchanges = Interchanges(context, transaction, line_id, output.findings)
    for fragment in part.fragments:
        with _as_fault(output, transaction, fragment.body[0].start if fragment.body else transaction.start):
            output.write(
                f"{folder}/fragment-{fragment.index:06}.edi",
                interchanges.chunks(fragment, numbers.nth(first, transaction.number_offset + fragment.index)),
                records=transaction.segments if is_whole else sum(span.segments for span in fragment.body),
                unit=part.unit,
                index=fragment.index,
            )
    if part.shell is not None and transaction.set == "835" and not is_whole:
        with _as_fault(output, transaction, transaction.start):
            checks.check_balance(context.source, transaction)
            output.findings.warn("SHARED_TRACE", SHARED_TRACE, transaction.start)


@contextmanager
def _as_fault(output: Output, transaction: Transaction, byte: int) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        message = f"byte {byte:,}, transaction {transaction.control[:20]}: {checks.advice(refusal)}"
        output.findings.fault(Fault("FAILED_TO_TRANSLATE", message, byte), (transaction.unit, transaction.unit + 1))
