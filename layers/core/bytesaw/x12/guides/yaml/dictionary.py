"""Segment definitions: the shared dictionary, and what a guide lays over it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from bytesaw.document import Document
from bytesaw.errors import UsageError
from bytesaw.x12.guides.model import COMPOSITE, TYPES, Element, release_number, slug

BUILT_IN = Path(__file__).with_name("builtin")
EXACT = "="  # before an element's name, makes that its key as it stands

Position = Annotated[str, Meta(pattern=r"^(0?[1-9]|[1-9][0-9])$")]


class Definition(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A segment or a composite. An element is `<type> <name>`, a composite's id, or a composite in place."""

    name: str | None = None
    required: list[Position] | None = None
    repeats: list[Position] | None = None
    elements: dict[Position, "str | Definition"] = {}

    def under(self, other: "Definition") -> "Definition":
        return Definition(
            other.name or self.name,
            self.required if other.required is None else other.required,
            self.repeats if other.repeats is None else other.repeats,
            {position.zfill(2): value for position, value in (self.elements | other.elements).items()},
        )


class Definitions(Struct, frozen=True, forbid_unknown_fields=True):
    segments: dict[str, Definition] = {}
    composites: dict[str, Definition] = {}


class _File(Definitions, frozen=True):
    version: Literal[1] = 1
    releases: dict[str, Definitions] = {}


@dataclass(frozen=True)
class Dictionary:
    """Layers of definitions, each one over those before it."""

    layers: tuple[Definitions, ...]

    def segment(self, segment_id: str) -> Definition | None:
        return _merged([layer.segments.get(segment_id) for layer in self.layers])

    def elements(self, definition: Definition, inside_composite: bool = False) -> tuple[Element, ...]:
        required = {int(position) for position in definition.required or ()}
        repeats = {int(position) for position in definition.repeats or ()}
        elements: list[Element] = []
        for position, value in sorted((int(position), value) for position, value in definition.elements.items()):
            kind, name, components = self._element(value, inside_composite)
            key = name.removeprefix(EXACT) if name.startswith(EXACT) else f"{slug(name)}_{position:02}"
            if not key or key.startswith("x-") or any(key == element.key for element in elements):
                raise UsageError(f"`{name}` must give a key of its own, which does not start with `x-`.")
            elements.append(Element(position, key, kind, position in required, position in repeats, components))
        return tuple(elements)

    def _element(self, value: str | Definition, inside_composite: bool) -> tuple[str, str, tuple[Element, ...]]:
        if isinstance(value, str):
            kind, _, name = value.partition(" ")
            if kind in TYPES and name:
                return kind, name, ()
            composite = _merged([layer.composites.get(kind) for layer in self.layers])
            if composite is None:
                raise UsageError(f"`{value}` must be a type ({', '.join(TYPES)}) and a name, or a composite's id.")
            value = composite.under(Definition(name or None))
        if inside_composite or not value.name:
            raise UsageError("a composite needs a name, and cannot hold another composite.")
        return COMPOSITE, value.name, self.elements(value, inside_composite=True)


def for_release(release: str, own: Definitions) -> Dictionary:
    shared = _shared()
    later = [changes for since, changes in shared.releases.items() if release_number(since) <= release_number(release)]
    return Dictionary((shared, *later, own))


@cache
def _shared() -> _File:
    return Document.parse((BUILT_IN / "dictionary.yaml").read_bytes(), "dictionary.yaml").convert(_File)


def _merged(definitions: list[Definition | None]) -> Definition | None:
    result = None
    for definition in filter(None, definitions):
        result = (result or Definition()).under(definition)
    return result
