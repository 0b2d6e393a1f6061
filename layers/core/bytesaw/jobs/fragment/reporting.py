"""Puts what is found in one transaction into a range's findings, with where it was found."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bytesaw.findings import Fault, Findings, Location
from bytesaw.x12.findings import Finding

_SHOWN = 20  # characters of a control number; more than that is not one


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
    _warnings: int = 0

    def warn(self, finding: Finding) -> None:
        """Under --strict, this raises `HeldBack`."""
        if self.strict:
            raise HeldBack(f"{finding.message}. --strict makes this a fault.", finding.byte)
        self._warnings += 1
        location = Location(finding.byte, self.number, self.control[:_SHOWN], self.fragment, finding.position)
        self.findings.warn_at(
            location, finding.kind.code, finding.message, finding.segment or None, finding.element_name
        )

    def add_warnings(self, count: int) -> None:
        """Count some that have been reported already."""
        self._warnings += count

    def take_warnings(self) -> int:
        """How many there have been since the last call."""
        count, self._warnings = self._warnings, 0
        return count

    def fault(self, message: str, byte: int, holds_back: bool) -> None:
        place = f"byte {byte:,}" + (f", transaction {self.control[:_SHOWN]}" if self.number else "")
        holds = (self.unit, self.unit + 1) if holds_back else None
        self.findings.fault(
            Fault("FAILED_TO_TRANSLATE", f"{place}: {message}", byte, None if holds else self.unit), holds
        )

    @contextmanager
    def working_on(self, fragment: int) -> Iterator[None]:
        """Turns `HeldBack` into a fault."""
        self.fragment = fragment
        try:
            yield
        except HeldBack as error:
            self.fault(error.message, error.byte, holds_back=True)
