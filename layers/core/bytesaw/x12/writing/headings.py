"""What a heading says of the whole transaction, which each piece would then say of itself."""

from collections.abc import Iterator

from bytesaw.reader import Reader
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.search import Row, rows_in, value
from bytesaw.x12.writing.totals import Refusal

# Where a beginning segment has its purpose code, and where its action code. Each has a code for "replace".
_PURPOSES = {
    **dict.fromkeys(["B2A", "BAK", "BCA", "BCH", "BEG", "BFR", "BGN", "BIA", "BPT", "BQT", "BSN", "BSS"], 1),
    "BHT": 2,
    "BRA": 3,
    "XQ": 4,
    "W05": 6,
    "BIG": 8,
    "BCT": 10,
}
_ACTIONS = {"BIA": 6, "BPT": 6, "W05": 7, "BGN": 8, "BIG": 9}
_REPLACE = ((_PURPOSES, "05"), (_ACTIONS, "RX"))

_NUMBERS = {
    **dict.fromkeys(["BAK", "BCA", "BCH", "BEG", "G50"], (3, "order")),
    "W05": (2, "order"),
    **dict.fromkeys(["BIG", "G01"], (2, "invoice")),
}
_IDS = frozenset({*_PURPOSES, *_ACTIONS, *_NUMBERS})


def refuse_replacement(source: Reader, delimiters: Delimiters, heading: Span) -> None:
    for row in _rows(source, delimiters, heading):
        for positions, code in _REPLACE:
            if (position := positions.get(row[0])) and value(row, position) == code:
                raise Refusal(
                    f"{row[0]}{position:02} says that it replaces what the receiver has, "
                    "so each piece would wipe out the others"
                )


def shared_number(source: Reader, delimiters: Delimiters, heading: Span) -> Finding | None:
    for row in _rows(source, delimiters, heading):
        if row[0] in _NUMBERS:
            position, subject = _NUMBERS[row[0]]
            if value(row, position):
                return Finding(Kind.SHARED_NUMBER, heading.start, segment=row[0], element=position, subject=subject)
    return None


def _rows(source: Reader, delimiters: Delimiters, heading: Span) -> Iterator[Row]:
    return rows_in(source.chunks(heading.start, heading.end), delimiters, _IDS)
