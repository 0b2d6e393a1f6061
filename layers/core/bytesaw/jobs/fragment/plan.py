"""What the scan tells the process step. Each piece is described on its own, as spans of the source."""

from msgspec import Struct

from bytesaw.jobs.fragment.isa import Delimiters
from bytesaw.jobs.fragment.walker import Place


class Span(Struct, frozen=True, array_like=True):
    """Whole segments, with the walker's place before them. `position` is the first one's, where ST is 1."""

    start: int
    end: int
    position: int
    place: Place
    segments: int = 0


class Fragment(Struct, frozen=True, array_like=True):
    index: int
    heads: list[Span]  # the data before the items of each ancestor that an earlier fragment opened
    body: list[Span]
    goes_on: bool = False  # whether the next fragment continues one of its ancestors


class Party(Struct, frozen=True, array_like=True):
    qualifier: str
    id: str
    application_code: str = ""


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


class Treatment(Struct, frozen=True, array_like=True):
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
    unit: int
    number: int  # its place among the file's transactions, from 1
    set: str
    control: str
    release: str
    envelope: Envelope
    delimiters: Delimiters
    treatment: Treatment
    start: int
    # The rest is known only at SE.
    end: int = 0
    checksum: int = 0
    fragment_count: int = 0
    sound: bool = False
    item: int = 0  # the work item that writes its own artifacts
    # For X12 output only
    headers: list[tuple[int, int]] = []  # where its ISA and GS are
    trailer: int = 0  # where its SE starts
    segments: int = 0
    shell: list[Span] = []  # if it is cut
    number_offset: int = 0  # of its first piece, in the partners' block of control numbers


class Part(Struct, array_like=True):
    """A range's share of a transaction. If it has a `shell`, the transaction's own artifacts are in it too.

    `transaction` is None if it had not ended when the range did. The scan then leaves it in a note.
    """

    unit: int
    fragments: list[Fragment] = []
    transaction: Transaction | None = None
    shell: list[Span] | None = None


class Loose(Struct, array_like=True):
    """Segments in an interchange but in no transaction, such as TA1."""

    unit: int
    delimiters: Delimiters
    start: int
    end: int
    segments: int = 0


class Work(Struct):
    parts: list[Part] = []
    loose: list[Loose] = []


def note_key(scratch: str, unit: int) -> str:
    return f"{scratch}transaction-{unit}.json"
