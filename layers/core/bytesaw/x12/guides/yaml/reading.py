"""bytesaw's own guide format, which docs/guides.md describes."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from bytesaw import limits
from bytesaw.document import Document
from bytesaw.x12 import SEGMENT_ID
from bytesaw.x12.guides import balances
from bytesaw.x12.guides.model import (
    NOT_ST_TO_SE,
    TOO_DEEP,
    TOO_MANY_NODES,
    Area,
    Balance,
    Condition,
    Element,
    Guide,
    Loop,
    Segment,
    is_st_to_se,
    release_number,
    shared_key,
    slug,
)
from bytesaw.x12.guides.yaml import dictionary
from bytesaw.x12.guides.yaml.dictionary import Definition, Definitions, Dictionary

AREAS = ("heading", "detail", "summary")

Key = Annotated[str, Meta(pattern=r"^(?!x-).")]


class Entry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A segment, or a loop with what it `contains`."""

    segment: Annotated[str, Meta(pattern=f"^{SEGMENT_ID}$")] | None = None
    loop: str | None = None
    name: str | None = None
    key: Key | None = None
    max: Annotated[str, Meta(pattern=r"^([1-9][0-9]*|many)$")] = "1"
    required: bool = False
    unused: bool = False
    numbered: bool = False
    balances: list[str] | None = None
    only: str | None = None
    when: dict[Annotated[str, Meta(pattern=r"^(0?[1-9]|[1-9][0-9])(-[0-9]{1,2})?$")], str | list[str]] = {}
    define: Definition | None = None
    contains: list["Entry | list[Entry]"] = []


Entries = list[Entry | list[Entry]]  # a list among entries is spliced in, so that an alias can stand for several


class GuideFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    version: Literal[1]
    transaction_set: str
    name: str = ""
    releases: Annotated[list[str], Meta(min_length=1)]
    fragment_on: str | None = None
    balances: list[str] | None = None
    heading: Entries
    detail: Entries = []
    summary: Entries = []
    segments: dict[str, Definition] = {}
    composites: dict[str, Definition] = {}


def read_yaml(document: Document) -> list[Guide]:
    """A guide for each of the file's releases."""
    file = document.convert(GuideFile)
    return [guide_in(document, file, release) for release in file.releases]


def guide_in(document: Document, file: GuideFile, release: str) -> Guide:
    definitions = dictionary.for_release(release, Definitions(file.segments, file.composites))
    reader = EntryReader(file.transaction_set, release, definitions, iter(range(limits.GUIDE_NODES)))
    areas = [Area(key, reader.entries(getattr(file, key), document.at(key), 0)) for key in AREAS]
    if not is_st_to_se(areas):
        raise document.at("heading").error(NOT_ST_TO_SE)
    used = tuple(area for area in areas if area.entries)
    totals = reader.balances(file.balances, "ST", document)
    return Guide(file.transaction_set, release, file.name, used, file.fragment_on, totals)


class EntryReader(Struct, frozen=True):
    transaction_set: str
    release: str
    dictionary: Dictionary
    budget: Iterator[int]
    segments: dict[object, Segment] = {}  # by YAML node, which aliases share
    elements: dict[str, tuple[Element, ...]] = {}  # by segment id, of those that come from the dictionary

    def entries(self, entries: Entries, document: Document, depth: int) -> tuple[Segment | Loop, ...]:
        if depth > limits.LOOP_DEPTH:
            raise document.error(TOO_DEEP)
        result = tuple(
            self._entry(entry, place, depth)
            for entry, place in _spliced(entries, document)
            if entry.only is None or release_number(entry.only) == release_number(self.release)
        )
        if (key := shared_key(result)) is not None:
            raise document.error(f"two entries here would share the key `{key}`. Give one a `name` or a `key`.")
        return result

    def _entry(self, entry: Entry, document: Document, depth: int) -> Segment | Loop:
        if next(self.budget, None) is None:
            raise document.error(TOO_MANY_NODES)
        if entry.segment and not entry.loop and not entry.contains:
            if document.node is None or document.node not in self.segments:
                self.segments[document.node] = self._segment(entry.segment, entry, document)
            return self.segments[document.node]
        if entry.segment or not entry.loop:
            raise document.error("an entry is either a `segment`, or a `loop` with what it `contains`.")
        if entry.when or entry.define:
            raise document.error("`when` and `define` belong on the loop's first segment.")
        first, *rest = self.entries(entry.contains, document.at("contains"), depth + 1) or [None]
        if not isinstance(first, Segment):
            raise document.error("a loop `contains` first the segment that opens it.")
        key = f"{slug(entry.name)}_{first.id}_loop" if entry.name else f"{first.key}_loop"
        inner = tuple(filter(None, rest))
        return Loop(
            entry.loop,
            entry.key or key,
            first,
            inner,
            entry.required,
            entry.max != "1",
            entry.numbered,
            used=not entry.unused,
            limit=limit_of(entry.max),
            balances=self.balances(entry.balances, first.id, document),
        )

    def balances(self, stated: list[str] | None, opener: str, document: Document) -> tuple[Balance, ...]:
        if stated is None:
            return balances.standard(self.transaction_set, opener)
        with document.at("balances").blamed():
            return tuple(map(balances.parse, stated))

    def _segment(self, segment_id: str, entry: Entry, document: Document) -> Segment:
        if entry.balances or entry.numbered:
            raise document.error("`balances` and `numbered` belong on a loop.")
        definition = entry.define or self.dictionary.segment(segment_id)
        if definition is None:
            raise document.error(f"{segment_id} is not in the dictionary. Define it under `segments`.")
        known = {} if entry.define else self.elements
        if (elements := known.get(segment_id)) is None:
            with document.blamed():
                elements = known[segment_id] = self.dictionary.elements(definition)
        key = entry.key or f"{slug(entry.name or definition.name or 'segment')}_{segment_id}"
        when = tuple(condition_at(place, codes) for place, codes in entry.when.items())
        return Segment(
            segment_id,
            key,
            elements,
            entry.required,
            entry.max != "1",
            when,
            used=not entry.unused,
            limit=limit_of(entry.max),
            syntax=definition.syntax_rules(),
        )


def limit_of(most: str) -> int:
    """From an entry's `max`."""
    return 0 if most in ("1", "many") else int(most)


def _spliced(entries: Entries, document: Document) -> Iterator[tuple[Entry, Document]]:
    for index, entry in enumerate(entries):
        if isinstance(entry, Entry):
            yield entry, document.at(index)
        else:
            yield from ((each, document.at(index, inner)) for inner, each in enumerate(entry))


def condition_at(place: str, codes: str | list[str]) -> Condition:
    element, _, component = place.partition("-")
    return Condition(int(element), int(component or 0), frozenset([codes] if isinstance(codes, str) else codes))
