"""Finding the guide for a transaction set and release."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeVar

from bytesaw.document import Document
from bytesaw.x12.guides.model import Guide, release_number
from bytesaw.x12.guides.pyx12 import health_care
from bytesaw.x12.guides.pyx12.health_care import Recipe
from bytesaw.x12.guides.yaml.dictionary import BUILT_IN
from bytesaw.x12.guides.yaml.reading import read_yaml

Known = TypeVar("Known", Guide, Recipe)


@dataclass(frozen=True)
class Listed:
    id: str
    transaction_set: str
    release: str
    name: str
    fragment_on: str | None


@lru_cache(maxsize=64)
def parse(text: str, name: str) -> list[Guide]:
    """The guides in a file, one for each of its releases."""
    from bytesaw.x12.guides.stedi.reading import (
        is_stedi,  # slow to import
        read_stedi,  # slow to import
    )

    if is_stedi(text):
        return read_stedi(text, name, find)
    return read_yaml(Document.parse(text, name))


def find(transaction_set: str, release: str) -> Guide | None:
    """The built-in guide for the implementation convention, or else the nearest that is for the set as a whole."""
    recipes = _recipes(transaction_set)
    if convention := _convention(release):
        for recipe in recipes:
            if convention in (_convention(recipe.release), *recipe.also.split()):
                return health_care.guide(recipe)
    general = nearest((recipe for recipe in recipes if recipe.general), release)
    return health_care.guide(general) if general else nearest(_written(transaction_set), release)


def nearest(guides: Iterable[Known], release: str) -> Known | None:
    wanted = release_number(release)
    return min(guides, key=lambda guide: abs(release_number(guide.release) - wanted), default=None)


def built_in(transaction_set: str) -> Iterator[Guide]:
    """All of a set's guides, each loaded only when it is reached."""
    yield from _written(transaction_set)
    yield from map(health_care.guide, _recipes(transaction_set))


def listing() -> list[Listed]:
    known: list[Guide | Recipe] = [guide for each in _written_sets() for guide in _written(each)]
    listed = [
        Listed(id_of(each), each.transaction_set, each.release, each.name, each.fragment_on)
        for each in (*known, *health_care.RECIPES)
    ]
    return sorted(listed, key=lambda each: each.id)


def by_id(guide_id: str) -> Guide | None:
    transaction_set, _, release = guide_id.upper().partition("-")
    for recipe in _recipes(transaction_set):
        if recipe.release == release:
            return health_care.guide(recipe)
    return next((guide for guide in _written(transaction_set) if guide.release == release), None)


def id_of(guide: Guide | Recipe) -> str:
    return f"{guide.transaction_set}-{guide.release}"


def _convention(release: str) -> str | None:
    """X222 for 005010X222A1: errata keep the structure."""
    found = re.search(r"X\d{3}", release.upper())
    return found[0] if found else None


def _recipes(transaction_set: str) -> list[Recipe]:
    return [recipe for recipe in health_care.RECIPES if recipe.transaction_set == transaction_set]


@cache
def _written_sets() -> frozenset[str]:
    return frozenset(file.name[:3] for file in BUILT_IN.iterdir() if re.fullmatch(r"\d{3}\.yaml", file.name))


def _written(transaction_set: str) -> list[Guide]:
    return _read(f"{transaction_set}.yaml") if transaction_set in _written_sets() else []


@cache
def _read(name: str) -> list[Guide]:
    return read_yaml(Document.parse((BUILT_IN / name).read_text("utf-8"), name))
