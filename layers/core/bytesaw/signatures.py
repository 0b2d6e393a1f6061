"""What a file's first bytes give away: a format that no job reads, an archive, or text in UTF-16, UTF-32 or EBCDIC."""

import re

WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # in this order: one BOM starts with another
_EBCDIC = "cp037"
_ZIP = b"PK\x03\x04"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_OTHER_ARCHIVE = rb"BZh[1-9]1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd|7z\xbc\xaf\x27\x1c|\x1f\x8b\x08"

START_BYTES = 64 * 1024  # enough for `unreadable`

# A message opens with a session key: its packet's tag and length, then the version and algorithm that it names.
_PGP = (
    rb"\s*-----BEGIN PGP (?:SIGNED )?MESSAGE"
    rb"|(?:\x84.|\x85[\0-\x08].|\xc1[\x20-\xbf]|\xc1[\xc0-\xc7].)"
    rb"(?:\x03.{8}[\x01\x02\x10\x12\x19\x1a]|\x06(?:\x15\x04|\x21\x06))"
    rb"|[\x8c\xc3][\x04-\x60](?:[\x04\x05]|\x06.)[\x01-\x0d][\0-\x04]"
)
_SAVE_AS_CSV = "Save the sheet as CSV."
_UNREADABLE = {
    _PGP: "this is a PGP message. Decrypt it first, as with `gpg --decrypt`.",
    _OLD_WORKBOOK: f"this is an Excel workbook, or another Office file. {_SAVE_AS_CSV}",
    rb"(?=PK\x03\x04).*?PK\x03\x04.{26}xl/": f"this is an Excel workbook. {_SAVE_AS_CSV}",
    rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis\.opendocument\.spr": f"this is a workbook. {_SAVE_AS_CSV}",
    rb".{257}ustar(?:\x0000|  \0)": "this is a tar archive. Unpack it first, and give the files that it holds.",
    rb"%PDF-[12]\.": "this is a PDF document. Ask the sender for the data as X12, CSV or a flat file.",
}
_EDIFACT = re.compile(r"[\ufeff\s]*(?:UNA[^A-Za-z0-9]{6}\s*U[NI]B|UNB[+\x1d][A-Z]{4}[:\x1f][0-9])")


def unreadable(start: bytes, encoding: str) -> str | None:
    """What a file is and what to do about it, if no job can read it."""
    for pattern, message in _UNREADABLE.items():
        if re.match(pattern, start, re.DOTALL):
            return message
    encodings = (marked_encoding(start) or "utf-8", _EBCDIC, encoding if encoding in WIDE_ENCODINGS else "latin-1")
    if any(_EDIFACT.match(start[:200].decode(each, "replace")) for each in encodings):
        return "this is EDIFACT, which bytesaw does not read. Use an EDIFACT translator, or ask the sender for X12."
    return None


def is_zip(start: bytes) -> bool:
    return start.startswith(_ZIP)


def is_archive(start: bytes) -> bool:
    """Zip, bzip2, xz, zstd, 7z or gzip."""
    return is_zip(start) or re.match(_OTHER_ARCHIVE, start) is not None


def may_be_workbook(start: bytes) -> bool:
    """An .xlsx file is a zip archive, so any of those may be one."""
    return is_zip(start) or start.startswith(_OLD_WORKBOOK)


def marked_encoding(start: bytes) -> str | None:
    """The form of UTF-16 or UTF-32 that a byte order mark names."""
    return next((encoding for encoding in WIDE_ENCODINGS if start.startswith("\ufeff".encode(encoding))), None)


def utf16_encoding(start: bytes) -> str | None:
    """The encoding to name for a file that opens with UTF-16's byte order mark, or with four Latin characters in it."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if re.match(rb"\0?(?:[^\0]\0){4}", start):
        return "utf-16-le" if start[0] else "utf-16-be"
    return None


def is_mostly_utf16(start: bytes) -> bool:
    """Whether every other byte tends to be zero. For files with binary fields, where a few zeros prove nothing."""
    data = start[:400]
    fewer, more = sorted([data[0::2].count(0), data[1::2].count(0)])
    return more > max(len(data) // 4, 1) and more >= 2 * fewer


def encoding_of(word: str, start: bytes) -> str | None:
    """The encoding to name for a file that holds `word` in UTF-32, UTF-16 or EBCDIC."""
    for encoding in ("utf-32-le", "utf-16-le", _EBCDIC):
        # Without its last zeros, the little-endian spelling is found in big-endian text too.
        if word.encode(encoding).rstrip(b"\0") in start:
            name = encoding.replace("-le", "-be") if start.startswith(b"\0") else encoding
            return name.removesuffix("-le") if b"\xff\xfe" in start[:4] or b"\xfe\xff" in start[:4] else name
    return None


def opens_with(start: bytes, *words: bytes) -> bool:
    """Whether one of these ASCII words comes first in UTF-8, UTF-16 or UTF-32, after any BOM and blank lines."""
    return _first_text(start).startswith(words)


def opens_in_ebcdic(start: bytes, word: str) -> bool:
    return _first_text(start).startswith(word.encode(_EBCDIC))


def is_mostly_ebcdic(start: bytes) -> bool:
    """Whether most of it is EBCDIC's spaces, digits and letters, and more of it than is ASCII's."""
    ebcdic, plain = (len(re.findall("[ 0-9A-Za-z]", start.decode(each))) for each in (_EBCDIC, "latin-1"))
    return ebcdic > max(plain, len(start) * 2 // 3)


def _first_text(start: bytes) -> bytes:
    return start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")
