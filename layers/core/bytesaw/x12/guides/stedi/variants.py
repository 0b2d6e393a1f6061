"""Narrows a Stedi guide's code lists to the qualifiers that tell its variants apart.

A code list is a condition only where another place could take the same segment. Elsewhere, a code that the
list lacks leaves the segment where it is.
"""

from collections import defaultdict
from itertools import combinations

from msgspec.structs import replace

from bytesaw import limits
from bytesaw.errors import UsageError
from bytesaw.x12.guides.model import STRUCTURAL, Area, Condition, ElementPosition, Guide, Loop, Segment
from bytesaw.x12.guides.outline import Node, Outline

Codes = dict[ElementPosition, frozenset[str]]


def narrowed(guide: Guide, file: str) -> Guide:
    """`guide` has every code list as a condition, and each HL's level where that is known."""
    return _Variants(guide, file).guide()


class _Variants:
    def __init__(self, guide: Guide, file: str) -> None:
        self._guide, self._file = guide, file
        self._outline = Outline(guide, None)
        self._rivals: dict[Node, list[Node]] = defaultdict(list)
        self._find_rivals()

    def guide(self) -> Guide:
        top = self._outline.root.children
        areas = [
            Area(area.key, self._entries([node for node in top if node.area == number]))
            for number, area in enumerate(self._guide.areas)
        ]
        return replace(self._guide, areas=tuple(areas))

    def _find_rivals(self) -> None:
        """From any place, a segment can go on in its own loop, or in any loop around that."""
        places: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        for parent in self._outline.nodes:
            for node in parent.children[parent.entry is not None :]:
                places[parent, node.segment.id].append(node)
        budget = iter(range(limits.GUIDE_VARIANT_PAIRS))

        def pair(one: Node, other: Node) -> None:
            if next(budget, None) is None:
                limit = f"{limits.GUIDE_VARIANT_PAIRS:,}"
                raise self._error(one, f"the guide has more than the limit of {limit} pairs of variants.")
            self._rivals[one].append(other)
            self._rivals[other].append(one)

        for (parent, segment_id), nodes in places.items():
            for one, other in combinations(nodes, 2):
                pair(one, other)
            if segment_id == "HL":  # its parent's id says which loop it is in
                continue
            for outer, child in parent.upwards():
                for other in places.get((outer, segment_id), ()):
                    for one in nodes if other.position >= child.group else ():
                        pair(one, other)

    def _entries(self, nodes: list[Node]) -> tuple[Segment | Loop, ...]:
        ordered: list[tuple[Node, Codes]] = []
        for node in nodes:
            codes, index = self._qualifiers(node), len(ordered)
            for at in reversed(range(len(ordered))):
                earlier, theirs = ordered[at]
                if earlier.group != node.group:
                    break
                if not _covers(theirs, codes):
                    continue
                if not _covers(codes, theirs):
                    index = at  # the first that fits takes a segment, so the narrower goes first
                elif earlier.repeats and type(earlier.entry) is type(node.entry):
                    advice = "Give each its own codes in one element's `enum`, or remove one."
                    raise self._error(node, f"nothing tells this from {earlier.key}. {advice}")
            ordered.insert(index, (node, codes))
        return tuple(self._entry(node, codes) for node, codes in ordered)

    def _entry(self, node: Node, codes: Codes) -> Segment | Loop:
        segment = replace(node.segment, when=tuple(Condition(*place, codes[place]) for place in sorted(codes)))
        if isinstance(node.entry, Loop):
            return replace(node.entry, first=segment, rest=self._entries(node.children[1:]))
        return segment

    def _qualifiers(self, node: Node) -> Codes:
        segment, rivals = node.segment, self._rivals.get(node, [])
        own = _codes(segment)
        if segment.id == "HL":
            # HL is not in the JSON, so only its key would say what level it was.
            level = {place: codes for place, codes in own.items() if place == (3, 0)}
            for rival in rivals:
                if not level or level[3, 0] & _codes(rival.segment).get((3, 0), frozenset()):
                    advice = 'Add its HL03 code to each of them, such as "x-level-code": "P".'
                    raise self._error(node, f"nothing tells this level from {rival.key}. {advice}")
            return level
        if segment.id in STRUCTURAL:
            return {}
        deciding: dict[ElementPosition, list[Segment]] = defaultdict(list)
        for rival in rivals:
            for place in _differences(segment, rival.segment):
                deciding[place].append(rival.segment)
        # Leaving an element out is also a choice, where all the others need it.
        result = {
            place: own[place] | {""}
            if not _is_required(segment, place) and all(_is_required(other, place) for other in others)
            else own[place]
            for place, others in deciding.items()
        }
        # Variants that differ only further on must still refuse a leading qualifier that none of them lists.
        leading = min(own, default=(0, 0))
        if result and leading[0] == 1 and _is_required(segment, leading):
            result[leading] = own[leading]
        return result

    def _error(self, node: Node, message: str) -> UsageError:
        return UsageError(f"{self._file}, at {self._outline.path_of(node)}: {message}")


def _differences(segment: Segment, rival: Segment) -> list[ElementPosition]:
    """One place where the two share no code. Failing that, those where the rival takes codes that this does not."""
    own, theirs = _codes(segment), _codes(rival)
    if apart := [place for place in own if place in theirs and not own[place] & theirs[place]]:
        return [min(apart, key=lambda place: (-_is_required(segment, place) - _is_required(rival, place), place))]
    narrower = [place for place in own if place not in theirs or theirs[place] - own[place]]
    return [place for place in narrower if _is_required(segment, place)] or narrower[:1]


def _covers(wide: Codes, narrow: Codes) -> bool:
    return all(place in narrow and narrow[place] <= codes for place, codes in wide.items())


def _codes(segment: Segment) -> Codes:
    return {(condition.element, condition.component): condition.codes for condition in segment.when}


def _is_required(segment: Segment, place: ElementPosition) -> bool:
    return any(
        not place[1] or any(part.position == place[1] and part.required for part in element.components)
        for element in segment.elements
        if element.position == place[0] and element.required
    )
