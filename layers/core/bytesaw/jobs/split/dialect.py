"""How a source spells its line ends and record types, settled once from the options and the source's first bytes."""

import codecs
import re

from msgspec import Struct

from bytesaw import limits
from bytesaw.findings import Fault
from bytesaw.jobs.split.options import LineEnd, Options
from bytesaw.reader import Reader

_HEAD = 64 * limits.KB
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # in this order: one BOM starts with another
_ARCHIVE = re.compile(rb"PK\x03\x04|BZh[1-9]1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|7z\xbc\xaf\x27\x1c|\x1f\x8b\x08")


class Refused(Exception):
    """The source cannot be split as asked."""

    def __init__(self, message: str, byte: int = 0, record: int | None = None) -> None:
        place = f"byte {byte:,}" + (f", record {record:,}" if record else "")
        self.fault = Fault("FAILED_TO_PARSE", f"{place}: {message}", byte)


class Dialect(Struct, frozen=True):
    codec: str  # one that writes no BOM
    line_end: LineEnd = "lf"
    first: int = 0  # the length of a BOM at the start, which is part of the first record

    @property
    def width(self) -> int:
        return len("\n".encode(self.codec))

    @property
    def bom(self) -> bytes:
        return "\ufeff".encode(self.codec if self.codec in _WIDE else "utf-8")

    @property
    def line_ends(self) -> dict[LineEnd, bytes]:
        lf = "\n".encode(self.codec)
        ends: dict[LineEnd, bytes] = {"lf": lf, "cr": "\r".encode(self.codec)}
        if lf == b"\x25":  # EBCDIC, whose usual line end is NEL
            ends["nel"] = b"\x15"
        return ends


def settle(source: Reader, encoding: str, options: Options) -> Dialect:
    head = source.read(0, _HEAD)
    if _ARCHIVE.match(head):
        raise Refused("this is an archive, and bytesaw unpacks only one layer of gzip. Unpack it first.")
    dialect = Dialect(_codec(head, encoding, options))
    first = len(dialect.bom) if head.startswith(dialect.bom) else 0
    if source.size % dialect.width:
        raise Refused(f"this ends within a character of {encoding}. Check --encoding and the file.", source.size)
    if options.record_length:
        _check_length(source, dialect, first, options.record_length)
        return Dialect(dialect.codec, first=first)
    if options.line_end == "nel" and "nel" not in dialect.line_ends:
        raise Refused("NEL is a line end only in EBCDIC. Name the code page with --encoding, such as cp037.")
    return Dialect(dialect.codec, options.line_end or _commonest_end(source, dialect), first)


def _codec(head: bytes, encoding: str, options: Options) -> str:
    marked = next((codec for codec in _WIDE if head.startswith("\ufeff".encode(codec))), None)
    if marked and not marked.startswith(encoding):
        raise Refused(f"this starts with the byte order mark of {marked[:6].upper()}. Pass --encoding {marked[:6]}.")
    if encoding in ("utf-16", "utf-32") and not marked:
        if head:
            raise Refused(f"this has no byte order mark. Pass --encoding {encoding}-le or {encoding}-be.")
        return f"{encoding}-le"
    searched = not options.record_length or options.preserve or options.omit or options.group
    if encoding == "utf-8" and searched and _alternates_with_nul(head[:400]):
        raise Refused(
            "every other byte is zero, as in UTF-16. Pass --encoding utf-16-le or utf-16-be,"
            " or latin-1 if these are binary fields."
        )
    return marked or codecs.lookup(encoding).name


def _alternates_with_nul(data: bytes) -> bool:
    fewer, more = sorted([data[0::2].count(0), data[1::2].count(0)])
    return more > max(len(data) // 4, 1) and more >= 2 * fewer


def _commonest_end(source: Reader, dialect: Dialect) -> LineEnd:
    """One kind ends records, so that a stray one of another kind cannot cut a record in two."""
    ends = dialect.line_ends
    for start in range(0, min(source.size, limits.RECORD_BYTES), _HEAD):
        head = source.read(start, start + _HEAD + dialect.width)
        if any(end in head[:_HEAD] for end in ends.values()):
            counts = {kind: head.count(end) for kind, end in ends.items()}
            counts["cr"] -= sum(head.count(ends["cr"] + end) for kind, end in ends.items() if kind != "cr")
            return max(counts, key=counts.__getitem__)
    return "lf"


def _check_length(source: Reader, dialect: Dialect, first: int, length: int) -> None:
    """The source must be whole records, and perhaps a line end or Ctrl-Z that an editor put after them."""
    if length % dialect.width:
        raise Refused(f"--record-length counts bytes, and a character of {dialect.codec} has {dialect.width}.")
    ends = dialect.line_ends
    for end in (ends["cr"] + ends["lf"], *ends.values()):
        places = first + length, first + 2 * length + len(end)
        if all(source.read(place, place + len(end)) == end for place in places):
            raise Refused("these records have line ends. Leave out --record-length.", places[0])
    rest = (source.size - first) % length
    tail = source.read(source.size - rest, source.size).decode(dialect.codec, "replace")
    if tail.strip("\r\n\x85\x1a"):
        raise Refused(
            f"the last record has {rest:,} of {length:,} bytes. Check --record-length, or ask for a whole file.",
            source.size - rest,
            (source.size - first) // length + 1,
        )
