"""What the pipeline asks of a job, and what it gives one to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, NamedTuple, TypeVar

from msgspec import Raw, Struct

from bytesaw import limits, names
from bytesaw.document import Document, ReadFile
from bytesaw.events import Event
from bytesaw.jobs.output import Output
from bytesaw.reader import Reader, SourceText
from bytesaw.stored import Destination, Duplicate, Entry, Manifest, Piece, Plan, Range, Receipt, Run
from bytesaw.stores.base import Store

O = TypeVar("O")  # noqa: E741

READ_BLOCK = 64 * limits.KB  # small enough for a block's segments to stay in the processor's cache


@dataclass(frozen=True)
class Context(Generic[O]):
    run: Run
    options: O
    source: Reader
    encoding: str
    range_size: int
    store: Store
    scratch: str  # a prefix in the store, for what the job passes between its own steps
    job_folder: str  # a prefix for what has to outlast scratch, because a retry must find it
    block_size: int = READ_BLOCK
    in_stack: bool = False  # for merge, which must then fit one invocation
    # For the scan: each window's `Survey.summary` in order, from the one that has an offset. There may be none.
    summaries: Callable[[int], Iterator[Raw]] = lambda offset: iter(())

    @property
    def text(self) -> SourceText:
        return SourceText(self.source, self.encoding, self.block_size)

    def name(self, template: str, **fields: object) -> str:
        fields.update(self._run_fields)
        return _folder_for(template, self._run_fields["source"]) + template.format_map(fields)

    @cached_property
    def _run_fields(self) -> dict[str, str]:
        return run_fields(self.run)

    def is_full(self, size: int, pieces: int, ranges: int) -> bool:
        """Whether a range should close, given how many ranges came before it."""
        return size >= self.range_size or pieces >= limits.RANGE_PIECES << ranges // limits.RANGES


def run_fields(run: Run) -> dict[str, str]:
    folders = filter(None, run.source.folder.split("/"))
    return {
        "source": "/".join(map(names.safe, [*folders, names.uncompressed(run.source.name)])),
        "date": run.started_at[:10],
        "run": run.id,
    }


def piece_name(template: str, of_run: dict[str, str], **fields: object) -> str:
    return _folder_for(template, of_run["source"]) + template.format(**of_run, **fields)


@lru_cache(maxsize=16)
def _folder_for(template: str, source: str) -> str:
    """Where a template does not tell sources apart, their folders still do."""
    return "" if "{source" in template or "{run" in template else source[: source.rfind("/") + 1]


@dataclass(frozen=True)
class Sealed:
    """One receipt of a sealed run, with the pieces of it that were not held back."""

    manifest: Manifest
    entry: Entry
    receipt: Receipt
    pieces: list[Piece]
    store: Store

    def key(self, piece: Piece) -> str:
        return self.manifest.run.piece_key(piece.name)

    def url(self, piece: Piece) -> str:
        return self.store.url(self.key(piece))


class Guess(Struct, Generic[O], frozen=True):
    """How a job would take a source that it recognises: as options, on the command line and in a route."""

    kind: str
    options: O
    arguments: list[str]
    settings: dict[str, object]
    certainty: int  # the highest among the jobs wins
    before_dest: Sequence[str] = ()


class Identity(NamedTuple):
    """What makes a unit the same as one that has gone out before. Its group, content and settings are digests."""

    unit: int
    group: str  # what it came in: an interchange, or a whole flat file
    content: str
    settings: str
    byte: int = 0
    label: str = ""  # what the sender calls it in its group, which a corrected resend keeps


class Verdicts(NamedTuple):
    """One receipt, and whether a fault holds back each of its units."""

    receipt: Receipt
    is_held: Callable[[int], bool]


class Ending(NamedTuple):
    """What the seal knows of a source's units."""

    verdicts: Callable[[], Iterator[Verdicts]]  # goes through the receipts in order, as often as it is called
    sent_before: list[Duplicate]  # held back now, though they have gone out whole or in part


class Amendment(NamedTuple):
    """`rewrite` takes the lines of one of the receipt's pieces, and gives what is to stand there, with its unit."""

    receipt: Receipt
    omitted: list[int]  # the units that it leaves out
    rewrite: Callable[[Iterator[bytes]], Iterator[tuple[int, bytes]]]


