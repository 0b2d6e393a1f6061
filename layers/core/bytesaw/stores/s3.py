"""A store under an S3 prefix."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, Self

from botocore.exceptions import ClientError

from bytesaw.overlap import overlapped
from bytesaw.servers import s3
from bytesaw.stored import Source
from bytesaw.stores import s3_parts

_CONFLICTS = 8
_CANNOT_COPY = {"AccessDenied", "NotImplemented", "InvalidRequest", "InvalidArgument"}


class S3Store:
    in_flight = 16

    def __init__(self, bucket: str, prefix: str = "") -> None:
        self.bucket = bucket
        self.prefix = prefix.rstrip("/") + "/" if prefix else ""
        self.location = f"s3://{bucket}/{self.prefix}"

    def as_private_as(self, source: Source) -> Self:
        return self  # the bucket decides who may read

    def url(self, key: str) -> str:
        return self.location + key

    def read(self, key: str) -> bytes:
        with s3.missing_as_file_error(key):
            return s3.read(self.bucket, self.prefix + key)[0]

    def read_many(self, keys: Iterable[str]) -> Iterator[bytes]:
        s3.client()  # making one is not safe in threads
        return overlapped(self.read, keys, self.in_flight)

    def chunks(self, key: str) -> Iterator[bytes]:
        with s3.missing_as_file_error(key):
            yield from s3.chunks(self.bucket, self.prefix + key)

    def read_span(self, key: str, start: int, end: int) -> bytes:
        with s3.missing_as_file_error(key):
            return s3.read_span(self.bucket, self.prefix + key, start, end)

    def read_spans(self, spans: Iterable[tuple[str, int, int]]) -> Iterator[bytes]:
        s3.client()
        return overlapped(lambda span: self.read_span(*span), spans, self.in_flight, lambda span: span[2] - span[1])

    def size(self, key: str) -> int | None:
        try:
            with s3.missing_as_file_error(key):
                return s3.client().head_object(Bucket=self.bucket, Key=self.prefix + key)["ContentLength"]
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes | Iterable[bytes]) -> None:
        target: dict[str, Any] = {"Bucket": self.bucket, "Key": self.prefix + key}
        parts = s3_parts.parts_of([data] if isinstance(data, bytes) else data)
        first = list(islice(parts, 2))
        if len(first) == 1:
            s3.client().put_object(Body=first[0], **target)
        else:
            s3_parts.upload(s3.client(), target, chain((first.pop(0) for _ in range(2)), parts))

    def stage(self, key: str, data: bytes | Iterable[bytes]) -> None:
        self.write(key, data)

    def copy(self, key: str, source: Source, start: int, end: int) -> int | None:
        if end - start < s3_parts.COPY_PART:
            return None
        bucket, name = s3.split_url(source.url)
        pinned = s3.pin(source)
        origin = {"CopySourceIfMatch": pinned.pop("IfMatch"), "CopySource": {"Bucket": bucket, "Key": name, **pinned}}
        try:
            with s3.unchanged(source):
                return s3_parts.copy(s3.client(), {"Bucket": self.bucket, "Key": self.prefix + key}, origin, start, end)
        except ClientError as error:
            if s3.code(error) in _CANNOT_COPY:
                return None
            raise

    def create(self, key: str, data: bytes) -> bool:
        tries = 0
        while True:
            try:
                s3.client().put_object(Bucket=self.bucket, Key=self.prefix + key, Body=data, IfNoneMatch="*")
                return True
            except ClientError as error:
                if s3.code(error) in s3.CONDITION_FAILED:
                    return False
                # A conflict means that another write was under way, and S3 cannot yet say who won.
                if s3.code(error) != "ConditionalRequestConflict" or (tries := tries + 1) > _CONFLICTS:
                    raise

    def move(self, key: str, to: str, size: int) -> bool:
        if self.size(key) != size:
            return False
        with s3.missing_as_file_error(key):
            s3.client().copy({"Bucket": self.bucket, "Key": self.prefix + key}, self.bucket, self.prefix + to)
        self.delete(key)
        return True

    def delete(self, key: str) -> None:
        s3.client().delete_object(Bucket=self.bucket, Key=self.prefix + key)

    def clear(self, prefix: str) -> None:
        keys = self.keys(prefix)
        while batch := list(islice(keys, 1000)):
            answer = s3.client().delete_objects(
                Bucket=self.bucket, Delete={"Objects": [{"Key": self.prefix + key} for key in batch]}
            )
            # S3 answers 200 even when it kept some keys. On its own, each is retried or raises.
            for kept in answer.get("Errors", ()):
                s3.client().delete_object(Bucket=self.bucket, Key=kept["Key"])

    def keys(self, prefix: str, start: str = "") -> Iterator[str]:
        # S3 starts after a key, so ask from a little earlier.
        after: dict[str, Any] = {"StartAfter": self.prefix + start[:-1]} if start[:-1] else {}
        paginator = s3.client().get_paginator("list_objects_v2")
        for page in paginator.paginate(Bucket=self.bucket, Prefix=self.prefix + prefix, **after):
            for found in page.get("Contents", ()):
                if (key := found["Key"].removeprefix(self.prefix)) >= start:
                    yield key

    def sync(self) -> None:
        """A write that S3 has answered is already durable."""
