"""What the steps hand to one another through the store. Every stored record carries `version`."""

from collections.abc import Iterable
from enum import Enum
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from bytesaw import limits
from bytesaw.errors import DamagedRecord
from bytesaw.findings import Fault, Findings, Reason, Units

NOTHING = Raw(b"null")
NO_UNIT = -1  # of a file that speaks of the run as a whole, and that no fault holds back
T = TypeVar("T")


encode = msgspec.json.encode


def encode_lines(records: Iterable[object]) -> bytes:
    return msgspec.json.Encoder().encode_lines(records)


def encode_options(options: object) -> Raw:
    """A run's id derives from these bytes, so an option that came after the first release is left out at its default.

    A struct names such options in `LATER_FIELDS`.
    """
    plain = msgspec.to_builtins(options)
    _drop_later_defaults(options, plain)
    return Raw(encode(plain))


def _drop_later_defaults(value: object, plain: Any) -> None:
    if isinstance(value, list | tuple):
        for each, built in zip(value, plain, strict=True):
            _drop_later_defaults(each, built)
    elif isinstance(value, Struct) and isinstance(plain, dict):
        for field in msgspec.structs.fields(value):
            given = getattr(value, field.name)
            default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
            if field.name in getattr(value, "LATER_FIELDS", ()) and given == default:
                plain.pop(field.encode_name, None)
            elif field.encode_name in plain:
                _drop_later_defaults(given, plain[field.encode_name])


def decode(data: bytes | Raw, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind)


def decode_stored(key: str, data: bytes, kind: type[T]) -> T:
    try:
        return decode(data, kind)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise DamagedRecord(key) from None


def _written_as_null() -> Any:
    """A default of None that `omit_defaults` keeps, for the fields that every release has written."""
    return msgspec.field(default_factory=lambda: None)


class Source(Struct, frozen=True, omit_defaults=True):
    """One version of a file. `version` is an ETag or a modification time. A drop's key derives from its encoding."""

    url: str
    name: str
    size: int
    version: str
    version_id: str | None = _written_as_null()
    sequencer: str | None = _written_as_null()  # tells apart versions that are otherwise alike
    mode: int | None = _written_as_null()  # the permission bits, where the source has any
    stamp: str | None = _written_as_null()  # a local file's inode and change time, which no program can set
    digest: str | None = _written_as_null()  # of a local file's content
    folder: str = ""  # relative, with `/`. It keeps apart the pieces of files that share a name.
    member: "Member | None" = None


class Member(Struct, frozen=True):
    """Where in a zip a source is."""

    archive: Source
    index: int  # in the archive's directory
    allowance: int  # its share of the bytes that the archive may expand to
    refusal: str | None = None  # why it cannot be read


