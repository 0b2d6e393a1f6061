"""What the kernel writes around the entries of each segment and loop.

JSON never holds a raw line break, so one marks each place where Python will cut the kernel's text apart. A whole
transaction, as a document, is three lines: all before its fragment loop, the loop's entries, and all after.

For JSON Lines, each item and each ancestor begins a line. An ancestor has its tag in front:

    000012{"name":1,        an ancestor, up to its first inner loop
    {"claim":1}}            an item, and the brace that will close its line
    {"claim":2}}
    }                       the ancestor's end. A comma here would mean that another inner loop follows.
    000012{"name":2}        an ancestor with no inner loop
"""

from enum import Enum
from io import BytesIO
from typing import NamedTuple

import orjson

from bytesaw.x12.guides.outline import Node, Outline

TAG_LENGTH = 6


class Style(Enum):
    DOCUMENT = "document"
    LINES = "lines"


class Punctuation(NamedTuple):
    before: bytes  # empty if the kernel must leave the entry to Python
    between: bytes  # empty if the entry cannot repeat
    after: bytes


def punctuation(node: Node, style: Style) -> Punctuation:
    if style is Style.LINES and node.level is not None:
        before, after = (b"\n", b"}\n") if node.is_item else (b"\n" + tag(node), b"\n")
        return Punctuation(before, (after + before[1:]) * node.repeats, after)
    if style is Style.LINES and follows_items(node):
        return Punctuation(b"", b"", b"")
    if node.level == 0:
        return Punctuation(b"\n", b",", b"]}\n")
    key = orjson.dumps(node.key)
    return Punctuation(key + b":[", b",", b"]") if node.repeats else Punctuation(key + b":", b"", b"")


def tokens_in(text: bytes) -> list[bytes]:
    """The lines of the kernel's text, each with its line break."""
    return BytesIO(text).readlines()  # several times as fast as `split`


def tag(ancestor: Node) -> bytes:
    return b"%0*d" % (TAG_LENGTH, ancestor.index)


def follows_items(node: Node) -> bool:
    """Whether this is data of an ancestor that comes too late for its items to carry."""
    parent = node.parent
    if parent is None or parent.level is None or parent.is_item or node.level is not None:
        return False
    return any(each.group <= node.position for each in parent.children if each.level is not None)


def area_opening(outline: Outline, area: int, is_first: bool) -> bytes:
    """Empty where a guide's one area has no key."""
    key = outline.areas[area]
    return b"%b%b:{" % (b"" if is_first else b"},", orjson.dumps(key)) if key else b""
