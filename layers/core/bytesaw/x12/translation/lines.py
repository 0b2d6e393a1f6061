"""Takes a fragment's JSON apart into its items, each with its ancestors. No value is parsed, so none can change.

    {"HL_loop": [{"name": 1, "CLM_loop": [A, B]}, {"name": 2}]}

gives A and B, each under {"HL_loop": {"name": 1}}, and then the second HL alone, since it has no item.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import orjson
from msgspec import Raw

from bytesaw.x12.grammar.misfits import UNMAPPED
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.translation.translator import CONTINUED

_ABSENT = Raw()


class Siblings(NamedTuple):
    """Items that have the same ancestors or, with no items, an ancestor with data that no item carries."""

    ancestors: bytes  # a JSON object, by loop key
    opens: int  # how many of the innermost ancestors have not come before
    items: list[Raw]


class _Level(NamedTuple):
    """How to read an ancestor. Its fields are its entries in the guide's order, then `x-unmapped` and `x-continued`."""

    shape: Any
    keys: list[bytes]  # as JSON, with the colon
    own: list[int]  # the fields of its head, and `x-unmapped`
    tail: list[int]
    inner: list[tuple[int, Node]]


def siblings(top: Node, fragment: bytes) -> Iterator[Siblings]:
    """`top` is the outermost loop that fragments hold."""
    iterations = _decoder(top).decode(fragment)[top.key]
    if top.is_item:
        return iter([Siblings(b"{}", 0, iterations)] if iterations else [])
    return _Reader().loop(top, iterations, b"")


class _Reader:
    def __init__(self) -> None:
        self._opens = 0

    def loop(self, loop: Node, iterations: list[Any], outer: bytes) -> Iterator[Siblings]:
        level, prefix = _level(loop), (outer + b"," if outer else b"") + orjson.dumps(ancestor_key(loop)) + b":"
        keys = level.keys
        for iteration in iterations:
            fields = msgspec.structs.astuple(iteration)
            is_new, has_inner = not fields[-1], False
            self._opens += is_new
            own = [keys[index] + fields[index] for index in level.own if fields[index]]
            ancestors = b"%b{%b}" % (prefix, b",".join(own))
            for index, node in level.inner:
                if inner := fields[index]:
                    has_inner, inner = True, inner if node.repeats else [inner]
                    if node.is_item:
                        yield self._next(ancestors, inner)
                    else:
                        yield from self.loop(node, inner, ancestors)
            tail = [keys[index] + fields[index] for index in level.tail if fields[index]]
            if tail or not has_inner:
                yield self._next(b"%b{%b}" % (prefix, b",".join(own + tail)), [])

    def _next(self, ancestors: bytes, items: list[Raw]) -> Siblings:
        opens, self._opens = self._opens, 0
        return Siblings(b"{%b}" % ancestors, opens, items)


def ancestor_key(loop: Node) -> str:
    """A loop inside another of its key, as a pack may be in a pack, is numbered from 2."""
    same = sum(node.key == loop.key and node.level is not None for _, node in loop.upwards())
    return loop.key if same == 1 else f"{loop.key}_{same}"


@lru_cache(maxsize=64)
def _decoder(top: Node) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(dict[str, _shape_of(top)])  # type: ignore[misc]


def _shape_of(loop: Node) -> Any:
    one = Raw if loop.is_item else _level(loop).shape
    return list[one] if loop.repeats else one  # type: ignore[valid-type]


@lru_cache(maxsize=1024)
def _level(loop: Node) -> _Level:
    entries = list({node.key: node for node in loop.children}.values())  # LS and LE may come more than once
    inner = [(index, node) for index, node in enumerate(entries) if node.level is not None]
    first = min(node.group for _, node in inner)
    data = [index for index, node in enumerate(entries) if node.level is None]
    keys = [*(node.key for node in entries), UNMAPPED, CONTINUED]
    fields: list[tuple[str, Any, Any]] = [(f"f{index}", Raw, _ABSENT) for index in range(len(keys))]
    for index, node in inner:
        fields[index] = f"f{index}", _shape_of(node) | None, None
    names = {field[0]: key for field, key in zip(fields, keys, strict=True)}
    return _Level(
        msgspec.defstruct("Ancestor", fields, rename=names, forbid_unknown_fields=True, gc=False),
        [orjson.dumps(key) + b":" for key in keys],
        [*(index for index in data if entries[index].position < first), len(entries)],
        [index for index in data if entries[index].position >= first],
        inner,
    )
