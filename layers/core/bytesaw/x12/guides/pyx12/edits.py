"""Ways to change a draft of a guide. A path that names nothing is an error, so a change in pyx12 cannot pass unseen."""

from msgspec.structs import replace

from bytesaw.x12.guides.model import NO_RULES, Element
from bytesaw.x12.guides.pyx12.maps import Part
from bytesaw.x12.guides.pyx12.naming import element

_INDUSTRY_CODE = ["ID Code List Qualifier Code", "AN Industry Code"]
# What 5010 added at the end of a segment, by the first new position.
_NEW_IN_5010 = {
    "AK1": (3, ["AN Version Release Industry Identifier Code"]),
    "AK2": (3, ["AN Implementation Convention Reference"]),
    "DMG": (10, _INDUSTRY_CODE),
    "DN2": (6, ["ID Code List Qualifier Code"]),
    "EB": (14, ["C004 Composite Diagnosis Code Pointer"]),
    "EQ": (5, ["C004 Composite Diagnosis Code Pointer"]),
    "N4": (7, ["ID Country Subdivision Code"]),
    "NM1": (12, ["AN Name Last or Organization Name"]),
    "ST": (3, ["AN Implementation Convention Reference"]),
}
_REPEAT_IN_5010 = {("EB", 3), ("EQ", 1)}
_IDENTIFIER = ["ID Identification Code Qualifier", "AN Identification Code"]
# The standard's own names, for a segment that is copied to another use.
_GENERAL = {
    "ACT": ("Identification", ["AN Account Number"]),
    "AMT": ("Amount", ["ID Amount Qualifier Code", "R Monetary Amount"]),
    "N1": ("Name", ["ID Entity Identifier Code", "AN Name", *_IDENTIFIER]),
    "NM1": (
        "Name",
        [
            *("ID Entity Identifier Code", "ID Entity Type Qualifier", "AN Name Last or Organization Name"),
            *("AN Name First", "AN Name Middle", "AN Name Prefix", "AN Name Suffix", *_IDENTIFIER),
        ],
    ),
    "N3": ("Address", ["AN Address Information"] * 2),
    "N4": ("City, State, ZIP Code", ["AN City Name", "ID State or Province Code", "ID Postal Code"]),
    "PER": ("Contact Information", []),
    "REF": ("Identification", ["ID Reference Identification Qualifier", "AN Reference Identification"]),
    "DTP": ("Date", ["ID Date Time Qualifier", "ID Date Time Period Format Qualifier", "AN Date Time Period"]),
}


def in_5010(draft: Part) -> Part:
    """Adapt segments that come from a 4010 map."""
    for part in draft.walk():
        position, descriptions = _NEW_IN_5010.get(part.id, (0, []))
        if len(part.elements) == position - 1 and not part.parts:
            part.elements += numbered(position, descriptions)
        if any(part.id == repeated for repeated, _ in _REPEAT_IN_5010):
            part.elements = tuple(
                replace(each, repeats=(part.id, each.position) in _REPEAT_IN_5010) for each in part.elements
            )
    return loosened(draft)


def loosened(draft: Part) -> Part:
    """Require only ST and SE, and keep none of the map's other rules."""
    for part in draft.walk():
        part.required = part.id in ("ST", "SE")
    return without_rules(draft, keep_required=False)


def without_rules(draft: Part, keep_required: bool = True) -> Part:
    """Drop the rules that only validation applies."""
    for part in draft.walk():
        part.used, part.limit, part.syntax = True, 0, ()
        part.elements = _plain(part.elements, keep_required)
    return draft


def merged(draft: Part, *others: Part) -> Part:
    """A guide with a place for all that any of them has."""
    for other in others:
        for area, counterpart in zip(draft.parts, other.parts, strict=True):
            merge(area, counterpart)
    return loosened(draft)


def merge(loop: Part, other: Part) -> None:
    """Give the loop what only the other has, in the other's order."""
    place = 0
    for part in other.parts:
        alike = [own for own in loop.parts if own.first.id == part.first.id and bool(own.parts) == bool(part.parts)]
        same = [own for own in alike if own.qualifier & part.qualifier or not (own.qualifier and part.qualifier)]
        if alike:
            place = loop.parts.index(alike[-1]) + 1
        if not same:
            loop.parts.insert(place, part.copy())
            place += 1
            continue
        own = next((own for own in same if own.name == part.name), same[0])
        own.repeats |= part.repeats
        if own.parts:
            merge(own, part)
        elif own.name == part.name:
            own.codes = {at: codes | part.codes.get(at, codes) for at, codes in own.codes.items()}


def _plain(elements: tuple[Element, ...], keep_required: bool) -> tuple[Element, ...]:
    return tuple(
        Element(
            each.position,
            each.key,
            each.type,
            each.required and keep_required,
            each.repeats,
            each.components and _plain(each.components, keep_required),
        )
        if each.required or each.components or each.rules is not NO_RULES
        else each
        for each in elements
    )


def numbered(start: int, descriptions: list[str]) -> tuple[Element, ...]:
    return tuple(element(position, text) for position, text in enumerate(descriptions, start))


def add(draft: Part, after: str, new: Part) -> None:
    for parent, part in _places(draft, after):
        parent.parts.insert(parent.parts.index(part) + 1, new.copy())


def vary(draft: Part, path: str, name: str, code: str) -> None:
    """Follow each part that `path` names with a variant for another qualifier."""
    for parent, part in _places(draft, path):
        variant = part.copy(name, code)
        if variant.parts:
            _rename_party(variant)
        else:
            _rename_elements(variant)
        parent.parts.insert(parent.parts.index(part) + 1, variant)


def _rename_party(party: Part) -> None:
    """The names in a copied loop speak of the party that it was copied from."""
    party.parts = list({part.id: part for part in party.parts if part.id in _GENERAL}.values())
    for part in party.parts:
        _rename_elements(part)
    for part in party.parts[1:]:
        part.name, part.codes = f"{party.name.removesuffix(' Name')} {_GENERAL[part.id][0]}", {}
        part.repeats |= part.id == "REF"


def general(draft: Part, segment_id: str, party: str) -> Part:
    """One of the draft's segments, for any qualifier and under the standard's names."""
    segment = draft.all(segment_id)[0].copy(f"{party} {_GENERAL[segment_id][0]}")
    segment.codes, segment.repeats = {}, segment_id in ("AMT", "DTP", "PER", "REF")
    _rename_elements(segment)
    return segment


def _rename_elements(segment: Part) -> None:
    renamed = numbered(1, _GENERAL[segment.id][1])
    segment.elements = renamed + segment.elements[len(renamed) :]


def _places(draft: Part, path: str) -> list[tuple[Part, Part]]:
    found = set(draft.all(path))
    return [(parent, part) for parent in draft.walk() for part in parent.parts if part in found]


def change(draft: Part, paths: str, required: bool | None = None, repeats: bool | None = None) -> None:
    for part in (part for path in paths.split() for part in draft.all(path)):
        part.required = part.required if required is None else required
        part.repeats = part.repeats if repeats is None else repeats
