"""Parts of a transaction, given as places in the source. Each can be read with nothing that came before it."""

from msgspec import Struct

from bytesaw.x12.grammar.walker import WalkerState


class Span(Struct, frozen=True, array_like=True):
    """The whole segments in the bytes [start, end). `position` is the first one's, where ST is 1."""

    start: int
    end: int
    position: int
    state: WalkerState  # before the first segment
    segments: int = 0


class PartyAgain(Struct, frozen=True, array_like=True):
    """Where a party of the heading came again among the items. All items after it are in doubt."""

    byte: int
    position: int
    segment: str
    key: str


class Fragment(Struct, frozen=True, array_like=True):
    index: int
    heads: list[Span]  # for each ancestor that an earlier fragment opened, its segments before its first item
    body: list[Span]
    goes_on: bool = False  # whether the next fragment continues one of its ancestors
    first_item: int = 0  # how many items the transaction has before it
    damaged: bool = False  # whether the scan saw damage that may touch it
    party_again: PartyAgain | None = None
    items: int = 0
    rejected: frozenset[int] = frozenset()  # the indexes of the items that a review has taken out


class Extent(Struct, frozen=True, array_like=True):
    """Where a whole transaction and its envelope are."""

    isa: tuple[int, int]
    gs: tuple[int, int]
    start: int
    trailer: int  # where SE starts
    segments: int
    frame: list[Span]  # all that is in no fragment: the heading, the summary, and anything between
    items: int = 0
