"""Follows ISA, GS and ST to their trailers. A trailer that is missing or disagrees holds back what it closes."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from bytesaw.findings import Fault, Findings, Location
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.syntax.values import control_number

ENVELOPE = frozenset({"ISA", "GS", "ST", "SE", "GE", "IEA"})
INTERCHANGE, GROUP, TRANSACTION = range(3)
_NAMES = ("interchange", "group", "transaction")
_HEADERS = ("ISA13", "GS06", "ST02")
_TRAILERS = ("IEA", "GE", "SE")
_COUNTED = ("group", "transaction", "segment")
_RESEND = "Ask the sender for a whole file"
_MOST_STATED = 999_999  # that AK902 can hold
IDENTIFIER_CHARACTERS = 80  # that are kept of an element of GS or ST
SHOWN_CHARACTERS = 20  # of an identifier in a message. A longer value may be someone's data.


class Party(Struct, frozen=True, array_like=True):
    qualifier: str
    id: str
    application_code: str = ""


NOBODY = Party("", "")


class Envelope(Struct, frozen=True, array_like=True):
    """What ISA and GS say of the transactions inside them."""

    sender: Party
    receiver: Party
    interchange_control: str
    acknowledgment_requested: str
    usage: str
    version: str
    group_control: str = ""
    functional_code: str = ""
    date: str = ""
    time: str = ""
    release: str = ""


class Flaw(Enum):
    """What was wrong with an interchange, a group or a transaction as a whole."""

    NO_TRAILER = "no trailer"
    CONTROL = "control"
    COUNT = "count"
    CONTENT = "content"


class Closed(Struct, frozen=True, array_like=True, tag="end"):
    """The end of a level, for an acknowledgment."""

    unit: int  # the next one of the source
    depth: int
    held: bool
    flaws: set[Flaw]
    stated: int | None  # the trailer's count, if it has one that can be repeated


class Level(Struct, omit_defaults=True):
    control: str
    first_unit: int
    count: int = 0
    held: bool = False
    warnings: int = 0
    implied: bool = False  # the source has no header for it, so no trailer is due
    flaws: set[Flaw] = set()
    reason: Fault | None = None

    def hold(self, fault: Fault) -> None:
        self.held, self.reason = True, self.reason or fault


class Nesting(Struct):
    levels: list[Level] = []
    envelope: Envelope | None = None
    units: int = 0
    transactions: int = 0


@dataclass
class Envelopes:
    nesting: Nesting
    findings: Findings
    encoding: str
    lenient: bool
    strict: bool
    on_close: Callable[[Closed], None] | None = None

    @property
    def depth(self) -> int:
        return len(self.nesting.levels)

    def is_stated(self, depth: int) -> bool:
        """Whether a header in the source has opened this level."""
        return self.depth > depth and not self.nesting.levels[depth].implied

    def value(self, row: list[str], position: int) -> str:
        text = row[position].strip(" ") if position < len(row) else ""
        return text if text.isascii() else text.encode("latin-1").decode(self.encoding, "backslashreplace")

    def new_unit(self) -> int:
        self.nesting.units += 1
        return self.nesting.units - 1

    def open_interchange(self, row: list[str]) -> None:
        values = [self.value(row, position) for position in range(16)]
        parties = Party(values[5], values[6]), Party(values[7], values[8])
        self.nesting.envelope = Envelope(*parties, values[13], values[14], values[15], values[12])
        self.nesting.levels.append(Level(values[13], self.nesting.units))

    def imply(self, release: str, group: bool) -> None:
        """Stand in for the ISA, and perhaps the GS, that a source lacks."""
        self.nesting.envelope = Envelope(NOBODY, NOBODY, "", "", "", release, release=release)
        self.nesting.levels += [Level("", self.nesting.units, implied=True) for _ in range(1 + group)]

    def open_group(self, row: list[str]) -> None:
        values = [self.value(row, position)[:IDENTIFIER_CHARACTERS] for position in range(9)]
        outer = self.nesting.envelope
        assert outer is not None
        self.nesting.envelope = replace(
            outer,
            sender=replace(outer.sender, application_code=values[2]),
            receiver=replace(outer.receiver, application_code=values[3]),
            functional_code=values[1],
            date=values[4],
            time=values[5],
            group_control=values[6],
            release=values[8],
        )
        self.open_inner(values[6])

    def open_inner(self, control: str) -> None:
        self.nesting.levels[-1].count += 1
        self.nesting.levels.append(Level(control, self.nesting.units))

    def add_sound(self, transactions: int) -> None:
        """Count whole transactions whose trailers agree."""
        self.nesting.levels[-1].count += transactions
        self.nesting.units += transactions
        self.nesting.transactions += transactions

    def close(self, row: list[str], byte: int) -> bool:
        """Check the innermost level against its trailer, and say whether it is sound."""
        depth, level = self.depth - 1, self.nesting.levels[-1]
        trailer, count, control = _TRAILERS[depth], self.value(row, 1), self.value(row, 2)
        if (stated := control_number(count)) != level.count:
            level.flaws.add(Flaw.COUNT)
            said = f"says {count[:SHOWN_CHARACTERS]} {_COUNTED[depth]}(s)" if count.isdigit() else "is not a number"
            self._disagree(trailer, 1, f"{trailer}01 {said}, but there are {level.count}", byte)
        if control_number(control) != control_number(level.control):
            level.flaws.add(Flaw.CONTROL)
            said = f"{trailer}02 is {control[:SHOWN_CHARACTERS] or 'empty'}"
            self._disagree(trailer, 2, f"{said}, but {_HEADERS[depth]} is {level.control[:SHOWN_CHARACTERS]}", byte)
        return self._leave(stated if isinstance(stated, int) and stated <= _MOST_STATED else None)

    def abandon(self, depth: int, byte: int, cause: str) -> None:
        """Close the levels from `depth` inwards, whose trailers never came."""
        if stated := [inner for inner in range(depth, self.depth) if self.is_stated(inner)]:
            *others, last = (_TRAILERS[inner] for inner in reversed(stated))
            trailers = f"{', '.join(others)} or {last}" if others else last
            self.nesting.levels[stated[0]].hold(self.fault(f"{cause} with no {trailers} before it. {_RESEND}.", byte))
        while self.depth > depth:
            self.nesting.levels[-1].flaws.add(Flaw.NO_TRAILER)
            self._leave()

    def fault(self, message: str, byte: int, code: str = "FAILED_TO_PARSE", hold: bool = False) -> Fault:
        place = f"byte {byte:,}"
        if self.depth:
            level = self.nesting.levels[-1]
            level.flaws.add(Flaw.CONTENT)
            if not level.implied:
                place += f", {_NAMES[self.depth - 1]} {level.control[:SHOWN_CHARACTERS]}"
        fault = Fault(code, f"{place}: {message}", byte)
        self.findings.fault(fault, None)
        if hold and self.depth:
            self.nesting.levels[-1].hold(fault)
        return fault

    def warn(self, finding: Finding) -> None:
        if self.strict:
            self.fault(finding.strict_message, finding.byte, hold=True)
        else:
            self._count_warning(finding)

    def _count_warning(self, finding: Finding) -> None:
        location = Location(finding.byte)
        if self.depth > TRANSACTION:
            level = self.nesting.levels[-1]
            level.warnings += 1
            level.flaws.add(Flaw.CONTENT)
            location = Location(finding.byte, self.nesting.transactions, level.control[:SHOWN_CHARACTERS])
        self.findings.warn_at(
            location, finding.kind.code, finding.message, finding.segment or None, finding.element_name
        )

    def _disagree(self, trailer: str, element: int, message: str, byte: int) -> None:
        if self.lenient:
            self._count_warning(Finding(Kind.TRAILER_DISAGREES, byte, segment=trailer, element=element))
        else:
            self.fault(f"{message}. {_RESEND}, or pass --lenient.", byte, hold=True)

    def _leave(self, stated: int | None = None) -> bool:
        is_enveloped, level = self.is_stated(INTERCHANGE), self.nesting.levels.pop()
        if self.on_close and is_enveloped:
            self.on_close(Closed(self.nesting.units, self.depth, level.held, level.flaws, stated))
        if level.held:
            self.findings.hold((level.first_unit, self.nesting.units), level.reason)
        return not level.held
