"""Finding the guide for a transaction set and release."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bytesaw.document import Document, ReadFile, read_text
from bytesaw.errors import UsageError
from bytesaw.x12.guides.extending import Extension, extend, extension_in
from bytesaw.x12.guides.model import Guide, release_number
from bytesaw.x12.guides.pyx12 import health_care
from bytesaw.x12.guides.pyx12.health_care import Recipe
from bytesaw.x12.guides.yaml.dictionary import BUILT_IN
from bytesaw.x12.guides.yaml.reading import GuideFile, guide_in, read_yaml

Known = TypeVar("Known", Guide, Recipe)

NICKNAMES = {
    "837P": "837-005010X222A1",
    "837I": "837-005010X223A2",
    "837D": "837-005010X224A2",
    "277CA": "277-005010X214",
}
_RELEASE = "005010"  # for a name that gives none
_BUILT_IN_NAME = re.compile(r"\d{3}[A-Za-z]*(-\w+)?")
_BASE_FOLLOWS = "\0"  # between a guide's text and that of the file that it extends. No YAML or JSON can hold it.
_MOST_BASES = 10


class Listed(Struct, frozen=True):
    id: str
    transaction_set: str
    release: str
    name: str
    fragment_on: str | None


def load(read: ReadFile, path: str, extended_by: tuple[str, ...] = ()) -> str:
    """A guide file's text, then that of each file that it extends, so that `parse` needs no file."""
    text = read_text(read, path)
    document = _yaml(text, path)
    if document and (file := extension_in(document)) and not _BUILT_IN_NAME.fullmatch(file.extends):
        base, chain = _base_path(path, file), (*extended_by, posixpath.normpath(path))
        place = document.at("extends")
        if base in chain:
            raise place.error(f"{base} would extend itself.")
        if len(chain) > _MOST_BASES:
            raise place.error(f"guides extend one another more than the limit of {_MOST_BASES} times.")
        with place.blamed():
            read_text(read, base)  # a missing file is this line's mistake, but what is in the file is not
        text += _BASE_FOLLOWS + load(read, base, chain)
    return text


@lru_cache(maxsize=64)
def parse(text: str, name: str) -> list[Guide]:
    """The guides in a file, one for each of its releases."""
    own, _, base_text = text.partition(_BASE_FOLLOWS)
    document = _yaml(own, name)
    if document is None:
        from bytesaw.x12.guides.stedi.reading import read_stedi  # slow to import

        return read_stedi(text, name, find)
    file = extension_in(document)
    if file is None:
        return read_yaml(document)
    with document.at("extends").blamed():
        built = [] if base_text else _built_in_bases(file.extends)
    bases = built or parse(base_text, _base_path(name, file))
    if file.releases:
        bases = [replace(chosen(bases, release), release=release) for release in file.releases]
    return [extend(base, file, document) for base in bases]


@lru_cache(maxsize=1)  # `parse` follows `load`
def _yaml(text: str, name: str) -> Document | None:
    from bytesaw.x12.guides.stedi.reading import is_stedi  # slow to import

    return None if is_stedi(text) else Document.parse(text, name)


def _base_path(path: str, file: Extension) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), file.extends))


def _built_in_bases(name: str) -> list[Guide]:
    if guides := _written(name) or list(filter(None, [named(name)])):
        return guides
    raise UsageError(f"there is no built-in guide `{name}`. `bytesaw guides` lists them.")


def named(name: str) -> Guide | None:
    """The built-in guide for an id, or for a short name such as 846, 846-4010 or 837P."""
    guide_id = NICKNAMES.get(name.upper(), name.upper())
    short = re.fullmatch(r"(\d{3})(?:-(\d{4,6}(?:X\w+)?))?", guide_id)
    return by_id(guide_id) or (find(short[1], short[2] or _RELEASE) if short else None)


def taking(guides: list[Guide], release: str) -> list[Guide]:
    """Those of a user's guides that may read this release. One for a convention takes no other convention."""
    convention = convention_of(release)
    if convention is None:
        return guides
    own = [guide for guide in guides if convention_of(guide.release) == convention]
    return own or [guide for guide in guides if convention_of(guide.release) is None]


def chosen(guides: list[Guide], release: str) -> Guide:
    """The best of one file's guides for a release."""
    guide = nearest(taking(guides, release) or guides, release)
    assert guide is not None
    return guide


def find(transaction_set: str, release: str) -> Guide | None:
    """The built-in guide for the implementation convention, or else the nearest that is for the set as a whole."""
    recipes = _recipes(transaction_set)
    if convention := convention_of(release):
        for recipe in recipes:
            if convention in (convention_of(recipe.release), *recipe.also.split()):
                return health_care.guide(recipe, borrowed=convention != convention_of(recipe.release))
    general = nearest((recipe for recipe in recipes if recipe.general), release)
    if general is None:
        closest = min(_releases(transaction_set), key=partial(_distance, release), default=None)
        return _guide(transaction_set, closest) if closest else None
    other_release = release_number(general.release) != release_number(release)
    return health_care.guide(general, borrowed=other_release or bool(convention and convention_of(general.release)))


def nearest(guides: Iterable[Known], release: str) -> Known | None:
    return min(guides, key=lambda guide: _distance(release, guide.release), default=None)


def _distance(release: str, other: str) -> int:
    return abs(release_number(other) - release_number(release))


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
    return _guide(transaction_set, release) if release in _releases(transaction_set) else None


def id_of(guide: Guide | Recipe) -> str:
    return f"{guide.transaction_set}-{guide.release}"


def convention_of(release: str) -> str | None:
    """X222 for 005010X222A1: errata keep the structure."""
    found = re.search(r"X\d{3}", release.upper())
    return found[0] if found else None


def _recipes(transaction_set: str) -> list[Recipe]:
    return [recipe for recipe in health_care.RECIPES if recipe.transaction_set == transaction_set]


@cache
def _written_sets() -> frozenset[str]:
    return frozenset(file.name[:3] for file in BUILT_IN.iterdir() if re.fullmatch(r"\d{3}\.yaml", file.name))


def _written(transaction_set: str) -> list[Guide]:
    return [_guide(transaction_set, release) for release in _releases(transaction_set)]


def _releases(transaction_set: str) -> list[str]:
    return _read(transaction_set)[1].releases if transaction_set in _written_sets() else []


@cache
def _guide(transaction_set: str, release: str) -> Guide:
    return guide_in(*_read(transaction_set), release)


@cache
def _read(transaction_set: str) -> tuple[Document, GuideFile]:
    name = f"{transaction_set}.yaml"
    document = Document.parse((BUILT_IN / name).read_text("utf-8"), name)
    return document, document.convert(GuideFile)
