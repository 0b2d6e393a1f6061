"""What S3 sources and S3 stores share: the client, reading an object, and what its errors mean."""

import random
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError, IncompleteReadError, ReadTimeoutError, ResponseStreamingError
from urllib3.exceptions import SSLError

from bytesaw import limits
from bytesaw.errors import SourceError
from bytesaw.stored import Source

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

MISSING = {"404", "NoSuchKey", "NoSuchVersion"}
CONDITION_FAILED = {"412", "PreconditionFailed"}
_THROTTLED_TRIES, _LONGEST_PAUSE = 16, 20
# botocore retries a request, but not a body that breaks after the 200.
_BROKEN_BODY = (IncompleteReadError, ReadTimeoutError, ResponseStreamingError, SSLError, ConnectionError)


@cache
def client() -> "S3Client":
    made = boto3.client("s3", config=Config(retries={"mode": "standard", "max_attempts": 8}, max_pool_connections=64))
    made.meta.events.register_last("needs-retry.s3", _slow_down)  # type: ignore[arg-type]  # the stub forgets answers
    return made


def _slow_down(response: Any, attempts: int, **_: object) -> float | None:
    """Seconds until the next try, while S3 adds capacity.

    botocore's own retries draw on one allowance for the whole client, which a burst of throttling soon empties.
    """
    if response and response[0].status_code == 503 and attempts < _THROTTLED_TRIES:
        return random.uniform(0, min(2.0**attempts / 4, _LONGEST_PAUSE))
    return None


def read(bucket: str, key: str, size: int | None = None, **options: Any) -> tuple[bytes, str]:
    """An object's bytes and ETag. If the body breaks, or is not of the `size` given, all is asked for again."""
    breaks = 0
    while True:
        found = client().get_object(Bucket=bucket, Key=key, **options)
        try:
            data = found["Body"].read()
            if size not in (None, len(data)):
                raise ConnectionError(f"A read gave {len(data):,} bytes where {size:,} were asked for.")
            return data, found["ETag"]
        except _BROKEN_BODY:
            if (breaks := breaks + 1) > limits.S3_BODY_RETRIES:
                raise


def read_span(bucket: str, key: str, start: int, end: int, **pinned: Any) -> bytes:
    return read(bucket, key, end - start, Range=f"bytes={start}-{end - 1}", **pinned)[0]


def chunks(bucket: str, key: str) -> Iterator[bytes]:
    """An object in order. If the body breaks, the rest of the same version is asked for."""
    found = client().get_object(Bucket=bucket, Key=key)
    size, etag = found["ContentLength"], found["ETag"]
    position = breaks = 0
    while position < size:
        try:
            with closing(found["Body"]) as body:
                for chunk in body.iter_chunks(4 * limits.MB):
                    position, breaks = position + len(chunk), 0
                    yield chunk
            return
        except _BROKEN_BODY:
            if (breaks := breaks + 1) > limits.S3_BODY_RETRIES:
                raise
        if position < size:
            found = client().get_object(Bucket=bucket, Key=key, Range=f"bytes={position}-{size - 1}", IfMatch=etag)


def split_url(url: str) -> tuple[str, str]:
    """Bucket and key. As in the AWS CLI, the key is taken as it stands, with no percent-decoding."""
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key


def code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextmanager
def missing_as_file_error(key: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if code(error) in MISSING:
            raise FileNotFoundError(key) from None
        raise


@contextmanager
def unchanged(source: Source) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if code(error) in MISSING | CONDITION_FAILED:
            raise SourceError(f"{source.name} was replaced or deleted while it was being read.") from None
        raise


def pin(source: Source) -> dict[str, Any]:
    pinned = {"IfMatch": f'"{source.version.strip(chr(34))}"'}
    return pinned | {"VersionId": source.version_id} if source.version_id else pinned
