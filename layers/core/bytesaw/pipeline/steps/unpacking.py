"""Jobs read byte ranges, and find boundaries by looking for ASCII. A source that allows neither is copied out first.

That is one on a file server, one that is compressed, or one in an encoding such as UTF-16.
"""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace
from zlib_ng import zlib_ng

from bytesaw import limits, sources
from bytesaw.findings import Fault
from bytesaw.pipeline import layout
from bytesaw.stored import Source
from bytesaw.stores.base import Store

_GZIP = b"\x1f\x8b\x08"


class Unreadable(Exception):
    def __init__(self, message: str, byte: int) -> None:
        self.fault = Fault("FAILED_TO_PARSE", f"byte {byte:,}: {message}", byte)


def unpack(store: Store, run_id: str, source: Source, encoding: str, decodes: bool) -> tuple[Source, str]:
    """The source that the scan should read, and its encoding."""
    rest = sources.stream(source)
    first = b""
    while len(first) < len(_GZIP) and (more := next(rest, None)) is not None:
        first += more
    chunks: Iterable[bytes] = chain([first], rest)
    compressed = _is_gzip(source.name, first)
    converted = decodes and not _keeps_ascii(encoding)
    if not compressed and not converted and sources.is_seekable(source):
        return source, encoding
    if compressed:
        chunks = _inflated(chunks)
    if converted:
        chunks, encoding = _as_utf8(chunks, encoding), "utf-8"
    key = layout.plain_copy(run_id)
    store.write(key, chunks)
    store.sync()  # the plan will vouch for the copy
    return replace(sources.find_source(store.url(key)), stamp=None), encoding


def _is_gzip(name: str, start: bytes) -> bool:
    """The content decides. But what is named .gz and all but starts as gzip is a damaged one, not plain text."""
    wrong = sum(found != wanted for found, wanted in zip(start, _GZIP, strict=False))
    return start.startswith(_GZIP) or (name.lower().endswith(".gz") and wrong <= (len(start) >= len(_GZIP)))


def _inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Every member of a gzip file, with an eye on how far it has expanded."""
    member = zlib_ng.decompressobj(wbits=31)
    read = written = 0
    for data in chunks:
        read += len(data)
        plain = b""
        while data or (plain and not member.eof):
            if member.eof:
                if not (data := data.lstrip(b"\0")):  # tape-style padding
                    break
                member = zlib_ng.decompressobj(wbits=31)
            try:
                plain = member.decompress(data, limits.MB)
            except zlib_ng.error:  # type: ignore[misc]  # its stub calls the class an instance
                raise Unreadable(
                    "the gzip data is damaged. Ask the sender for a whole file.", read - len(data)
                ) from None
            data = member.unused_data if member.eof else member.unconsumed_tail
            written += len(plain)
            if written > max(limits.GZIP_FREE_BYTES, limits.GZIP_RATIO * (read - len(data))):
                message = f"the gzip data expands more than the limit of {limits.GZIP_RATIO} times. Unpack it first."
                raise Unreadable(message, read - len(data))
            yield plain
    if not member.eof:
        raise Unreadable("the gzip data is cut short. Ask the sender for a whole file.", read)


def _keeps_ascii(encoding: str) -> bool:
    """True for UTF-8, and for encodings that extend ASCII with one byte a character."""
    if encoding == "utf-8":
        return True
    decoder = codecs.getincrementaldecoder(encoding)
    characters = [decoder("replace").decode(bytes([byte])) for byte in range(256)]
    return all(characters) and "".join(characters[:128]) == bytes(range(128)).decode()


def _as_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)()
    read = 0
    try:
        for chunk in chunks:
            read += len(chunk)
            yield decoder.decode(chunk).encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        byte = read - len(error.object) + error.start if isinstance(error, UnicodeDecodeError) else 0
        raise Unreadable(f"this is not {encoding} text. Name the right one with --encoding.", byte) from None
