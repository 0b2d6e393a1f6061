"""Pieces as smaller X12: each fragment is a whole interchange."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial

import orjson
from msgspec import Raw, Struct

from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.jobs.fragment.reporting import HeldBack
from bytesaw.jobs.fragment.writers import control_numbers
from bytesaw.jobs.fragment.writers.base import Folder, KeepsTogether, Planner, Writer, in_own_encoding
from bytesaw.stored import NOTHING, Manifest, decode, encode
from bytesaw.x12 import MEDIA_TYPE
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.spans import Extent, Fragment, Span
from bytesaw.x12.translation.translator import FRAGMENT_DETAIL
from bytesaw.x12.writing import checks, headings
from bytesaw.x12.writing.cuts import Ledger, Neighbours
from bytesaw.x12.writing.interchange import Interchanges
from bytesaw.x12.writing.totals import Refusal

_SHARED_TRACE = Kind.SHARED_TRACE.wording


class _Planned(Struct):
    needs: dict[str, control_numbers.Need] = {}
    ledger: Ledger | None = None  # of the latest 835 that was due a cut


class X12Planner(Planner):
    uncut_is_a_piece = True
    takes_bundles = False

    def __init__(self, context: Context[Options], checkpoint: Raw) -> None:
        super().__init__(context, checkpoint)
        self._state = _Planned() if checkpoint == NOTHING else decode(checkpoint, _Planned)
        self._neighbours = Neighbours(context.source)

    def keeps_together(self, transaction: Transaction) -> KeepsTogether | None:
        if transaction.set == "834":
            return partial(self._neighbours.joins_family, transaction.delimiters)
        return partial(self._keeps_claims_together, transaction) if transaction.set == "835" else None

    def _keeps_claims_together(self, transaction: Transaction, byte: int, is_large: bool) -> bool:
        state, delimiters = self._state, transaction.delimiters
        if self._neighbours.parts_a_reversal(delimiters, byte):
            return True
        if state.ledger is None or state.ledger.start != transaction.start:
            state.ledger = Ledger(transaction.start, transaction.start)
        return not state.ledger.cut(self.context.source, delimiters, byte)

    def refusal(self, transaction: Transaction, extent: Extent) -> str | None:
        setup = transaction.setup
        if setup.guide_id is None:
            return _advice(f"the {transaction.set} has no guide to say where its loops are")
        try:
            checks.check_frame(self.context.source, transaction.delimiters, transaction.set, extent, setup.loop or "")
        except Refusal as refusal:
            return _advice(str(refusal))
        return None

    def count(self, transaction: Transaction) -> int:
        return control_numbers.add(self._state.needs, transaction)

    def finish(self) -> None:
        control_numbers.reserve(self.context, self._state.needs)

    def checkpoint(self) -> Raw:
        return Raw(encode(self._state))


class X12Writer(Writer):
    media_type = MEDIA_TYPE
    delivered_roles = ("piece",)
    planner = X12Planner
    keeps_bare_ancestors = False

    def fragment(self, folder: Folder, fragment: Fragment, is_whole: bool) -> None:
        transaction, extent, top = folder.scanned.transaction, folder.scanned.extent, folder.table.outline.top
        source, is_last = self.context.source, fragment.index == transaction.fragment_count - 1
        interchanges = Interchanges(
            source, transaction.delimiters, transaction.set, extent, top.segment.id if top else "", folder.report.warn
        )
        first = self._first_numbers[control_numbers.pair_of(transaction.envelope)]
        number = control_numbers.nth(first, folder.scanned.first_piece + fragment.index)
        with _holding_back(fragment.body[0].start if fragment.body else transaction.start):
            if not is_whole and not fragment.body:
                if is_last and transaction.set == "835":
                    checks.check_no_adjustments(source, transaction.delimiters, extent)
                return  # an interchange with no item would not be valid
            if is_whole and transaction.fragment_count == 1:
                chunks = interchanges.whole(number)
            else:
                if transaction.fragment_count == 1:  # so the scan had no cause to check it
                    checks.check_frame(
                        source, transaction.delimiters, transaction.set, extent, transaction.setup.loop or ""
                    )
                    if transaction.set == "835":
                        checks.check_balance(source, transaction.delimiters, extent)
                chunks = interchanges.cut(fragment, number, is_last, is_whole)
        name, records = f"{folder.name}/fragment-{fragment.index:06}.edi", sum(span.segments for span in fragment.body)
        self.write(folder.report, name, in_own_encoding(self.context, chunks), records=records, index=fragment.index)

    def frame(self, folder: Folder) -> None:
        transaction, extent = folder.scanned.transaction, folder.scanned.extent
        if transaction.fragment_count > 1 and transaction.set == "835":
            with _holding_back(transaction.start):
                checks.check_balance(self.context.source, transaction.delimiters, extent)
            folder.report.warn(Finding(Kind.SHARED_TRACE, transaction.start, segment="TRN", element=2))
        if transaction.fragment_count > 1 and (
            shared := headings.shared_number(self.context.source, transaction.delimiters, extent.frame[0])
        ):
            folder.report.warn(shared)
        # The frame is in every piece, and is counted here, once.
        records = sum(span.segments for span in extent.frame)
        document = orjson.dumps({FRAGMENT_DETAIL: folder.detail}, option=orjson.OPT_APPEND_NEWLINE)
        self.write(folder.report, f"{folder.name}/transaction.json", [document], role="transaction", records=records)

    def repeated(self, folder: Folder, fragment: Fragment) -> list[Span]:
        return [*folder.scanned.extent.frame[:1], *fragment.heads]

    @staticmethod
    def summary(manifest: Manifest) -> list[str]:
        is_shared = _SHARED_TRACE in manifest.findings.warnings and manifest.totals.pieces.announced
        return [f"{_SHARED_TRACE}."] if is_shared else []

    @cached_property
    def _first_numbers(self) -> dict[str, int]:
        return control_numbers.reserved(self.context, control_numbers.FOR_PIECES)


@contextmanager
def _holding_back(byte: int) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise HeldBack(_advice(str(refusal)), byte) from None


def _advice(reason: str) -> str:
    return f"this cannot be cut into valid X12: {reason}. --no-fragments keeps each transaction whole."


WRITER = X12Writer
