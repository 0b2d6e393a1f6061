"""A lock in S3: an object that its holder keeps rewriting, always on condition that nobody else has.

An empty one is free. So is one that a waiter has watched stand still, so no two clocks are ever compared.
"""

import os
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from bytesaw.servers import s3
from bytesaw.stored import encode

SECONDS = 30.0
_LOST_RACE = {"PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"}


@contextmanager
def held(url: str, on_wait: Callable[[], None]) -> Iterator[None]:
    lease, done = _Lease(url), threading.Event()
    lease.take(on_wait)
    keeper = threading.Thread(target=lease.keep, args=(done,), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()
        with suppress(BotoCoreError, ClientError):  # then it lapses
            lease.put(b"")


class _Lease:
    def __init__(self, url: str) -> None:
        self._bucket, self._key = s3.split_url(url)
        self._etag: str | None = None
        self._holder = uuid.uuid4().hex

    def take(self, on_wait: Callable[[], None]) -> None:
        since, told = time.monotonic(), False
        while True:
            etag, body = self._look()
            if etag != self._etag:
                self._etag, since = etag, time.monotonic()
            if (not body or time.monotonic() - since > SECONDS) and self._renew():
                return
            if not told:
                on_wait()
                told = True
            time.sleep(SECONDS / 30)

    def keep(self, done: threading.Event) -> None:
        renewed = time.monotonic()
        while not done.wait(SECONDS / 6):
            try:
                lost, renewed = not self._renew(), time.monotonic()
            except (BotoCoreError, ClientError):
                lost = time.monotonic() - renewed > SECONDS / 2
            if lost:
                # Tidying up would write to a DEST that is another's now. This is as a kill, which resumes.
                print("Error: the lock on DEST was lost. Run the same command again.", file=sys.stderr, flush=True)
                os._exit(1)

    def put(self, body: bytes) -> bool:
        condition: dict[str, Any] = {"IfMatch": self._etag} if self._etag else {"IfNoneMatch": "*"}
        try:
            self._etag = s3.client().put_object(Bucket=self._bucket, Key=self._key, Body=body, **condition)["ETag"]
        except ClientError as error:
            if s3.code(error) not in _LOST_RACE:
                raise
            return False
        return True

    def _renew(self) -> bool:
        if self.put(encode({"version": 1, "holder": self._holder, "beat": uuid.uuid4().hex})):
            return True
        etag, body = self._look()  # a write whose answer was lost fails its own retry
        if ours := self._holder.encode() in body:
            self._etag = etag
        return ours

    def _look(self) -> tuple[str | None, bytes]:
        try:
            body, etag = s3.read(self._bucket, self._key)
        except s3.client().exceptions.NoSuchKey:
            return None, b""
        return etag, body
