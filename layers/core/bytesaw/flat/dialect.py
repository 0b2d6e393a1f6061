"""How a source spells its line ends and record types, decided once from the options and the source's first bytes."""

import codecs
from typing import Literal

from msgspec import Struct

from bytesaw import limits, signatures
from bytesaw.findings import Fault
from bytesaw.reader import Reader

_HEAD = 64 * limits.KB

LineEnd = Literal["lf", "cr", "nel", "any"]


class Refused(Exception):
    """The source cannot be cut into records, or pieces, as asked."""

    def __init__(self, message: str, byte: int = 0, record: int | None = None) -> None:
        where = f"byte {byte:,}" + (f", record {record:,}" if record else "")
        self.fault = Fault("FAILED_TO_PARSE", f"{where}: {message}", byte)


class Dialect(Struct, frozen=True):
    codec: str  # one that writes no BOM
    line_end: LineEnd = "lf"
    first: int = 0  # the length of a BOM at the start, which is part of the first record

    @property
    def width(self) -> int:
        return len("\n".encode(self.codec))

    @property
    def bom(self) -> bytes:
        return "\ufeff".encode(self.codec if self.codec in signatures.WIDE_ENCODINGS else "utf-8")

    @property
    def line_ends(self) -> dict[LineEnd, bytes]:
        lf = "\n".encode(self.codec)
        ends: dict[LineEnd, bytes] = {"lf": lf, "cr": "\r".encode(self.codec)}
        if lf == b"\x25":  # EBCDIC, whose usual line end is NEL
            ends["nel"] = b"\x15"
        return ends


def find_dialect(
    source: Reader, encoding: str, record_length: int | None, line_end: LineEnd | None, *, has_types: bool
) -> Dialect:
    """`has_types` says that records will be told apart by their text, so even fixed-length ones must be text."""
    head = source.read(0, _HEAD)
    if signatures.is_archive(head):
        raise Refused("this is an archive, and bytesaw unpacks only one layer of gzip. Unpack it first.")
    dialect = Dialect(_codec(head, encoding, is_text=has_types or not record_length))
    first = len(dialect.bom) if head.startswith(dialect.bom) else 0
    if source.size % dialect.width:
        raise Refused(f"this ends within a character of {encoding}. Check --encoding and the file.", source.size)
    if record_length:
        _check_length(source, dialect, first, record_length)
        return Dialect(dialect.codec, first=first)
    if line_end == "nel" and "nel" not in dialect.line_ends:
        raise Refused("NEL is a line end only in EBCDIC. Name the code page with --encoding, such as cp037.")
    return Dialect(dialect.codec, line_end or _commonest_end(source, dialect), first)


def _codec(head: bytes, encoding: str, is_text: bool) -> str:
    marked = signatures.marked_encoding(head)
    if marked and not marked.startswith(encoding):
        raise Refused(f"this starts with the byte order mark of {marked[:6].upper()}. Pass --encoding {marked[:6]}.")
    if encoding in ("utf-16", "utf-32") and not marked:
        if head:
            raise Refused(f"this has no byte order mark. Pass --encoding {encoding}-le or {encoding}-be.")
        return f"{encoding}-le"
    if encoding == "utf-8" and is_text and signatures.is_mostly_utf16(head):
        raise Refused(
            "every other byte is zero, as in UTF-16. Pass --encoding utf-16-le or utf-16-be,"
            " or latin-1 if these are binary fields."
        )
    return marked or codecs.lookup(encoding).name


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
        offsets = first + length, first + 2 * length + len(end)
        if all(source.read(offset, offset + len(end)) == end for offset in offsets):
            raise Refused("these records have line ends. Leave out --record-length.", offsets[0])
    rest = (source.size - first) % length
    tail = source.read(source.size - rest, source.size).decode(dialect.codec, "replace")
    if tail.strip("\r\n\x85\x1a"):
        raise Refused(
            f"the last record has {rest:,} of {length:,} bytes. Check --record-length, or ask for a whole file.",
            source.size - rest,
            (source.size - first) // length + 1,
        )
