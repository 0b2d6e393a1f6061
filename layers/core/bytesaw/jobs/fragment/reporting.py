"""Puts what is found in one transaction into a range's findings, with where it was found."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bytesaw.findings import Fault, Findings, Location
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.syntax.envelopes import SHOWN_CHARACTERS


class HeldBack(Exception):
    """The whole transaction must be held back. The message quotes no data."""

    def __init__(self, message: str, byte: int) -> None:
        self.message, self.byte = message, byte


@dataclass
class Reporter:
    findings: Findings
    strict: bool
    unit: int
    number: int = 0  # the transaction's, or 0 for segments outside any
    control: str = ""
    fragment: int = -1  # that is being written, or -1 for the frame
    located: list[Finding] | None = None  # all that is found in the fragment or frame, if it is to be acknowledged
    is_validated: bool = False
    _in_error: set[int] = field(default_factory=set)  # the positions of the errors among those
    _warnings: int = 0
    _held_back: HeldBack | None = None

    def locate(self, errors: list[Finding]) -> None:
        if self.located is not None:
            self.located += errors
            self._in_error.update(error.position for error in errors)

    def hold_back(self, error: HeldBack) -> None:
        """Raises it, unless an acknowledgment needs the work to go on, so that every error is found."""
        if self.located is None:
            raise error
        self._held_back = self._held_back or error

    def warn(self, finding: Finding) -> None:
        """Under --strict, this holds the transaction back."""
        if self.located is not None and not self._repeats_an_error(finding):
            self.located.append(finding)
        if self.strict:
            self.hold_back(HeldBack(finding.strict_message, finding.byte))
            return
        self.count(finding, 1)

    def advise(self, finding: Finding) -> None:
        """Warn of a setting. The data is sound, so --strict holds nothing back, and the sender is not told."""
        self.count(finding, 1)

    @property
    def warn_many(self) -> Callable[[Finding, int], None] | None:
        """Takes many warnings of a kind at once, unless each is needed in its turn."""
        return None if self.strict or self.located is not None else self.count

    def count(self, finding: Finding, count: int) -> None:
        self._warnings += count
        location = Location(finding.byte, self.number, self.control[:SHOWN_CHARACTERS], self.fragment, finding.position)
        self.findings.warn_at(
            location, finding.kind.code, finding.message, finding.segment or None, finding.element_name, count
        )

    def _repeats_an_error(self, warning: Finding) -> bool:
        """Validation has said it already. For a missing segment, that may have been in another fragment."""
        return self.is_validated and (warning.kind is Kind.MISSING_SEGMENT or warning.position in self._in_error)

    def add_warnings(self, count: int) -> None:
        """Count some that have been reported already."""
        self._warnings += count

    def take_warnings(self) -> int:
        """How many there have been since the last call."""
        count, self._warnings = self._warnings, 0
        return count

    def fault(self, message: str, byte: int, holds_back: bool) -> None:
        place = f"byte {byte:,}" + (f", transaction {self.control[:SHOWN_CHARACTERS]}" if self.number else "")
        holds = (self.unit, self.unit + 1) if holds_back else None
        self.findings.fault(
            Fault("FAILED_TO_TRANSLATE", f"{place}: {message}", byte, None if holds else self.unit), holds
        )

    @contextmanager
    def working_on(self, fragment: int) -> Iterator[None]:
        """Turns `HeldBack` into a fault."""
        self.fragment = fragment
        self._in_error.clear()
        try:
            yield
        except HeldBack as error:
            self._held_back = self._held_back or error
        if first := self._held_back:
            self._held_back = None
            self.fault(first.message, first.byte, holds_back=True)
