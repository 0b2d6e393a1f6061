"""A run's events, waiting on disk until the run has ended. Each destination reads them at its own pace."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bytesaw.events import Event, Json
from bytesaw.stored import decode, encode
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.message import Message


class WaitingEvents:
    def __init__(self, file: BinaryIO, webhooks: Sequence[Webhook]) -> None:
        self._file = file
        self._webhooks = webhooks
        self.count = 0  # of parcels

    def add(self, event: Event) -> None:
        if takers := sum(event.type in webhook.events for webhook in self._webhooks):
            self._file.write(encode(event.envelope()) + b"\n")
            self.count += takers

    def parcels(self) -> dict[Webhook, Iterator[Message]]:
        self._file.flush()
        return {webhook: self._for(webhook) for webhook in self._webhooks}

    def _for(self, webhook: Webhook) -> Iterator[Message]:
        with Path(self._file.name).open("rb") as lines:
            for event in (decode(line, Json) for line in lines):
                if event["detail-type"] in webhook.events:
                    yield Message(destination=webhook.name, event=event)


@contextmanager
def opened(webhooks: Sequence[Webhook]) -> Iterator[WaitingEvents]:
    with (
        tempfile.TemporaryDirectory(prefix="bytesaw-", ignore_cleanup_errors=True) as folder,
        Path(folder, "events").open("wb") as file,
    ):
        yield WaitingEvents(file, webhooks)
