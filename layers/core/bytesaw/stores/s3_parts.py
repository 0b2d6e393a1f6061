"""Multipart uploads, several parts at a time. An upload that fails is aborted, and leaves no object."""

import base64
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from botocore.exceptions import BotoCoreError, ClientError

from bytesaw import limits
from bytesaw.overlap import overlapped

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

PART = 16 * limits.MB
COPY_PART = 128 * limits.MB
COPIES = 32  # their bytes stay in S3, so they cost no memory here
_MOST_PARTS = 10_000

T = TypeVar("T")
Fields = dict[str, Any]


def parts_of(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Every part but the last has at least PART bytes. The last may be empty only if it is the first."""
    held: list[bytes] = []
    size = given = 0
    for chunk in chunks:
        held.append(bytes(chunk))
        if (size := size + len(chunk)) >= PART:
            part, held, size, given = b"".join(held), [], 0, given + 1
            yield part
    if size or not given:
        yield b"".join(held)


def upload(client: "S3Client", target: Fields, parts: Iterable[bytes]) -> None:
    def send(where: Fields, part: bytes) -> Fields:
        return {"ETag": client.upload_part(Body=part, **where)["ETag"]}

    _assemble(client, target, parts, send, width=4, size=len)


def copy(client: "S3Client", target: Fields, origin: Fields, start: int, end: int) -> int | None:
    """Has S3 copy a span. Gives the copy's CRC-32, which a look-alike of S3 may not work out."""
    step = max(COPY_PART, (end - start) // _MOST_PARTS + 1)

    def send(where: Fields, first: int) -> Fields:
        span = f"bytes={first}-{min(first + step, end) - 1}"
        result: Fields = dict(client.upload_part_copy(CopySourceRange=span, **origin, **where)["CopyPartResult"])
        return {name: result[name] for name in ("ETag", "ChecksumCRC32") if name in result}

    checksum = {"ChecksumAlgorithm": "CRC32", "ChecksumType": "FULL_OBJECT"}
    done = _assemble(client, target, range(start, end, step), send, COPIES, lambda first: 0, **checksum)
    if not (done.get("ChecksumType") and done.get("ChecksumCRC32")):
        # With a KMS key, the reply may leave the checksum out although S3 has it.
        done = dict(client.head_object(ChecksumMode="ENABLED", IfMatch=done["ETag"], **target))
    if done.get("ChecksumType") != "FULL_OBJECT" or not done.get("ChecksumCRC32"):
        return None
    return int.from_bytes(base64.b64decode(done["ChecksumCRC32"]))


def _assemble(
    client: "S3Client",
    target: Fields,
    parts: Iterable[T],
    send: Callable[[Fields, T], Fields],
    width: int,
    size: Callable[[T], int],
    **options: Any,
) -> Fields:
    where: Fields = target | {"UploadId": client.create_multipart_upload(**target, **options)["UploadId"]}

    def numbered(part: tuple[int, T]) -> Any:
        number = {"PartNumber": part[0]}
        return number | send(where | number, part[1])

    try:
        sent = list(overlapped(numbered, enumerate(parts, 1), width, lambda part: size(part[1])))
        return dict(client.complete_multipart_upload(MultipartUpload={"Parts": sent}, **where))
    except BaseException:
        with suppress(BotoCoreError, ClientError):  # the first error matters more
            client.abort_multipart_upload(**where)
        raise
