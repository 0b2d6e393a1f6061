"""The codes by which a TA1, a 997 and a 999 say what was wrong."""

from bytesaw.x12.findings import Kind
from bytesaw.x12.syntax.envelopes import Flaw

INTERCHANGE = {Flaw.NO_TRAILER: "023", Flaw.CONTROL: "001", Flaw.COUNT: "021", Flaw.CONTENT: "024"}
BAD_DATE, BAD_TIME, NO_ERROR = "014", "015", "000"
GROUP = {Flaw.NO_TRAILER: "3", Flaw.CONTROL: "4", Flaw.COUNT: "5"}
TRANSACTION = {Flaw.NO_TRAILER: "2", Flaw.CONTROL: "3", Flaw.COUNT: "4"}
NOT_SUPPORTED, HAS_SEGMENT_ERRORS = "1", "5"
HAS_ELEMENT_ERRORS = "8"

# Each has a code for the 997 and one for the 999.
SEGMENT = {
    Kind.MALFORMED_ID: ("1", "1"),
    Kind.UNMAPPED_SEGMENT: ("2", "2"),
    Kind.LOST_OPENER: ("2", "2"),
    Kind.ABSORBED: ("2", "2"),
    Kind.MISSING_SEGMENT: ("3", "3"),
    Kind.LOOP_OVER_LIMIT: ("4", "4"),
    Kind.PARTY_AGAIN: ("4", "4"),
    Kind.SEGMENT_OVER_LIMIT: ("5", "5"),
    Kind.SEGMENT_NOT_USED: ("2", "I4"),
}
ELEMENT = {
    Kind.MISSING_ELEMENT: ("1", "1"),
    Kind.IMPLIED_PARENT: ("1", "1"),
    Kind.PARENT_UNCLEAR: ("1", "1"),
    Kind.CONDITIONAL_MISSING: ("2", "2"),
    Kind.UNMAPPED_ELEMENT: ("3", "3"),
    Kind.TOO_SHORT: ("4", "4"),
    Kind.TOO_LONG: ("5", "5"),
    Kind.INVALID_CHARACTER: ("6", "6"),
    Kind.INVALID_VALUE: ("6", "6"),
    Kind.LINE_BREAK: ("6", "6"),
    Kind.INVALID_CODE: ("7", "7"),
    Kind.UNKNOWN_LEVEL: ("7", "7"),
    Kind.INVALID_DATE: ("8", "8"),
    Kind.IMPOSSIBLE_DATE: ("8", "8"),
    Kind.INVALID_TIME: ("9", "9"),
    Kind.EXCLUSION: ("10", "10"),
    Kind.ELEMENT_NOT_USED: ("10", "I10"),
    Kind.ELEMENT_OVER_LIMIT: ("3", "12"),
    Kind.TOO_MANY_COMPONENTS: ("6", "13"),
    Kind.PARENT_NOT_OPEN: ("7", "I12"),
    Kind.OUT_OF_SEQUENCE: ("7", "I12"),
    Kind.UNBALANCED: ("7", "I12"),
    Kind.WRONG_COUNT: ("7", "I12"),
}
# The element that is at fault, for the kinds that name only their HL
HL_ELEMENT = {Kind.IMPLIED_PARENT: 2, Kind.PARENT_UNCLEAR: 2, Kind.PARENT_NOT_OPEN: 2, Kind.UNKNOWN_LEVEL: 3}
