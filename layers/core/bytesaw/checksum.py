"""The CRC-32 of gzip and S3, which zlib-ng computes fastest, and a digest that tells whole sources apart."""

from collections.abc import Iterable

from zlib_ng.zlib_ng import crc32, crc32_combine

__all__ = ["DIGEST_BLOCK", "add_to_digest", "crc32", "crc32_combine", "join_digests", "of_chunks"]

DIGEST_BLOCK = 256 * 1024


def of_chunks(chunks: Iterable[bytes]) -> int:
    value = 0
    for chunk in chunks:
        value = crc32(chunk, value)
    return value


def add_to_digest(digest: str, offset: int, data: bytes | memoryview) -> str:
    """Take the blocks from `offset` on into a digest of 128 bits, which starts as "". Only a last block may be short.

    It is the sum of a hash of each block and its place, so it can be stored between calls, and made in any order.
    """
    from xxhash import xxh3_128_intdigest

    view, total = memoryview(data), int(digest or "0", 16)
    for start in range(0, len(view), DIGEST_BLOCK):
        total += xxh3_128_intdigest(view[start : start + DIGEST_BLOCK], seed=offset + start)
    return f"{total % 2**128:032x}"


def join_digests(digests: Iterable[str]) -> str:
    return f"{sum(int(digest or '0', 16) for digest in digests) % 2**128:032x}"
