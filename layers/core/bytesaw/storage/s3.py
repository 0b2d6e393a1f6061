"""A store under an S3 prefix, and S3 sources, whose every read is pinned to one version."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.records import Source
from bytesaw.storage.base import Reader, whole

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_BLOCK = 4 * limits.MB
_PART = 16 * limits.MB
_READ_AHEAD = 16
_CONFLICTS = 8
_MISSING = {"404", "NoSuchKey", "NoSuchVersion"}
_CONDITION_FAILED = {"412", "PreconditionFailed"}


@cache
def client() -> "S3Client":
    return boto3.client("s3", config=Config(retries={"mode": "standard", "max_attempts": 8}, max_pool_connections=32))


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


class S3Store:
    def __init__(self, bucket: str, prefix: str = "") -> None:
        self.bucket = bucket
        self.prefix = prefix.rstrip("/") + "/" if prefix else ""
        self.location = f"s3://{bucket}/{self.prefix}"

    def url(self, key: str) -> str:
        return self.location + key

    def read(self, key: str) -> bytes:
        return b"".join(self.chunks(key))

    def read_many(self, keys: Iterable[str]) -> Iterator[bytes]:
        keys = iter(keys)
        with ThreadPoolExecutor(_READ_AHEAD) as pool:
            while batch := list(islice(keys, _READ_AHEAD)):
                yield from pool.map(self.read, batch)

    def chunks(self, key: str) -> Iterator[bytes]:
        with _missing_as_file_error(key):
            body = client().get_object(Bucket=self.bucket, Key=self.prefix + key)["Body"]
        with body:
            yield from body.iter_chunks(_BLOCK)

    def read_span(self, key: str, start: int, end: int) -> bytes:
        with _missing_as_file_error(key):
            found = client().get_object(Bucket=self.bucket, Key=self.prefix + key, Range=f"bytes={start}-{end - 1}")
        return whole(found["Body"].read(), end - start)

    def size(self, key: str) -> int | None:
        try:
            with _missing_as_file_error(key):
                return client().head_object(Bucket=self.bucket, Key=self.prefix + key)["ContentLength"]
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes | Iterable[bytes]) -> None:
        chunks = iter([data] if isinstance(data, bytes) else data)
        start = bytearray()
        for chunk in chunks:
            start += chunk
            if len(start) > _PART:
                self._write_in_parts(key, start, chunks)
                return
        client().put_object(Bucket=self.bucket, Key=self.prefix + key, Body=bytes(start))

    def _write_in_parts(self, key: str, start: bytearray, rest: Iterator[bytes]) -> None:
        from smart_open import s3  # slow to import, and most pieces fit one request

        with s3.open(self.bucket, self.prefix + key, "wb", client=client(), min_part_size=_PART) as upload:
            upload.write(start)
            start.clear()
            for chunk in rest:
                upload.write(chunk)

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
        # S3 starts after a key, so ask from a little earlier.
        after: dict[str, Any] = {"StartAfter": self.prefix + start[:-1]} if start[:-1] else {}
        paginator = client().get_paginator("list_objects_v2")
        for page in paginator.paginate(Bucket=self.bucket, Prefix=self.prefix + prefix, **after):
            keys = (found["Key"].removeprefix(self.prefix) for found in page.get("Contents", ()))
            yield from (key for key in keys if key >= start)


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

    def fetch(start: int, end: int) -> bytes:
        try:
            data = client().get_object(Bucket=bucket, Key=key, Range=f"bytes={start}-{end - 1}", **pin)["Body"].read()
        except ClientError as error:
            if _code(error) in _MISSING | _CONDITION_FAILED:
                raise SourceError(f"{source.name} was replaced or deleted while it was being read.") from None
            raise
        return whole(data, end - start)

    return Reader(fetch, source.size, _BLOCK)
