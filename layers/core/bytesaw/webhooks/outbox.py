"""What the command line keeps in a store: a mark for each accepted event, and each failed one with its body.

The body is kept because, by the time of a replay, a consumer may have taken the piece or a run replaced it.
"""

import threading
from collections.abc import Iterator
from contextlib import suppress

from bytesaw import ids
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.pipeline import layout
from bytesaw.stored import decode, encode
from bytesaw.stores.base import Store
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.message import Message

FAILED = f"{HIDDEN_FOLDER}/webhooks/failed/"
_BODIES = f"{HIDDEN_FOLDER}/webhooks/bodies/"


class Outbox:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._changing = threading.Lock()  # deleting a folder's last file removes the folder, under any writer

    def is_accepted(self, webhook: Webhook, message: Message) -> bool:
        return self.store.size(_mark(webhook, message)) is not None

    def accept(self, webhook: Webhook, message: Message) -> None:
        # The mark is written last. A kill then means a repeat, and never an accepted event listed as failed.
        if self.store.size(FAILED + _name(message)) is not None:
            with self._changing:
                self.store.delete(FAILED + _name(message))
                self.store.delete(_BODIES + _name(message))
        self.store.write(_mark(webhook, message), b"")

    def forget_accepted(self, run_id: str) -> None:
        self.store.clear(_marks(run_id))

    def keep(self, message: Message, body: bytes | None) -> None:
        with self._changing:
            if body is not None:
                self.store.write(_BODIES + _name(message), body)
            self.store.write(FAILED + _name(message), encode(message))

    def kept_body(self, message: Message) -> bytes | None:
        try:
            return self.store.read(_BODIES + _name(message))
        except FileNotFoundError:
            return None

    def failed(self, destination: str | None = None) -> Iterator[Message]:
        for key in self.store.keys(FAILED):
            if destination in (None, key.split("/")[-2]):
                with suppress(FileNotFoundError):  # accepted since the listing
                    yield decode(self.store.read(key), Message)


def _name(message: Message) -> str:
    return f"{message.destination}/{message.id}.json"


def _marks(run_id: str) -> str:
    return f"{layout.run_folder(run_id)}webhooks/"


def _mark(webhook: Webhook, message: Message) -> str:
    """A new URL is a new receiver, which has accepted nothing."""
    run_id = ids.parse_execution_id(message.event["detail"]["fileExecutionId"])
    assert run_id is not None, "the command line sends only its own events"
    return f"{_marks(run_id)}{webhook.name}-{ids.digest(webhook.url)[:12]}/{message.id}"
