"""The rules for one segment's elements: compiled to flat records, then checked against a row."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from bytesaw.x12.findings import Kind
from bytesaw.x12.guides.model import STRUCTURAL, Element, Segment, SyntaxRule, structure_length
from bytesaw.x12.guides.pyx12 import code_sets
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.values import calendar_date, fits_format, names_format, reads, time

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
_INTEGER = re.compile(r"-?([0-9]+)()")
_DECIMAL = re.compile(r"-?(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:E-?[0-9]{1,2})?")

_REMEMBERED = 500  # values of one element
_LONGEST_REMEMBERED = 60

Problem = tuple[Kind, int, int, str]  # with its element, component and subject


class Field(NamedTuple):
    """The rules for one position. The type is empty where the guide has no element, and 0 is no limit."""

    type: str = ""
    required: bool = False
    used: bool = True
    shortest: int = 0
    longest: int = 0
    codes: frozenset[str] = frozenset()
    repeats: bool = False
    limit: int = 0
    follows_format: bool = False  # the position before it names a date's format
    components: "Fields | None" = None


class Fields(NamedTuple):
    """The rules of a segment or a composite."""

    fields: tuple[Field, ...]  # from position 1
    least: int  # the last position that is required
    syntax: tuple[SyntaxRule, ...]


_NO_PLACE = Field()


def compiled(segment: Segment) -> Fields:
    if segment.id in STRUCTURAL and not segment.elements:
        return Fields((Field("AN"),) * structure_length(segment.id), 0, ())
    return _fields(segment.id, segment.elements, segment.syntax, in_composite=False)


def _fields(
    segment_id: str, elements: tuple[Element, ...], syntax: tuple[SyntaxRule, ...], in_composite: bool
) -> Fields:
    known = {element.position: element for element in elements}
    fields = tuple(
        _field(segment_id, known[position], known.get(position - 1), in_composite) if position in known else _NO_PLACE
        for position in range(1, max(known, default=0) + 1)
    )
    return Fields(fields, max((each.position for each in elements if each.required), default=0), syntax)


def _field(segment_id: str, element: Element, before: Element | None, in_composite: bool) -> Field:
    rules = element.rules
    return Field(
        element.type,
        element.required,
        rules.used,
        rules.shortest,
        rules.longest,
        rules.codes | code_sets.codes(rules.code_set) if rules.code_set else rules.codes,
        element.repeats,
        rules.limit,
        before is not None and names_format(segment_id, in_composite, before.position, before.key),
        _fields(segment_id, element.components, rules.syntax, in_composite=True) if element.components else None,
    )


class _Passed:
    """What has passed a segment's or a composite's rules. Most values come again, and nearly all patterns do."""

    def __init__(self, rules: Fields) -> None:
        self.rules = rules  # kept, so that its id is never another's
        self.values: list[set[str]] = [{""} for _ in rules.fields]
        self.patterns: set[bytes] = set()  # of the positions that have a value
        self.dates = [position for position, field in enumerate(rules.fields, 1) if field.follows_format]


class ElementChecker:
    """Checks rows of Latin-1 text under one set of delimiters."""

    def __init__(self, delimiters: Delimiters, encoding: str) -> None:
        self._component, self._repetition, self._encoding = delimiters.component, delimiters.repetition, encoding
        self._blank = " " + self._component + (self._repetition or "")
        self._passed: dict[int, _Passed] = {}

    def problems(self, rules: Fields, row: list[str]) -> list[Problem]:
        """`row[0]` is the segment's id, or a stand-in for a composite."""
        passed = self._passed.get(id(rules)) or self._passed.setdefault(id(rules), _Passed(rules))
        values = row[1:]
        pattern = bytes(map(bool, values))
        if pattern in passed.patterns and self._pass_too(passed, values):
            return []
        found = self._problems(rules, row)
        if not found and len(passed.patterns) < _REMEMBERED and self._pass_too(passed, values):
            passed.patterns.add(pattern)
        return found

    def accepts(self, field: Field, text: str) -> bool:
        """Whether the text is one value, with no repetitions, and is sound."""
        is_one = text.strip(self._blank) and not (self._repetition and self._repetition in text)
        return bool(is_one) and not any(self._element(field, text))

    def _pass_too(self, passed: _Passed, values: list[str]) -> bool:
        """Whether each value is surely empty or sound."""
        if not all(map(set.__contains__, passed.values, values)):
            for known, field, text in zip(passed.values, passed.rules.fields, values, strict=False):
                if text not in known:
                    if not text.strip(self._blank) or any(self._element(field, text)):
                        return False
                    if len(known) < _REMEMBERED and len(text) < _LONGEST_REMEMBERED:
                        known.add(text)
        if any(values[len(passed.values) :]):
            return False
        return not passed.dates or all(
            _fits_format(values[position - 2], values[position - 1])
            for position in passed.dates
            if position <= len(values)
        )

    def _problems(self, rules: Fields, row: list[str]) -> list[Problem]:
        found: list[Problem] = []
        present: set[int] = set()
        fields, length = rules.fields, len(row)
        for position in range(1, max(length, rules.least + 1)):
            field = fields[position - 1] if position <= len(fields) else _NO_PLACE
            text = row[position] if position < length else ""
            if not text.strip(self._blank):
                if field.required:
                    found.append((Kind.MISSING_ELEMENT, position, 0, ""))
                continue
            present.add(position)
            for kind, component, subject in self._element(field, text):
                found.append((kind, position, component, subject))
            if field.follows_format and not fits_format(code := row[position - 1].strip(" "), text.strip(" ")):
                found.append((Kind.INVALID_TIME if code in ("TM", "TS") else Kind.INVALID_DATE, position, 0, code))
        for rule in rules.syntax:
            if broken := _broken(rule, present):
                found.append((*broken, 0, str(rule)))
        return found

    def _element(self, field: Field, text: str) -> Iterator[tuple[Kind, int, str]]:
        if not field.type or not field.used:
            yield Kind.ELEMENT_NOT_USED if field.type else Kind.UNMAPPED_ELEMENT, 0, ""
            return
        if field.type == "B":
            return
        texts = text.split(self._repetition) if self._repetition else [text]
        limit = field.limit if field.repeats else 1
        if 0 < limit < len(texts):
            yield Kind.ELEMENT_OVER_LIMIT, 0, str(limit)
            return
        for each in filter(None, texts):
            if field.components:
                for kind, component, _, subject in self.problems(field.components, ["", *each.split(self._component)]):
                    yield kind, component, subject
            elif self._component in each:
                yield Kind.TOO_MANY_COMPONENTS, 0, ""
            elif problem := _value(field, each if each.isascii() else self._decoded(each)):
                yield problem[0], 0, problem[1]

    def _decoded(self, text: str) -> str:
        return text.encode("latin-1").decode(self._encoding, "replace")


