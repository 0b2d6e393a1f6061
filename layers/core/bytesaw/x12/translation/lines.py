"""Makes a line of each item, with its ancestors. No value is parsed, so none can change.

    {"HL_loop": [{"name": 1, "CLM_loop": [A, B]}, {"name": 2}]}

gives A and B, each under {"HL_loop": {"name": 1}}, and then the second HL alone, since it has no item. It reads the
tokens that `punctuation` describes. The kernel writes those, and what Python has translated is taken apart into them.
"""

from binascii import hexlify
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec
import orjson
from msgspec import Raw
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from bytesaw import limits
from bytesaw.x12.grammar.punctuation import TAG_LENGTH, Style, follows_items, punctuation, tag, tokens_in
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.translation.parts import GAP
from bytesaw.x12.translation.translator import CONTINUED

_OPEN, _CLOSE, _COMMA = b"{},"
_MEMBERS = msgspec.json.Decoder(dict[str, Raw]).decode
_ENTRIES = msgspec.json.Decoder(list[Raw]).decode
_GAP = Raw(GAP)
_NO_ANCESTORS = b"", b'},"item":', 0
_HASH = b',"hash":"'
_OPENS = [b'","opens":%d,"ancestors":{' % count for count in range(limits.LOOP_DEPTH + 1)]
_PARTS = 7  # of a line: its start, index, _HASH, seed, one of _OPENS, ancestors and item


class ItemLines:
    """Gathers lines for one fragment loop, of which `top` is the outermost ancestor."""

    def __init__(self, top: Node | None) -> None:
        self._tags = _tags(top) if top else {}
        self._parts: list[Any] = []

    def add(
        self, tokens: Iterator[bytes], start: bytes, first: int, indexes: Iterator[int], others: list[bytes]
    ) -> bytes:
        """Take tokens to the loop's end, and give the one that follows it, if any.

        Each line begins with `start`. An ancestor with data that no item carries goes to `others`.
        """
        parts, tags, index, opens = self._parts, self._tags, first - 1, 0
        outer: list[tuple[bytes, bytes, int]] = []
        ancestors, before_item, seed = _NO_ANCESTORS
        for token in tokens:
            mark = token[0]
            if mark == _OPEN:
                parts += start, (index := next(indexes)), _HASH, seed, _OPENS[opens], before_item, token
                opens = 0
            elif mark in (_CLOSE, _COMMA):
                if not outer:
                    return token
                if mark == _CLOSE:
                    ancestors, before_item, seed = outer.pop()
            else:
                key, is_new = tags[token[:TAG_LENGTH]]
                opens += is_new
                inner = b"".join((ancestors, key, token[TAG_LENGTH:-2] or b"{", b"}"))
                if token[-2] == _CLOSE:
                    others.append(b'{"index":%d,"opens":%d,"ancestors":{%b}}' % (index + 1, opens, inner))
                    opens = 0
                else:
                    outer.append((ancestors, before_item, seed))
                    ancestors, before_item, seed = inner, inner + b'},"item":', xxh3_64_intdigest(inner)
        return b""

    def add_items(self, items: list[bytes], start: bytes, indexes: Iterator[int]) -> None:
        """As `add`, for tokens that are all items."""
        _, before_item, seed = _NO_ANCESTORS
        parts = [start, None, _HASH, seed, _OPENS[0], before_item, None] * len(items)
        parts[1::_PARTS], parts[6::_PARTS] = islice(indexes, len(items)), items
        self._parts += parts

    def take(self) -> tuple[bytes, int]:
        """The lines so far, and how many they are. Numbers are spelled a column at a time, which is twice as fast."""
        parts, self._parts = self._parts, []
        if parts:
            digests = b"".join(map(xxh3_128_digest, parts[6::_PARTS], parts[3::_PARTS]))
            parts[3::_PARTS] = hexlify(digests, b" ", 16).split()
            parts[1::_PARTS] = orjson.dumps(parts[1::_PARTS])[1:-1].split(b",")
        return b"".join(parts), len(parts) // _PARTS


def tokens_of(top: Node, fragment: bytes, apart: list[bytes]) -> list[bytes]:
    """`apart` has the kernel's text for each gap in the fragment."""
    tokens: list[bytes] = []
    _take_apart(top, _MEMBERS(fragment)[top.key], iter(apart), tokens)
    return tokens


def _take_apart(loop: Node, value: Raw, apart: Iterator[bytes], tokens: list[bytes]) -> None:
    before, _, after = punctuation(loop, Style.LINES)
    for entry in _ENTRIES(value) if loop.repeats else [value]:
        if entry == _GAP:
            tokens += tokens_in(b"".join((before[1:], next(apart), after)))
        elif loop.is_item:
            tokens.append(b"%b%b" % (entry, after))
        else:
            _take_ancestor_apart(loop, _MEMBERS(entry), apart, tokens)


def _take_ancestor_apart(loop: Node, members: dict[str, Raw], apart: Iterator[bytes], tokens: list[bytes]) -> None:
    inner, late = _children(loop)
    own_tag = _continued(tag(loop)) if members.pop(CONTINUED, None) else tag(loop)
    data = {key: orjson.dumps(key) + b":" + value for key, value in members.items() if key not in inner}
    head = [text for key, text in data.items() if key not in late]
    if has_inner := len(data) < len(members):
        tokens.append(b"%b{%b\n" % (own_tag, b",".join([*head, b""])))
        for key in filter(inner.__contains__, members):
            _take_apart(inner[key], members[key], apart, tokens)
        tokens.append(b"}\n")
        own_tag = _continued(own_tag)
    if len(head) < len(data) or not has_inner:
        tokens.append(b"%b{%b}\n" % (own_tag, b",".join(head + [data[key] for key in data if key in late])))


def ancestor_key(loop: Node) -> str:
    """A loop inside another of its key, as a pack may be in a pack, is numbered from 2."""
    same = sum(node.key == loop.key and node.level is not None for _, node in loop.upwards())
    return loop.key if same == 1 else f"{loop.key}_{same}"


def _continued(own_tag: bytes) -> bytes:
    return b"+" + own_tag[1:]


@lru_cache(maxsize=64)
def _tags(top: Node) -> dict[bytes, tuple[bytes, bool]]:
    """For each tag, the ancestor's key as JSON, and whether the ancestor is new."""
    tags: dict[bytes, tuple[bytes, bool]] = {}
    for loop in (node for node in top.downwards() if node.level is not None and not node.is_item):
        key = b"%b%b:" % (b"," if loop.level else b"", orjson.dumps(ancestor_key(loop)))
        tags |= {tag(loop): (key, True), _continued(tag(loop)): (key, False)}
    return tags


@lru_cache(maxsize=1024)
def _children(loop: Node) -> tuple[dict[str, Node], set[str]]:
    """An ancestor's inner loops, and the keys of its data that follow them."""
    inner = {node.key: node for node in loop.children if node.level is not None}
    return inner, {node.key for node in loop.children if follows_items(node)}
