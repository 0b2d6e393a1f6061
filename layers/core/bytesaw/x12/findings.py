"""What can be wrong inside X12, as values. Each kind is worded here and nowhere else, and no wording quotes data."""

from enum import Enum
from functools import lru_cache
from typing import NamedTuple


class Kind(Enum):
    """A stable code, and a wording that may name the `{segment}`, the `{element}` and a `{subject}` from the guide."""

    def __init__(self, code: str, wording: str) -> None:
        self.code, self.wording = code, wording

    # Envelopes and framing
    ISA_WIDTH = "ISA_WIDTH", "ISA's elements do not have their fixed widths"
    STRAY_TEXT = "STRAY_TEXT", "Text outside any interchange was passed over"
    LOOSE_SEGMENT = "LOOSE_SEGMENT", "A segment is outside any transaction"
    TRAILER_DISAGREES = "TRAILER_DISAGREES", "{element} disagrees with what it closes"
    BINARY_LENGTH = "BINARY_LENGTH", "{segment} gives a wrong length, so its data was read up to the next terminator"
    LINE_BREAK = "LINE_BREAK", "{element} holds a line break, which was kept"
    NO_GUIDE = "NO_GUIDE", "The {subject} has no guide, so its segments have no names"

    # A segment's place
    UNMAPPED_SEGMENT = "UNMAPPED_SEGMENT", "{segment} has no place in the guide where it stands"
    MALFORMED_ID = "UNMAPPED_SEGMENT", "A segment with a malformed id has no place in the guide where it stands"
    MISSING_SEGMENT = "MISSING_SEGMENT", "{subject} is required, but missing"
    IMPLIED_PARENT = "IMPLIED_PARENT", "HL names no parent, so it was put under the only one that it could have"

    # Damage, which puts an item's owner or contents in doubt
    LOST_OPENER = "LOST_OPENER", "{segment} belongs to another {subject} loop, but no {subject} opens one"
    PARTY_AGAIN = "PARTY_AGAIN", "{subject} comes again, so what follows could be either party's"
    PARENT_NOT_OPEN = "PARENT_NOT_OPEN", "HL names a parent that is not open"
    PARENT_UNCLEAR = "PARENT_UNCLEAR", "HL names no parent, and several could be meant"
    UNKNOWN_LEVEL = "UNKNOWN_LEVEL", "HL has a level that the guide lacks there"
    ABSORBED = "ABSORBED", "The opener of the loop that follows is lost, so some of these segments may be that loop's"

    # Elements
    MISSING_ELEMENT = "MISSING_ELEMENT", "{element} is required, but missing"
    UNMAPPED_ELEMENT = "UNMAPPED_ELEMENT", "{element} has no place in the guide"
    INVALID_VALUE = "INVALID_VALUE", "{element} does not fit its type, {subject}"
    INVALID_DATE = "INVALID_DATE", "{element} is not a date in the format that its qualifier names, {subject}"

    # Settings
    REPEATED_ANCESTORS = (
        "REPEATED_ANCESTORS",
        "Repeated ancestors make fragments many times the size of their items. Use a batch size of {subject} or more",
    )

    # X12 pieces
    HASH_TOTAL_LEFT_OUT = "TOTAL_LEFT_OUT", "CTT's hash total was left out of the pieces"
    PROVIDER_TOTALS_LEFT_OUT = (
        "TOTAL_LEFT_OUT",
        "Provider totals beyond TS304 and TS305 were left out where an LX spans pieces",
    )
    SHARED_TRACE = "SHARED_TRACE", "The pieces of an 835 share its trace number, TRN02, and sum to its payment"
    SHARED_NUMBER = "SHARED_NUMBER", "The pieces share one {subject} number, {element}, so a receiver may keep only one"

    # A guide's rules
    SEGMENT_NOT_USED = "SEGMENT_NOT_USED", "{segment} is not used in this guide where it stands"
    SEGMENT_OVER_LIMIT = "SEGMENT_OVER_LIMIT", "{segment} comes more often than its limit of {subject}"
    LOOP_OVER_LIMIT = "LOOP_OVER_LIMIT", "The {segment} loop comes more often than its limit of {subject}"
    OUT_OF_SEQUENCE = "OUT_OF_SEQUENCE", "{element} does not count up from 1"
    ELEMENT_NOT_USED = "ELEMENT_NOT_USED", "{element} is not used in this guide"
    ELEMENT_OVER_LIMIT = "ELEMENT_OVER_LIMIT", "{element} has more repetitions than its limit of {subject}"
    TOO_MANY_COMPONENTS = "TOO_MANY_COMPONENTS", "{element} is not a composite, but holds the component separator"
    TOO_SHORT = "TOO_SHORT", "{element} is shorter than its least length, {subject}"
    TOO_LONG = "TOO_LONG", "{element} is longer than its greatest length, {subject}"
    INVALID_CODE = "INVALID_CODE", "{element} is not one of the guide's codes"
    INVALID_CHARACTER = "INVALID_CHARACTER", "{element} holds a control character"
    IMPOSSIBLE_DATE = "INVALID_DATE", "{element} is not a date"
    INVALID_TIME = "INVALID_TIME", "{element} is not a time"
    CONDITIONAL_MISSING = "CONDITIONAL_MISSING", "{element} is missing, which breaks the syntax rule {subject}"
    EXCLUSION = "EXCLUSION", "{element} is present, which breaks the syntax rule {subject}"
    UNBALANCED = "UNBALANCED", "{element} does not equal the sum of {subject}"
    WRONG_COUNT = "WRONG_COUNT", "{element} does not equal {subject}"


class Finding(NamedTuple):
    kind: Kind
    byte: int
    position: int = 0  # of the segment in its transaction, where ST is 1
    segment: str = ""
    element: int = 0
    component: int = 0
    subject: str = ""

    @property
    def element_name(self) -> str | None:
        """Such as CLM02, or CLM05-01 for a component."""
        return _element_name(self.segment, self.element, self.component)

    @property
    def message(self) -> str:
        return _message(self.kind, self.segment, self.element, self.component, self.subject)

    @property
    def strict_message(self) -> str:
        return f"{self.message}. --strict makes this a fault."


def _element_name(segment: str, element: int, component: int) -> str | None:
    return (f"{segment}{element:02}" + (f"-{component:02}" if component else "")) if element else None


@lru_cache(maxsize=1024)
def _message(kind: Kind, segment: str, element: int, component: int, subject: str) -> str:
    return kind.wording.format(segment=segment, element=_element_name(segment, element, component), subject=subject)
