"""What is said of an element that is not as its guide has it."""

from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.guides.model import Element

UNMAPPED = "x-unmapped"  # the key for whatever has no place


def of_element(segment: str, composite: int, position: int, element: Element | None, has_value: bool) -> Finding:
    """It has no place yet. `composite` is the position of the composite that it is in, or 0."""
    if not has_value:
        return about(Kind.MISSING_ELEMENT, segment, composite, position)
    if element:
        return about(Kind.INVALID_VALUE, segment, composite, position, element.type)
    return about(Kind.UNMAPPED_ELEMENT, segment, composite, position)


def about(kind: Kind, segment: str, composite: int, position: int, subject: str = "") -> Finding:
    element, component = (composite, position) if composite else (position, 0)
    return Finding(kind, 0, 0, segment, element, component, subject)
