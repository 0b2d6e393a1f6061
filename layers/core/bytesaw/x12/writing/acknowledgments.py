"""The answer to one interchange: perhaps a TA1, then a 997 or a 999 for each group, each in a group of its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from bytesaw.x12.findings import Kind
from bytesaw.x12.syntax import values
from bytesaw.x12.syntax.envelopes import GROUP, TRANSACTION, Closed, Envelope
from bytesaw.x12.syntax.notes import GroupOpened, InterchangeOpened, Located, Note, TransactionOpened
from bytesaw.x12.syntax.search import Row, value
from bytesaw.x12.writing import ack_codes as codes

AckSet = Literal[997, 999]
FUNCTIONAL_CODE = "FA"

_RELEASE_OF_999 = "005010X231A1"
_HEALTH_CARE = frozenset({"BE", "HB", "HC", "HI", "HN", "HP", "HR", "HS"})
_SPARE_MARKS = "^:>|<!}{"
_NO_ID = "ZZ"  # for a segment whose id is malformed, and so may be anyone's data
_CLAIM_ID = re.compile("[ -~]{1,35}")  # what CTX can hold
_ELEMENT_ERRORS = 99  # under one segment error


def usual_set(envelope: Envelope) -> AckSet:
    # RA is also the group of payments outside health care, which name no convention.
    is_premium = envelope.functional_code == "RA" and envelope.release[6:7] == "X"
    is_health_care = is_premium or envelope.functional_code in _HEALTH_CARE
    return 999 if is_health_care and envelope.release.startswith("00501") else 997


def interchange_verdict(opened: InterchangeOpened, closed: Closed) -> tuple[str, str]:
    """TA104 and TA105."""
    notes = [code for flaw, code in codes.INTERCHANGE.items() if flaw in closed.flaws]
    for kind, text, code in (("DT", opened.row[9], codes.BAD_DATE), ("TM", opened.row[10], codes.BAD_TIME)):
        try:
            values.CONVERTERS[kind](text)
        except ValueError:
            notes.append(code)
    return ("R" if closed.held else "E", notes[0]) if notes else ("A", codes.NO_ERROR)


class Acknowledgment:
    """Gives the text of one, in Latin-1. `verdicts` counts the transactions so far by A, E and R."""

    def __init__(self, opened: InterchangeOpened, at: datetime, has_999: bool) -> None:
        self.verdicts: Counter[str] = Counter()
        self._isa, self._at, self._groups = opened.row, at, 0
        self._element, self._ending = opened.delimiters.element, opened.ending
        self._version = max(opened.row[12], "00501") if has_999 else opened.row[12]
        # A sender may leave a letter where a separator that it has no use for should be.
        taken = "".join([*opened.row, *opened.delimiters.marks])
        spare = (mark for mark in _SPARE_MARKS if mark not in taken)
        component = opened.delimiters.component
        self._component = next(spare, component) if re.fullmatch("[A-Za-z0-9 ]", component) else component
        self._isa11 = opened.delimiters.repetition or (next(spare, "U") if self._version >= "00402" else "U")
        self._marks = {self._component, self._isa11} - {"U"}

    def header(self, number: int, ta1: tuple[str, str] | None) -> str:
        isa, at = self._isa, self._at
        no_secrets = ["00", " " * 10] * 2
        partners, when = [*isa[7:9], *isa[5:7]], [f"{at:%y%m%d}", f"{at:%H%M}"]
        rest = [self._isa11, self._version, f"{number:09}", "0", isa[15], self._component]
        text = self._text(["ISA", *no_secrets, *partners, *when, *rest])
        return text + self._text(["TA1", isa[13], isa[9], isa[10], *ta1]) if ta1 else text

    def group(self, opened: GroupOpened, ack_set: AckSet, number: int, notes: Iterator[Note]) -> Iterator[str]:
        """Takes the notes up to the group's end. A transaction's `held` must be the last word on it."""
        gs, is_999 = opened.row, ack_set == 999
        own = value(gs, 8)[:6] if re.match("00[0-9]{4}", value(gs, 8)) else f"{self._version}0"
        release = _RELEASE_OF_999 if is_999 else own
        date = f"{self._at:%Y%m%d}" if release >= "004" else f"{self._at:%y%m%d}"
        partners = value(gs, 3), value(gs, 2)
        yield self._text(["GS", FUNCTIONAL_CODE, *partners, date, f"{self._at:%H%M}", str(number), "X", release])
        yield self._text(["ST", str(ack_set), "0001", release if is_999 else ""])
        yield self._text(["AK1", value(gs, 1), value(gs, 6), (value(gs, 8) or own) if is_999 else ""])
        count = 3
        for row in self._responses(notes, is_999, has_composites=release >= "004"):
            count += 1
            yield self._text(row)
        yield self._text(["SE", str(count), "0001"]) + self._text(["GE", "1", str(number)])
        self._groups += 1

    def trailer(self, number: int) -> str:
        return self._text(["IEA", str(self._groups), f"{number:09}"])

    def _responses(self, notes: Iterator[Note], is_999: bool, has_composites: bool) -> Iterator[Row]:
        verdicts: Counter[str] = Counter()
        response: _Response | None = None
        for note in notes:
            if response and isinstance(note, Located):
                yield from response.locate(note)
            elif response and isinstance(note, Closed) and note.depth == TRANSACTION:
                response.closed = note
            else:
                if response:
                    yield (row := response.verdict())
                    verdicts[row[1]] += 1
                if not isinstance(note, TransactionOpened):
                    assert isinstance(note, Closed) and note.depth == GROUP
                    self.verdicts += verdicts
                    yield _group_verdict(note, verdicts)
                    return
                yield ["AK2", value(note.row, 1), value(note.row, 2), value(note.row, 3) if is_999 else ""]
                response = _Response(is_999, self._component if has_composites else None, self._marks)

    def _text(self, row: Row) -> str:
        while not row[-1]:
            row = row[:-1]
        return self._element.join(row) + self._ending


@dataclass
class _Response:
    """To one transaction, after its AK2."""

    is_999: bool
    component: str | None
    marks: set[str]
    closed: Closed | None = None
    reasons: set[str] = field(default_factory=set)
    _segment: tuple[int, str] | None = None  # whose element errors are being listed
    _elements: int = 0

    def locate(self, error: Located) -> Iterator[Row]:
        kind = Kind[error.kind]
        if kind is Kind.NO_GUIDE:
            self.reasons.add(codes.NOT_SUPPORTED)
        elif kind in codes.SEGMENT:
            yield from self._segment_error(error, codes.SEGMENT[kind][self.is_999])
            self._segment = None
        elif kind in codes.ELEMENT:
            if self._segment != (error.position, error.segment) or self._elements == _ELEMENT_ERRORS:
                yield from self._segment_error(error, codes.HAS_ELEMENT_ERRORS)
                self._segment, self._elements = (error.position, error.segment), 0
            place = str(error.element or codes.HL_ELEMENT[kind])
            if error.component and self.component:
                place += f"{self.component}{error.component}"
            self._elements += 1
            yield [self._id(4), place, "", codes.ELEMENT[kind][self.is_999]]

    def verdict(self) -> Row:
        closed = self.closed
        assert closed is not None
        reasons = self.reasons | {codes.TRANSACTION[flaw] for flaw in closed.flaws if flaw in codes.TRANSACTION}
        if closed.held:
            return [self._id(5), "R", *sorted(reasons)]
        reasons.discard(codes.NOT_SUPPORTED)  # it went out with no guide, which is no error of the sender's
        return [self._id(5), "E" if reasons or closed.flaws else "A", *sorted(reasons)]

    def _segment_error(self, error: Located, code: str) -> Iterable[Row]:
        self.reasons.add(codes.HAS_SEGMENT_ERRORS)
        yield [self._id(3), error.segment or _NO_ID, str(error.position), "", code]
        claim = error.claim
        if self.is_999 and _CLAIM_ID.fullmatch(claim) and not any(mark in claim for mark in self.marks):
            yield ["CTX", f"CLM01{self.component}{claim}"]

    def _id(self, number: int) -> str:
        return f"{'IK' if self.is_999 else 'AK'}{number}"


def _group_verdict(closed: Closed, verdicts: Counter[str]) -> Row:
    received, accepted = verdicts.total(), verdicts["A"] + verdicts["E"]
    if closed.held or (received and not accepted):
        verdict = "R"
    elif accepted < received:
        verdict = "P"
    else:
        verdict = "E" if verdicts["E"] or closed.flaws else "A"
    stated = received if closed.stated is None else closed.stated
    reasons = [code for flaw, code in codes.GROUP.items() if flaw in closed.flaws]
    return ["AK9", verdict, str(stated), str(received), str(accepted), *reasons]
