"""A run's events, waiting on disk until the run has ended. Each destination reads them at its own pace."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bytesaw.events import Event, Json, to_json
from bytesaw.stored import decode
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.message import Message


class WaitingEvents:
    def __init__(self, file: BinaryIO, webhooks: Sequence[Webhook]) -> None:
        self._file = file
        self._webhooks = webhooks
        self.count = 0  # of messages

    def add(self, event: Event) -> None:
        if subscribers := sum(event.type in webhook.events for webhook in self._webhooks):
            self._file.write(to_json(event.envelope()) + b"\n")
            self.count += subscribers

    def messages(self) -> dict[Webhook, Iterator[Message]]:
        self._file.flush()
        return {webhook: self._for(webhook) for webhook in self._webhooks}

    def _for(self, webhook: Webhook) -> Iterator[Message]:
        with Path(self._file.name).open("rb") as lines:
            # Not orjson, which would read a control number past 64 bits as a float.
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
