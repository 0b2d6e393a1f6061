"""Stedi's guides: the JSON Schema that it exports today, and the 2022 format. Their keys are kept exactly.

Today's export has no ids or positions but those in its keys, and lists properties in the order of the data.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from msgspec.structs import replace

from bytesaw import limits
from bytesaw.x12 import SEGMENT_ID
from bytesaw.x12.guides import balances
from bytesaw.x12.guides.model import (
    NUMBERED,
    TOO_DEEP,
    TOO_MANY_NODES,
    Area,
    Condition,
    Guide,
    Loop,
    Segment,
    is_st_to_se,
    release_number,
)
from bytesaw.x12.guides.stedi.elements import ElementReader
from bytesaw.x12.guides.stedi.reference import USUAL_RELEASE, FindGuide, Reference
from bytesaw.x12.guides.stedi.schema import Schema
from bytesaw.x12.guides.stedi.variants import narrowed
from bytesaw.x12.guides.yaml.reading import AREAS

Entry = Segment | Loop

_KEY = re.compile(rf"(?:^|_)({SEGMENT_ID})(?:[-_][A-Z0-9]{{1,2}}(?=_loop))?(_loop)?(?:_|$)")
# The schema may leave out the segments that only give structure.
_IMPLIED = {
    "HL": Segment("HL", "hierarchical_level_HL", ()),
    "LS": Segment("LS", "loop_header_LS", ()),
    "LE": Segment("LE", "loop_trailer_LE", ()),
}


def is_stedi(text: str) -> bool:
    """True of a damaged export too, so that `read_stedi` can say what is wrong with it."""
    return bool(re.match(r"\s*\{", text) and re.search(r'"(definition|properties|\$schema)"\s*:', text))


def read_stedi(text: str, name: str, find: FindGuide) -> list[Guide]:
    """`find` gives the built-in guides, which fill in what an export leaves unsaid."""
    file = Schema.parse(text, name)
    root = file.definition()
    schemas = {schema.key: schema for schema, _ in root.properties()}
    if "heading" not in schemas or schemas.keys() - set(AREAS):
        raise root.error("a Stedi guide's `properties` are heading, detail and summary. Export it as JSON Schema.")
    transaction_set, release = _identity(root, schemas["heading"])
    reader = _Reader(ElementReader(Reference(transaction_set, release, find)), iter(range(limits.GUIDE_NODES)))
    areas = tuple(Area(key, entries) for key in AREAS if key in schemas and (entries := reader.area(schemas[key])))
    if not is_st_to_se(areas):
        raise root.error("a guide must have the segment ST in its heading, and SE in its last area.")
    reader.elements.refuse_untyped()
    title = file.text("name") or root.text("title")
    guide = Guide(transaction_set, release or USUAL_RELEASE, title, areas, balances=balances.standard(transaction_set))
    return [narrowed(guide, name)]


def _identity(root: Schema, heading: Schema) -> tuple[str, str]:
    """The set, and the release if the guide tells it."""
    headers = [schema.item() for schema, _ in heading.properties() if _identify(schema) == ("ST", False)]
    codes = {each.key[-2:]: each.texts("enum") for header in headers for each, _ in header.properties()}
    sets = [stated] if (stated := root.text("x12-transaction-set")) else codes.get("01", [])
    if len(sets) != 1 or not re.fullmatch("[0-9A-Z]{3}", sets[0]):
        raise heading.error('the guide must name one transaction set in ST01, such as "enum": ["850"].')
    releases = [*codes.get("03", []), root.text("x12-release")]
    return sets[0], next((release for release in releases if release_number(release)), "")


def _identify(schema: Schema) -> tuple[str, bool]:
    """The id of a segment or a loop, and whether it is a loop."""
    item = schema.item()
    if item.text("type") != "object":
        raise schema.error("a segment or a loop must be an object, or an array of objects.")
    if segment_id := item.text("x12-segment-id"):
        if not re.fullmatch(SEGMENT_ID, segment_id):
            raise schema.error("`x12-segment-id` must be a segment's id, such as N1.")
        return segment_id, False
    if loop_id := item.text("x12-loop-id"):
        return loop_id, True
    if "x12-hierarchical-depth" in schema.value:
        return "HL", True
    if found := _KEY.search(schema.key):
        return found[1], bool(found[2])
    raise schema.error("the key must hold a segment's id, as party_location_N3 and party_identification_N1_loop do.")


def _first_id(entry: Entry) -> str:
    return entry.first.id if isinstance(entry, Loop) else entry.id


@dataclass(frozen=True)
class _Reader:
    elements: ElementReader
    budget: Iterator[int]

    def area(self, schema: Schema) -> tuple[Entry, ...]:
        # The 837's export lists SE before the claims.
        entries = self._entries(schema, 0, 0)
        return tuple(sorted(entries, key=lambda entry: {"ST": -1, "SE": 1}.get(_first_id(entry), 0)))

    def _entries(self, parent: Schema, depth: int, levels: int) -> list[Entry]:
        if depth > limits.LOOP_DEPTH:
            raise parent.error(TOO_DEEP)
        properties = parent.properties()
        if all(schema.position() is not None for schema, _ in properties):
            properties.sort(key=lambda pair: pair[0].position() or 0)
        return [self._entry(schema, required, depth, levels) for schema, required in properties]

    def _entry(self, schema: Schema, required: bool, depth: int, levels: int) -> Entry:
        if next(self.budget, None) is None:
            raise schema.error(TOO_MANY_NODES)
        entry_id, is_loop = _identify(schema)
        if is_loop:
            first, rest = self._contents(schema, entry_id, depth, levels)
            transaction_set = self.elements.reference.transaction_set
            return Loop(
                entry_id,
                schema.key,
                first,
                tuple(rest),
                required,
                schema.repeats,
                numbered=(transaction_set, first.id) == NUMBERED,
                limit=schema.limit(),
                balances=balances.standard(transaction_set, first.id),
            )
        elements, enums = self.elements.read(schema.item(), entry_id)
        return Segment(
            entry_id,
            schema.key,
            elements,
            required,
            schema.repeats,
            enums,
            limit=schema.limit(),
            syntax=schema.item().syntax(),
        )

    def _contents(self, schema: Schema, loop_id: str, depth: int, levels: int) -> tuple[Segment, list[Entry]]:
        named = _KEY.search(schema.key)
        opener = named[1] if named and loop_id != "HL" else loop_id
        stated = schema.get("x12-hierarchical-depth", int)
        if stated not in (None, levels):
            raise schema.error(f"its `x12-hierarchical-depth` is {stated}, but it is inside {levels} HL loops.")
        entries = self._entries(schema.item(), depth + 1, levels + (opener == "HL"))
        own = [entry for entry in entries if isinstance(entry, Segment)]
        first = next((segment for segment in own if segment.id == opener), _IMPLIED.get(opener))
        if first is None and own and schema.position() is not None:
            first = own[0]
        if first is None:
            raise schema.error(f"the loop lacks the segment {opener} that opens it.")
        # A level's children come after its own data, though they have the position of its HL.
        rest = sorted((entry for entry in entries if entry is not first), key=lambda entry: _first_id(entry) == "HL")
        if first.id == "HL":
            first = self._with_level(first, schema)
        return first, self._bounded(first.id, rest)

    def _with_level(self, segment: Segment, loop: Schema) -> Segment:
        stated = loop.text("x-level-code") or loop.item().text("x-level-code")
        listed = next((each.codes for each in segment.when if each.element == 3), None)
        codes = frozenset([stated]) if stated else listed or self.elements.reference.level(loop.key)
        return replace(segment, when=(Condition(3, 0, codes),) if codes else ())

    def _bounded(self, parent_id: str, entries: list[Entry]) -> list[Entry]:
        """The entries, with LS and LE where the data has them and the schema does not."""
        ids = {_first_id(entry) for entry in entries}
        if parent_id == "LS" or "LS" in ids:
            lacks_end = parent_id == "LS" and "LE" not in ids
            return [*entries, _IMPLIED["LE"]] if lacks_end else entries

        def is_bounded(entry: Entry) -> bool:
            return isinstance(entry, Loop) and (parent_id, entry.first.id) in self.elements.reference.bounded

        result: list[Entry] = []
        for bounded, run in groupby(entries, is_bounded):
            inside = list(run)
            result += [_IMPLIED["LS"], *inside, _IMPLIED["LE"]] if bounded else inside
        return result
