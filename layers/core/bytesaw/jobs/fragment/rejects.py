"""rejected-NNNNNN.jsonl: a line for each rejected item, with its text and the reasons."""

from collections.abc import Iterator

import orjson

from bytesaw import limits
from bytesaw.reader import SourceText
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar.review import Rejected
from bytesaw.x12.syntax.framing import blocks, may_be_quoted
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.search import value

# Where an item's id is, by its opener, if not in the opener's first element: a segment, and positions to try.
_IDS = {"INS": ("REF", (2,)), "TRN": ("TRN", (2,)), "LIN": ("LIN", (1, 3)), "AK2": ("AK2", (2,))}


def lines(text: SourceText, delimiters: Delimiters, rejected: list[Rejected]) -> Iterator[bytes]:
    def decoded(data: bytes) -> str:
        return data.decode(text.encoding, "backslashreplace")

    for each in rejected:
        item_id = _item_id(text, delimiters, each)
        line = {
            "itemId": decoded(item_id.encode("latin-1")) if item_id else None,
            "index": each.index,
            "x12": decoded(b"".join(text.source.read(span.start, span.end) for span in each.spans)),
            "errors": [_error(finding) for finding in each.findings],
        }
        yield orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


def _item_id(text: SourceText, delimiters: Delimiters, rejected: Rejected) -> str:
    if rejected.item_start is None:
        return ""
    block = next(blocks(text.source, rejected.item_start, rejected.spans[-1].end, delimiters, 4 * limits.KB))
    rows = [block.row(index) for index in range(min(len(block.segments), 2))]
    segment_id, positions = _IDS.get(rows[0][0], (rows[0][0], (1,)))
    values = (value(row, position) for row in rows if row[0] == segment_id for position in positions)
    return next(filter(None, values), "")


def _error(finding: Finding) -> dict[str, object]:
    return {
        "code": finding.kind.code,
        "message": finding.message,
        "byte": finding.byte,
        "position": finding.position,
        "segment": finding.segment if may_be_quoted(finding.segment) else None,
        "element": finding.element_name,
    }
