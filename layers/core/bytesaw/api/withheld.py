"""What a run did not send, and why: transactions that were held back or duplicate, and every fault that it kept."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from bytesaw import ids
from bytesaw.api import executions, paging, receipts, results
from bytesaw.api.executions import describe_fault
from bytesaw.api.paging import Candidate
from bytesaw.api.problems import bad_request
from bytesaw.api.request import Request
from bytesaw.events import Json
from bytesaw.findings import Broken, Fault
from bytesaw.jobs.base import Sealed
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.pipeline import holds
from bytesaw.stored import Manifest, Receipt

_KINDS = ("heldBack", "duplicate", "fault")
_BYTE = re.compile(r"^byte [\d,]+")  # whose digits would pass for a control number in a search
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
        size = len(sealed.receipt.pieces) + len(sealed.receipt.shares) + len(sealed.receipt.findings.broken)
        yield Candidate(f"h.{at}.{skipped}", None, receipts.cost(size // 2))
        for number, row in enumerate(_rows(sealed, fates)[skipped:], skipped):
            yield Candidate(f"h.{at}.{number}", row if _matches(request, row) else None)


def _matches(request: Request, row: Json) -> bool:
    names = [row.get("set"), row.get("controlNumber")]
    reasons = [_BYTE.sub("", fault[part]) for fault in row["faults"] for part in ("faultCode", "faultMessage")]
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
    receipt, findings = sealed.receipt, sealed.receipt.findings
    own = [each for each in receipts.transactions(sealed) if each.range == receipt.range_number]
    withheld: list[tuple[Transaction | Broken, Json]] = [(each, _held(each)) for each in findings.broken]
    withheld += [pair for pair in zip(own, fates.of(sealed, own), strict=True) if pair[1]["kind"] != "sent"]
    reasons = _reasons(sealed, sorted(each.unit for each, _ in withheld if each.unit is not None))
    listed = [fault for fault in findings.faults if fault.unit is None]  # the others are about rejected items
    of_whole_run = [fault for fault in sealed.manifest.findings.faults if fault.byte is None]

    rows: list[Json] = []
    shown = {reason.fault for reason in sealed.entry.reasons}
    for transaction, fate in withheld:
        faults = _inside(transaction, listed) | reasons[transaction.unit]
        if isinstance(transaction, Broken) and transaction.fault:
            faults.add(transaction.fault)
        shown |= faults
        why = sorted(faults, key=_place) or (of_whole_run if fate["kind"] == "heldBack" else [])
        rows.append(fate | {"byte": transaction.start, "faults": list(map(describe_fault, why))})
    kept = dict.fromkeys([*listed, *(reason.fault for reason in findings.reasons)])
    others = (each for each in kept if each not in shown)
    rows += [{"kind": "fault", "byte": each.byte, "faults": [describe_fault(each)]} for each in others]
    rows.sort(key=lambda row: row["byte"] or 0)
    if more := _unlisted(receipt):
        rows.append({"kind": "fault", "byte": findings.faults[-1].byte, "faults": [], "unlistedFaultCount": more})
    return rows


def _held(broken: Broken) -> Json:
    number = {"transactionNumber": broken.number} if broken.number else {}
    return {"kind": "heldBack", **number, "set": broken.set, "controlNumber": broken.control}


def _reasons(sealed: Sealed, units: list[int]) -> defaultdict[int | None, set[Fault]]:
    """For each of these units, the first fault of its own and of each envelope around it, in whichever receipt."""
    elsewhere = (reason for entry in sealed.manifest.receipts for reason in entry.reasons)
    latest_first = sorted([*sealed.receipt.findings.reasons, *elsewhere], key=lambda each: -_place(each.fault)[0])
    found = defaultdict[int | None, set[Fault]](set)
    for (first, end), fault in {(each.first, each.end): each.fault for each in latest_first}.items():
        for unit in units[bisect_left(units, first) : bisect_left(units, end)]:
            found[unit].add(fault)
    return found


def _inside(transaction: Transaction | Broken, faults: list[Fault]) -> set[Fault]:
    """A trailer is missed at the next ST, which is not to blame for it."""
    first, end = (bisect_left(faults, (byte, ""), key=_place) for byte in (transaction.start, transaction.end))
    return {each for each in faults[first:end] if each.byte != transaction.start or each.code != "FAILED_TO_PARSE"}


def _unlisted(receipt: Receipt) -> int:
    """How many of its faults are neither among its first nor a transaction's reason."""
    findings = receipt.findings
    others = {each.fault for each in findings.reasons} | {each.fault for each in findings.broken if each.fault}
    own = sum(_place(fault)[0] >= receipt.start for fault in others.difference(findings.faults))
    return max(findings.fault_count - len(findings.faults) - own, 0)


def _place(fault: Fault) -> tuple[int, str]:
    return fault.byte or 0, fault.message


def _has(transaction: Transaction | Broken, byte: int) -> bool:
    return transaction.start <= byte < transaction.end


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
            for broken in sealed.receipt.findings.broken:
                if _has(broken, byte):
                    return {"byte": byte} | _held(broken)
    return {"byte": byte}
