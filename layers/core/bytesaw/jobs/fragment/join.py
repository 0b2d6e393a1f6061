"""Puts a transaction's fragments back into its artifact, which gives the whole translation."""

from collections.abc import Iterable
from typing import Any

from bytesaw.x12.grammar.misfits import UNMAPPED
from bytesaw.x12.translation.forms import Object
from bytesaw.x12.translation.translator import CONTINUED, FRAGMENT_DETAIL


def join(transaction: Object, fragments: Iterable[Object]) -> Object:
    """Join parsed fragments, given in order, into the parsed artifact. Both are changed in place."""
    parent = _holder(transaction)
    if parent is not None:
        del parent[FRAGMENT_DETAIL]
        for fragment in fragments:
            _merge(parent, fragment.items())
    return transaction


def _holder(value: Any) -> Object | None:
    if not isinstance(value, dict):
        return None
    return value if FRAGMENT_DETAIL in value else next(filter(None, map(_holder, value.values())), None)


def _merge(known: Object, entries: Iterable[tuple[str, Any]]) -> None:
    for key, value in entries:
        if isinstance(value, list) and key in known:
            if value and value[0].get(CONTINUED):
                _continue(known[key][-1], value.pop(0))
            known[key] += value
        elif isinstance(value, dict) and value.get(CONTINUED):
            _continue(known[key], value)
        else:
            known[key] = value


def _continue(known: Object, continued: Object) -> None:
    """The keys before the mark repeat what is known, but unmapped segments may have been added to since."""
    entries = list(continued.items())
    mark = list(continued).index(CONTINUED)
    if UNMAPPED in dict(entries[:mark]):
        last = known[UNMAPPED][-1]["position"]
        known[UNMAPPED] += [segment for segment in continued[UNMAPPED] if segment["position"] > last]
    _merge(known, entries[mark + 1 :])
