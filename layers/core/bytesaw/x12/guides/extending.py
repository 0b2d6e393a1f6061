"""A guide that `extends` another, as docs/guides.md describes. Whatever no change names stays, rules and all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from bytesaw import limits
from bytesaw.document import Document, suggestion
from bytesaw.errors import UsageError
from bytesaw.x12.guides.model import (
    COMPOSITE,
    NOT_ST_TO_SE,
    Area,
    Element,
    Guide,
    Loop,
    Segment,
    SyntaxRule,
    is_st_to_se,
    shared_key,
    syntax_rule,
)
from bytesaw.x12.guides.outline import Outline
from bytesaw.x12.guides.yaml import dictionary
from bytesaw.x12.guides.yaml.dictionary import Definition, Definitions, Dictionary, Lengths, SyntaxText
from bytesaw.x12.guides.yaml.reading import Entries, EntryReader, Key, condition_at, limit_of

Entry = Segment | Loop
Trail = tuple[Area | Entry, ...]  # an area, then the entries down to one
Place = Annotated[str, Meta(pattern=r"^(0?[1-9]|[1-9][0-9])(-(0?[1-9]|[1-9][0-9]))?$")]  # 03, or 03-01
Changed = TypeVar("Changed", Segment, Loop)

_SHOWN = 12


class ElementChange(Struct, frozen=True, forbid_unknown_fields=True):
    remove: bool = False
    define: str | Definition | None = None
    required: bool | None = None
    unused: bool | None = None
    length: Lengths | None = None
    codes: list[str] | None = None
    add_codes: list[str] = []


class Change(Struct, frozen=True, forbid_unknown_fields=True):
    segment: str | None = None
    loop: str | None = None
    remove: bool = False
    add_before: Entries = []
    add_after: Entries = []
    key: Key | None = None
    max: Annotated[str, Meta(pattern=r"^([1-9][0-9]{0,8}|many)$")] | None = None
    required: bool | None = None
    unused: bool | None = None
    balances: list[str] | None = None
    when: dict[Place, str | list[str]] | None = None
    syntax: list[SyntaxText] | None = None
    elements: dict[Place, ElementChange] = {}


class Extension(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: Literal[1]
    extends: Annotated[str, Meta(min_length=1)]
    name: str | None = None
    releases: list[str] = []
    fragment_on: str | None = None
    balances: list[str] | None = None
    changes: list[Change] = []
    segments: dict[str, Definition] = {}
    composites: dict[str, Definition] = {}


def extension_in(document: Document) -> Extension | None:
    return document.convert(Extension) if isinstance(document.value, dict) and "extends" in document.value else None


def extend(base: Guide, file: Extension, document: Document) -> Guide:
    definitions = dictionary.for_release(base.release, Definitions(file.segments, file.composites))
    reader = EntryReader(base.transaction_set, base.release, definitions, iter(range(limits.GUIDE_NODES)))
    guide = replace(base, name=file.name or base.name, fragment_on=file.fragment_on or base.fragment_on)
    if file.balances is not None:
        guide = replace(guide, balances=reader.balances(file.balances, "ST", document))
    for index, change in enumerate(file.changes):
        place = document.at("changes", index)
        with place.blamed():
            guide = _Edit(change, place, reader).apply(guide)
    for segment_id in sorted(file.segments.keys() - {segment.id for segment in reader.segments.values()}):
        message = f"no change adds {segment_id}. To alter a segment of the base, give a change its `elements`."
        raise document.at("segments", segment_id).error(message)
    with document.at("fragment_on").blamed():
        Outline(guide, guide.fragment_on)
    return guide


@dataclass(frozen=True)
class _Edit:
    change: Change
    document: Document
    reader: EntryReader

    def apply(self, guide: Guide) -> Guide:
        self._check(guide)
        areas = [Area(area.key, self._entries(area.entries, (area,))) for area in guide.areas]
        if not is_st_to_se(areas):
            raise UsageError(NOT_ST_TO_SE)
        return replace(guide, areas=tuple(area for area in areas if area.entries))

    def _check(self, guide: Guide) -> None:
        change = self.change
        name, kind = change.segment or change.loop, "segment" if change.segment else "loop"
        if not name or (change.segment and change.loop):
            raise UsageError("a change names either a `segment` or a `loop`.")
        if change.loop and (change.elements or change.when is not None or change.syntax is not None):
            raise UsageError("`elements`, `when` and `syntax` belong on a segment.")
        if change.segment and change.balances is not None:
            raise UsageError("`balances` belongs on a loop.")
        trails = [trail for area in guide.areas for trail in _trails(area.entries, (area,))]
        found = [trail for trail in trails if self._names(trail)]
        if not found:
            known = {word for trail in trails if self._is_of_kind(trail[-1]) for word in _words(trail[-1])}
            last = name.rpartition("/")[2]
            hint = "" if last in known else suggestion(last, sorted(known))
            raise UsageError(f"the base has no {kind} `{name}`.{hint} `bytesaw guides show` lists its keys.")
        if len({trail[-1].key for trail in found}) > 1:
            paths = list(dict.fromkeys(f"{trail[-2].key}/{trail[-1].key}" for trail in found))
            shown = ", ".join(paths[:_SHOWN] + ["..."] * (len(paths) > _SHOWN))
            raise UsageError(f"`{name}` could be any of: {shown}. Name one of them.")

    def _is_of_kind(self, step: Area | Entry) -> bool:
        return isinstance(step, Segment if self.change.segment else Loop)

    def _names(self, trail: Trail) -> bool:
        steps = (self.change.segment or self.change.loop or "").casefold().split("/")
        if not self._is_of_kind(trail[-1]) or len(steps) > len(trail):
            return False
        pairs = zip(steps, trail[-len(steps) :], strict=True)
        return all(step in map(str.casefold, _words(each)) for step, each in pairs)

    def _entries(self, entries: tuple[Entry, ...], above: Trail) -> tuple[Entry, ...]:
        result: list[Entry] = []
        for entry in entries:
            trail = (*above, entry)
            kept = self._inside(entry, trail) if isinstance(entry, Loop) else entry
            if self._names(trail):
                changed = self._loop(kept) if isinstance(kept, Loop) else self._segment(kept)
                result += self._added("add_before", above)
                result += [] if self.change.remove else [changed]
                result += self._added("add_after", above)
            else:
                result.append(kept)
        if (key := shared_key(result)) is not None:
            raise UsageError(f"two entries would share the key `{key}`. Give the new one a `name` or a `key`.")
        return tuple(result)

    def _inside(self, loop: Loop, trail: Trail) -> Loop:
        change = self.change
        moves = change.remove or change.add_before or change.max or (change.required, change.unused) != (None, None)
        if moves and self._names((*trail, loop.first)):
            raise UsageError(f"{loop.first.id} opens a loop. Make this change to `loop: {loop.key}`.")
        first, *rest = self._entries((loop.first, *loop.rest), trail)
        assert isinstance(first, Segment)
        return replace(loop, first=first, rest=tuple(rest))

    def _added(self, where: str, above: Trail) -> tuple[Entry, ...]:
        return self.reader.entries(getattr(self.change, where), self.document.at(where), len(above) - 1)

    def _use(self, entry: Changed) -> Changed:
        change = self.change
        required, used = _usage(change, entry.required, entry.used)
        entry = replace(entry, key=change.key or entry.key, required=required, used=used)
        if change.max:
            entry = replace(entry, repeats=change.max != "1", limit=limit_of(change.max))
        return entry

    def _loop(self, loop: Loop) -> Loop:
        if self.change.balances is not None:
            loop = replace(loop, balances=self.reader.balances(self.change.balances, loop.first.id, self.document))
        return self._use(loop)

    def _segment(self, segment: Segment) -> Segment:
        for place, change in self.change.elements.items():
            with self.document.at("elements", place).blamed():
                segment = _with_element(segment, place, change, self.reader.dictionary)
        if self.change.when is not None:
            segment = replace(segment, when=tuple(condition_at(*each) for each in self.change.when.items()))
        if self.change.syntax is not None:
            segment = replace(segment, syntax=tuple(map(syntax_rule, self.change.syntax)))
        return self._use(segment)


def _trails(entries: tuple[Entry, ...], above: Trail) -> Iterator[Trail]:
    for entry in entries:
        yield (*above, entry)
        if isinstance(entry, Loop):
            yield from _trails((entry.first, *entry.rest), (*above, entry))


def _words(step: Area | Entry) -> tuple[str, ...]:
    if isinstance(step, Loop):
        return step.key, step.id, step.first.id
    return (step.key, step.id) if isinstance(step, Segment) else (step.key,)


def _usage(change: Change | ElementChange, required: bool, used: bool) -> tuple[bool, bool]:
    """Whether it is now required, and whether it is used."""
    if change.required and change.unused:
        raise UsageError("choose either `required` or `unused`.")
    if change.required or change.unused:
        return not change.unused, not change.unused
    return required and change.required is None, used or change.unused is False


def _with_element(segment: Segment, place: str, change: ElementChange, definitions: Dictionary) -> Segment:
    position, _, inner = place.partition("-")
    element, component = int(position), int(inner or 0)
    # A variant that is told by this element must be recognised by its new codes too.
    codes = frozenset([*(change.codes or ()), *change.add_codes])
    when = tuple(
        replace(each, codes=each.codes | codes) if (each.element, each.component) == (element, component) else each
        for each in segment.when
    )
    if not component:
        elements, syntax = _changed(segment.elements, segment.syntax, element, change, definitions, False)
        return replace(segment, elements=elements, syntax=syntax, when=when)
    outer = next((each for each in segment.elements if each.position == element and each.type == COMPOSITE), None)
    if outer is None:
        raise UsageError(f"{segment.id}{element:02} is not a composite.")
    components, syntax = _changed(outer.components, outer.rules.syntax, component, change, definitions, True)
    new = replace(outer, components=components, rules=outer.rules._replace(syntax=syntax))
    return replace(segment, elements=tuple(new if each is outer else each for each in segment.elements), when=when)


def _changed(
    elements: tuple[Element, ...],
    syntax: tuple[SyntaxRule, ...],
    position: int,
    change: ElementChange,
    definitions: Dictionary,
    inside_composite: bool,
) -> tuple[tuple[Element, ...], tuple[SyntaxRule, ...]]:
    element = next((each for each in elements if each.position == position), None)
    others = tuple(each for each in elements if each is not element)
    if change.define is not None:
        [new] = definitions.elements(Definition(elements={str(position): change.define}), inside_composite)
        if any(new.key == each.key for each in others):
            raise UsageError(f"two elements would share the key `{new.key}`.")
        if element:
            rules = new.rules if COMPOSITE in (new.type, element.type) else element.rules
            new = replace(new, required=element.required, repeats=element.repeats, rules=rules)
        element = new
    if element is None:
        raise UsageError(f"the base has no element {position:02} here. Add it, as in `define: AN Store Number`.")
    if change.remove:
        return others, tuple(rule for rule in syntax if position not in rule.positions)
    return tuple(sorted((*others, _with_rules(element, change)), key=lambda each: each.position)), syntax


def _with_rules(element: Element, change: ElementChange) -> Element:
    if element.type == COMPOSITE and (change.length or change.codes or change.add_codes):
        raise UsageError(f"this is a composite. Name one of its components, as in `{element.position:02}-01`.")
    required, used = _usage(change, element.required, element.rules.used)
    rules = element.rules._replace(used=used)
    if change.length:
        [stated] = Definition(elements={"1": ""}, lengths={"1": change.length}).element_rules().values()
        rules = rules._replace(shortest=stated.shortest, longest=stated.longest)
    if change.codes is not None:
        rules = rules._replace(codes=frozenset(change.codes), code_set="")
    if rules.codes or rules.code_set:  # with neither, every code is allowed already
        rules = rules._replace(codes=rules.codes.union(change.add_codes))
    return replace(element, required=required, rules=rules)
