"""YAML that people write, turned into typed models, with mistakes reported by file and line.

Scalars stay text until a model asks for a number, so that an id such as 007 keeps its zeros.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from bytesaw import limits
from bytesaw.errors import UsageError

if TYPE_CHECKING:
    import yaml  # slow to import, and most processes read no YAML

T = TypeVar("T")
Step = str | int
ReadFile = Callable[[str], bytes]

_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False, "": None}
_TYPE_NAMES = {
    "str": "text",
    "int": "a whole number",
    "bool": "true or false",
    "array": "a list",
    "object": "a mapping",
    "null": "nothing",
}


@dataclass(frozen=True)
class Document:
    """A value in a YAML file, which knows where it stands."""

    name: str
    value: Any
    node: "yaml.Node | None" = None

    @classmethod
    def parse(cls, text: bytes | str, name: str) -> "Document":
        import yaml

        if len(text) > limits.SETTINGS_BYTES:
            raise UsageError(f"{name} is larger than the limit of {limits.SETTINGS_BYTES // limits.MB} MB.")
        try:
            loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
            _check_depth(text, name, loader)
            node = yaml.compose(text, loader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f"{name}, line {mark.line + 1}" if mark else name
            problem = getattr(error, "problem", None) or getattr(error, "reason", "")
            raise UsageError(f"{place}: this is not valid YAML: {problem}.") from None
        value = _plain(node, name, iter(range(limits.SETTINGS_NODES)), 0) if node else None
        return cls(name, {} if value is None else value, node)

    def at(self, *path: Step) -> "Document":
        """The value at `path`, or None where there is none. The line is then the nearest one known."""
        value = self.value
        node: Any = self.node
        for step in path:
            if isinstance(value, dict) and getattr(node, "id", None) == "mapping":
                value = value.get(step)
                node = next((child for key, child in node.value if key.value == step), node)
            elif isinstance(value, list) and getattr(node, "id", None) == "sequence" and isinstance(step, int):
                value, node = value[step], node.value[step]
            else:
                value = None
        return Document(self.name, value, node)

    def only(self, keys: set[str]) -> "Document":
        return replace(self, value={key: value for key, value in self.value.items() if key in keys})

    def without(self, keys: set[str]) -> "Document":
        return self.only(self.value.keys() - keys)

    def error(self, message: str) -> UsageError:
        line = f", line {self.node.start_mark.line + 1}" if self.node else ""
        return UsageError(f"{self.name}{line}: {message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this value's place to a usage error raised inside."""
        try:
            yield
        except UsageError as error:
            raise (error if str(error).startswith(self.name) else self.error(str(error))) from None

    def convert(self, model: type[T]) -> T:
        try:
            with self.blamed():
                return msgspec.convert(self.value, model, strict=False)
        except msgspec.ValidationError as error:
            raise self._explain(str(error), model) from None

    def _explain(self, error: str, model: type) -> UsageError:
        problem, _, location = error.partition(" - at `")
        path = [key or int(index) for key, index in re.findall(r"\.(\w+)|\[(\d+)\]", location.split("[...]")[0])]
        if unknown := re.match(r"Object contains unknown field `(.*)`", problem):
            hint = suggestion(unknown[1], _field_names(model))
            return self.at(*path, unknown[1]).error(f"there is no setting `{unknown[1]}` here.{hint}")
        if missing := re.match(r"Object missing required field (`.*`)", problem):
            return self.at(*path).error(f"{missing[1]} is required here.")
        problem = re.sub(r"`([a-z |]+)`", lambda found: _in_words(found[1]), problem).replace(" enum", "")
        subject = next((f"`{step}`: " for step in reversed(path) if isinstance(step, str)), "")
        return self.at(*path).error(f"{subject}{problem[0].lower()}{problem[1:].rstrip('.')}.")


def suggestion(word: str, known: list[str], cutoff: float = 0.6) -> str:
    import difflib

    close = difflib.get_close_matches(word, known, n=1, cutoff=cutoff)
    return f" Did you mean `{close[0]}`?" if close else ""


def read_text(read: ReadFile, path: str) -> str:
    """A guide, layout or other file that settings name."""
    try:
        data = read(path)
        return data.decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror or 'there is no such file'}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _check_depth(text: bytes | str, name: str, loader: Any) -> None:
    import yaml

    # libyaml composes by recursion, so depth is checked on its event stream first.
    depth = 0
    for event in yaml.parse(text, loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.SETTINGS_DEPTH:
            raise UsageError(f"{name} nests deeper than the limit of {limits.SETTINGS_DEPTH} levels.")


def _plain(node: Any, name: str, budget: Iterator[int], depth: int) -> Any:
    if next(budget, None) is None or depth > limits.SETTINGS_DEPTH:
        raise UsageError(f"{name} is too large or too deep once its aliases are expanded.")
    if node.id == "scalar":
        return node.value if node.style else _WORDS.get(node.value, node.value)
    if node.id == "sequence":
        return [_plain(child, name, budget, depth + 1) for child in node.value]
    mapping: dict[str, Any] = {}
    for key, child in node.value:
        if not isinstance(key.value, str):
            raise Document(name, None, key).error("text that starts with { or [ needs quotes around it.")
        if key.value in mapping:
            raise Document(name, None, key).error(f"`{key.value}` is given twice.")
        mapping[key.value] = _plain(child, name, budget, depth + 1)
    return mapping


def _in_words(types: str) -> str:
    names = [name for name in types.split(" | ") if name != "null"] or ["null"]
    return " or ".join(_TYPE_NAMES.get(name, name) for name in names)


def _field_names(model: type) -> list[str]:
    _, components = msgspec.json.schema_components([model])
    return [field for schema in components.values() for field in schema.get("properties", ())]
