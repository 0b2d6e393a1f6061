"""What a run did not send, and why: transactions that were held back or duplicate, and every fault that it kept."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from bytesaw import ids
from bytesaw.api import executions, paging, receipts, results
from bytesaw.api.paging import Candidate
from bytesaw.api.problems import bad_request
from bytesaw.api.request import Request
from bytesaw.events import Json
from bytesaw.findings import Fault
from bytesaw.jobs.base import Sealed
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.pipeline import holds
from bytesaw.stored import Manifest

_KINDS = ("heldBack", "duplicate", "fault")
# A transaction with a broken envelope is named only by its faults.
_CONTROL = re.compile(r"byte [\d,]+, transaction (.*?): ", re.DOTALL)
# A transaction's bytes may be scanned in one range and written in the next.
_NEARBY = (0, 1, -1, 2, -2)


def listing(request: Request, execution_id: str) -> Json:
    if request.query.get("kind", "") not in ("", *_KINDS):
        raise bad_request(f"kind must be one of {', '.join(_KINDS)}.")
    manifest = executions.manifest_of(request, execution_id)
    first, start = map(int, paging.token(request.query, "h", paging.NUMBER, paging.NUMBER) or (0, 0))
    found = _candidates(request, manifest, first, start) if manifest and manifest.is_partial else ()
    return paging.page(found, request.query)


def _candidates(request: Request, manifest: Manifest, first: int, start: int) -> Iterator[Candidate]:
    fates = _Fates(manifest)
    for at in range(first, len(manifest.receipts)):
        sealed, skipped = results.load(request.store, manifest, manifest.receipts[at]), start if at == first else 0
        size = len(sealed.receipt.pieces) + len(sealed.receipt.shares)
        yield Candidate(f"h.{at}.{skipped}", None, receipts.cost(size // 2))
        for number, row in enumerate(_rows(sealed, fates)[skipped:], skipped):
            yield Candidate(f"h.{at}.{number}", row if _matches(request, row) else None)


def _matches(request: Request, row: Json) -> bool:
    names = [row.get("set"), row.get("controlNumber")]
    reasons = [fault[part] for fault in row["faults"] for part in ("faultCode", "faultMessage")]
    return request.query.get("kind", "") in ("", row["kind"]) and receipts.has_search(request.query, names + reasons)


class _Fates:
    """What became of each of a run's transactions."""

    def __init__(self, manifest: Manifest) -> None:
        self._holds = manifest.findings.holds
        self._duplicates = sorted(manifest.duplicates, key=attrgetter("first"))

    def of(self, sealed: Sealed, transactions: list[Transaction]) -> Iterator[Json]:
        is_held = holds.held_in(sealed.receipt, self._holds)
        for transaction in transactions:
            at = bisect_right(self._duplicates, transaction.unit, key=attrgetter("first")) - 1
            fate: Json = {"kind": "sent"}
            if is_held(transaction.unit):
                fate = {"kind": "heldBack"}
            elif at >= 0 and transaction.unit < self._duplicates[at].end:
                fate = {"kind": "duplicate", "duplicateOf": ids.execution_id(self._duplicates[at].run)}
            yield fate | receipts.named(transaction)


def _rows(sealed: Sealed, fates: _Fates) -> list[Json]:
    receipt, transactions = sealed.receipt, receipts.transactions(sealed)
    own = [each for each in transactions if each.range == receipt.range_number]
    faults = [fault for fault in receipt.findings.faults if fault.unit is None]  # the others are about rejected items
    rows: list[Json] = []
    for transaction, fate in zip(own, fates.of(sealed, own), strict=True):
        if fate["kind"] != "sent":
            reasons = [fault for fault in faults if _has(transaction, fault.byte)]
            faults = [fault for fault in faults if fault not in reasons] if reasons else faults
            rows.append(fate | {"byte": transaction.start, "faults": list(map(_fault, reasons))})

    def broken(fault: Fault) -> str | None:
        found = _CONTROL.match(fault.message)
        return found[1] if found and not any(_has(each, fault.byte) for each in transactions) else None

    for control, group in groupby(faults, broken):
        described = list(map(_fault, group))
        if control is None:
            rows += [{"kind": "fault", "byte": fault["byte"], "faults": [fault]} for fault in described]
        else:
            rows.append(
                {"kind": "heldBack", "controlNumber": control, "byte": described[0]["byte"], "faults": described}
            )
    rows.sort(key=lambda row: row["byte"] or 0)
    if more := receipt.findings.fault_count - len(receipt.findings.faults):
        byte = receipt.findings.faults[-1].byte
        rows.append({"kind": "fault", "byte": byte, "faults": [], "unlistedFaultCount": more})
    return rows


def _has(transaction: Transaction, byte: int | None) -> bool:
    return byte is not None and transaction.start <= byte < transaction.end


def _fault(fault: Fault) -> Json:
    return {"faultCode": fault.code, "faultMessage": fault.message, "byte": fault.byte}


def location(request: Request, execution_id: str) -> Json:
    """The transaction that a byte of the source is in, and what became of it."""
    byte = paging.number(request.query.get("byte") or "0", "byte")
    if manifest := executions.manifest_of(request, execution_id):
        store, entries = request.store, manifest.receipts
        at = bisect_right(entries, byte, key=lambda entry: results.load(store, manifest, entry).receipt.start) - 1
        for near in (at + step for step in _NEARBY if 0 <= at + step < len(entries)):
            sealed = results.load(store, manifest, entries[near])
            if found := [each for each in receipts.transactions(sealed) if _has(each, byte)]:
                [fate] = _Fates(manifest).of(sealed, found)
                if fate["kind"] == "sent" and not sealed.receipt.shares:
                    fate["transactionId"] = ids.transaction_id(manifest.run.id, found[0].range, found[0].unit)
                return {"byte": byte} | fate
    return {"byte": byte}
