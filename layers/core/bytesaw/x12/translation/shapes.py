"""Every key that a guide's JSON Lines can have, with its type. Each format of schema is written from these shapes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import reduce
from typing import NamedTuple

from bytesaw.x12.grammar.misfits import UNMAPPED
from bytesaw.x12.grammar.no_guide import SEGMENTS_LOOP
from bytesaw.x12.grammar.placing import is_any_other_level
from bytesaw.x12.guides.model import STRUCTURAL, Element, Guide
from bytesaw.x12.guides.outline import Node, Outline
from bytesaw.x12.translation.lines import ancestor_key


class Value(Enum):
    TEXT = auto()
    TEXT_OR_NULL = auto()
    INTEGER = auto()
    DECIMAL = auto()
    DATE = auto()
    TIME = auto()
    CONTROL_NUMBER = auto()
    UNMAPPED_ELEMENTS = auto()
    FLAT_SEGMENT = auto()  # one with no place in a guide


@dataclass(frozen=True)
class Array:
    of: "Shape"


@dataclass(frozen=True)
class Record:
    fields: dict[str, "Shape"]
    required: tuple[str, ...] = ()
    numbers: frozenset[int] = frozenset()  # of a segment or composite: the positions of its elements that are numbers
    segment: str = ""  # its id, if it is one


@dataclass(frozen=True)
class Either:
    """A key to which a guide gives different types at different depths."""

    choices: tuple["Shape", ...]


Shape = Value | Array | Record | Either


class Lines(NamedTuple):
    item: Record | None  # None if there is no loop to cut on
    transaction: Record


_BY_TYPE = {
    "R": Value.DECIMAL,
    "N0": Value.INTEGER,
    **{f"N{places}": Value.DECIMAL for places in range(1, 10)},
    "DT": Value.DATE,
    "TM": Value.TIME,
    "CONTROL": Value.CONTROL_NUMBER,
}


def of_guide(guide: Guide, loop: str | None) -> Lines:
    outline = Outline(guide, loop)
    items: list[Shape] = [_loop(node.children) for node in outline.nodes if node.is_item]
    around = (node for node in outline.nodes if node.level is not None and not node.is_item)
    ancestors = _record((ancestor_key(node), _loop(node.children)) for node in around)
    areas: dict[str, Shape] = {
        key: _loop(node for node in outline.root.children if node.area == number)
        for number, key in enumerate(outline.areas)
    }
    return _lines(reduce(_merged, items) if items else None, ancestors, areas)


def of_flat_segments() -> Lines:
    """For the sets that have no guide."""
    return _lines(Value.FLAT_SEGMENT, Record({}), {SEGMENTS_LOOP: Array(Value.FLAT_SEGMENT)})


def _lines(item: Shape | None, ancestors: Record, areas: dict[str, Shape]) -> Lines:
    controls = "interchangeControlNumber", "groupControlNumber", "controlNumber"
    transaction = _whole(number=Value.INTEGER, **_texts("set", "sender", "receiver", "usage", *controls))
    party = _whole(**_texts("qualifier", "id", "applicationCode"))
    envelope = _whole(
        **_texts("guideId", "release", "functionalIdentifierCode", "date", "time"), sender=party, receiver=party
    )
    place: dict[str, Shape] = {"index": Value.INTEGER, "opens": Value.INTEGER, "ancestors": ancestors}
    own = _whole(transaction=transaction, envelope=envelope, itemCount=Value.INTEGER, others=Array(_whole(**place)))
    return Lines(
        _whole(transaction=transaction, hash=Value.TEXT, **place, item=item) if item else None,
        Record(own.fields | areas, own.required),
    )


def _whole(**fields: Shape) -> Record:
    return Record(fields, tuple(fields))


def _texts(*keys: str) -> dict[str, Shape]:
    return dict.fromkeys(keys, Value.TEXT_OR_NULL)


def _loop(children: Iterable[Node]) -> Record:
    """Nothing in it is required, since what is missing is only a warning. Items and ancestors are cut out."""
    own = [(node.key, _entry(node)) for node in children if node.level is None and not _is_structure(node)]
    return _record([*own, (UNMAPPED, Array(Value.FLAT_SEGMENT))])


def _is_structure(node: Node) -> bool:
    assert node.parent is not None
    keeps_its_hl = node.segment.id == "HL" and node.position == 0 and node.depth and is_any_other_level(node.parent)
    return not node.children and node.segment.id in STRUCTURAL and not keeps_its_hl


def _entry(node: Node) -> Shape:
    one = _loop(node.children) if node.children else replace(_elements(node.segment.elements), segment=node.segment.id)
    return Array(one) if node.repeats else one


def _elements(elements: Sequence[Element]) -> Record:
    record = _record([*((each.key, _element(each)) for each in elements), (UNMAPPED, Value.UNMAPPED_ELEMENTS)])
    numbers = (each.position for each in elements if _BY_TYPE.get(each.type) in (Value.INTEGER, Value.DECIMAL))
    return replace(record, numbers=frozenset(numbers))


def _element(element: Element) -> Shape:
    one = _elements(element.components) if element.components else _BY_TYPE.get(element.type, Value.TEXT)
    return Array(one) if element.repeats else one


def _record(fields: Iterable[tuple[str, Shape]]) -> Record:
    found: dict[str, Shape] = {}
    for key, shape in fields:
        found[key] = _merged(found[key], shape) if key in found else shape
    return Record(found)


def _merged(one: Shape, other: Shape) -> Shape:
    match one, other:
        case _ if one == other:
            return one
        case Record(), Record():
            fields = _record([*one.fields.items(), *other.fields.items()]).fields
            return replace(one, fields=fields, numbers=one.numbers | other.numbers)
        case Array(), Array():
            return Array(_merged(one.of, other.of))
        case (Value.INTEGER, Value.DECIMAL) | (Value.DECIMAL, Value.INTEGER):
            return Value.DECIMAL
        case Either(), _:
            return one if other in one.choices else Either((*one.choices, other))
    return Either((one, other))