class Survey(NamedTuple):
    """What a job found in one window. A summary rests on guesses, which the scan checks before it uses one."""

    summary: object
    spared: list[tuple[int, int]]  # the spans, in order, that the scan need not read if the guesses hold


class Scanner(ABC):
    """Goes through a source in order, and cuts it into ranges that tile it. It reads what no summary spares it."""

    done = False  # set by the step that gives the last range
    buckets = 0  # how many buckets merge has, set by then too

    @property
    @abstractmethod
    def offset(self) -> int:
        """How far the scan has read."""

    @abstractmethod
    def step(self) -> list[Range]:
        """Read a little further, and give the ranges that this completes."""

    @abstractmethod
    def checkpoint(self) -> Raw:
        """All that a new scanner needs to go on from here."""


class Job(ABC, Generic[O]):
    options: type[O]
    media_type: str  # of the source
    sections: frozenset[str] = frozenset()  # the top-level settings that this job reads
    decodes = True  # if not, a source in an encoding such as UTF-16 is left as it is
    is_one_unit = False  # whether the whole source stands or falls together, and so needs a digest
    numbered = True  # pieces form a sequence, so a leftover of an earlier run would pass for part of it

    @abstractmethod
    def configure(self, route: Document, settings: Document, read: ReadFile) -> O:
        """Options from a route and this job's sections of the settings."""

    @abstractmethod
    def name_template(self, options: O) -> str: ...

    def following_name(self, options: O, manifest: Manifest) -> str | None:
        """The name that one more piece would have had, if a reader could take a file of that name for one."""
        return None

    @abstractmethod
    def scanner(self, context: Context[O], checkpoint: Raw | None) -> Scanner: ...

    def can_survey(self, options: O) -> bool:
        return False

    def survey(self, context: Context[O], start: int, end: int) -> Survey:
        """Sum up one window of a large source, knowing only the source. Windows are surveyed in parallel."""
        raise NotImplementedError

    def completed(self, context: Context[O], range_: Range) -> Range:
        """The range with all that the scan left out by jumping, just before it is processed."""
        return range_

    @abstractmethod
    def process(self, context: Context[O], range_: Range, output: Output) -> object:
        """Turn a range into pieces. What it returns becomes the receipt's `detail`."""

    def merge(self, context: Context[O], bucket: int, plan: Plan, output: Output) -> None:
        """Turn one bucket of what the ranges left in scratch into pieces. Only a scan with buckets leads here."""
        raise NotImplementedError

    def amendments(self, run: Run, store: Store, verdicts: Iterator[Verdicts]) -> Iterator[Amendment]:
        """For pieces that hold several units: those that the seal must write again. Repeating one changes nothing.

        Here `is_held` also covers duplicates.
        """
        return iter(())

    def concludes(self, options: O) -> bool:
        """Whether the seal should call `conclude`."""
        return False

    def conclude(self, context: Context[O], ending: Ending, output: Output) -> object:
        """Write files that tell what became of the whole source, under `NO_UNIT`. It must not read the source.

        A repeat must write the same bytes.
        """
        raise NotImplementedError

    @abstractmethod
    def identities(self, run: Run, digest: str | None, receipt: Receipt) -> Iterable[Identity]:
        """For the units that end in this receipt, and that should go out only once. `digest` is the source's."""

    @abstractmethod
    def piece_media_type(self, options: O) -> str: ...

    def delivered_roles(self, options: O) -> tuple[str, ...]:
        """Which of a run's files are delivered to a file server."""
        return ("piece",)

    def other_destinations(self, options: O) -> dict[str, Destination]:
        """Where files go that do not go with the pieces. Such a file has its destination's name as its `key`."""
        return {}

    def with_destinations(self, options: O, check: Callable[[Destination], Destination]) -> O:
        """The options, with each of those destinations as `check` gives it back."""
        return options

    @abstractmethod
    def events(self, sealed: Sealed) -> Iterator[Event]: ...

    @abstractmethod
    def summary(self, manifest: Manifest) -> list[str]:
        """Lines that tell a person what the run did."""

    def guess(self, source: Reader, encoding: str) -> Guess[O] | None:
        """For `bytesaw inspect`: whether the source looks like one for this job."""
        return None

    def describe(self, context: Context[O], ranges: Iterable[Range]) -> Iterable[str]:
        """For `bytesaw inspect`: lines on what a scanned source holds."""
        return ()
