"""What `bytesaw inspect` makes of a delimited source."""

import re
from collections.abc import Iterator

from bytesaw.flat import headers, shape
from bytesaw.flat.shape import Shape
from bytesaw.jobs.base import Context, Guess
from bytesaw.jobs.partition import spill
from bytesaw.jobs.partition.options import Options
from bytesaw.reader import Reader
from bytesaw.stored import decode

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes"}
_KEY_LIKE = re.compile(r"(?:^|[\W_])(?i:id|key|no|number)$|[a-z](?:Id|ID|Number)$")


def guess(source: Reader, encoding: str) -> Guess[Options] | None:
    """None unless there clearly is a header, because the guess quotes it."""
    header = shape.clear_header(shape.first_rows(source, encoding))
    if header is None:
        return None
    names = list(filter(None, header))
    key = next(filter(_KEY_LIKE.search, names), names[0])
    return Guess("delimited text", Options(by=[key]), ["--by", key], {"by": key}, certainty=2)


def describe(context: Context[Options]) -> Iterator[str]:
    key = spill.shape_key(context.scratch)
    if context.store.size(key) is not None:
        found = decode(context.store.read(key), Shape)
        if found.delimiter:
            separator = _SEPARATORS.get(found.delimiter.removesuffix(" "), found.delimiter)
            yield f"Separated by {separator}, with rows from line {found.line:,}"
        if context.options.layout or _has_clear_header(context, found):
            yield f"Columns: {', '.join(column.name for column in found.columns)}"
        else:
            yield f"Columns: {len(found.columns):,}, whose names are not shown, because that row may be a record"
        yield f"Key: {', '.join(context.options.by)}"


def _has_clear_header(context: Context[Options], found: Shape) -> bool:
    [rows] = shape.first_rows(context.source, context.encoding, [found.syntax] if found.syntax else None).values()
    header, *below = (cells for record, cells in rows if record.start >= found.header_start)
    return headers.is_clear(header, below)
