"""Zip files. Each member is a source of its own, which is copied out of the archive when its run starts.

What is wrong with the whole archive is a `SourceError`. What is wrong with one member fails only that member's run.
"""

import copy
import io
import re
import stat
import struct
import tempfile
import weakref
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from urllib.parse import quote

from msgspec.structs import replace

from bytesaw import limits, names, signatures, sources
from bytesaw.errors import SourceError
from bytesaw.reader import Reader
from bytesaw.sources import compression
from bytesaw.sources.compression import ASK_AGAIN
from bytesaw.stored import Member, Source

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, NotImplementedError, UnicodeDecodeError)
_SYSTEM_NAMES = ("__macosx", "thumbs.db", "desktop.ini")
_DOCUMENT_PARTS = ("[Content_Types].xml", "xl/workbook.xml")
# zipfile also has bzip2 and LZMA, but unpacks those with no bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ENCRYPTED = 0x41  # flag bits
_HEADER_BYTES = 30
_LONGEST_HEADER = 129 * limits.KB


def members(source: Source) -> Iterator[Source]:
    """The source itself, unless it is a zip."""
    # Each member's checksum vouches for its bytes, so a new stamp on the same archive need not stop a rerun.
    archive = replace(source, stamp=None)
    if not is_zip(source) or _is_document(entries := _opened(archive)[0].infolist()):
        yield source
        return
    files = {index: entry for index, entry in enumerate(entries) if _is_wanted(entry)}
    _check(archive, entries, len(files))
    spare = _spare_bytes(archive, list(files.values()))
    namesakes = Counter(map(_output_name, files.values()))
    for index, entry in files.items():
        *folders, name = path = _path(entry)
        allowance = entry.file_size + spare * entry.compress_size // archive.size
        yield Source(
            url=f"zip://{quote('/'.join(path))}::{archive.url}",
            name=name,
            size=entry.file_size,
            version=f"{archive.version}-{index}-{entry.CRC:08x}",
            sequencer=archive.sequencer,
            mode=archive.mode,
            folder="/".join(filter(None, [archive.folder, archive.name, *folders])),
            member=Member(archive, index, allowance, _refusal(entry, namesakes[_output_name(entry)])),
        )


def members_or_refusal(source: Source) -> Iterator[Source]:
    """As `members`, but a bad archive gives one member that is refused, so that it has a run and an outcome."""
    try:
        yield from members(source)
    except SourceError as error:
        archive = replace(source, stamp=None)
        yield replace(archive, url=f"zip://::{archive.url}", member=Member(archive, 0, 0, str(error)))


def is_zip(source: Source) -> bool:
    """A look at a remote file would cost a second request for every one, so there only the name tells."""
    if source.member:
        return False
    if source.name.lower().endswith(".zip"):
        return True
    return source.url.startswith(("file:", "stdin:")) and signatures.is_zip(next(sources.stream(source), b""))


def chunks(source: Source) -> Iterator[bytes]:
    """A member's bytes. Raises `Damaged` unless they have the size and checksum that the archive lists."""
    member = source.member
    assert member is not None
    if member.refusal:
        raise compression.Damaged(member.refusal, 0)
    archive, reader = _opened(member.archive)
    entry = copy.copy(archive.infolist()[member.index])
    entry.file_size += 1  # zipfile stops at this size without a word, which would hide a longer member
    size, start = 0, entry.header_offset
    try:
        with archive.open(entry) as file, reader.expecting(start, start + _LONGEST_HEADER + entry.compress_size):
            while chunk := file.read(limits.MB):
                size += len(chunk)
                yield chunk
        if size != source.size:
            raise zipfile.BadZipFile
    except _ZIP_ERRORS:
        raise compression.Damaged(f"this member of {member.archive.name} is damaged. {ASK_AGAIN}", size) from None


@lru_cache(maxsize=1)  # members run one after another, and share one directory and one download
def _opened(archive: Source) -> tuple[zipfile.ZipFile, Reader]:
    reader = sources.open_source(archive) if sources.is_seekable(archive) else _downloaded(archive)
    # Fetch the end first, because zipfile would report a failure to read it as damage.
    reader.read(max(0, archive.size - _LONGEST_HEADER), archive.size)
    try:
        return zipfile.ZipFile(_File(reader, archive.name)), reader
    except _ZIP_ERRORS:
        raise SourceError(f"{archive.name} is not a zip file, or is damaged or cut short. {ASK_AGAIN}") from None


