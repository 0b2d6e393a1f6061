"""What a step finds in its input: counts, faults and warnings."""

import sys
from collections.abc import Iterable
from operator import add
from typing import Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bytesaw import limits

# A unit is what a fault holds back as a whole: for X12, a transaction, counted from 0.
Units = tuple[int, int]  # half open
EVERYTHING: Units = (0, sys.maxsize)
_OTHER = "Warnings of further kinds"


class Location(Struct, frozen=True, order=True, omit_defaults=True):
    """Where in X12 something was found."""

    byte: int
    transaction: int = 0  # its place in the file, from 1; 0 outside any
    control: str = ""  # ST02
    fragment: int = -1  # -1 in the heading or summary
    position: int = 0  # of the segment, where ST is 1


class Fault(Struct, frozen=True):
    code: str
    message: str
    byte: int | None = None
    unit: int | None = None  # if it is about one, and does not hold it back


def and_more(fault_count: int) -> str:
    """What follows the message of the first of so many faults."""
    return f" ({fault_count - 1:,} more fault(s).)" if fault_count > 1 else ""


class Reason(Struct, frozen=True, array_like=True):
    """The first fault that held back the units [first, end)."""

    first: int
    end: int
    fault: Fault


class Broken(Struct, frozen=True, array_like=True):
    """A transaction that the scan refused, and of which nothing is written."""

    unit: int | None  # None if it is outside any group. So is `number`.
    number: int | None
    set: str
    control: str
    start: int
    end: int
    fault: Fault | None = None  # if it has no unit that a `Reason` could name
    identity: tuple[str, str] | None = None  # its group and content, by which it may have gone out before


class WarningCount(Struct, frozen=True, omit_defaults=True):
    """One kind of warning, with the first few places where it arose."""

    code: str
    message: str
    count: int
    bytes: tuple[int, ...]
    locations: tuple[Location, ...] = ()  # the same places, for X12
    segment: str | None = None
    element: str | None = None


class Counts(Struct, frozen=True):
    """Records (for X12, segments) and what became of them, then what the input called for."""

    read: int = 0
    written: int = 0
    filtered: int = 0
    rejected: int = 0
    transactions: int = 0
    pieces: int = 0
    duplicate: int = 0  # records, of the units that had gone out before

    def __add__(self, other: Self) -> "Counts":
        return Counts(*map(add, msgspec.structs.astuple(self), msgspec.structs.astuple(other)))


class Findings(Struct):
    """A running tally of counts, faults and warnings. The last three lists grow, and so stay with their range."""

    counts: Counts = Counts()
    faults: list[Fault] = []
    fault_count: int = 0
    warnings: dict[str, WarningCount] = {}
    holds: list[Units] = []
    reasons: list[Reason] = []
    broken: list[Broken] = []

    def count(
        self,
        *,
        read: int = 0,
        written: int = 0,
        filtered: int = 0,
        rejected: int = 0,
        transactions: int = 0,
        pieces: int = 0,
    ) -> None:
        """Spelt out, since it is called for each piece."""
        old = self.counts
        self.counts = Counts(
            old.read + read,
            old.written + written,
            old.filtered + filtered,
            old.rejected + rejected,
            old.transactions + transactions,
            old.pieces + pieces,
            old.duplicate,
        )

    def fault(self, fault: Fault, holds: Units | None = EVERYTHING) -> None:
        self._add_faults([fault], 1)
        if holds:
            self.hold(holds, fault)

    def hold(self, units: Units, fault: Fault | None) -> None:
        if units[0] >= units[1]:
            return
        if fault and units != EVERYTHING and not self._has_reason(units):
            self.reasons.append(Reason(*units, fault))
        self.holds.append(units)

    def _has_reason(self, units: Units) -> bool:
        return any((last.first, last.end) == units for last in self.reasons[-1:])

    def warn(self, code: str, message: str, byte: int) -> None:
        self._add_warning(WarningCount(code, message, 1, (byte,)))

    def warn_at(
        self, location: Location, code: str, message: str, segment: str | None, element: str | None, count: int = 1
    ) -> None:
        self._add_warning(WarningCount(code, message, count, (location.byte,), (location,), segment, element))

    @property
    def warning_count(self) -> int:
        return sum(warning.count for warning in self.warnings.values())

    def sort_warnings(self) -> None:
        """By where each first arose, which does not depend on the ranges."""
        self.warnings = dict(sorted(self.warnings.items(), key=lambda pair: (pair[1].bytes, pair[0])))

    def add(self, other: "Findings") -> None:
        """Take in everything but the lists that stay with the receipt that they arose in."""
        self.counts += other.counts
        self._add_faults(other.faults, other.fault_count)
        for warning in other.warnings.values():
            self._add_warning(warning)

    def taken(self) -> "Findings":
        """All that has been tallied. This one starts again from nothing."""
        taken = Findings(*msgspec.structs.astuple(self))
        self.counts, self.faults, self.fault_count, self.warnings = Counts(), [], 0, {}
        self.holds, self.reasons, self.broken = [], [], []
        return taken

    def _add_faults(self, faults: Iterable[Fault], count: int) -> None:
        self.fault_count += count
        self.faults.extend(faults)
        self.faults.sort(key=lambda fault: fault.byte or 0)
        del self.faults[limits.LISTED_FAULTS :]

    def _add_warning(self, new: WarningCount) -> None:
        if old := self.warnings.get(new.message):
            first = limits.WARNING_PLACES
            places, locations = sorted({*old.bytes, *new.bytes}), sorted({*old.locations, *new.locations})
            new = replace(
                old, count=old.count + new.count, bytes=tuple(places[:first]), locations=tuple(locations[:first])
            )
        self.warnings[new.message] = new
        if len(self.warnings) - (_OTHER in self.warnings) > limits.WARNING_KINDS:
            # Chosen by its wording and not by its turn, so that any division into ranges keeps the same kinds.
            last = self.warnings.pop(max(self.warnings.keys() - {_OTHER}))
            self._add_warning(WarningCount("OTHER", _OTHER, last.count, last.bytes, last.locations))
