"""What `bytesaw inspect` makes of a flat file."""

from collections import Counter
from collections.abc import Iterator

from bytesaw import signatures
from bytesaw.flat import rdw
from bytesaw.flat.delimited import USUAL_DELIMITERS
from bytesaw.flat.dialect import RecordLength, Refused
from bytesaw.flat.records import Framer
from bytesaw.jobs.base import Context, Guess
from bytesaw.jobs.split.options import Options
from bytesaw.jobs.split.plan import dialect_of
from bytesaw.reader import Reader

_RECORDS = 8_000
_TYPE_LENGTHS = (3, 2, 1)
_MOST_TYPES = 12  # more than this, and a record's start is its data
# A record's start is shown only in a file that uses the usual codes. In any other it may be the start of a value.
_USUAL_TYPES = {"HDR", "DTL", "TRL", "TLR", "HD", "DT"}


def guess(source: Reader, encoding: str) -> Guess[Options]:
    """Any file can be split."""
    return of_length("rdw" if rdw.describes(source.read(0, rdw.LONGEST), encoding) else None)


def of_length(record_length: RecordLength) -> Guess[Options]:
    return Guess(
        "a flat file with RDWs" if record_length == "rdw" else "a flat file",
        Options(records=_RECORDS, record_length=record_length),
        ["--record-length", str(record_length)] if record_length else [],
        {"records": _RECORDS, **({"record_length": record_length} if record_length else {})},
        1,
        before_dest=[str(_RECORDS)],
    )


def describe(context: Context[Options]) -> Iterator[str]:
    lengths: set[int] = set()
    first: list[str] = []
    count = 0
    types: dict[int, Counter[bytes]] = {length: Counter() for length in _TYPE_LENGTHS}
    if context.encoding == "utf-8" and signatures.is_mostly_ebcdic(context.source.read(0, signatures.START_BYTES)):
        yield "It looks like EBCDIC. Name its code page, as in --encoding cp037."
        return
    try:
        dialect = dialect_of(context)
        framer = Framer(context.text, dialect, context.options.record_length)
        for block in framer.blocks(dialect.first, context.source.size):
            first = first or [
                record[dialect.prefix :].decode(dialect.codec, "replace") for record in block.records[:100]
            ]
            count += len(block.records)
            lengths = {extreme([*lengths, *map(len, block.records)]) for extreme in (min, max)}
            for length, counts in types.items():
                counts.update(
                    record[dialect.prefix : dialect.prefix + length * dialect.width] for record in block.records
                )
            types = {length: counts for length, counts in types.items() if len(counts) <= _MOST_TYPES}
    except Refused:
        return  # the scan has reported it
    if count == 1 and not context.options.record_length:
        yield f"One record of {max(lengths):,} bytes. If it has more, with no line ends, pass --record-length."
    elif lengths:
        ends = (
            "their RDWs" if dialect.prefix else "no line ends" if context.options.record_length else "their line ends"
        )
        yield f"Records of {' to '.join(f'{length:,}' for length in sorted(lengths))} bytes, with {ends}"
    is_delimited = any(2 * sum(mark in record for record in first) > len(first) for mark in USUAL_DELIMITERS)
    for counts in types.values():
        names = {start.decode(dialect.codec, "replace").strip(): each for start, each in counts.most_common()}
        if 1 < len(names) < counts.total() and _are_types(set(names) - {""}, first[0], is_delimited):
            yield "Record types: " + ", ".join(f"{name or 'blank'} ({each:,})" for name, each in names.items())
            return
    if is_delimited:
        yield "It may be delimited text. Its first row is not shown, because that may be a record and not a header."
        yield "To partition it, name a column with --by, or give a layout with `header: false`."


def _are_types(names: set[str], first_record: str, is_delimited: bool) -> bool:
    if not names.isdisjoint(_USUAL_TYPES):
        return all(name.isalpha() and name.isupper() for name in names)
    if is_delimited or any(len(name) > 1 for name in names):
        return False
    if all(map(str.isdigit, names)):  # as in a bank file
        return first_record.startswith(("0", "1")) and "9" in names
    return first_record.startswith("H") and {"H", "D", "T"} <= names
