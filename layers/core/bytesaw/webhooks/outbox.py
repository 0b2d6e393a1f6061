"""What the command line keeps in a store: a mark for each accepted event, and each failed one with its body.

The body is kept because, by the time of a replay, a consumer may have taken the piece or a run replaced it.
"""

import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from bytesaw import ids
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.pipeline import layout
from bytesaw.stored import Placement, decode, encode
from bytesaw.stores.base import Store
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.message import Message

KEPT = layout.FAILED_WEBHOOKS[Placement.STAGED]
UNSORTED = f"{HIDDEN_FOLDER}/webhooks/failed/"  # where the first release kept them, until each is tried again
_BODIES = f"{HIDDEN_FOLDER}/webhooks/bodies/"


class Outbox:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._changing = threading.Lock()  # deleting a folder's last file removes the folder, under any writer

    def is_accepted(self, webhook: Webhook, message: Message) -> bool:
        return self.store.size(_mark(webhook, message)) is not None

    def accept(self, webhook: Webhook, message: Message) -> None:
        # The mark is written last. A kill then means a repeat, and never an accepted event listed as failed.
        keys = _key(message), UNSORTED + _name(message)
        if any(self.store.size(key) is not None for key in keys):
            with self._changing:
                for key in (*keys, _BODIES + _name(message)):
                    self.store.delete(key)
        self.store.write(_mark(webhook, message), b"")

    def forget_accepted(self, run_id: str) -> None:
        self.store.clear(_marks(run_id))

    def keep(self, message: Message, body: bytes | None) -> None:
        with self._changing:
            if body is not None:
                self.store.write(_BODIES + _name(message), body)
            self.store.write(_key(message), encode(message))
            if self.store.size(unsorted := UNSORTED + _name(message)) is not None:
                self.store.sync()
                self.store.delete(unsorted)

    def kept_body(self, message: Message) -> bytes | None:
        try:
            return self.store.read(_BODIES + _name(message))
        except FileNotFoundError:
            return None

    def failed(self, destination: str | None = None) -> Iterator[Message]:
        # In this order, so that one which fails again and moves is not met twice.
        kept = ((key, key.split(".")[-2]) for key in self.store.keys(KEPT))
        for key, name in chain(kept, ((key, key.split("/")[-2]) for key in self.store.keys(UNSORTED))):
            if destination in (None, name):
                with suppress(FileNotFoundError):  # accepted since the listing
                    yield decode(self.store.read(key), Message)


def _name(message: Message) -> str:
    return f"{message.destination}/{message.id}.json"


def _key(message: Message) -> str:
    return layout.failed_webhook(_run_id(message), Placement.STAGED, str(message.destination), message.id)


def _run_id(message: Message) -> str:
    assert message.run_id is not None, "the command line sends only its own events"
    return message.run_id


def _marks(run_id: str) -> str:
    return f"{layout.run_folder(run_id)}webhooks/"


def _mark(webhook: Webhook, message: Message) -> str:
    """A new URL is a new receiver, which has accepted nothing."""
    return f"{_marks(_run_id(message))}{webhook.name}-{ids.digest(webhook.url)[:12]}/{message.id}"
