"""Copies one version of a remote file into the input bucket, once.

Each version has a key of its own, which is only ever created, so a repeat or a rival adds no second object. A large
file is a multipart upload whose id is recorded. Whoever comes next asks S3 which parts it has, and goes on from there.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Literal

from botocore.exceptions import ClientError
from msgspec import Struct

from bytesaw import limits
from bytesaw.pipeline import layout, runs
from bytesaw.servers import s3
from bytesaw.sources.sessions import Session
from bytesaw.stored import Source, encode
from bytesaw.stores.base import Store
from bytesaw.stores.s3 import S3Store

PART = 8 * limits.MB
_MOST_PARTS = 10_000


class _Upload(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    key: str
    id: str
    part_bytes: int


@dataclass(frozen=True)
class Inbox:
    bucket: S3Store
    records: Store

    def copy(self, session: Session, source: Source, file_id: str, key: str, out_of_time: Callable[[], bool]) -> bool:
        """Whether the object is there now. If not, call again."""
        if self.bucket.size(key) is None:
            if source.size <= PART:
                self.bucket.create(key, b"".join(session.chunks(source)))
            elif not self._continue(session, source, self._upload(source, file_id, key), file_id, out_of_time):
                return False
        self.abandon(file_id)
        return True

    def abandon(self, file_id: str) -> None:
        """Drops any parts that wait for this version."""
        if upload := runs.find(self.records, layout.collected_upload(file_id), _Upload):
            self._abort(upload)
            self.records.delete(layout.collected_upload(file_id))

    def _upload(self, source: Source, file_id: str, key: str) -> _Upload:
        record = layout.collected_upload(file_id)
        while (upload := runs.find(self.records, record, _Upload)) is None:
            begun = s3.client().create_multipart_upload(Bucket=self.bucket.bucket, Key=self.bucket.prefix + key)
            ours = _Upload(key=key, id=begun["UploadId"], part_bytes=max(PART, source.size // _MOST_PARTS + 1))
            if not self.records.create(record, encode(ours)) and runs.find(self.records, record, _Upload) != ours:
                self._abort(ours)
        return upload

    def _continue(
        self, session: Session, source: Source, upload: _Upload, file_id: str, out_of_time: Callable[[], bool]
    ) -> bool:
        where = self._where(upload)
        with self._unless_ended(file_id):
            parts = self._parts(upload)[: (source.size - 1) // upload.part_bytes]  # the last read checks the file
            with closing(session.chunks(source, len(parts) * upload.part_bytes)) as chunks:
                for body in _cut(chunks, upload.part_bytes):
                    number = len(parts) + 1
                    sent = s3.client().upload_part(Body=body, PartNumber=number, **where)
                    parts.append({"PartNumber": number, "ETag": sent["ETag"]})
                    if number * upload.part_bytes < source.size and out_of_time():
                        return False
            s3.client().complete_multipart_upload(MultipartUpload={"Parts": parts}, IfNoneMatch="*", **where)
        return self.bucket.size(upload.key) is not None

    @contextmanager
    def _unless_ended(self, file_id: str) -> Iterator[None]:
        """A rival may have completed the upload, or the bucket may have expired it."""
        try:
            yield
        except ClientError as error:
            if s3.code(error) not in {"NoSuchUpload", "ConditionalRequestConflict", *s3.CONDITION_FAILED}:
                raise
            self.abandon(file_id)

    def _parts(self, upload: _Upload) -> list[Any]:
        """Those that S3 has, up to the first gap."""
        parts: list[Any] = []
        for page in s3.client().get_paginator("list_parts").paginate(**self._where(upload)):
            for part in page.get("Parts", ()):
                if part["PartNumber"] == len(parts) + 1:
                    parts.append({"PartNumber": part["PartNumber"], "ETag": part["ETag"]})
        return parts

    def _abort(self, upload: _Upload) -> None:
        with suppress(ClientError):  # it has ended already, or the bucket's lifecycle rule will end it
            s3.client().abort_multipart_upload(**self._where(upload))

    def _where(self, upload: _Upload) -> dict[str, Any]:
        return {"Bucket": self.bucket.bucket, "Key": self.bucket.prefix + upload.key, "UploadId": upload.id}


def _cut(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Parts of exactly this size, and then the rest, so that a part's number tells its place in the file."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        while len(held) >= size:
            yield bytes(held[:size])
            del held[:size]
    if held:
        yield bytes(held)
