"""The CRC-32 of gzip and S3. zlib-ng's gives the same values as the standard library's, several times as fast."""

from zlib_ng.zlib_ng import crc32

__all__ = ["crc32"]
