"""The dates that are checked by default, though the guide types them as text."""

from bytesaw.x12.guides.model import Element
from bytesaw.x12.syntax.values import names_format

DATE_FORMATS = {"D8": 1, "RD8": 2}  # by qualifier, how many dates the value has, with hyphens between


def qualified_dates(segment_id: str, in_composite: bool, elements: dict[int, Element]) -> tuple[int, ...]:
    """The positions of the text elements that follow a format qualifier."""
    return tuple(
        position
        for position, element in elements.items()
        if element.type in ("AN", "ID")
        and not (element.components or element.repeats)
        and (before := elements.get(position - 1))
        and names_format(segment_id, in_composite, before.position, before.key)
    )