class Destination(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A server's folder for the pieces. `password`, `private_key` and `passphrase` say where a secret is."""

    url: str
    id: str | None = None
    host_key: str | tuple[str, ...] = ()
    password: str | None = None
    private_key: str | None = None
    passphrase: str | None = None
    connections: Annotated[int, Meta(ge=1, le=limits.SFTP_CONNECTIONS)] = 2
    done_file: str | None = None
    direct: bool = False
    overwrite: bool = False


Duplicates = Literal["hold", "allow"]


class Task(Struct, frozen=True, kw_only=True):
    """What to do with a source. It stands alone: guides and layouts are inside `options`."""

    job: str
    options: Raw
    encoding: str = "utf-8"
    # The rest does not shape pieces, so it is no part of a run's identity.
    range_size: int | None = None
    event_source: str = "bytesaw"
    overwrite: bool = False
    deliver: Destination | None = None
    duplicates: Duplicates = "hold"

    @property
    def holds_duplicates(self) -> bool:
        return self.duplicates == "hold" and not self.overwrite


class Placement(Enum):
    """How a run's pieces reach their keys. It is chosen when the run starts, and never changes."""

    STAGED = "staged"  # written to scratch, and moved after the seal into a DEST that runs share: the command line
    IN_PLACE = "in place"  # written straight into a folder that only this run uses: the stack


class Run(Struct, frozen=True, kw_only=True):
    """One source under one task."""

    version: Literal[1] = 1
    id: str
    source: Source
    task: Task
    started_at: str
    attempt: int = 1
    prefix: str | None = None  # an in-place run's folder. Ask `placement` and `piece_key` rather than read this.

    @property
    def placement(self) -> Placement:
        """Whether the pieces are staged and then moved, or written in place."""
        return Placement.STAGED if self.prefix is None else Placement.IN_PLACE

    def piece_key(self, name: str) -> str:
        """The store key of the piece of this name, once it is in place."""
        return (self.prefix or "") + name


class Expected(Struct, frozen=True, array_like=True):
    """What the scan found in one unit. The unit's files must add up to it, or all be held back."""

    unit: int
    records: int
    files: int | None  # None if its pieces are shared with other units


class Share(Struct, frozen=True, array_like=True):
    """What one range wrote of a unit into pieces that hold several. Such a piece's `unit` is its first."""

    unit: int
    records: int
    ends: bool


class Range(Struct, frozen=True):
    """The bytes [start, end), the job's context for them, and what the scan found there."""

    start: int
    end: int
    detail: Raw = NOTHING
    findings: Findings = msgspec.field(default_factory=Findings)
    expected: list[Expected] = []  # of the units that end here
    version: Literal[1] = 1


class Plan(Struct, frozen=True, kw_only=True):
    """The scan's result. `source` is what the ranges refer to: the run's source, or a plain copy of it.

    A plan of another version is made again, with its ranges.
    """

    version: Literal[2] = 2
    source: Source
    encoding: str
    ranges: int
    buckets: int = 0  # for merge, numbered on from the ranges
    attempt: int = 1  # that made it
    ranges_crc32: int = 0  # of all the range records, in order
    digest: str | None = None  # of all the bytes, where `needs_digest` says so, and always if the source is one unit


class Piece(Struct, frozen=True, omit_defaults=True):
    """A file that a run wrote. Only the role `piece` counts as one; the others go with the pieces."""

    name: str
    size: int
    crc32: int
    records: int = 0
    role: Literal["piece", "transaction", "input", "rejected", "acknowledgment", "other"] = "piece"
    unit: int = 0  # or NO_UNIT
    index: int = 0
    key: str | tuple[str, ...] | None = None
    warnings: int = 0
    items: int = 0  # lines, in a file of rejected items or a piece that holds several units


class Receipt(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    range_number: int = msgspec.field(name="item")
    start: int
    end: int
    pieces: list[Piece]
    findings: Findings
    detail: Raw = NOTHING
    expected: list[Expected] | None = None  # None in a receipt from before units were balanced
    spills: list[Piece] = []  # what it left in scratch for merge, named by key
    made_from: str | None = None  # a digest of its range record and the plan's shape. Older receipts have none.
    shares: list[Share] = []
    omitted: list[int] = []  # the units that the seal has taken out of its pieces
    amended_in: int | None = None  # the attempt that did so


class Tally(Struct, frozen=True, rename="camel", omit_defaults=True):
    announced: int
    held_back: int
    duplicate: int = 0
    in_lines: int = 0  # transactions that went out in pieces of JSON Lines, and so have no event of their own


class Totals(Struct, frozen=True, rename="camel", omit_defaults=True):
    transactions: Tally
    pieces: Tally
    rejected_items: int = 0

    @property
    def any_announced(self) -> bool:
        return bool(self.pieces.announced or self.transactions.announced)


class Entry(Struct, frozen=True, omit_defaults=True):
    """A receipt in the manifest's index. The `first_` numbers count only what is announced."""

    range_number: int = msgspec.field(name="item")
    crc32: int
    files: int
    first_piece: int
    first_transaction: int
    # What earlier receipts have of the unit that this one goes on with
    earlier_warnings: int = 0
    earlier_rejected_items: int = 0
    reasons: tuple[Reason, ...] = ()  # those of its reasons that hold back units which end in another receipt


class Duplicate(Struct, frozen=True, array_like=True):
    """The units [first, end) have gone out already, with `run`."""

    first: int
    end: int
    run: str


class Manifest(Struct, frozen=True, kw_only=True):
    """The commit. Its `findings.holds` are those that reach beyond one receipt."""

    version: Literal[1] = 1
    bytesaw: str
    run: Run
    sealed_at: str
    findings: Findings
    totals: Totals
    output_bytes: int
    receipts: list[Entry]
    duplicates: list[Duplicate] = []
    digest: str | None = None  # the plan's
    claims_units: bool = False  # whether its units were checked for duplicates, as older releases' were not

    @property
    def withheld(self) -> list[Units]:
        """The units that do not go out, beyond those that one receipt holds back by itself."""
        return self.findings.holds + [(each.first, each.end) for each in self.duplicates]

    @property
    def duplicate_of(self) -> list[str]:
        return list(dict.fromkeys(each.run for each in self.duplicates))[: limits.LISTED_FAULTS]

    @property
    def is_partial(self) -> bool:
        """Whether it may lack pieces that its source calls for."""
        return bool(self.findings.fault_count or self.duplicates)


class Delivery(Struct, kw_only=True):
    """How far one attempt's delivery has got. The counts are of files."""

    version: Literal[1] = 1
    pages: int = 0  # of the ledger, dealt with
    files: int = 0
    delivered: int = 0
    sent: int = 0  # of those, by this attempt
    stopped: str | None = None  # why no more was tried
    owed_names: list[str] = []  # the first few
    findings: Findings = msgspec.field(default_factory=Findings)


class Owed(Struct, frozen=True):
    """What a recipient lacked when a delivery to it last ended."""

    count: int
    names: list[str]  # the first few
    version: Literal[1] = 1


class RejectedRow(Struct, frozen=True, array_like=True):
    """A row of a rejects file: where the source has it, and why it is there. It quotes nothing but the key."""

    line: int
    byte: int
    key: str | None
    problem: str | None  # None if it is sound, and goes only with a bad row of its key


class RejectedRows(Struct, frozen=True):
    """One page of them."""

    unit: str  # what a row's `line` counts: a line or a record
    rows: list[RejectedRow]
    version: Literal[1] = 1


class Outcome(Struct, frozen=True, kw_only=True):
    """How one attempt ended."""

    version: Literal[1] = 1
    attempt: int
    ended_at: str
    sealed: bool
    faults: list[Fault]
    fault_count: int
    totals: Totals
    warning_count: int = 0
    duplicate_of: list[str] = []

    @property
    def failed(self) -> bool:
        return self.fault_count > 0
