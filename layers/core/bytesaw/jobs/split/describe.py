"""What `bytesaw inspect` makes of a flat file."""

from collections import Counter
from collections.abc import Iterator

from bytesaw.jobs.base import Context, Guess
from bytesaw.jobs.split.dialect import Refused, settle
from bytesaw.jobs.split.framing import Framer
from bytesaw.jobs.split.options import Options

_RECORDS = 8_000
_TYPE_LENGTHS = (3, 2, 1)
_MOST_TYPES = 12  # more than this, and a record's start is its data


def guess() -> Guess[Options]:
    """Any file can be split."""
    return Guess("a flat file", Options(records=_RECORDS), [], {"records": _RECORDS}, 1, before_dest=[str(_RECORDS)])


def describe(context: Context[Options]) -> Iterator[str]:
    lengths: set[int] = set()
    types: dict[int, Counter[bytes]] = {length: Counter() for length in _TYPE_LENGTHS}
    try:
        dialect = settle(context.source, context.encoding, context.options)
        for batch in Framer(context, dialect).batches(dialect.first, context.source.size):
            lengths = {extreme([*lengths, *map(len, batch.records)]) for extreme in (min, max)}
            for length, counts in types.items():
                counts.update(record[: length * dialect.width] for record in batch.records)
            types = {length: counts for length, counts in types.items() if len(counts) <= _MOST_TYPES}
    except Refused:
        return  # the scan has reported it
    if lengths:
        yield f"Records of {' to '.join(f'{length:,}' for length in sorted(lengths))} bytes, with their line ends"
    # The longest start that is all letters and that recurs, or else one character, as in a bank file.
    for length, counts in types.items():
        names = {start.decode(dialect.codec, "replace").strip(): count for start, count in counts.most_common()}
        if 0 < len(names) < counts.total() and (length == 1 or all(name.isalpha() for name in names if name)):
            yield "Record types: " + ", ".join(f"{name or '(blank)'} {count:,}" for name, count in names.items())
            return
