"""What the scan and the process step ask of a piece format."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from msgspec import Raw

from bytesaw.findings import Fault
from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Scanned, Transaction
from bytesaw.stored import NOTHING, Manifest
from bytesaw.x12.grammar.spans import Extent, Fragment
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.translation.forms import Object

# Whether the item that starts at a byte must stay with the one before it, given whether the piece is already large.
KeepsTogether = Callable[[int, bool], bool]


class Planner:
    """A format's say in the scan. This one lets a cut fall before any item."""

    uncut_is_a_piece = False  # whether a transaction with no items still makes one fragment

    def __init__(self, context: Context[Options], checkpoint: Raw) -> None:
        self.context = context

    def keeps_together(self, transaction: Transaction) -> KeepsTogether | None:
        return None

    def refusal(self, transaction: Transaction, extent: Extent) -> str | None:
        """Why the transaction cannot be cut into several pieces, if it cannot."""
        return None

    def count(self, transaction: Transaction) -> int:
        """Take note of a sound transaction, and give its `Scanned.first_piece`."""
        return 0

    def finish(self) -> None:
        """The scan has ended."""

    def checkpoint(self) -> Raw:
        return NOTHING


@dataclass(frozen=True)
class Folder:
    """One transaction, and where its files go."""

    name: str
    scanned: Scanned
    table: Table
    detail: Object | None  # how it was cut, as transaction.json and the events tell it


class Writer(ABC):
    """Writes one range's pieces."""

    media_type: ClassVar[str]
    delivered_roles: ClassVar[tuple[str, ...]]
    planner: ClassVar[type[Planner]] = Planner

    def __init__(self, context: Context[Options], output: Output) -> None:
        self.context, self.output = context, output

    @abstractmethod
    def fragments(self, folder: Folder, fragments: list[Fragment]) -> None: ...

    @abstractmethod
    def frame(self, folder: Folder) -> None:
        """Write transaction.json, which accounts for the segments that are in no fragment."""

    @staticmethod
    def summary(manifest: Manifest) -> list[str]:
        """What a person should know of a run's pieces, beyond their number."""
        return []

    def hold_back(self, unit: int, control: str | None, byte: int, message: str) -> None:
        place = f"byte {byte:,}" + ("" if control is None else f", transaction {control[:20]}")
        self.output.findings.fault(Fault("FAILED_TO_TRANSLATE", f"{place}: {message}", byte), (unit, unit + 1))
