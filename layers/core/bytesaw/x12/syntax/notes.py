"""What an acknowledgment needs to know of a source, in the source's order. Rows are Latin-1 text, as in framing."""

from msgspec import Struct

from bytesaw.x12.findings import Finding
from bytesaw.x12.syntax.envelopes import Closed, Envelope
from bytesaw.x12.syntax.framing import may_be_quoted
from bytesaw.x12.syntax.isa import Delimiters


class InterchangeOpened(Struct, frozen=True, array_like=True, tag="ISA"):
    unit: int  # the next one of the source
    row: list[str]  # padded
    envelope: Envelope
    delimiters: Delimiters
    ending: str  # the terminator, with any line break beside it


class GroupOpened(Struct, frozen=True, array_like=True, tag="GS"):
    unit: int
    row: list[str]
    envelope: Envelope


class TransactionOpened(Struct, frozen=True, array_like=True, tag="ST"):
    unit: int
    row: list[str]


class Located(Struct, frozen=True, order=True, array_like=True, tag="at"):
    """A finding in the latest transaction. Those of its frame may come after it has closed."""

    unit: int
    position: int
    segment: str
    element: int
    component: int
    kind: str  # its name in `Kind`
    claim: str = ""

    @classmethod
    def of(cls, unit: int, finding: Finding, claim: str = "") -> "Located":
        segment = finding.segment if may_be_quoted(finding.segment) else ""
        return cls(unit, finding.position, segment, finding.element, finding.component, finding.kind.name, claim)


Note = InterchangeOpened | GroupOpened | TransactionOpened | Located | Closed
