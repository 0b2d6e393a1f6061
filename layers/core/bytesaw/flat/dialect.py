"""How a source spells its line ends and record types, decided once from the options and the source's first bytes."""

import codecs
import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import limits, signatures
from bytesaw.findings import Fault
from bytesaw.flat import rdw
from bytesaw.flat.blanks import ENDINGS
from bytesaw.flat.delimited import Syntax, likeliest_syntax, without_quoted_text
from bytesaw.reader import Reader

_HEAD = 64 * limits.KB
# Control characters that text has no use for. Hive and others separate fields with 1 to 3, and with 28 to 31.
_NOT_TEXT = "\0\x04-\x08\x0e-\x19"
_NOT_EBCDIC_TEXT = "\0-\x08\x0e-\x19\x1c-\x1f\x7f-\x84\x86-\x9f"

LineEnd = Literal["lf", "cr", "nel", "any"]
RecordLength = int | Literal["rdw"] | None


class Refused(Exception):
    """The source cannot be cut into records, or pieces, as asked."""

    def __init__(self, message: str, byte: int = 0, record: int | None = None) -> None:
        where = f"byte {byte:,}" + (f", record {record:,}" if record else "")
        self.fault = Fault("FAILED_TO_PARSE", f"{where}: {message}", byte)


class BadRecord(Refused):
    """The first record that was asked for has no sure end. Whoever counts the records can say which it is."""

    def __init__(self, message: str, byte: int) -> None:
        super().__init__(message, byte)
        self._message, self._byte = message, byte

    def numbered(self, record: int) -> Refused:
        return Refused(self._message, self._byte, record)


class Dialect(Struct, frozen=True):
    codec: str  # one that writes no BOM
    line_end: LineEnd = "lf"
    first: int = 0  # the length of a BOM at the start, which is part of the first record
    prefix: int = 0  # the bytes before each record's text: an RDW's
    csv: Syntax | None = None  # if records are rows, whose fields may hold line ends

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
    source: Reader, encoding: str, record_length: RecordLength, line_end: LineEnd | None, *, has_types: bool
) -> Dialect:
    """`has_types` says that records will be told apart by their text, so even fixed-length ones must be text."""
    head = source.read(0, _HEAD)
    if signatures.is_archive(head):
        raise Refused("this is an archive, and bytesaw unpacks only one layer of gzip. Unpack it first.")
    if record_length == "rdw":
        if rdw.is_blocked(head):
            raise Refused("these records are in blocks. Ask for a file with RDWs and no block descriptor words.")
        return Dialect(_codec(head, encoding, is_text=False), prefix=rdw.SIZE)
    is_framed = record_length or line_end
    if not is_framed and rdw.describes(head, encoding):
        raise Refused("each record seems to start with its length. Pass --record-length rdw, or else --line-end.")
    dialect = Dialect(_codec(head, encoding, is_text=has_types or not record_length))
    first = len(dialect.bom) if head.startswith(dialect.bom) else 0
    if source.size % dialect.width:
        raise Refused(f"this ends within a character of {encoding}. Check --encoding and the file.", source.size)
    if record_length:
        _check_length(source, dialect, first, record_length)
        return Dialect(dialect.codec, first=first)
    if not is_framed and _is_binary(head, dialect):
        raise Refused(
            "this holds binary data, in which any byte may look like a line end. Say where records end,"
            " with --record-length BYTES, --record-length rdw or --line-end. If it is text, check --encoding."
        )
    if line_end == "nel" and "nel" not in dialect.line_ends:
        raise Refused("NEL is a line end only in EBCDIC. Name the code page with --encoding, such as cp037.")
    return Dialect(dialect.codec, line_end or _commonest_end(source, dialect), first)


def with_csv(
    dialect: Dialect,
    source: Reader,
    line_end: LineEnd | None,
    delimiter: str | None,
    quote: str | None,
    escape: str | None,
) -> Dialect:
    """`dialect`, for records that are CSV rows. Line ends inside quotes have no say in which kind ends them."""
    head = source.read(dialect.first, _HEAD).decode(dialect.codec, "replace")
    bare = without_quoted_text(head, quote).encode(dialect.codec, "replace")
    return replace(
        dialect,
        line_end=line_end or _commonest_in(bare, dialect) or dialect.line_end,
        csv=likeliest_syntax(head, delimiter, quote, escape),
    )


def _is_binary(head: bytes, dialect: Dialect) -> bool:
    """Whether over one character in a hundred is no text. A stray one, or zeros after the last line, prove nothing."""
    text = head.decode(dialect.codec, "replace").rstrip("\0")
    controls = _NOT_EBCDIC_TEXT if "nel" in dialect.line_ends else _NOT_TEXT
    return len(re.findall(f"[{controls}]", text)) > max(1, len(text) // 100)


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
            return _commonest_in(head, dialect) or "lf"
    return "lf"


def _commonest_in(data: bytes, dialect: Dialect) -> LineEnd | None:
    ends = dialect.line_ends
    counts = {kind: data.count(end) for kind, end in ends.items()}
    counts["cr"] -= sum(data.count(ends["cr"] + end) for kind, end in ends.items() if kind != "cr")
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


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
    if tail.strip(ENDINGS):
        raise Refused(
            f"the last record has {rest:,} of {length:,} bytes. Check --record-length, or ask for a whole file.",
            source.size - rest,
            (source.size - first) // length + 1,
        )