@lru_cache(maxsize=8)
def checker(delimiters: Delimiters, encoding: str) -> ElementChecker:
    """Shared, for what it remembers."""
    return ElementChecker(delimiters, encoding)


def allows(rules: Fields, present: set[int]) -> bool:
    """Whether just these positions may have values."""
    required = {position for position, field in enumerate(rules.fields, 1) if field.required}
    return required <= present and not any(_broken(rule, present) for rule in rules.syntax)


def _fits_format(code: str, text: str) -> bool:
    return not text or (len(code) + len(text) < _LONGEST_REMEMBERED and _fits_short(code, text))


@lru_cache(maxsize=4096)
def _fits_short(code: str, text: str) -> bool:
    return fits_format(code.strip(" "), text.strip(" "))


def _value(field: Field, text: str) -> tuple[Kind, str] | None:
    """The first rule that a simple value breaks."""
    kind, length = field.type, len(text)
    if kind[0] in "RN":
        number = (_DECIMAL if kind == "R" else _INTEGER).fullmatch(text)
        if not number:
            return Kind.INVALID_VALUE, kind
        length = len(number[1]) + len(number[2] or "")  # only digits count
    elif _CONTROL_CHARACTER.search(text):
        return Kind.INVALID_CHARACTER, ""
    if length < field.shortest:
        return Kind.TOO_SHORT, str(field.shortest)
    if 0 < field.longest < length:
        return Kind.TOO_LONG, str(field.longest)
    if field.codes and text.rstrip(" ") not in field.codes:
        return Kind.INVALID_CODE, ""
    if kind == "DT" and not reads(calendar_date, text):
        return Kind.IMPOSSIBLE_DATE, ""
    if kind == "TM" and not reads(time, text):
        return Kind.INVALID_TIME, ""
    return None


def _broken(rule: SyntaxRule, present: set[int]) -> tuple[Kind, int] | None:
    """The fault, and the element to blame for it."""
    positions = rule.positions
    if present.isdisjoint(positions):
        return (Kind.CONDITIONAL_MISSING, positions[0]) if rule.kind == "R" else None
    absent = [position for position in positions if position not in present]
    if rule.kind == "E":
        given = [position for position in positions if position in present]
        return (Kind.EXCLUSION, given[1]) if len(given) > 1 else None
    lacking = {
        "P": bool(absent),
        "C": positions[0] in present and bool(absent),
        "L": present.isdisjoint(positions[1:]),
    }
    return (Kind.CONDITIONAL_MISSING, absent[0]) if lacking.get(rule.kind) else None
