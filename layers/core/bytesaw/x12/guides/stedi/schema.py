"""A part of a Stedi guide's JSON Schema, which knows where it stands. No value leaves here unchecked."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, TypeVar

from bytesaw import limits
from bytesaw.errors import UsageError
from bytesaw.x12.guides.model import SYNTAX_RULE, SyntaxRule, syntax_rule

T = TypeVar("T")

_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}
_EXPORT = "In Stedi, export the guide as JSON Schema, and give that file."


@dataclass(frozen=True)
class Schema:
    file: str
    path: tuple[str, ...]
    value: dict[str, Any]

    @classmethod
    def parse(cls, text: str, file: str) -> "Schema":
        if len(text) > limits.SETTINGS_BYTES:
            raise UsageError(f"{file} is larger than the limit of {limits.SETTINGS_BYTES // limits.MB} MB.")
        try:
            value = json.loads(text, object_pairs_hook=_without_duplicates)
        except json.JSONDecodeError as error:
            place = f"{file}, line {error.lineno}, column {error.colno}"
            raise UsageError(f"{place}: this is not valid JSON: {error.msg.removesuffix(' at')}. {_EXPORT}") from None
        except RecursionError:
            raise UsageError(f"{file} nests too deeply to be a guide.") from None
        except ValueError as error:
            raise UsageError(f"{file}: {str(error).partition(': value has')[0]}.") from None
        if not isinstance(value, dict):
            raise UsageError(f"{file} is not a guide. {_EXPORT}")
        return cls(file, (), value)

    @property
    def key(self) -> str:
        return self.path[-1]

    def error(self, message: str) -> UsageError:
        return UsageError(f"{self.file}{', at ' if self.path else ''}{'/'.join(self.path)}: {message}")

    def get(self, name: str, kind: type[T]) -> T | None:
        value = self.value.get(name)
        if value is not None and type(value) is not kind:
            raise self.error(f"`{name}` must be {_KINDS[kind]}.")
        return value

    def text(self, name: str) -> str:
        return self._printable(name, self.get(name, str) or "")

    def texts(self, name: str) -> list[str]:
        values = self.get(name, list) or []
        if not all(type(value) in (str, int, float) for value in values):
            raise self.error(f"`{name}` must be a list of text.")
        return [self._printable(name, str(value)) for value in values]

    def definition(self) -> "Schema":
        """The schema itself, which the 2022 format wraps."""
        if isinstance(self.value.get("definition"), str):
            raise self.error(f"its `definition` is encoded in a form that only Stedi reads. {_EXPORT}")
        return Schema(self.file, self.path, self.get("definition", dict) or self.value)

    def item(self) -> "Schema":
        """What an array holds, or else this."""
        if not self.repeats:
            return self
        item = Schema(self.file, self.path, self.get("items", dict) or {})
        if not item.value or item.repeats:
            raise self.error("an array needs `items` that are not themselves arrays.")
        return item

    @property
    def repeats(self) -> bool:
        return self.text("type") == "array"

    def properties(self) -> list[tuple["Schema", bool]]:
        """Each property, and whether it is required."""
        required = set(self.texts("required"))
        result = []
        for key, value in (self.get("properties", dict) or {}).items():
            if not key.strip() or not key.isprintable() or key.startswith("x-"):
                raise self.error(f"{key[:80]!r} cannot be a key: one must be printable, and not start with `x-`.")
            child = Schema(self.file, (*self.path, key), value)
            if not isinstance(value, dict) or "$ref" in value:
                raise child.error(f"this must be a schema, written out in place. {_EXPORT}")
            result.append((child, key in required))
        return result

    def position(self) -> int | None:
        """Only the 2022 format has positions."""
        text = self.text("x12-pos") or self.item().text("x12-pos")
        if text and not (text.isdecimal() and len(text) < 10):
            raise self.error("`x12-pos` must be digits.")
        return int(text) if text else None

    def count(self, *names: str) -> int:
        """The first of these lengths or limits that is stated, or 0."""
        return max(next(filter(None, (self.get(name, int) for name in names)), 0), 0)

    def limit(self) -> int:
        """On an array's length. The model has no array that is limited to one."""
        most = self.count("maxItems") if self.repeats else 0
        return most if most > 1 else 0

    def syntax(self) -> tuple[SyntaxRule, ...]:
        """The rules among an object's elements. An export names each beside its JSON Schema form."""
        parts = [self.value, *(part for part in self.get("allOf", list) or () if isinstance(part, dict))]
        names = (str(part.get("x12-condition")) for part in parts)
        return tuple(syntax_rule(name) for name in names if re.fullmatch(SYNTAX_RULE, name))

    def _printable(self, name: str, text: str) -> str:
        if not text.isprintable():
            raise self.error(f"`{name}` must be printable text.")
        return text


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0][:80]!r} is given twice")
    return result
