"""What Stedi's export leaves unsaid, taken from our own definitions, which are loaded only when asked for."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from bytesaw.x12.guides.model import Element, ElementPosition, Guide, Loop, Segment, slug
from bytesaw.x12.guides.yaml import dictionary
from bytesaw.x12.guides.yaml.dictionary import Definitions

FindGuide = Callable[[str, str], Guide | None]  # by transaction set and release

USUAL_RELEASE = "005010"
# Between them, these have nearly every segment that any health care set uses.
_HEALTH_CARE = (("835", USUAL_RELEASE), ("837", "005010X222A1"), ("837", "005010X223A2"), ("834", USUAL_RELEASE))
_LEVELS = {
    "shipment": "S",
    "order": "O",
    "tare": "T",
    "pack": "P",
    "item": "I",
    "information_source": "20",
    "information_receiver": "21",
    "billing_provider": "20",
    "service_provider": "19",
    "subscriber": "22",
    "dependent": "23",
}
_LEVELS_BY_SET = {"837": {"patient": "23"}, "277": {"patient": "PT", "billing_provider": "19"}}


class Reference:
    """`release` is empty where the guide does not tell it."""

    def __init__(self, transaction_set: str, release: str, find: FindGuide) -> None:
        self.transaction_set, self._release, self._find = transaction_set, release, find
        self._types: dict[tuple[str, str], dict[ElementPosition, set[str]]] = {}

    def type(self, segment_id: str, place: ElementPosition) -> str | None:
        """An element's type, if our definitions have it and agree."""
        for source in ("dictionary", "same set", "other sets"):
            if (segment_id, source) not in self._types:
                self._types[segment_id, source] = _by_place(self._definitions(segment_id, source))
            if found := self._types[segment_id, source].get(place):
                return next(iter(found)) if len(found) == 1 else None
        return None

    def level(self, key: str) -> frozenset[str]:
        """The HL03 codes of the level that a loop's key names, if any."""
        words = [word for word in slug(key).split("_") if word not in ("hierarchical", "level", "hl", "loop", "detail")]
        if code := (_LEVELS | _LEVELS_BY_SET.get(self.transaction_set, {})).get("_".join(words)):
            return frozenset([code])
        if spelt := re.search(r"HL[-_]([A-Z0-9]{1,2})_loop|HL_loop_([A-Z]{1,2})$", key):
            return frozenset([spelt[1] or spelt[2]])
        same = (loop for loop in self._loops if loop.key == key and loop.first.id == "HL")
        return next((when.codes for loop in same for when in loop.first.when if when.element == 3), frozenset())

    @cached_property
    def bounded(self) -> set[tuple[str, str]]:
        """The loops that stand between LS and LE, by the first segments of their parent and of themselves."""
        found = set()
        for loop in self._loops:
            inside = False
            for entry in loop.rest:
                if isinstance(entry, Segment):
                    inside = entry.id == "LS" or (inside and entry.id != "LE")
                elif entry.first.id == "LS":
                    found |= {(loop.first.id, inner.first.id) for inner in entry.rest if isinstance(inner, Loop)}
                elif inside:
                    found.add((loop.first.id, entry.first.id))
        return found

    @cached_property
    def _guides(self) -> list[Guide]:
        return self._built_in([(self.transaction_set, self._release or USUAL_RELEASE)])

    @cached_property
    def _loops(self) -> list[Loop]:
        return [loop for guide in self._guides for loop in guide.loops()]

    def _built_in(self, wanted: Iterable[tuple[str, str]]) -> list[Guide]:
        return [guide for transaction_set, release in wanted if (guide := self._find(transaction_set, release))]

    def _definitions(self, segment_id: str, source: str) -> Iterator[tuple[Element, ...]]:
        if source == "dictionary":
            for release in [self._release] if self._release else ["004010", USUAL_RELEASE]:
                shared = dictionary.for_release(release, Definitions())
                if definition := shared.segment(segment_id):
                    yield shared.elements(definition)
            return
        for guide in self._guides if source == "same set" else self._built_in(_HEALTH_CARE):
            yield from (segment.elements for segment in guide.segments() if segment.id == segment_id)


def _by_place(definitions: Iterable[tuple[Element, ...]]) -> dict[ElementPosition, set[str]]:
    types: dict[ElementPosition, set[str]] = {}
    for element in (element for elements in definitions for element in elements):
        types.setdefault((element.position, 0), set()).add(element.type)
        for component in element.components:
            types.setdefault((element.position, component.position), set()).add(component.type)
    return types
