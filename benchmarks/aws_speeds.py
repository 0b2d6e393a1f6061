"""Runs the real handlers over an S3 in memory, with windows and ranges of full size, and measures each step."""

import base64
import contextlib
import io
import json
import logging
import time
import zlib
from collections import Counter, defaultdict

import pytest

import tests.conftest  # noqa: F401  (fake credentials)
from bytesaw import limits
from bytesaw.aws import bus, states
from bytesaw.servers import s3
from scripts import seed
from tests.faults import world


class _Enough(BaseException):
    pass


class _Meter(world.World):
    """Pieces are counted and dropped. Its own work on a copy is left out of the CPU time."""

    def __init__(self, settings: str, until: str | None) -> None:
        super().__init__(settings)
        self.used: dict[str, Counter[str]] = defaultdict(Counter)
        self._until, self._step, self._parts = until, Counter[str](), defaultdict(dict)

    def call(self, name, event):
        if name == self._until:
            raise _Enough
        self._step = self.used[name]
        started = time.process_time()
        result = super().call(name, event)
        self._step["cpu"] += time.process_time() - started
        self._step["calls"] += 1
        return result

    def get_object(self, Bucket, **request):
        answer = super().get_object(Bucket=Bucket, **request)
        self._step["source bytes" if Bucket == seed.INPUT_BUCKET else "moved"] += answer["ContentLength"]
        self._step["source reads"] += Bucket == seed.INPUT_BUCKET
        return answer

    def put_object(self, Bucket, Key, Body, **request):
        self._step["moved"] += len(Body)
        self._step["pieces"] += Key.startswith("runs/")
        super().put_object(Bucket, Key, b"" if Key.startswith("runs/") else Body, **request)

    def create_multipart_upload(self, Key, **request):
        return {"UploadId": Key}

    def upload_part(self, Key, PartNumber, Body, **request):
        self._parts[Key][PartNumber] = Body
        return {"ETag": ""}

    def upload_part_copy(self, Key, PartNumber, CopySource, CopySourceRange, **request):
        first, last = map(int, CopySourceRange.removeprefix("bytes=").split("-"))
        source = self.objects[CopySource["Bucket"], CopySource["Key"]]
        self._parts[Key][PartNumber] = memoryview(source)[first : last + 1]
        return {"CopyPartResult": {"ETag": ""}}

    def complete_multipart_upload(self, Bucket, Key, **request):
        started, crc32 = time.process_time(), 0
        parts = [part for _, part in sorted(self._parts.pop(Key).items())]
        if isinstance(parts[0], memoryview):
            for part in parts:
                crc32 = zlib.crc32(part, crc32)
        else:
            self.put_object(Bucket, Key, b"".join(parts))
        self._step["cpu"] -= time.process_time() - started
        return {"ChecksumType": "FULL_OBJECT", "ChecksumCRC32": base64.b64encode(crc32.to_bytes(4))}

    def _receive(self, event):
        self.events = [event]


def measure(job: str, route: dict[str, object], data: bytes, until: str | None = None) -> dict[str, Counter[str]]:
    """Each function's CPU seconds, calls, pieces, source reads and bytes, and other bytes moved."""
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()):
        patch.setattr(logging.root.manager, "disable", logging.INFO)
        patch.setattr(limits, "MIN_RANGE_BYTES", limits.MAX_RANGE_BYTES)
        patch.setattr(world, "etag", lambda body: str(len(body)))
        for name, value in seed.VARIABLES.items():
            patch.setenv(name, value)
        meter = _Meter(json.dumps({"routes": [{"match": "*", "job": job, **route}]}), until)
        for module in (s3, bus, states):
            patch.setattr(module, "client", lambda: meter)
        with contextlib.suppress(_Enough):
            meter.drop("source.txt", data)
            if meter.raised or meter.outcome["detail-type"] != "file.processed.v2":
                raise AssertionError(f"The {job} run failed: {meter.raised or meter.outcome}")
    return meter.used
