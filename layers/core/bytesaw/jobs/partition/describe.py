"""What `bytesaw inspect` makes of a delimited source."""

import re
from collections import Counter
from collections.abc import Iterator

from bytesaw.jobs.base import Context, Guess
from bytesaw.jobs.partition import shape, spill
from bytesaw.jobs.partition.options import Options
from bytesaw.jobs.partition.shape import Shape
from bytesaw.records import decode
from bytesaw.storage.base import Reader

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes"}
_KEY_LIKE = re.compile(r"(?:^|[\W_])(?i:id|key|no|number)$|[a-z](?:Id|ID|Number)$")


def guess(source: Reader, encoding: str) -> Guess[Options] | None:
    """A header is the first full row of the width that most rows have, if it holds names rather than numbers."""
    best: tuple[int, list[str]] | None = None
    for rows in shape.first_rows(source, None, encoding).values():
        cells = [row for _, row in rows]
        [(width, count)] = Counter(map(len, cells)).most_common(1) or [(0, 0)]
        header = max((row for row in cells if len(row) == width), key=lambda row: sum(map(bool, row)), default=[])
        if width > 1 and 2 * count > len(cells) and not any(re.fullmatch(r"[\d\W]+", name) for name in header):
            best = max(best or (0, []), (count * width, header))
    if best is None:
        return None
    names = list(filter(None, best[1]))
    key = next(filter(_KEY_LIKE.search, names), names[0])
    return Guess("delimited text", Options(by=[key]), ["--by", key], {"by": key}, certainty=2)


def describe(context: Context[Options]) -> Iterator[str]:
    key = spill.shape_key(context.scratch)
    if context.store.size(key) is not None:
        found = decode(context.store.read(key), Shape)
        if found.delimiter:
            separator = _SEPARATORS.get(found.delimiter, found.delimiter)
            yield f"Separated by {separator}, with rows from line {found.line:,}"
        yield f"Columns: {', '.join(column.name for column in found.columns)}"
        yield f"Key: {', '.join(context.options.by)}"
