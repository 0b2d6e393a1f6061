"""What the scan tells the process step. Each piece is described on its own, as spans of the source."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace

from bytesaw.stored import NOTHING, Receipt, decode, encode
from bytesaw.x12.grammar.spans import Extent, Fragment
from bytesaw.x12.syntax.envelopes import Envelope
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.notes import Note

UNKNOWN = "unknown"  # in events and names, for a partner or a value that no envelope gives


class Setup(Struct, frozen=True, array_like=True):
    """What the settings make of one kind of transaction between two partners."""

    partnership_id: str
    sender_id: str
    receiver_id: str
    setting_id: str
    guide_id: str | None
    guide: str | None  # a user's guide, by its id in the options
    loop: str | None
    batch_size: int
    fingerprint: str  # of all that shapes the pieces


class Transaction(Struct, array_like=True):
    """Receipts store this, so its fields keep their order. Version 1 may have five more, which are not read."""

    unit: int
    number: int  # its place among the file's transactions, from 1
    set: str
    control: str
    release: str
    envelope: Envelope
    delimiters: Delimiters
    setup: Setup
    start: int
    # The rest is known only at SE.
    end: int = 0
    checksum: int = 0
    fragment_count: int = 0
    sound: bool = False
    range: int = 0  # the range that writes its own files


class Scanned(Struct, frozen=True, array_like=True):
    """A transaction that the scan has read to its end."""

    transaction: Transaction
    extent: Extent
    first_piece: int = 0  # where its writer numbers pieces across transactions, its first one's place among them
    warnings: int = 0  # that the scan gave it


class Bundle(Struct, array_like=True):
    """Small, sound transactions in a row, as columns. In all else they are like the first."""

    controls: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    checksums: list[int] = []
    fragment_counts: list[int] = []  # each 0 or 1

    def transaction(self, first: Transaction, place: int) -> Transaction:
        return replace(
            first,
            unit=first.unit + place,
            number=first.number + place,
            control=self.controls[place],
            start=self.starts[place],
            end=self.ends[place],
            checksum=self.checksums[place],
            fragment_count=self.fragment_counts[place],
        )

    def transactions(self, first: Transaction) -> Iterator[Transaction]:
        return (self.transaction(first, place) for place in range(len(self.starts)))


class Part(Struct, array_like=True):
    """A range's share of a transaction, or a whole bundle that begins with it.

    `scanned` is None if the transaction had not ended when the range did. It is then in scratch, at `scanned_key`.
    """

    unit: int
    fragments: list[Fragment] = []
    scanned: Scanned | None = None
    has_frame: bool = False  # whether this range writes the transaction's own files
    piece: int = 0  # where pieces fill up across transactions, the number of those that take this part
    bundle: Bundle | None = None


class Translated(Struct, frozen=True, array_like=True):
    """What a receipt keeps of a transaction, or of a bundle that begins with it, for the events."""

    transaction: Transaction
    fragments: dict[str, Any] | None  # how it was cut, if it has a fragment
    bundle: Bundle | None = None


def translated_in(receipt: Receipt) -> Iterator[Translated]:
    details = decode(receipt.detail, list[Raw]) if receipt.detail != NOTHING else ()
    return (decode(each, Translated) for each in details)


def transactions_of(receipt: Receipt) -> Iterator[Transaction]:
    for each in translated_in(receipt):
        yield from each.bundle.transactions(each.transaction) if each.bundle else [each.transaction]


class Loose(Struct, array_like=True):
    """Segments in an interchange but in no transaction, such as TA1."""

    unit: int
    delimiters: Delimiters
    start: int
    end: int
    segments: int = 0
    envelope: Envelope | None = None


class Rescan(Struct, frozen=True):
    """Stands for the detail of a range in which the scan made a jump."""

    checkpoint: bytes
    end: int | None  # None for the last range
    tally: tuple[int, int, int]  # the scan's counts there, which the rescan must reach too


class RangeDetail(Struct, omit_defaults=True):
    parts: list[Raw] = []  # each a `Part`. There may be 40,000, which take ten times the memory once decoded.
    loose: list[Loose] = []
    notes: list[Note] = []  # only if the run may acknowledge
    rescan: Rescan | None = None

    def add(self, part: Part) -> None:
        self.parts.append(Raw(encode(part)))

    def each_part(self) -> Iterator[Part]:
        return (decode(part, Part) for part in self.parts)


def scanned_key(scratch: str, unit: int) -> str:
    return f"{scratch}transaction-{unit}.json"
