"""A store under an S3 prefix, and S3 sources, whose every read is pinned to one version."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.records import Source
from bytesaw.storage import s3_parts
from bytesaw.storage.base import Reader, whole
from bytesaw.storage.overlap import overlapped
from bytesaw.storage.read_ahead import BLOCK, ReadAhead

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_CONFLICTS = 8
_MISSING = {"404", "NoSuchKey", "NoSuchVersion"}
_CONDITION_FAILED = {"412", "PreconditionFailed"}
_CANNOT_COPY = {"AccessDenied", "NotImplemented", "InvalidRequest", "InvalidArgument"}


@cache
def client() -> "S3Client":
    return boto3.client("s3", config=Config(retries={"mode": "standard", "max_attempts": 8}, max_pool_connections=64))


def split_url(url: str) -> tuple[str, str]:
    """Bucket and key. As in the AWS CLI, the key is taken as it stands, with no percent-decoding."""
    bucket, _, key = url.removeprefix("s3://").partition("/")
    return bucket, key


def _code(error: ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextmanager
def _missing_as_file_error(key: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if _code(error) in _MISSING:
            raise FileNotFoundError(key) from None
        raise


@contextmanager
def _unchanged(source: Source) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if _code(error) in _MISSING | _CONDITION_FAILED:
            raise SourceError(f"{source.name} was replaced or deleted while it was being read.") from None
        raise


class S3Store:
    in_flight = 16

    def __init__(self, bucket: str, prefix: str = "") -> None:
        self.bucket = bucket
        self.prefix = prefix.rstrip("/") + "/" if prefix else ""
        self.location = f"s3://{bucket}/{self.prefix}"

    def url(self, key: str) -> str:
        return self.location + key

    def read(self, key: str) -> bytes:
        return b"".join(self.chunks(key))

    def read_many(self, keys: Iterable[str]) -> Iterator[bytes]:
        client()  # making one is not safe in threads
        return overlapped(self.read, keys, self.in_flight)

    def chunks(self, key: str) -> Iterator[bytes]:
        with _missing_as_file_error(key):
            body = client().get_object(Bucket=self.bucket, Key=self.prefix + key)["Body"]
        with body:
            yield from body.iter_chunks(BLOCK)

    def read_span(self, key: str, start: int, end: int) -> bytes:
        with _missing_as_file_error(key):
            found = client().get_object(Bucket=self.bucket, Key=self.prefix + key, Range=f"bytes={start}-{end - 1}")
        return whole(found["Body"].read(), end - start)

    def read_spans(self, spans: Iterable[tuple[str, int, int]]) -> Iterator[bytes]:
        client()
        return overlapped(lambda span: self.read_span(*span), spans, self.in_flight, lambda span: span[2] - span[1])

    def size(self, key: str) -> int | None:
        try:
            with _missing_as_file_error(key):
                return client().head_object(Bucket=self.bucket, Key=self.prefix + key)["ContentLength"]
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes | Iterable[bytes]) -> None:
        target: dict[str, Any] = {"Bucket": self.bucket, "Key": self.prefix + key}
        parts = s3_parts.parts_of([data] if isinstance(data, bytes) else data)
        first = list(islice(parts, 2))
        if len(first) == 1:
            client().put_object(Body=first[0], **target)
        else:
            s3_parts.upload(client(), target, chain((first.pop(0) for _ in range(2)), parts))

    def copy(self, key: str, source: Source, start: int, end: int) -> int | None:
        if end - start < s3_parts.COPY_PART:
            return None
        bucket, name = split_url(source.url)
        pin = _pin(source)
        origin = {"CopySourceIfMatch": pin.pop("IfMatch"), "CopySource": {"Bucket": bucket, "Key": name, **pin}}
        try:
            with _unchanged(source):
                return s3_parts.copy(client(), {"Bucket": self.bucket, "Key": self.prefix + key}, origin, start, end)
        except ClientError as error:
            if _code(error) in _CANNOT_COPY:
                return None
            raise

    def create(self, key: str, data: bytes) -> bool:
        tries = 0
        while True:
            try:
                client().put_object(Bucket=self.bucket, Key=self.prefix + key, Body=data, IfNoneMatch="*")
                return True
            except ClientError as error:
                if _code(error) in _CONDITION_FAILED:
                    return False
                # A conflict means that another write was under way, and S3 cannot yet say who won.
                if _code(error) != "ConditionalRequestConflict" or (tries := tries + 1) > _CONFLICTS:
                    raise

    def move(self, key: str, to: str) -> None:
        with _missing_as_file_error(key):
            client().copy({"Bucket": self.bucket, "Key": self.prefix + key}, self.bucket, self.prefix + to)
        self.delete(key)

    def delete(self, key: str) -> None:
        client().delete_object(Bucket=self.bucket, Key=self.prefix + key)

    def clear(self, prefix: str) -> None:
        keys = self.keys(prefix)
        while batch := list(islice(keys, 1000)):
            answer = client().delete_objects(
                Bucket=self.bucket, Delete={"Objects": [{"Key": self.prefix + key} for key in batch]}
            )
            # S3 answers 200 even when it kept some keys. On its own, each is retried or raises.
            for kept in answer.get("Errors", ()):
                client().delete_object(Bucket=self.bucket, Key=kept["Key"])

    def keys(self, prefix: str, start: str = "") -> Iterator[str]:
        return (key for key, _ in self._listing(prefix, start))

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        return self._listing(prefix)

    def sync(self) -> None:
        """A write that S3 has answered is already durable."""

    def _listing(self, prefix: str, start: str = "") -> Iterator[tuple[str, int]]:
        # S3 starts after a key, so ask from a little earlier.
        after: dict[str, Any] = {"StartAfter": self.prefix + start[:-1]} if start[:-1] else {}
        paginator = client().get_paginator("list_objects_v2")
        for page in paginator.paginate(Bucket=self.bucket, Prefix=self.prefix + prefix, **after):
            for found in page.get("Contents", ()):
                if (key := found["Key"].removeprefix(self.prefix)) >= start:
                    yield key, found["Size"]


def find(url: str) -> Source:
    bucket, key = split_url(url)
    try:
        with _missing_as_file_error(key):
            head = client().head_object(Bucket=bucket, Key=key)
    except FileNotFoundError:
        raise UsageError(f"Cannot read {url}: there is no such object.") from None
    # No version id: reading by one needs a permission that people at a laptop often lack. The ETag pins it.
    return Source(url, key.rpartition("/")[2], head["ContentLength"], head["ETag"].strip('"'))


def _pin(source: Source) -> dict[str, Any]:
    pin = {"IfMatch": f'"{source.version.strip(chr(34))}"'}
    return pin | {"VersionId": source.version_id} if source.version_id else pin


def is_there(source: Source) -> bool:
    """Whether that version can still be read."""
    bucket, key = split_url(source.url)
    try:
        client().head_object(Bucket=bucket, Key=key, **_pin(source))
    except ClientError as error:
        if _code(error) in _MISSING | _CONDITION_FAILED:
            return False
        raise
    return True


@cache
def _signer() -> "S3Client":
    # Left to itself, boto3 presigns the old way and for the global endpoint, which redirects for a new bucket.
    on_aws = ".amazonaws.com" in client().meta.endpoint_url
    config = Config(signature_version="s3v4", s3={"addressing_style": "virtual" if on_aws else "path"})
    return boto3.client("s3", config=config)


def presign(source: Source, media_type: str, disposition: str) -> str:
    bucket, key = split_url(source.url)
    parameters = {
        "Bucket": bucket,
        "Key": key,
        "ResponseContentType": media_type,
        "ResponseContentDisposition": disposition,
        "ResponseCacheControl": "no-store",
        **({"VersionId": source.version_id} if source.version_id else {}),
    }
    return _signer().generate_presigned_url("get_object", parameters, limits.DOWNLOAD_SECONDS)


def reader(source: Source) -> Reader:
    bucket, key = split_url(source.url)
    pin = _pin(source)
    client()  # making one is not safe in threads

    def fetch(start: int, end: int) -> bytes:
        with _unchanged(source):
            data = client().get_object(Bucket=bucket, Key=key, Range=f"bytes={start}-{end - 1}", **pin)["Body"].read()
        return whole(data, end - start)

    return ReadAhead(fetch, source)
