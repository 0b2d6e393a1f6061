"""Joins what the kernel wrote before and after a whole transaction's fragment loop. `punctuation` has the cuts."""

import orjson

from bytesaw.x12.guides.outline import Outline
from bytesaw.x12.translation.forms import Object
from bytesaw.x12.translation.translator import FRAGMENT_DETAIL


class Frames:
    """Gives the same bytes as `JsonBuilder`."""

    def __init__(self, outline: Outline, detail: Object | None = None) -> None:
        self._last_area_end = b"}" if outline.areas[0] else b""
        self._may_empty_an_area = outline.top is not None and outline.top.depth == 1
        key = outline.top.key if outline.top else ""
        self.fragment_start = b"{%b:[" % orjson.dumps(key)
        self._in_its_place = orjson.dumps({key: [], FRAGMENT_DETAIL: detail})[1:-1]

    def document(self, before: bytes, after: bytes) -> bytes:
        """`after` is empty if the transaction has no fragment."""
        return b"{%b%b%b%b}\n" % (before[:-1], after and self._in_its_place, after[:-1], self._last_area_end)

    def members(self, before: bytes, after: bytes) -> bytes:
        """With nothing in the fragment's place, and no braces around them."""
        if not after:
            return before[:-1] + self._last_area_end
        if before.endswith(b",\n"):
            return before[:-2] + after[:-1] + self._last_area_end
        if after.startswith(b","):
            return before[:-1] + after[1:-1] + self._last_area_end
        if self._may_empty_an_area:
            return before[: before.rindex(b',"')] + after[1:-1] + self._last_area_end
        return before[:-1] + after[:-1] + self._last_area_end
