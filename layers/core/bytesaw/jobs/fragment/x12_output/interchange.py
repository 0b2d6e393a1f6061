"""One fragment as a whole interchange."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise

from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment import isa
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Fragment, Span, Transaction
from bytesaw.jobs.fragment.x12_output import totals
from bytesaw.jobs.fragment.x12_output.text import Refusal, Row, Text, value
from bytesaw.records import Findings

_ALWAYS = frozenset({b"HL", b"BIN", b"BDS"})
_BY_SET = {"835": totals.MONEY_IDS | {b"LX", b"TS3", b"TS2"}, "834": frozenset({b"INS", b"QTY"})}
_TRAILER_IDS = frozenset({b"CTT", b"PLB"})


class Interchanges:
    """Makes the pieces of one transaction. `line_id` is the segment that its CTT counts."""

    def __init__(self, context: Context[Options], transaction: Transaction, line_id: str, findings: Findings) -> None:
        self._context, self._transaction, self._findings = context, transaction, findings
        self._line_id = line_id.encode()
        self._separator = transaction.delimiters.element.encode("latin-1")
        terminator = transaction.delimiters.segment.encode("latin-1")
        (isa_start, isa_end), (gs_start, gs_end) = transaction.headers
        gs = context.source.read(gs_start, gs_end)
        after = re.match(rb"\r?\n?", context.source.read(gs_end, gs_end + 2))
        assert after is not None
        # What ends a segment here: the terminator, with the line break that the source puts beside it.
        self._ending = b"\r\n" if gs.endswith(b"\r\n") else terminator + after[0]
        header = isa.find(context.source.read(isa_start, isa_end + 1).decode("latin-1"), 0, at_end=True)
        assert header is not None
        self._isa = [value.encode("latin-1") for value in (*header.padded_row, header.delimiters.component)]
        self._gs = self._row(gs, terminator)
        st = context.source.read(transaction.start, transaction.start + isa.LONGEST).partition(terminator)[0]
        self._control = (self._row(st, terminator)[2:3] or [b""])[0]

    def chunks(self, fragment: Fragment, number: int) -> Iterator[bytes]:
        """Raises `Refusal` before it gives anything."""
        transaction, context = self._transaction, self._context
        if transaction.fragment_count == 1:
            body, count = context.source.chunks(transaction.start, transaction.trailer), transaction.segments
        else:
            text, count = self._cut(fragment)
            body = iter([text])
        chunks = self._enveloped(body, count, b"%09d" % number)
        if context.encoding == context.run.task.encoding:
            return chunks
        return codecs.iterencode(codecs.iterdecode(chunks, context.encoding), context.run.task.encoding)

    def _enveloped(self, body: Iterator[bytes], count: int, number: bytes) -> Iterator[bytes]:
        yield self._segments([*self._isa[:13], number, *self._isa[14:]], self._gs)
        yield from body
        yield self._segments(
            [b"SE", b"%d" % count, self._control], [b"GE", b"1", value(self._gs, 6)], [b"IEA", b"1", number]
        )

    def _cut(self, fragment: Fragment) -> tuple[bytes, int]:
        """The text from ST up to SE, and SE's count."""
        transaction, delimiters = self._transaction, self._transaction.delimiters
        heading, trailer = transaction.shell
        heads = self._read(fragment.heads)
        totals.refuse_repeated(
            Text(heads, delimiters, totals.TOTAL_IDS).rows, transaction.set, "a loop above the items"
        )
        data = self._read([heading]) + heads + self._read(fragment.body)
        ending, removed = self._trailer(data, is_last=fragment.index == transaction.fragment_count - 1)

        text = Text(data + ending, delimiters, _ALWAYS | _BY_SET.get(transaction.set, frozenset()))
        if any(row[0] in (b"BIN", b"BDS") for row in text.rows):
            raise Refusal("it holds binary data")
        totals.renumber_levels([row for row in text.rows if row[0] == b"HL"])
        if transaction.set == "834":
            totals.count_members(text.rows)
        elif transaction.set == "835":
            totals.pay_own_claims(text.rows)
            self._summarize_providers(text.rows, fragment)
        count = sum(span.segments for span in (heading, *fragment.heads, *fragment.body, trailer))
        return bytes(text), count - removed - text.rows.count([])

    def _trailer(self, data: bytes, is_last: bool) -> tuple[bytes, int]:
        """What stands between the items and SE, and how many of its segments are left out."""
        transaction = self._transaction
        start = transaction.shell[1].start
        text = Text(self._context.source.read(start, transaction.trailer), transaction.delimiters, _TRAILER_IDS)
        for row in text.rows:
            if row[0] == b"CTT":
                if any(row[2:]) and is_last:
                    self._findings.warn("TOTAL_LEFT_OUT", "CTT's hash total was left out of the pieces", start)
                lines = Text(data, transaction.delimiters, frozenset({self._line_id})).rows
                row[1:] = [b"%d" % len(lines)]
            elif not is_last:
                row.clear()
        kept = [row for row in text.rows if row]
        return self._segments(*kept), len(text.rows) - len(kept)

    def _summarize_providers(self, rows: list[Row], fragment: Fragment) -> None:
        edges = [index for index, row in enumerate(rows) if row[0] == b"LX"]
        groups = [rows[start:end] for start, end in pairwise([*edges, len(rows)])]
        shared = {number for number, split in ((0, fragment.heads), (len(groups) - 1, fragment.goes_on)) if split}
        if groups and any([totals.summarize_provider(groups[number]) for number in shared]):  # noqa: C419
            message = "Provider totals beyond TS304 and TS305 were left out where an LX spans pieces"
            self._findings.warn("TOTAL_LEFT_OUT", message, fragment.body[0].start)

    def _read(self, spans: list[Span]) -> bytes:
        return b"".join(self._context.source.read(span.start, span.end) for span in spans)

    def _row(self, segment: bytes, terminator: bytes) -> Row:
        return segment.removesuffix(terminator).translate(None, b"\r\n").split(self._separator)

    def _segments(self, *rows: Row) -> bytes:
        return b"".join(self._separator.join(row) + self._ending for row in rows)
