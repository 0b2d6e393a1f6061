"""Turns an S3 notification into a source, and finds the settings that apply to it."""

import posixpath
from collections.abc import Callable, Iterator
from functools import cache
from typing import Literal

from msgspec import Struct

from bytesaw import ids, settings
from bytesaw.aws.environment import environment
from bytesaw.errors import SourceError, UsageError
from bytesaw.events import Json
from bytesaw.pipeline import layout
from bytesaw.servers.s3 import split_url
from bytesaw.sources import archives
from bytesaw.stored import Source, Task, decode, encode
from bytesaw.stores.s3 import S3Store
from bytesaw.webhooks.destination import Webhook

SETTINGS_KEY = "bytesaw.yaml"

# Folder markers, and the names that SFTP clients upload under before they rename.
IGNORED_ENDINGS = ("/", ".part", ".filepart")


def source_of(notification: Json) -> Source | None:
    """The object that was dropped, unless it is one to ignore."""
    detail = notification["detail"]
    dropped = detail["object"]
    # Unlike classic notifications, EventBridge's do not encode the key.
    key = dropped["key"]
    if key.lower().endswith(IGNORED_ENDINGS):
        return None
    return Source(
        url=f"s3://{detail['bucket']['name']}/{key}",
        name=key.rpartition("/")[2],
        size=dropped["size"],
        version=dropped["etag"],
        version_id=dropped.get("version-id"),
        sequencer=dropped.get("sequencer"),
    )


def current_settings() -> settings.Settings:
    """Read for every drop, so that a change applies to the next file."""
    store = S3Store(environment().settings_bucket)
    try:
        text = store.read(SETTINGS_KEY)
    except FileNotFoundError:
        return settings.default()
    return settings.parse(text, SETTINGS_KEY, lambda path: store.read(posixpath.normpath(path)))


def current_task(source: Source) -> Task:
    return current_settings().task_for(_key_of(source))


def _key_of(source: Source) -> str:
    """What routes match. A member is routed as if it lay beside its archive."""
    if source.member:
        return posixpath.join(posixpath.dirname(_key_of(source.member.archive)), source.name)
    return split_url(source.url)[1]


class _Decision(Struct, frozen=True):
    task: Task | str
    version: Literal[1] = 1


def decisions(store: S3Store, dropped: Source) -> Iterator[tuple[Source, Task | str]]:
    """The drop, or each member if it is a zip, with its task or why it has none."""
    try:
        members = list(archives.members(dropped))
    except SourceError as error:
        yield dropped, str(error)
        return
    read_settings = cache(current_settings)
    for source in members:
        yield source, _decide(store, source, read_settings)


def _decide(store: S3Store, source: Source, read_settings: Callable[[], settings.Settings]) -> Task | str:
    """The first answer stands, whatever the settings are by a repeat."""
    key = layout.drop(ids.digest(source)[:32])
    try:
        decision = _Decision(read_settings().task_for(_key_of(source)))
    except (UsageError, SourceError) as error:
        decision = _Decision(str(error))
    if not store.create(key, encode(decision)):
        decision = decode(store.read(key), _Decision)
    return decision.task


def current_webhooks() -> tuple[Webhook, ...]:
    try:
        return settings.parse_webhooks(S3Store(environment().settings_bucket).read(SETTINGS_KEY), SETTINGS_KEY)
    except FileNotFoundError:
        return ()
