"""Segment definitions: the shared dictionary, and what a guide lays over it."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

from msgspec import Meta, Struct

from bytesaw.document import Document
from bytesaw.errors import UsageError
from bytesaw.x12.guides.model import (
    CODE_SETS,
    COMPOSITE,
    NO_RULES,
    SYNTAX_RULE,
    TYPES,
    Element,
    ElementRules,
    SyntaxRule,
    release_number,
    slug,
    syntax_rule,
)

BUILT_IN = Path(__file__).with_name("builtin")
EXACT = "="  # before an element's name, makes that its key as it stands

Position = Annotated[str, Meta(pattern=r"^(0?[1-9]|[1-9][0-9])$")]
Count = Annotated[str, Meta(pattern=r"^[1-9][0-9]{0,8}$")]
Lengths = Annotated[str, Meta(pattern=r"^[0-9]{1,15}(-([1-9][0-9]{0,14})?)?$")]  # 2, 1-35 or 2-
SyntaxText = Annotated[str, Meta(pattern=f"^{SYNTAX_RULE}$")]
T = TypeVar("T")


class Definition(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A segment or a composite. An element is `<type> <name>`, a composite's id, or a composite in place."""

    name: str | None = None
    required: list[Position] | None = None
    repeats: list[Position] | None = None
    elements: dict[Position, "str | Definition"] = {}
    unused: list[Position] | None = None
    lengths: dict[Position, Lengths] = {}
    codes: dict[Position, list[str]] = {}
    code_sets: dict[Position, str] = {}
    max_repeats: dict[Position, Count] = {}
    syntax: list[SyntaxText] | None = None

    def under(self, other: "Definition") -> "Definition":
        return Definition(
            other.name or self.name,
            self.required if other.required is None else other.required,
            self.repeats if other.repeats is None else other.repeats,
            _overlaid(self.elements, other.elements),
            self.unused if other.unused is None else other.unused,
            _overlaid(self.lengths, other.lengths),
            _overlaid(self.codes, other.codes),
            _overlaid(self.code_sets, other.code_sets),
            _overlaid(self.max_repeats, other.max_repeats),
            self.syntax if other.syntax is None else other.syntax,
        )

    def syntax_rules(self) -> tuple[SyntaxRule, ...]:
        return tuple(map(syntax_rule, self.syntax or ()))

    def element_rules(self) -> dict[int, ElementRules]:
        """By position, for the elements that have any."""
        unused = {int(position) for position in self.unused or ()}
        lengths, codes = _numbered(self.lengths), _numbered(self.codes)
        code_sets, limits = _numbered(self.code_sets), _numbered(self.max_repeats)
        for name in sorted(set(code_sets.values()) - set(CODE_SETS)):
            raise UsageError(f"`{name}` is not a code set. Those are: {', '.join(CODE_SETS)}.")
        positions = {*unused, *lengths, *codes, *code_sets, *limits}
        for position in sorted(positions - _numbered(self.elements).keys()):
            raise UsageError(f"a rule names the element {position:02}, which is not among the `elements`.")
        return {
            position: ElementRules(
                position not in unused,
                *_lengths(lengths.get(position, "0")),
                frozenset(codes.get(position, ())),
                code_sets.get(position, ""),
                int(limits.get(position, 0)),
            )
            for position in positions
        }


def _overlaid(under: dict[str, T], over: dict[str, T]) -> dict[str, T]:
    return {position.zfill(2): value for position, value in (*under.items(), *over.items())}


def _numbered(values: dict[str, T]) -> dict[int, T]:
    return {int(position): value for position, value in values.items()}


def _lengths(text: str) -> tuple[int, int]:
    first, dash, last = text.partition("-")
    shortest, longest = int(first), int(last or 0) if dash else int(first)
    if 0 < longest < shortest:
        raise UsageError(f"the lengths `{text}` must give the least first.")
    return shortest, longest


class Definitions(NamedTuple):
    segments: Mapping[str, Definition] = {}
    composites: Mapping[str, Definition] = {}


class _Section(Mapping[str, Definition]):
    """Definitions in dictionary.yaml. Each is parsed when it is asked for, since a guide needs few of them."""

    def __init__(self, text: str) -> None:
        self._texts = _blocks(text)

    def __getitem__(self, key: str) -> Definition:
        return _parsed(self._texts[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)


class Dictionary(Struct, frozen=True):
    """Layers of definitions, each one over those before it."""

    layers: tuple[Definitions, ...]

    def segment(self, segment_id: str) -> Definition | None:
        return _merged([layer.segments.get(segment_id) for layer in self.layers])

    def elements(self, definition: Definition, inside_composite: bool = False) -> tuple[Element, ...]:
        required = {int(position) for position in definition.required or ()}
        repeats = {int(position) for position in definition.repeats or ()}
        stated = definition.element_rules()
        elements: list[Element] = []
        for position, value in sorted((int(position), value) for position, value in definition.elements.items()):
            kind, name, components, syntax = self._element(value, inside_composite)
            rules = stated.get(position, NO_RULES)
            rules = rules._replace(syntax=syntax) if syntax else rules
            key = name.removeprefix(EXACT) if name.startswith(EXACT) else f"{slug(name)}_{position:02}"
            if not key or key.startswith("x-") or any(key == element.key for element in elements):
                raise UsageError(f"`{name}` must give a key of its own, which does not start with `x-`.")
            elements.append(Element(position, key, kind, position in required, position in repeats, components, rules))
        return tuple(elements)

    def _element(
        self, value: str | Definition, inside_composite: bool
    ) -> tuple[str, str, tuple[Element, ...], tuple[SyntaxRule, ...]]:
        if isinstance(value, str):
            kind, _, name = value.partition(" ")
            if kind in TYPES and name:
                return kind, name, (), ()
            composite = _merged([layer.composites.get(kind) for layer in self.layers])
            if composite is None:
                raise UsageError(f"`{value}` must be a type ({', '.join(TYPES)}) and a name, or a composite's id.")
            value = composite.under(Definition(name or None))
        if inside_composite or not value.name:
            raise UsageError("a composite needs a name, and cannot hold another composite.")
        return COMPOSITE, value.name, self.elements(value, inside_composite=True), value.syntax_rules()


def for_release(release: str, own: Definitions) -> Dictionary:
    layers = [layer for since, layer in _shared().items() if since <= release_number(release)]
    return Dictionary((*layers, own))


@cache
def _shared() -> dict[int, Definitions]:
    """The layers of dictionary.yaml, by the release from which each holds."""
    file = _blocks((BUILT_IN / "dictionary.yaml").read_text("utf-8"))
    later = {release_number(since): _blocks(text) for since, text in _blocks(file["releases"]).items()}
    return {
        since: Definitions(_Section(layer["segments"]), _Section(layer["composites"]))
        for since, layer in ({0: file} | later).items()
    }


def _blocks(text: str) -> dict[str, str]:
    """The text under each outermost key of a YAML mapping in block style."""
    indent = " " * (len(text) - len(text.lstrip(" ")))
    _, *parts = re.split(rf"\n{indent}(\w+):(?=\n)", "\n" + text)
    return {key: body.lstrip("\n") for key, body in zip(parts[::2], parts[1::2], strict=True)}


@cache
def _parsed(text: str) -> Definition:
    return Document.parse(text, "dictionary.yaml").convert(Definition)


def _merged(definitions: list[Definition | None]) -> Definition | None:
    result = None
    for definition in filter(None, definitions):
        result = (result or Definition()).under(definition)
    return result
