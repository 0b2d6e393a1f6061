"""The elements of a segment in a Stedi guide: their positions, types and code lists."""

import re
from dataclasses import dataclass, field

from bytesaw.x12.guides.model import COMPOSITE, TYPES, Condition, Element, ElementPosition, ElementRules
from bytesaw.x12.guides.stedi.reference import Reference
from bytesaw.x12.guides.stedi.schema import Schema

_LISTED = 30
_BINARY = frozenset({("BIN", (2, 0)), ("BDS", (3, 0))})


@dataclass
class ElementReader:
    reference: Reference
    _untyped: list[Schema] = field(default_factory=list)

    def read(self, segment: Schema, segment_id: str) -> tuple[tuple[Element, ...], tuple[Condition, ...]]:
        """The elements, and a condition for each code list among them."""
        enums: list[Condition] = []
        return self._elements(segment, segment_id, 0, enums), tuple(enums)

    def refuse_untyped(self) -> None:
        """A wrong guess between R and N2 would be an amount that is 100 times too large."""
        if not self._untyped:
            return
        first, *others = self._untyped
        listed = "".join(f"\n  {'/'.join(schema.path)}" for schema in others[:_LISTED])
        raise first.error(
            "the export does not say whether this number has implied decimals, and bytesaw has no definition of it. "
            'Add the type that the guide shows in Stedi, such as "x12-element-type": "R" or "N2".'
            + (f" The same goes for {len(others):,} more:{listed}" if others else "")
        )

    def _elements(self, parent: Schema, segment_id: str, within: int, enums: list[Condition]) -> tuple[Element, ...]:
        numbered: dict[int, tuple[Schema, bool]] = {}
        for schema, required in parent.properties():
            suffix = re.search(r"_([0-9]{2})$", schema.key)
            position = schema.position() or (int(suffix[1]) if suffix else 0)
            if not 1 <= position <= 99:
                raise schema.error("an element's key must end in its position, from _01 to _99.")
            if position in numbered:
                raise schema.error(f"{numbered[position][0].key} has this position already.")
            numbered[position] = schema, required

        elements = []
        for position, (schema, required) in sorted(numbered.items()):
            item = schema.item()
            is_composite = item.text("type") == "object"
            if within and (is_composite or schema.repeats):
                raise schema.error("a component can neither repeat nor be a composite.")
            # A repeating element has no one value to choose a variant by.
            qualifiers = [] if schema.repeats else enums
            place = (within, position) if within else (position, 0)
            components = self._elements(item, segment_id, position, qualifiers) if is_composite else ()
            if not is_composite and (codes := item.texts("enum")):
                qualifiers.append(Condition(*place, frozenset(codes)))
            kind = COMPOSITE if is_composite else self._type(item, segment_id, place)
            rules = _rules(schema, kind)
            elements.append(Element(position, schema.key, kind, required, schema.repeats, components, rules))
        return tuple(elements)

    def _type(self, schema: Schema, segment_id: str, place: ElementPosition) -> str:
        stated, kind = schema.text("x12-element-type"), schema.text("type")
        if kind in ("integer", "number") and segment_id in ("ST", "SE") and place == (2, 0):
            return "CONTROL"
        if stated:
            if stated not in (*TYPES, "N"):
                raise schema.error("`x12-element-type` must be AN, ID, R, DT, TM, B, or N0 to N9.")
            return "N0" if stated == "N" else stated
        if kind == "integer":
            return "N0"
        if kind == "number":
            known = self.reference.type(segment_id, place)
            if not known or not re.fullmatch("R|N[0-9]", known):
                self._untyped.append(schema)
            return known or "R"
        if kind != "string":
            raise schema.error("an element's `type` must be string, number, integer, object or array.")
        return self._text_type(schema, segment_id, place)

    def _text_type(self, schema: Schema, segment_id: str, place: ElementPosition) -> str:
        if schema.text("format") == "date":
            return "DT"
        if "2[0-3]" in (schema.get("pattern", str) or "") and "maxLength" not in schema.value:
            return "TM"  # only the pattern for its hours marks a time
        if (segment_id, place) in _BINARY:
            return "B"
        return "ID" if "enum" in schema.value else "AN"


def _rules(schema: Schema, kind: str) -> ElementRules:
    item = schema.item()
    if kind == COMPOSITE:
        return ElementRules(limit=schema.limit(), syntax=item.syntax())
    # JSON Schema's own keywords describe the JSON value, which is the X12 text only for these types.
    is_text = kind in ("AN", "ID")
    shortest = item.count("x12-min-length", *["minLength"] * is_text)
    longest = item.count("x12-max-length", *["maxLength"] * is_text)
    if kind == "DT" and item.text("x12-format") in ("CCYYMMDD", "YYMMDD"):
        shortest = longest = len(item.text("x12-format"))
    codes = frozenset(item.texts("enum") if is_text else ())
    return ElementRules(True, min(shortest, longest or shortest), longest, codes, limit=schema.limit())
