"""Stedi's body, {event, artifact}. A JSON artifact is spliced in unparsed, so its numbers keep their digits."""

from collections.abc import Callable
from urllib.parse import unquote

import msgspec
import orjson

from bytesaw import limits
from bytesaw.events import Json, to_json
from bytesaw.stores.base import Store
from bytesaw.webhooks.message import Undeliverable


def build(event: Json, store: Store, public: Callable[[Json], Json] = lambda event: event) -> bytes:
    """`public` gives the event as the receiver is to see it."""
    body = {"event": public(event)}
    output = next((each for each in event["detail"]["artifacts"] if each["usage"] == "output"), None)
    if output is None:
        return to_json(body)
    key = _key(store, output["url"])

    def with_artifact(reason: str, **detail: object) -> bytes:
        artifact = {"artifactType": output["artifactType"], "usage": "output", "attachedReason": reason}
        return to_json(body | {"artifact": artifact | detail})

    if output["sizeBytes"] < limits.WEBHOOK_BODY_BYTES:
        data = _read(store, key, output["sizeBytes"])
        try:
            is_json = output["artifactType"] == "application/json"
            detail = _unparsed(data) if is_json else data.decode()
        except UnicodeDecodeError:
            return with_artifact("NOT_UTF8")
        except msgspec.DecodeError:
            raise Undeliverable("the artifact has changed since it was written") from None
        if len(whole := with_artifact("WITHIN_SIZE_LIMIT", detail=detail)) < limits.WEBHOOK_BODY_BYTES:
            return whole
    return with_artifact("SIZE_LIMIT_EXCEEDED")


def _unparsed(data: bytes) -> orjson.Fragment:
    """Decoding as `Raw` checks the syntax, which orjson does not do for a `Fragment`, and converts no number."""
    return orjson.Fragment(bytes(msgspec.json.decode(data, type=msgspec.Raw)))


def _key(store: Store, url: str) -> str:
    root = store.url("").rstrip("/") + "/"
    key = url.removeprefix(root)
    if root.startswith("file:"):
        key = unquote(key)
    if not url.startswith(root) or {"", ".", ".."} & set(key.split("/")):
        raise Undeliverable("the artifact is not in this store")
    return key


def _read(store: Store, key: str, size: int) -> bytes:
    data = b""
    try:
        for chunk in store.chunks(key):
            data += chunk
            if len(data) > size:
                break
    except FileNotFoundError:
        raise Undeliverable("the artifact has been removed") from None
    if len(data) != size:
        raise Undeliverable("the artifact has changed since it was written")
    return data
