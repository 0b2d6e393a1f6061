"""What the scan and the process step ask of a piece format."""

import codecs
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from msgspec import Raw

from bytesaw.jobs.base import Amendment, Context, Verdicts
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Bundle, Part, Scanned, Transaction
from bytesaw.jobs.fragment.reporting import Reporter
from bytesaw.jobs.output import Output
from bytesaw.stored import NOTHING, Manifest
from bytesaw.stores.base import Store
from bytesaw.x12.grammar.spans import Extent, Fragment, Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.whole import Walked
from bytesaw.x12.translation.forms import Object
from bytesaw.x12.translation.translator import Translator

# Whether the item that starts at a byte must stay with the one before it, given whether the piece is already large.
# It is asked only when a cut is due, in the source's order, and False means that the cut is made.
KeepsTogether = Callable[[int, bool], bool]


class Planner:
    """A format's say in the scan. This one lets a cut fall before any item."""

    uncut_is_a_piece = False  # whether a transaction with no items still makes one fragment
    fills_pieces = False  # whether pieces fill up across transactions, in place of a folder for each
    takes_bundles = True  # whether small transactions may pass the scan without `count`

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
    report: Reporter


@dataclass(frozen=True)
class BundleSlice:
    """Some transactions of a bundle, which the kernel has translated."""

    first: Transaction  # of the bundle
    bundle: Bundle
    start: int  # the place in the bundle of the first of these
    table: Table
    walked: Walked
    detail: Object | None  # as a `Folder`'s, for those that have a fragment
    warnings: Counter[tuple[int, bool]]  # by the place among these, and whether they are in the fragment

    @property
    def controls(self) -> list[str]:
        return self.bundle.controls[self.start : self.start + len(self.walked.rows)]

    def transaction(self, place: int) -> Transaction:
        """The one at this place among these."""
        return self.bundle.transaction(self.first, self.start + place)


class Writer(ABC):
    """Writes one range's pieces. Its methods may raise `HeldBack`."""

    media_type: ClassVar[str]
    delivered_roles: ClassVar[tuple[str, ...]]
    planner: ClassVar[type[Planner]] = Planner
    keeps_bare_ancestors: ClassVar[bool] = True  # whether a piece can hold an ancestor whose items were all rejected

    def __init__(self, context: Context[Options], output: Output) -> None:
        self.context, self.output = context, output
        self.translator: Translator | None = None

    @abstractmethod
    def fragment(self, folder: Folder, fragment: Fragment, is_whole: bool) -> None:
        """Unless `is_whole`, rejected items have been taken out of the fragment, which may have left it empty."""

    @abstractmethod
    def frame(self, folder: Folder) -> None:
        """Write transaction.json, which accounts for the segments that are in no fragment."""

    def bundle(self, sliced: BundleSlice) -> None:
        """Write all of these transactions' files. Only a writer with a `translator` is asked to."""
        raise NotImplementedError

    def repeated(self, folder: Folder, fragment: Fragment) -> list[Span]:
        """What the fragment's piece says again, and a larger batch would say less often."""
        return [] if self.planner.fills_pieces else fragment.heads

    def begin(self, part: Part) -> None:
        """The calls that follow are for this part."""
        self.part = part

    def finish(self) -> None:  # noqa: B027
        """The range has no more parts."""

    @staticmethod
    def amendments(store: Store, verdicts: Iterator[Verdicts]) -> Iterator[Amendment]:
        """As `Job.amendments`."""
        return iter(())

    @staticmethod
    def summary(manifest: Manifest) -> list[str]:
        """What a person should know of a run's pieces, beyond their number."""
        return []

    def write(self, report: Reporter, name: str, chunks: Iterable[bytes], **details: Any) -> None:
        """Write one of a unit's files, with the warnings that have been reported since the last."""
        self.output.write(name, chunks, unit=report.unit, warnings=report.take_warnings(), **details)


def in_own_encoding(context: Context[Options], chunks: Iterator[bytes]) -> Iterator[bytes]:
    """X12 from a source that was converted to be read goes out in the encoding that it came in."""
    read_as, given_as = context.encoding, context.run.task.encoding
    return chunks if read_as == given_as else codecs.iterencode(codecs.iterdecode(chunks, read_as), given_as)
