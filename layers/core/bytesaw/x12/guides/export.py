"""A guide as YAML in bytesaw's own format. Reading that back gives an equal guide."""

from collections import defaultdict
from typing import Any

import yaml

from bytesaw.x12.guides import balances
from bytesaw.x12.guides.model import (
    COMPOSITE,
    Balance,
    Condition,
    Element,
    ElementRules,
    Guide,
    Loop,
    Segment,
    SyntaxRule,
    slug,
)
from bytesaw.x12.guides.yaml import dictionary
from bytesaw.x12.guides.yaml.dictionary import EXACT, Definition, Definitions

_SMALL_WORDS = frozenset({"a", "and", "by", "for", "in", "of", "on", "or", "the", "to"})
_NOT_TEXT = frozenset({"", "true", "false", "on", "off", "yes", "no"})  # unless they are quoted
_BLOCKS = frozenset({"elements", "define"})
_RULES = ("unused", "lengths", "codes", "code_sets", "max_repeats", "syntax")
_INLINE = frozenset({"when", "lengths", "code_sets", "max_repeats"})


def as_yaml(guide: Guide) -> str:
    shared = _shared(guide)
    file = {
        "version": "1",
        "transaction_set": guide.transaction_set,
        "name": guide.name,
        "releases": [guide.release],
        "fragment_on": guide.fragment_on,
        "balances": _balances(guide.balances, guide.transaction_set, "ST"),
        **{area.key: [_entry(entry, shared, guide.transaction_set) for entry in area.entries] for area in guide.areas},
        "segments": {segment_id: _written(definition) for segment_id, definition in sorted(shared.items())},
    }
    text: str = yaml.serialize(_node(_given(file), ""), Dumper=yaml.BaseDumper, allow_unicode=True, width=120)
    return text


def _shared(guide: Guide) -> dict[str, Definition]:
    """The segments that can be defined once: the same everywhere, and with nothing to gain from the dictionary."""
    uses = defaultdict(list)
    for segment in guide.segments():
        uses[segment.id].append(segment)
    definitions = {
        segment_id: _definition(_name(same[0].key, f"_{segment_id}"), same[0].elements, same[0].syntax)
        for segment_id, same in uses.items()
        if len({(segment.elements, segment.syntax) for segment in same}) == 1
    }
    merged = dictionary.for_release(guide.release, Definitions(definitions))
    return {
        segment_id: definition
        for segment_id, definition in definitions.items()
        if merged.elements(merged.segment(segment_id) or definition) == uses[segment_id][0].elements
    }


def _entry(entry: Segment | Loop, shared: dict[str, Definition], transaction_set: str) -> dict[str, Any]:
    use = {"max": entry.repeats and str(entry.limit or "many"), "required": entry.required, "unused": not entry.used}
    if isinstance(entry, Loop):
        naming = {} if entry.key == f"{entry.first.key}_loop" else _naming(entry.key, f"_{entry.first.id}_loop")
        contains = [_entry(inner, shared, transaction_set) for inner in (entry.first, *entry.rest)]
        rules = {"numbered": entry.numbered, "balances": _balances(entry.balances, transaction_set, entry.first.id)}
        return _given({"loop": entry.id, **naming, **use, **rules, "contains": contains})
    when = {_place(condition): sorted(condition.codes) for condition in entry.when}
    result = _given({"segment": entry.id, **_naming(entry.key, f"_{entry.id}"), **use, "when": when})
    if entry.id not in shared:
        result["define"] = _written(_definition(None, entry.elements, entry.syntax), in_place=True)
    elif result.get("name") == shared[entry.id].name:
        result.pop("name", None)
    return result


class _Stated(list[str]):
    """A list that is written even when it is empty."""

    def __bool__(self) -> bool:
        return True


def _balances(own: tuple[Balance, ...], transaction_set: str, opener: str) -> list[str]:
    """Left out, they would be the standard's."""
    texts = [balances.written(balance) for balance in own]
    return _Stated(texts) if balances.standard(transaction_set, opener) else texts


def _definition(name: str | None, elements: tuple[Element, ...], syntax: tuple[SyntaxRule, ...]) -> Definition:
    def positions(flag: str) -> list[str]:
        return [f"{element.position:02}" for element in elements if getattr(element, flag)]

    written = {f"{element.position:02}": _element(element) for element in elements}
    rules = {f"{element.position:02}": element.rules for element in elements}
    return Definition(
        name,
        positions("required"),
        positions("repeats"),
        written,
        unused=[position for position, each in rules.items() if not each.used],
        lengths={position: _lengths(each) for position, each in rules.items() if each.shortest or each.longest},
        codes={position: sorted(each.codes) for position, each in rules.items() if each.codes},
        code_sets={position: each.code_set for position, each in rules.items() if each.code_set},
        max_repeats={position: str(each.limit) for position, each in rules.items() if each.limit},
        syntax=[str(rule) for rule in syntax],
    )


def _lengths(rules: ElementRules) -> str:
    return str(rules.shortest) if rules.shortest == rules.longest else f"{rules.shortest}-{rules.longest or ''}"


def _element(element: Element) -> str | Definition:
    name = _name(element.key, f"_{element.position:02}") or EXACT + element.key
    if element.type == COMPOSITE:
        return _definition(name, element.components, element.rules.syntax)
    return f"{element.type} {name}"


def _written(definition: Definition, in_place: bool = False) -> dict[str, Any]:
    elements = {
        position: value if isinstance(value, str) else _written(value, in_place=True)
        for position, value in definition.elements.items()
    }
    lists = {"required": definition.required, "repeats": definition.repeats}
    rules = _given({name: getattr(definition, name) for name in _RULES})
    # Under `segments`, a list that is left out would be the dictionary's.
    return {
        **_given({"name": definition.name}),
        **(_given(lists) if in_place else lists),
        "elements": elements,
        **rules,
    }


def _name(key: str, suffix: str) -> str | None:
    """A name from which the reader would make this key, if there is one."""
    stem = key.removesuffix(suffix)
    if not stem or stem == key or slug(stem) != stem:
        return None
    words = [word if word in _SMALL_WORDS else "ID" if word == "id" else word.capitalize() for word in stem.split("_")]
    return " ".join(words)


def _naming(key: str, suffix: str) -> dict[str, str]:
    name = _name(key, suffix)
    return {"name": name} if name else {"key": key}


def _place(condition: Condition) -> str:
    return f"{condition.element:02}" + (f"-{condition.component:02}" if condition.component else "")


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _node(value: Any, key: str) -> yaml.Node:
    """Built by hand, as a dumper would put quotes around every 01 and 004010."""
    if isinstance(value, dict):
        pairs = [(_node(name, ""), _node(inner, name)) for name, inner in value.items()]
        inline = key in _INLINE or ("segment" in value and not _BLOCKS & value.keys())
        return yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=inline)
    if isinstance(value, list):
        inline = all(isinstance(inner, str) for inner in value)
        return yaml.SequenceNode("tag:yaml.org,2002:seq", [_node(inner, "") for inner in value], flow_style=inline)
    text = "true" if value is True else value
    return yaml.ScalarNode("tag:yaml.org,2002:str", text, style="'" if value in _NOT_TEXT else None)
