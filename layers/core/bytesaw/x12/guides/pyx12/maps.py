"""pyx12's maps, read as data into a draft that can be amended and then made a guide.

Only its XML is used: importing pyx12's own reader would take longer than most files do.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

from msgspec import Struct
from msgspec.structs import replace

from bytesaw.x12.guides import balances
from bytesaw.x12.guides.model import (
    CODE_SETS,
    COMPOSITE,
    NUMBERED,
    Area,
    Condition,
    Element,
    ElementPosition,
    ElementRules,
    Loop,
    Segment,
    SyntaxRule,
    syntax_rule,
)
from bytesaw.x12.guides.pyx12 import naming

# These say in a qualifier who or what they are about, so their names hold only for its codes.
_QUALIFIERS: dict[str, ElementPosition] = {
    **dict.fromkeys(("AMT", "CRC", "DTM", "DTP", "N1", "NM1", "NTE", "PER", "PRV", "QTY", "REF"), (1, 0)),
    "CTX": (1, 1),
    "ENT": (2, 0),
    "HI": (1, 1),
    "HL": (3, 0),
}
_NINE_DIGITS = "[0-9]{9}"  # the maps' only pattern, for a full ZIP code or a social security number


class Part(Struct, eq=False):
    """A segment, or a loop or area if it has `parts`."""

    id: str
    name: str
    required: bool = False
    repeats: bool = False
    parts: list["Part"] = []
    elements: tuple[Element, ...] = ()
    codes: dict[ElementPosition, frozenset[str]] = {}
    used: bool = True
    limit: int = 0
    syntax: tuple[SyntaxRule, ...] = ()

    @property
    def first(self) -> "Part":
        return self.parts[0] if self.parts else self

    @property
    def qualifier(self) -> frozenset[str]:
        """The codes that its name holds for; none if it holds for any."""
        return self.first.codes.get(_QUALIFIERS.get(self.first.id, (0, 0)), frozenset())

    def walk(self) -> Iterator["Part"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def all(self, path: str) -> list["Part"]:
        """What `2300/DTP*472` names: a part at any depth, then children. It is an error to find none."""
        first, *rest = path.split("/")
        found = [part for part in self.walk() if part._is(first)]
        for step in rest:
            found = [part for parent in found for part in parent.parts if part._is(step)]
        if not found:
            raise LookupError(f"pyx12's map has no {path}")
        return found

    def copy(self, name: str | None = None, code: str | None = None) -> "Part":
        """An optional twin. With `code`, that is its qualifier; the empty code means any."""
        twin = self._clone()
        twin.required = False
        if name:
            twin.name = twin.first.name = name
        if code is not None:
            twin.first.codes = {_QUALIFIERS[twin.first.id]: frozenset(code.split())} if code else {}
        return twin

    def _clone(self) -> "Part":
        return replace(self, parts=[part._clone() for part in self.parts], codes=dict(self.codes))

    def _is(self, step: str) -> bool:
        own, _, code = step.partition("*")
        return self.id == own and (not code or code in self.qualifier)


def read(file_name: str) -> Part:
    """The transaction in a map, as `heading`, `detail` and `summary`, with SE at the end of the last in use."""
    root = ElementTree.parse(folder() / f"{file_name}.xml").getroot()
    transaction = next(loop for loop in root.iter("loop") if loop.get("xid") == "ST_LOOP")
    # Not every map has SE inside the transaction's loop.
    header, trailer = (_segment(node) for node in root.iter("segment") if node.get("xid") in ("ST", "SE"))
    areas = {key: Part(key, key) for key in ("heading", "detail", "summary")}
    for table in transaction.findall("loop"):
        key = {"HEADER": "heading", "FOOTER": "summary"}.get(table.get("xid", ""), "detail")
        areas[key].parts += (part for part in _parts(table) if part.id != "SE")
    areas["heading"].parts.insert(0, header)
    used = [area for area in areas.values() if area.parts]
    used[-1].parts.append(trailer)
    return Part("", "", parts=used)


def areas(draft: Part, transaction_set: str) -> tuple[Area, ...]:
    return tuple(Area(area.id, _entries(area.parts, transaction_set)) for area in draft.parts)


@cache
def folder() -> Path:
    spec = find_spec("pyx12")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("The health care guides need the package pyx12. Install bytesaw again.")
    return Path(spec.origin).with_name("map")


@cache
def _data_elements() -> dict[str | None, tuple[str, int, int]]:
    """The type, least length and greatest length of each."""
    return {
        each.get("ele_num"): (each.attrib["data_type"], int(each.attrib["min_len"]), int(each.attrib["max_len"]))
        for each in ElementTree.parse(folder() / "dataele.xml").getroot()
    }


def _parts(parent: ElementTree.Element) -> Iterator[Part]:
    for node in parent:
        if node.tag == "segment":
            yield _segment(node)
        elif node.tag == "loop" and (node.get("type") == "wrapper" or node.get("xid") == "LS_LOOP"):
            yield from _parts(node)
        elif node.tag == "loop":
            loop = _part(node, "repeat")
            loop.parts = list(_parts(node))
            loop.repeats |= loop.first.id == "HL"  # a level is always an array
            loop.first.repeats = False
            yield loop


def _part(node: ElementTree.Element, limit: str) -> Part:
    name = node.findtext("name", "")
    usage, most = node.findtext("usage"), node.findtext(limit, "1")
    return Part(node.attrib["xid"], name, usage == "R", most != "1", used=usage != "N", limit=_limit(most))


def _limit(most: str) -> int:
    return int(most) if most.isdigit() and most != "1" else 0


def _syntax(node: ElementTree.Element) -> tuple[SyntaxRule, ...]:
    return tuple(syntax_rule(rule.text) for rule in node.findall("syntax") if rule.text)


def _segment(node: ElementTree.Element) -> Part:
    segment = _part(node, "max_use")
    segment.elements, segment.syntax = _elements(node, segment), _syntax(node)
    if naming.key(segment.name, segment.id) in naming.FOR_ANY_QUALIFIER:
        segment.codes = {}
    return segment


def _elements(parent: ElementTree.Element, segment: Part, composite: int = 0) -> tuple[Element, ...]:
    elements = []
    for node in parent:
        if node.tag not in ("element", "composite"):
            continue
        position, number = int(node.findtext("seq", "")), node.findtext("data_ele", "")
        usage, most = node.findtext("usage"), node.findtext("repeat", "1")
        required = usage == "R"
        components: tuple[Element, ...] = ()
        if node.tag == "composite":
            # A map leaves out the components of a composite that it does not use.
            kind, components = COMPOSITE, _elements(node, segment, position) or naming.components(number)
            rules = ElementRules(usage != "N", limit=_limit(most), syntax=_syntax(node))
        else:
            kind, shortest, longest = _data_elements()[number]
            if node.findtext("regex") == _NINE_DIGITS:
                shortest = longest = 9
            if segment.id in ("ST", "SE") and position == 2:
                kind = "CONTROL"
            if codes := frozenset(code.text.strip() for code in node.iter("code") if code.text):
                segment.codes[(composite, position) if composite else (position, 0)] = (
                    codes if required else codes | {""}
                )
            if (segment.id, position) == ("ST", 3):
                codes = frozenset()  # a map lists one edition of its convention, and serves them all
            rules = ElementRules(usage != "N", shortest, longest, codes, _code_set(node), _limit(most))
        key = naming.key(node.findtext("name", ""), f"{position:02}")
        elements.append(Element(position, key, kind, required, most != "1", components, rules))
    return tuple(elements)


def _code_set(element: ElementTree.Element) -> str:
    """The maps also name a set that pyx12 does not ship."""
    codes = element.find("valid_codes")
    name = "" if codes is None else codes.get("external", "")
    return name if name in CODE_SETS else ""


def _entries(parts: list[Part], transaction_set: str, opens_loop: bool = False) -> tuple[Segment | Loop, ...]:
    """With `opens_loop`, the first part is left to the caller, which knows the loop's rivals."""
    parts = parts[opens_loop:]
    entries: list[Segment | Loop] = []
    uses: Counter[str] = Counter()
    for index, part in enumerate(parts):
        first = part.first
        key = naming.key(first.name, first.id)
        when = _conditions(first, [rival.first for rival in _neighbours(parts, index)])
        entry: Segment | Loop = Segment(
            first.id,
            key,
            first.elements,
            first.required,
            first.repeats,
            when,
            used=first.used,
            limit=first.limit if first.repeats else 0,
            syntax=first.syntax,
        )
        if part.parts:
            assert isinstance(entry, Segment)
            key = naming.key(part.name, f"{first.id}_loop")
            rest = _entries(part.parts, transaction_set, opens_loop=True)
            entry = Loop(
                part.id,
                key,
                entry,
                rest,
                part.required,
                part.repeats,
                numbered=(transaction_set, first.id) == NUMBERED,
                used=part.used,
                limit=part.limit if part.repeats else 0,
                balances=balances.standard(transaction_set, first.id),
            )
        uses[key] += 1
        entries.append(entry if uses[key] == 1 else replace(entry, key=f"{key}_{uses[key]}"))
    return tuple(entries)


def _neighbours(parts: list[Part], index: int) -> Iterator[Part]:
    """The others in its run of parts that begin with the same segment, which may come in any order."""
    for side in (reversed(parts[:index]), parts[index + 1 :]):
        for part in side:
            if part.first.id != parts[index].first.id:
                break
            yield part


def _conditions(segment: Part, rivals: list[Part]) -> tuple[Condition, ...]:
    """Its qualifier, if it has one, and whatever else it takes to tell it from its rivals."""
    codes = segment.codes
    places = [_QUALIFIERS[segment.id]] if segment.qualifier else []
    if not places and all(_breadth(segment) > _breadth(rival) for rival in rivals):
        return ()  # the most general variant takes what the others leave
    for rival in rivals:
        apart = [place for place in codes if place in rival.codes and codes[place].isdisjoint(rival.codes[place])]
        if apart and not set(apart) & set(places):
            places.append(apart[0])
    return tuple(Condition(*place, codes[place]) for place in places)


def _breadth(segment: Part) -> int:
    return len(next(iter(segment.codes.values()), ()))
