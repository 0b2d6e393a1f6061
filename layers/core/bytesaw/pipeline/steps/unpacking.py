"""Jobs read byte ranges, and find boundaries by looking for ASCII. A source that allows neither is copied out first.

That is one on a server, a zip's member, one that is compressed, or one in an encoding such as UTF-16.
A source in a format that no job reads is refused here, for all of them.
"""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace

from bytesaw import limits, signatures, sources
from bytesaw.findings import Fault
from bytesaw.pipeline import layout
from bytesaw.sources import compression
from bytesaw.stored import Source
from bytesaw.stores.base import Store

_NESTED_ZIP = "this is a zip inside another packed file. Unpack the outer one first."
_UNOPENED_ZIP = "this is an Office document, or a zip under another name. A remote zip's name must end in .zip."


class Unreadable(Exception):
    def __init__(self, message: str, byte: int) -> None:
        self.fault = Fault("FAILED_TO_PARSE", f"byte {byte:,}: {message}", byte)


def unpack(
    store: Store, run_id: str, source: Source, encoding: str, decodes: bool, in_stack: bool = False
) -> tuple[Source, str]:
    """The source that the scan should read, and its encoding."""
    converted = decodes and not _keeps_ascii(encoding)
    key = layout.plain_copy(run_id)
    try:
        first, chunks = _peek(sources.stream(source))
        if compressed := compression.detect(source.name, first):
            allowance = source.member.allowance if source.member else None
            first, chunks = _peek(compression.decompressed(chunks, compressed, allowance))
        if message := signatures.unreadable(first[: signatures.START_BYTES], encoding):
            raise Unreadable(message, 0)
        if signatures.is_zip(first):
            raise Unreadable(_NESTED_ZIP if source.member or compressed else _UNOPENED_ZIP, 0)
        if not compressed and not converted and sources.is_seekable(source):
            return source, encoding
        if converted:
            chunks, encoding = _as_utf8(chunks, encoding), "utf-8"
        if in_stack:
            is_slow = compressed and compressed.is_slow
            most = limits.STACK_SLOWLY_UNPACKED_BYTES if is_slow else limits.STACK_UNPACKED_BYTES
            chunks = _at_most(most, chunks, source)
        store.write(key, chunks)
    except compression.Damaged as damage:
        raise Unreadable(damage.message, damage.byte) from None
    store.sync()  # the plan will vouch for the copy
    return replace(sources.find_source(store.url(key)), stamp=None), encoding


def _at_most(most: int, chunks: Iterable[bytes], source: Source) -> Iterator[bytes]:
    """Refuses what one invocation could not finish: at once if the source's size tells, or else on getting there."""
    written = 0
    for chunk in chunks:
        written += len(chunk)
        if max(written, source.size) > most:
            limit = f"the limit of {most / 1024**3:g} GB that the stack unpacks or converts"
            raise Unreadable(f"this is past {limit}. Upload it unpacked and in UTF-8, or use the command line.", 0)
        yield chunk


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the start to tell its format, and all of the chunks again."""
    first = b""
    while len(first) < signatures.START_BYTES and (more := next(chunks, None)) is not None:
        first += more
    return first, chain([first], chunks)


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
