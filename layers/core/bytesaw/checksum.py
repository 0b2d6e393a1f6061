"""The CRC-32 of gzip and S3. zlib-ng's gives the same values as the standard library's, several times as fast."""

from collections.abc import Iterable

from zlib_ng.zlib_ng import crc32

__all__ = ["crc32", "of_chunks"]


def of_chunks(chunks: Iterable[bytes]) -> int:
    value = 0
    for chunk in chunks:
        value = crc32(chunk, value)
    return value
