"""Sources in S3. Every read is pinned to one version."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from bytesaw import limits
from bytesaw.errors import UsageError
from bytesaw.reader import Reader
from bytesaw.servers import s3
from bytesaw.sources.read_ahead import ReadAhead
from bytesaw.stored import Source

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


def find(url: str) -> Source:
    bucket, key = s3.split_url(url)
    try:
        with s3.missing_as_file_error(key):
            head = s3.client().head_object(Bucket=bucket, Key=key)
    except FileNotFoundError:
        raise UsageError(f"Cannot read {url}: there is no such object.") from None
    # No version id: reading by one needs a permission that people at a laptop often lack. The ETag pins it.
    return Source(url, key.rpartition("/")[2], head["ContentLength"], head["ETag"].strip('"'))


def open_path(url: str) -> tuple[AbstractContextManager["Bucket"], str]:
    bucket, key = s3.split_url(url)
    return nullcontext(Bucket(bucket)), key


@dataclass(frozen=True)
class Bucket:
    name: str

    def entries(self, folder: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Source | None]]:
        paginator = s3.client().get_paginator("list_objects_v2")
        for page in paginator.paginate(Bucket=self.name, Prefix=folder, Delimiter="/"):
            found: dict[str, Source | None] = {each["Prefix"]: None for each in page.get("CommonPrefixes", ())}
            for each in page.get("Contents", ()):
                key, version = each["Key"], each["ETag"].strip('"')
                found[key] = Source(f"s3://{self.name}/{key}", key.removeprefix(folder), each["Size"], version)
            for key in sorted(found):
                if wanted(name := key.removeprefix(folder).removesuffix("/")):
                    yield name, found[key]


def is_there(source: Source) -> bool:
    """Whether that version can still be read."""
    bucket, key = s3.split_url(source.url)
    try:
        s3.client().head_object(Bucket=bucket, Key=key, **s3.pin(source))
    except ClientError as error:
        if s3.code(error) in s3.MISSING | s3.CONDITION_FAILED:
            return False
        raise
    return True


@cache
def _signer() -> "S3Client":
    # Left to itself, boto3 presigns the old way and for the global endpoint, which redirects for a new bucket.
    on_aws = ".amazonaws.com" in s3.client().meta.endpoint_url
    config = Config(signature_version="s3v4", s3={"addressing_style": "virtual" if on_aws else "path"})
    return boto3.client("s3", config=config)


def presign(source: Source, media_type: str, disposition: str) -> str:
    bucket, key = s3.split_url(source.url)
    parameters = {
        "Bucket": bucket,
        "Key": key,
        "ResponseContentType": media_type,
        "ResponseContentDisposition": disposition,
        "ResponseCacheControl": "no-store",
        **({"VersionId": source.version_id} if source.version_id else {}),
    }
    return _signer().generate_presigned_url("get_object", parameters, limits.DOWNLOAD_SECONDS)


def chunks(source: Source) -> Iterator[bytes]:
    return reader(source).chunks(0, source.size)


def reader(source: Source) -> Reader:
    bucket, key = s3.split_url(source.url)
    pinned = s3.pin(source)
    s3.client()  # making one is not safe in threads

    def fetch(start: int, end: int) -> bytes:
        with s3.unchanged(source):
            return s3.read_span(bucket, key, start, end, **pinned)

    return ReadAhead(fetch, source)
