"""bytesaw.yaml: routes from key patterns to jobs. Each job reads its own part."""

import codecs
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from bytesaw import jobs, sizes
from bytesaw.collecting import collection
from bytesaw.delivery.destination import checked
from bytesaw.document import Document, ReadFile, read_text, suggestion
from bytesaw.errors import UsageError
from bytesaw.servers import server_url
from bytesaw.stored import Destination, Duplicates, Task, encode_options
from bytesaw.webhooks.destination import Webhook, parse_section

_EVERYTHING_IS_X12 = "[{match: '*', job: fragment}]"


class _File(Struct, frozen=True):
    version: Literal[1] = 1
    event_source: Annotated[str, Meta(min_length=1, max_length=256)] = "bytesaw"
    routes: list[dict[str, Any]] | None = None
    webhooks: list[dict[str, Any]] | None = None
    collect: list[dict[str, Any]] | None = None


class _Route(Struct, frozen=True):
    match: str | list[str]
    job: str
    encoding: str = "utf-8"
    range_size: str | None = None
    deliver: str | Destination | None = None
    duplicates: Duplicates = "hold"


@dataclass(frozen=True)
class Route:
    patterns: tuple[str, ...]
    task: Task

    def takes(self, key: str) -> bool:
        """A pattern may match the whole key or any tail of it that starts after a `/`, in any letter case."""
        path = "/" + key.casefold()
        return any(fnmatchcase(path, "*/" + pattern.casefold()) for pattern in self.patterns)


@dataclass(frozen=True)
class Settings:
    name: str
    routes: tuple[Route, ...]
    webhooks: tuple[Webhook, ...]

    def task_for(self, key: str) -> Task:
        for route in self.routes:
            if route.takes(key):
                return route.task
        patterns = ", ".join(pattern for route in self.routes for pattern in route.patterns)
        key = re.sub(r"://.*@", "://", key)  # a URL may hold a password
        raise UsageError(f"No route in {self.name} takes {key}. The patterns are: {patterns}.")


def default() -> Settings:
    return parse(b"", "the default settings", lambda _: b"")


def load(path: Path) -> Settings:
    text = read_text(lambda _: path.read_bytes(), str(path))
    return parse(text.encode(), str(path), lambda name: (path.parent / name).read_bytes())


def parse(text: bytes, name: str, read: ReadFile) -> Settings:
    """`read` fetches the files that the settings name, such as guides."""
    document = Document.parse(text, name)
    file = document.convert(_File)
    _check_sections(document)
    if file.event_source.startswith("aws."):
        raise document.at("event_source").error("EventBridge keeps sources that start with `aws.` for itself.")
    collection.parse_section(document.at("collect"))  # only the stack collects, but a mistake shows anywhere
    routes = document.at("routes") if file.routes else Document.parse(_EVERYTHING_IS_X12, name)
    return Settings(
        name,
        tuple(_route(routes.at(i), document, file, read) for i in range(len(routes.value))),
        parse_section(document.at("webhooks")),
    )


def load_webhooks(path: Path) -> tuple[Webhook, ...]:
    return parse_webhooks(read_text(lambda _: path.read_bytes(), str(path)).encode(), str(path))


def parse_webhooks(text: bytes, name: str) -> tuple[Webhook, ...]:
    """Only the webhooks, so that a mistake in a route or a guide can still be reported to them."""
    document = Document.parse(text, name)
    if not document.convert(_File).webhooks:
        _check_sections(document)  # a misspelt `webhooks` must not pass for none, and drop events
    return parse_section(document.at("webhooks"))


def parse_collections(text: bytes, name: str) -> tuple[collection.Collection, ...]:
    """Only `collect`, so that it goes on while a route or a guide has a mistake."""
    document = Document.parse(text, name)
    if not document.convert(_File).collect:
        _check_sections(document)  # a misspelt `collect` must not pass for none
    return collection.parse_section(document.at("collect"))


def _check_sections(document: Document) -> None:
    known = [*_File.__struct_fields__, *(key for job in jobs.names() for key in jobs.get(job).sections)]
    for key in document.value.keys() - known:
        raise document.at(key).error(f"there is no setting `{key}` here.{suggestion(key, known)}")


def _route(document: Document, settings: Document, file: _File, read: ReadFile) -> Route:
    route = document.convert(_Route)
    if route.job not in jobs.names():
        raise document.at("job").error(f"there is no job `{route.job}`. Use one of: {', '.join(jobs.names())}.")
    job = jobs.get(route.job)
    with document.at("range_size").blamed():
        range_size = None if route.range_size is None else sizes.parse(route.range_size)
    with document.blamed():
        options = job.configure(document.without(set(_Route.__struct_fields__)), settings.only(set(job.sections)), read)
        task = Task(
            job=route.job,
            options=encode_options(job.with_destinations(options, partial(_checked, document=document))),
            encoding=encoding_name(route.encoding),
            range_size=range_size,
            event_source=file.event_source,
            deliver=_destination(route.deliver, document.at("deliver")),
            duplicates=route.duplicates,
        )
    return Route((route.match,) if isinstance(route.match, str) else tuple(route.match), task)


def _destination(given: str | Destination | None, document: Document) -> Destination | None:
    if given is None:
        return None
    return _checked(Destination(url=given) if isinstance(given, str) else given, document)


def _checked(destination: Destination, document: Document) -> Destination:
    if server_url.has_password(destination.url):
        raise document.error("settings hold no password. Take it out of the URL, and say where it is with `password`.")
    with document.blamed():
        return checked(destination)


def encoding_name(name: str) -> str:
    """One spelling for each encoding, so that `UTF8` and `utf-8` are the same run."""
    try:
        "a".encode(name)  # refuses codecs that are not for text
        return codecs.lookup(name).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise UsageError(f"There is no encoding {name!r}. Common ones are utf-8, cp1252, latin-1 and utf-16.") from None
