"""One row of element values to one JSON object. Whatever has no place is kept as text."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from bytesaw.jobs.fragment.guides.model import STRUCTURAL, Element, Segment
from bytesaw.jobs.fragment.isa import Delimiters
from bytesaw.jobs.fragment.values import CONVERTERS, Convert

UNMAPPED = "x-unmapped"

Object = dict[str, Any]


class Field(NamedTuple):
    key: str
    convert: Convert | None
    required: bool


class Form(NamedTuple):
    """How to read a segment or a composite: a field for every position."""

    fields: tuple[Field, ...]
    least: int  # the last required position
    label: str  # what goes before a position to name it, such as LIN or QTY03-
    types: tuple[str, ...]


class _Empty(ValueError):
    """The text is only separators, so the element is left out like an empty one."""


def _refuse(text: str) -> None:
    raise ValueError


_NO_PLACE = Field("", _refuse, False)


class SegmentReader:
    """Reads rows under one set of delimiters. What is amiss goes on `problems`, for the caller to take."""

    def __init__(self, delimiters: Delimiters) -> None:
        self._component = delimiters.component
        self._repetition = delimiters.repetition
        self.problems: dict[str, str] = {}  # message to code, so that reading a row twice reports it once

    def form(self, segment: Segment) -> Form:
        return self._form(segment.elements, segment.id)

    def read(self, form: Form, values: list[str]) -> Object:
        result: Object = {}
        fields = form.fields
        try:
            if not form.least <= len(values) <= len(fields):
                raise ValueError
            for (key, convert, required), text in zip(fields, values):  # noqa: B905
                if text:
                    result[key] = convert(text) if convert else text
                elif required:
                    raise ValueError
        except ValueError:
            return self._read_carefully(form, values)
        return result

    def _read_carefully(self, form: Form, values: list[str]) -> Object:
        result: Object = {}
        unmapped = {}
        for index in range(max(len(values), form.least)):
            text = values[index] if index < len(values) else ""
            field = form.fields[index] if index < len(form.fields) else _NO_PLACE
            position = f"{index + 1:02}"
            try:
                if not text:
                    raise _Empty
                result[field.key] = field.convert(text) if field.convert else text
            except _Empty:
                if field.required:
                    self.problems[f"{form.label}{position} is required, but missing"] = "MISSING_ELEMENT"
            except ValueError:
                unmapped[position] = text
                if field is _NO_PLACE:
                    self.problems[f"{form.label}{position} has no place in the guide"] = "UNMAPPED_ELEMENT"
                else:
                    message = f"{form.label}{position} does not fit its type, {form.types[index]}"
                    self.problems[message] = "INVALID_VALUE"
        if unmapped:
            result[UNMAPPED] = unmapped
        return result

    def _form(self, elements: Iterable[Element], label: str) -> Form:
        by_position = {element.position: element for element in elements}
        ordered = [by_position.get(position) for position in range(1, max(by_position, default=0) + 1)]
        return Form(
            tuple(self._field(element, label) if element else _NO_PLACE for element in ordered),
            max((element.position for element in by_position.values() if element.required), default=0),
            label,
            tuple(element.type if element else "" for element in ordered),
        )

    def _field(self, element: Element, label: str) -> Field:
        convert = CONVERTERS.get(element.type)
        if element.components:
            convert = partial(self._composite, self._form(element.components, f"{label}{element.position:02}-"))
        if element.repeats:
            convert = partial(self._repeated, convert)
        return Field(element.key, convert, element.required)

    def _composite(self, form: Form, text: str) -> Object:
        if not text.strip(self._component):
            raise _Empty
        return self.read(form, text.split(self._component))

    def _repeated(self, convert: Convert | None, text: str) -> list[object]:
        texts = text.split(self._repetition) if self._repetition else [text]
        texts = [text for text in texts if text.strip(self._component)]
        if not texts:
            raise _Empty
        return [convert(text) if convert else text for text in texts]

    def positional(self, row: list[str]) -> Object:
        """A segment with no guide: repetitions become arrays, and components objects."""
        if row[0] in ("BIN", "BDS"):
            return as_text(row)
        return {"segment": row[0], **{key: self._split(text) for key, text in _numbered(row[1:]).items()}}

    def _split(self, text: str) -> object:
        if self._repetition and self._repetition in text:
            return [self._split(part) for part in text.split(self._repetition)]
        return _numbered(text.split(self._component)) if self._component in text else text


def as_text(row: list[str]) -> Object:
    return {"segment": row[0], **_numbered(row[1:])}


def has_data(row: list[str]) -> bool:
    """Whether a segment that is only structure carries more than the standard gives it."""
    return row[0] in STRUCTURAL and any(row[5 if row[0] == "HL" else 2 :])


def _numbered(values: list[str]) -> dict[str, str]:
    return {f"{position:02}": text for position, text in enumerate(values, 1) if text}
