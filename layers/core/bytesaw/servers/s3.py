"""What S3 sources and S3 stores share: the client, and what its errors mean."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from bytesaw.errors import SourceError
from bytesaw.stored import Source

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

MISSING = {"404", "NoSuchKey", "NoSuchVersion"}
CONDITION_FAILED = {"412", "PreconditionFailed"}


@cache
def client() -> "S3Client":
    return boto3.client("s3", config=Config(retries={"mode": "standard", "max_attempts": 8}, max_pool_connections=64))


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
