"""One row of element values to one JSON object. Whatever has no place is kept as text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.dates import DATE_FORMATS, qualified_dates
from bytesaw.x12.grammar.misfits import UNMAPPED, about, of_element
from bytesaw.x12.guides.model import Element, Segment, structure_length
from bytesaw.x12.syntax.framing import BINARY_IDS, may_be_quoted
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.values import CONVERTERS, Convert, fits_format

_fits_format = lru_cache(maxsize=4096)(fits_format)
_BEYOND_ANY_DATE = 20  # characters, which keeps that cache small

Object = dict[str, Any]
Field = tuple[int, str, Convert | None, bool]  # position, key, conversion, required. Bare, for speed.


@dataclass(frozen=True, slots=True)
class Form:
    """How to read a segment or a composite. A row's values are numbered from 1, after its id."""

    segment: str
    composite: int  # its position in the segment, or 0 for the segment itself
    elements: dict[int, Element]
    fields: dict[int, Field]
    by_length: dict[int, tuple[Field, ...]]  # for each length of row that could be faultless
    dates: tuple[int, ...]  # the positions that follow a format qualifier


class _Empty(ValueError):
    """The text is only separators, so the element is left out like an empty one."""


def _no_place(text: str) -> None:
    raise ValueError


class SegmentReader:
    """Reads rows under one set of delimiters. What is amiss goes into `problems`, for the caller to take."""

    def __init__(self, delimiters: Delimiters) -> None:
        self._component = delimiters.component
        self._repetition = delimiters.repetition
        # They have no place yet. This is an ordered set, so that reading a row twice reports each once.
        self.problems: dict[Finding, None] = {}

    def form(self, segment: Segment) -> Form:
        return self._form(segment.elements, segment.id, 0)

    def read(self, form: Form, row: list[str]) -> Object:
        result: Object = {}
        if form.dates:
            self._check_dates(form, row)
        try:
            for position, key, convert, required in form.by_length[len(row)]:
                if text := row[position]:
                    result[key] = text if convert is None else convert(text)
                elif required:
                    raise ValueError
        except (KeyError, ValueError):
            return self._read_carefully(form, row)
        return result

    def _check_dates(self, form: Form, row: list[str]) -> None:
        for position in form.dates:
            if position < len(row) and (code := row[position - 1].strip(" ")) in DATE_FORMATS:
                text = row[position].strip(" ")
                if text and not _fits_format(code, text[:_BEYOND_ANY_DATE]):
                    self.problems[about(Kind.INVALID_DATE, form.segment, form.composite, position, code)] = None

    def _read_carefully(self, form: Form, row: list[str]) -> Object:
        result: Object = {}
        unmapped = {}
        for position in range(1, max(len(row), min(form.by_length))):
            text = row[position] if position < len(row) else ""
            _, key, convert, required = form.fields.get(position, (position, "", _no_place, False))
            try:
                if not text:
                    raise _Empty
                result[key] = text if convert is None else convert(text)
            except _Empty:
                if required:
                    self._note(form, position, has_value=False)
            except ValueError:
                unmapped[f"{position:02}"] = text
                self._note(form, position, has_value=True)
        if unmapped:
            result[UNMAPPED] = unmapped
        return result

    def _note(self, form: Form, position: int, has_value: bool) -> None:
        self.problems[of_element(form.segment, form.composite, position, form.elements.get(position), has_value)] = None

    def _form(self, elements: Iterable[Element], segment: str, composite: int) -> Form:
        known = {element.position: element for element in elements}
        fields = tuple(
            self._field(known[position], segment) if position in known else (position, "", _no_place, False)
            for position in range(1, max(known, default=0) + 1)
        )
        least = max((element.position for element in known.values() if element.required), default=0)
        by_length = {count + 1: fields[:count] for count in range(least, len(fields) + 1)}
        dates = qualified_dates(segment, bool(composite), known)
        return Form(segment, composite, known, {field[0]: field for field in fields}, by_length, dates)

    def _field(self, element: Element, segment: str) -> Field:
        convert = CONVERTERS.get(element.type)
        if element.components:
            convert = self._composite(self._form(element.components, segment, element.position))
        if element.repeats:
            convert = partial(self._repeated, convert)
        return element.position, element.key, convert, element.required

    def _composite(self, form: Form) -> Convert:
        return _Composites(self, form, self._component).__getitem__

    def _repeated(self, convert: Convert | None, text: str) -> list[object]:
        texts = text.split(self._repetition) if self._repetition else [text]
        texts = [text for text in texts if text.strip(self._component)]
        if not texts:
            raise _Empty
        return [convert(text) if convert else text for text in texts]

    def positional(self, row: list[str]) -> Object:
        """A segment with no guide: repetitions become arrays, and components objects."""
        if row[0] in BINARY_IDS:
            return self.as_text(row)
        return {"segment": row[0], **{key: self._split(text) for key, text in _numbered(row[1:]).items()}}

    def as_text(self, row: list[str]) -> Object:
        """A segment that has no place. Components stay joined, since plain text may hold their separator."""
        mark, values = self._repetition, _numbered(row[1:])
        if mark and row[0] not in BINARY_IDS:
            return {
                "segment": row[0],
                **{key: text.split(mark) if mark in text else text for key, text in values.items()},
            }
        return {"segment": row[0], **values}

    def _split(self, text: str) -> object:
        if self._repetition and self._repetition in text:
            return [self._split(part) for part in text.split(self._repetition)]
        return _numbered(text.split(self._component)) if self._component in text else text


class _Composites(dict[str, Object]):
    """Composites by their text. They are mostly units and codes, which come again and again."""

    def __init__(self, reader: SegmentReader, form: Form, separator: str) -> None:
        self._reader, self._form, self._separator = reader, form, separator

    def __missing__(self, text: str) -> Object:
        if not text.strip(self._separator):
            raise _Empty
        result = self._reader.read(self._form, (self._separator + text).split(self._separator))
        if not self._reader.problems and len(self) < 256 and len(text) < 64:
            self[text] = result
        return result


def line_breaks(row: list[str]) -> Iterator[Finding]:
    """One for each element that holds a line break, with no place yet."""
    for position, text in enumerate(row):
        if ("\n" in text or "\r" in text) and may_be_quoted(row[0]):
            yield Finding(Kind.LINE_BREAK, 0, 0, row[0], position)


def has_data(row: list[str]) -> bool:
    """Whether a segment that is only structure carries more than the standard gives it."""
    return any(row[structure_length(row[0]) + 1 :])


def _numbered(values: list[str]) -> dict[str, str]:
    return {f"{position:02}": text for position, text in enumerate(values, 1) if text}