def _downloaded(archive: Source) -> Reader:
    spool = tempfile.TemporaryFile()  # noqa: SIM115  (it lasts as long as the reader)

    def fetch(start: int, end: int) -> bytes:
        spool.seek(start)
        return spool.read(end - start)

    reader = Reader(fetch, archive.size, limits.MB)
    weakref.finalize(reader, spool.close)
    spool.writelines(sources.stream(archive))
    return reader


class _File(io.RawIOBase):
    """A reader as the file that zipfile reads."""

    def __init__(self, reader: Reader, name: str) -> None:
        self._reader, self._name, self._position = reader, name, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._reader.size)[whence])
        return self._position

    def read(self, size: int = -1) -> bytes:
        end = self._reader.size if size < 0 else min(self._position + size, self._reader.size)
        if end - self._position > limits.ZIP_DIRECTORY_BYTES:  # only the directory is read in one go
            most = limits.ZIP_DIRECTORY_BYTES // limits.MB
            raise SourceError(f"{self._name} has a list of members past the limit of {most} MB. Unpack it first.")
        data = self._reader.read(self._position, end)
        self._position += len(data)
        return data


def _is_document(entries: list[zipfile.ZipInfo]) -> bool:
    """Workbooks and their kin are zips too. They are refused whole, as what they are."""
    listed = [entry.filename for entry in entries]
    return listed[:1] == ["mimetype"] or any(part in listed for part in _DOCUMENT_PARTS)


def _path(entry: zipfile.ZipInfo) -> list[str]:
    """Its folders and its name, without a drive, a root or a step upwards."""
    parts = re.split(r"[/\\]", re.sub(r"\A[A-Za-z]:(?=[/\\])", "", entry.filename))
    return [part for part in parts if part not in ("", ".", "..")] or ["unnamed"]


def _is_wanted(entry: zipfile.ZipInfo) -> bool:
    is_folder = entry.filename.endswith(("/", "\\")) and not entry.file_size
    return not is_folder and not any(part.startswith(".") or part.lower() in _SYSTEM_NAMES for part in _path(entry))


def _output_name(entry: zipfile.ZipInfo) -> str:
    return names.folded(names.uncompressed("/".join(_path(entry))))


def _check(archive: Source, entries: list[zipfile.ZipInfo], count: int) -> None:
    if not count:
        raise SourceError(f"{archive.name} holds no files, or only hidden ones. Ask the sender for the data.")
    if count > limits.ZIP_MEMBERS:
        raise SourceError(
            f"{archive.name} holds {count:,} files, past the limit of {limits.ZIP_MEMBERS:,}. Unpack it first."
        )
    spans = sorted((each.header_offset, each.header_offset + _HEADER_BYTES + each.compress_size) for each in entries)
    if any(end > start for (_, end), (start, _) in pairwise([(0, 0), *spans, (archive.size, 0)])):
        raise SourceError(f"{archive.name} is damaged: its members overlap, or lie outside it. {ASK_AGAIN}")


def _spare_bytes(archive: Source, files: list[zipfile.ZipInfo]) -> int:
    """What the limit on expansion leaves, to be shared among members that are compressed files themselves."""
    spare = compression.most_bytes(archive.size) - sum(entry.file_size for entry in files)
    if spare < 0:
        raise SourceError(f"{archive.name} {compression.EXPANDS_TOO_MUCH}")
    return spare


def _refusal(entry: zipfile.ZipInfo, namesakes: int) -> str | None:
    if entry.flag_bits & _ENCRYPTED:
        return "this member is encrypted. Unpack it with its password first."
    if entry.compress_type not in _METHODS:
        method = f"zip method {entry.compress_type}"
        return f"this member is packed with {method}, and only Deflate is read. Unpack it first."
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "this member is a link. Ask the sender for the file itself."
    if namesakes > 1:
        return f"{namesakes} members have this name, or one that gives the same pieces' names. Ask for one of each."
    return None
