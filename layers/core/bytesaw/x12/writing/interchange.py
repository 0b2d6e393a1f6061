"""One fragment as a whole interchange."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from bytesaw.reader import Reader
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.spans import Extent, Fragment, Span
from bytesaw.x12.syntax import isa
from bytesaw.x12.syntax.framing import BINARY_IDS
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.search import Found, Row, value
from bytesaw.x12.writing import totals
from bytesaw.x12.writing.segments import SegmentWriter
from bytesaw.x12.writing.totals import Refusal

_ALWAYS = BINARY_IDS | {"HL"}
_BY_SET = {"835": totals.MONEY_IDS | {"LX", "TS3", "TS2"}, "834": frozenset({"INS", "QTY"})}
_SUMMARY_IDS = frozenset({"CTT", "PLB"})


class Interchanges:
    """Makes the pieces of one transaction. `line_id` is the segment that its CTT counts."""

    def __init__(
        self,
        source: Reader,
        delimiters: Delimiters,
        set_id: str,
        extent: Extent,
        line_id: str,
        warn: Callable[[Finding], None],
    ) -> None:
        self._source, self._set, self._extent, self._line_id, self._warn = source, set_id, extent, line_id, warn
        self._delimiters = delimiters
        self._out = SegmentWriter(source, extent.isa, extent.gs)
        self._gs = self._out.row_at(*extent.gs)
        self._control = (self._out.row_at(extent.start, extent.start + isa.LONGEST)[2:3] or [""])[0]

    def whole(self, number: int) -> Iterator[bytes]:
        """The transaction uncut, under the interchange control number `number`."""
        extent = self._extent
        return self._enveloped(self._source.chunks(extent.start, extent.trailer), extent.segments, number)

    def cut(self, fragment: Fragment, number: int, is_last: bool, is_whole: bool) -> Iterator[bytes]:
        """Raises `Refusal` before it gives anything. Unless `is_whole`, the fragment has lost rejected items."""
        delimiters = self._delimiters
        heading, summary = self._extent.frame
        heads = self._read(fragment.heads)
        totals.refuse_repeated(Found(heads, delimiters, totals.TOTAL_IDS).rows, self._set, "a loop above the items")
        data = self._read([heading]) + heads + self._read(fragment.body)
        ending, removed = self._summary(data, is_last)

        found = Found(data + ending, delimiters, _ALWAYS | _BY_SET.get(self._set, frozenset()))
        if any(row[0] in BINARY_IDS for row in found.rows):
            raise Refusal("it holds binary data")
        totals.renumber_levels([row for row in found.rows if row[0] == "HL"])
        if self._set == "834":
            totals.count_members(found.rows)
        elif self._set == "835":
            totals.pay_own_claims(found.rows, is_whole)
            self._summarize_providers(found.rows, fragment, is_whole)
        count = sum(span.segments for span in (heading, *fragment.heads, *fragment.body, summary))
        return self._enveloped(iter([bytes(found)]), count - removed - found.rows.count([]), number)

    def _enveloped(self, body: Iterator[bytes], count: int, number: int) -> Iterator[bytes]:
        control, out = f"{number:09}", self._out
        yield out.write([*out.isa[:13], control, *out.isa[14:]], self._gs)
        yield from body
        yield out.write(["SE", str(count), self._control], ["GE", "1", value(self._gs, 6)], ["IEA", "1", control])

    def _summary(self, data: bytes, is_last: bool) -> tuple[bytes, int]:
        """What stands between the items and SE, and how many of its segments are left out."""
        start, delimiters = self._extent.frame[1].start, self._delimiters
        rows = Found(self._source.read(start, self._extent.trailer), delimiters, _SUMMARY_IDS).rows
        for row in rows:
            if row[0] == "CTT":
                if any(row[2:]) and is_last:
                    self._warn(Finding(Kind.HASH_TOTAL_LEFT_OUT, start, segment="CTT"))
                row[1:] = [str(len(Found(data, delimiters, frozenset({self._line_id})).rows))]
            elif not is_last:
                row.clear()
        kept = [row for row in rows if row]
        return self._out.write(*kept), len(rows) - len(kept)

    def _summarize_providers(self, rows: list[Row], fragment: Fragment, is_whole: bool) -> None:
        edges = [index for index, row in enumerate(rows) if row[0] == "LX"]
        groups = [rows[start:end] for start, end in pairwise([*edges, len(rows)])]
        shared = {number for number, split in ((0, fragment.heads), (len(groups) - 1, fragment.goes_on)) if split}
        if not is_whole:
            shared |= {number for number, group in enumerate(groups) if not totals.counts_its_claims(group)}
        if groups and any([totals.summarize_provider(groups[number]) for number in shared]):  # noqa: C419
            self._warn(Finding(Kind.PROVIDER_TOTALS_LEFT_OUT, fragment.body[0].start, segment="TS3"))

    def _read(self, spans: list[Span]) -> bytes:
        return b"".join(self._source.read(span.start, span.end) for span in spans)
