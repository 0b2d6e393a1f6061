"""Finds small transactions in a row that need no more of the scan than a row each: no cut, no fault, no warning."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

from bytesaw import checksum, limits
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Bundle, Transaction
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.whole import Row, Walked, WholeWalker

_BREAKS = b"\r\n"


class FoundBundle(NamedTuple):
    bundle: Bundle
    rows: list[Row]


class BundleFinder:
    def __init__(self, context: Context[Options]) -> None:
        self._walker = lru_cache(maxsize=8)(partial(WholeWalker, context.source, encoding=context.encoding))

    def find(
        self, first: Transaction, header: list[str], table: Table, end: int, most_items: int
    ) -> FoundBundle | None:
        """From `first`, whose ST is `header`, to no further than `end`."""
        walker = self._walker(table, first.delimiters)
        if len(header) < 3 or not (walked := walker.skip(first.start, end, most_items)):
            return None
        bundle = _bundle(walked, _like(first.delimiters.element, header[1], tuple(header[3:])), first)
        walker.took(len(bundle.starts))
        return FoundBundle(bundle, walked.rows[: len(bundle.starts)]) if bundle.starts else None


def _bundle(walked: Walked, header: re.Pattern[bytes], first: Transaction) -> Bundle:
    """Up to the first whose ST is of another kind, or whose SE does not plainly agree."""
    bundle, data, base = Bundle(), walked.data, walked.base
    separator, largest = first.delimiters.element.encode("latin-1"), min(limits.FRAGMENT_BYTES, limits.UNCUT_BYTES)
    span = walked.rows[0].start, walked.rows[-1].end
    has_breaks = any(data.find(mark, *span) >= 0 for mark in _BREAKS)
    for row in walked.rows:
        whole = data[row.start : row.end]
        opening, closing = data[row.start : row.header_end], data[row.trailer : row.end - 1]
        if has_breaks:
            whole, opening, closing = (each.translate(None, _BREAKS) for each in (whole, opening, closing))
        found, trailer = header.fullmatch(opening), closing.split(separator)
        if not found or len(trailer) != 3 or row.end - row.start >= largest:
            break
        if trailer[2] != found[1] or trailer[1].lstrip(b"0") != b"%d" % row.segments:
            break
        bundle.controls.append(found[1].decode())
        bundle.starts.append(base + row.start)
        bundle.ends.append(base + row.end)
        bundle.checksums.append(checksum.crc32(whole))
        bundle.fragment_counts.append(1 if row.body else 0)
    return bundle


@lru_cache(maxsize=64)
def _like(separator: str, set_id: str, after_control: tuple[str, ...]) -> re.Pattern[bytes]:
    """An ST that differs from this one only in its control number."""
    mark = re.escape(separator)
    control = f"((?:(?!{mark})[!-~]){{1,20}})"
    return re.compile(mark.join(["ST", re.escape(set_id), control, *map(re.escape, after_control)]).encode("latin-1"))
