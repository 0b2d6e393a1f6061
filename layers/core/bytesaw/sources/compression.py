"""Compressed sources. Every member is read, to the file's last byte, or the source is `Damaged`."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, cast

from bytesaw import limits

EXPANDS_TOO_MUCH = f"expands more than the limit of {limits.EXPANSION_RATIO} times. Unpack it first."
ASK_AGAIN = "Ask the sender for a whole file."
_READ_BYTES = 128 * limits.KB  # so that the bytes handed over stay close to the bytes that were unpacked


@dataclass(frozen=True)
class Compression:
    name: str
    ending: str
    magic: bytes
    signature: bytes | None = None  # a pattern, where the magic alone does not tell
    is_slow: bool = False


GZIP = Compression("gzip", ".gz", b"\x1f\x8b\x08")
COMPRESSIONS = (
    GZIP,
    Compression("bz2", ".bz2", b"BZh", rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", is_slow=True),  # text can start with BZh
    Compression("xz", ".xz", b"\xfd7zXZ\0", is_slow=True),
    Compression("zstd", ".zst", b"\x28\xb5\x2f\xfd", rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),  # or a skip frame
)


class Damaged(Exception):
    def __init__(self, message: str, byte: int) -> None:
        self.message, self.byte = message, byte


def detect(name: str, start: bytes) -> Compression | None:
    """The content decides. But a file with a format's ending and nearly its magic is a damaged one, not text."""
    for each in COMPRESSIONS:
        if re.match(each.signature or re.escape(each.magic), start):
            return each
    for each in COMPRESSIONS:
        wrong = sum(found != wanted for found, wanted in zip(start, each.magic, strict=False))
        allowed = 1 if len(start) >= len(each.magic) else 0
        if name.lower().endswith(each.ending) and wrong <= allowed:
            return each
    return None


def most_bytes(packed: int) -> int:
    """What so many bytes may expand to."""
    return max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION_RATIO * packed)


def decompressed(chunks: Iterable[bytes], compression: Compression, allowance: int | None = None) -> Iterator[bytes]:
    """`allowance` is for a zip's member, which has only its share of the archive's limit."""
    packed, data = _Packed(chunks), f"the {compression.name} data"
    written = 0
    with _open(cast(IO[bytes], packed), compression) as file:
        while plain := _read(file, packed, data):
            written += len(plain)
            if written > (most_bytes(packed.position) if allowance is None else allowance):
                raise Damaged(f"{data} {EXPANDS_TOO_MUCH}", packed.position)
            yield plain


def _open(packed: IO[bytes], compression: Compression) -> IO[bytes]:
    if compression is GZIP:
        # smart_open's gzip is the slower zlib, and loading it takes longer than a small file takes to cut.
        from zlib_ng import gzip_ng

        return cast(IO[bytes], gzip_ng.GzipNGFile(fileobj=packed, mode="rb"))  # type: ignore[no-untyped-call]
    from smart_open.compression import compression_wrapper

    return compression_wrapper(packed, "rb", compression.ending)


def _read(file: IO[bytes], packed: "_Packed", data: str) -> bytes:
    def fault(state: str, byte: int) -> Damaged:
        return Damaged(f"{data} is {state}. {ASK_AGAIN}", byte)

    try:
        plain = file.read(limits.MB)
    except MemoryError:
        raise
    except Exception as error:  # each format has its own class, and bz2's is OSError
        if packed.failure:
            raise packed.failure from None
        if isinstance(error, EOFError):
            raise fault("cut short, or damaged at its end", packed.position) from None
        raise fault("damaged", packed.last_read) from None
    if not packed.position:
        raise fault("cut short", 0)
    if not plain and not packed.ended:  # bz2 and xz stop without a word at a later member that is damaged
        raise fault("damaged", packed.last_read)
    return plain


class _Packed(io.RawIOBase):
    """Chunks as the file that a decompressor reads. It notes how far that got."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")
        self.position = self.last_read = 0
        self.ended = False
        self.failure: Exception | None = None  # of the transport, which says nothing about the data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size, wanted = 0, min(len(buffer), _READ_BYTES)
        while size < wanted and self._has_more():
            part, self._rest = self._rest[: wanted - size], self._rest[wanted - size :]
            buffer[size : size + len(part)] = part
            size += len(part)
        if size:
            self.last_read, self.position = self.position, self.position + size
        elif wanted:
            self.ended = True
        return size

    def _has_more(self) -> bool:
        try:
            self._rest = self._rest or memoryview(next(self._chunks, b""))
        except Exception as error:
            self.failure = error
            raise
        return bool(self._rest)
