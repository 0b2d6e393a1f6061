"""From what a user gives as SOURCE to the files that it means: paths, URLs, folders, globs and `-`."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import starmap, takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from bytesaw.errors import SourceError, UsageError
from bytesaw.sources import find_source, listing, local_file
from bytesaw.sources.listing import WILDCARD
from bytesaw.sources.settling import Settling
from bytesaw.stored import Source

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Found:
    source: Source
    key: str  # what routes match
    is_settled: bool = True


@dataclass(frozen=True)
class Unreadable:
    name: str
    error: Exception


@dataclass(frozen=True)
class Outputs:
    """What the command writes, and so must not find."""

    dest_url: str  # with no final slash
    files: Sequence[Path] = ()  # resolved

    def holds(self, url: str) -> bool:
        return f"{url}/".startswith(f"{self.dest_url}/")


def is_pattern(location: str) -> bool:
    """Whether it is a folder or a glob. A file whose name has `*` or `?` in it is that file."""
    if not _is_local(location):
        return listing.is_pattern(location)
    path = local_file.path_of(location)
    return os.path.isdir(path) or (bool(WILDCARD.search(str(path))) and not os.path.lexists(path))  # noqa: PTH112


def key_of(location: str) -> str:
    """What routes match for a SOURCE: its URL, or its whole path."""
    return location if "://" in location else Path(location).absolute().as_posix()


def label(source: Source) -> str:
    return _joined(source.folder, source.name)


def expand(
    locations: Sequence[str],
    outputs: Outputs,
    piped: Source | None,
    settling: Settling,
    is_done: Callable[[Found], bool],
) -> Iterator[Found | Unreadable]:
    """Each source's `folder` is its path below the deepest folder that all the locations share, so no two are alike."""
    starts = {location: _start(location) for location in locations if location != STANDARD_INPUT}
    shared = sum(1 for _ in takewhile(lambda names: len(set(names)) == 1, zip(*starts.values(), strict=False)))
    for location in dict.fromkeys(locations):
        if piped and location == STANDARD_INPUT:
            yield Found(piped, piped.name)
            continue
        folder = "/".join(starts[location][shared:])
        try:
            if is_pattern(location):
                yield from _matching(location, folder, outputs, settling, is_done)
            else:
                yield Found(replace(find_source(location), folder=folder), key_of(location))
        except (UsageError, SourceError, OSError) as error:
            yield Unreadable(_without_secrets(location), error)


def _matching(
    location: str, folder: str, outputs: Outputs, settling: Settling, is_done: Callable[[Found], bool]
) -> Iterator[Found | Unreadable]:
    unreadable: list[Unreadable] = []
    if _is_local(location):
        path, pattern = _split_local(location)
        start, start_url = path.as_posix(), path.resolve().as_uri()
        matches = listing.walk(_LocalFolders(outputs, unreadable), f"{start.rstrip('/')}/", pattern)
    else:
        start = start_url = _remote_start(location)
        matches = listing.matching(location)
    if start_url.rstrip("/") == outputs.dest_url:
        raise UsageError("This folder is DEST too, so pieces would be taken for sources. Choose another DEST.")
    if not outputs.holds(start_url):
        matches = (source for source in matches if not outputs.holds(source.url))

    def found(source: Source, is_settled: bool = True) -> Found:
        return Found(replace(source, folder=_joined(folder, source.folder)), f"{start}/{label(source)}", is_settled)

    yield from starmap(found, settling.sort(matches, lambda source: is_done(found(source))))
    yield from unreadable


@dataclass(frozen=True)
class _LocalFolders:
    outputs: Outputs
    unreadable: list[Unreadable]

    def entries(self, folder: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Source | None]]:
        for name in filter(wanted, self._names(folder)):
            path = Path(folder, name)
            try:
                if not path.is_dir():
                    source = local_file.find(str(path))
                    if local_file.path_of(source.url) not in self.outputs.files:
                        yield name, source
                elif self._may_enter(path):
                    yield name, None
            except (UsageError, OSError) as error:
                self.unreadable.append(Unreadable(str(path), error))

    def _names(self, folder: str) -> Iterator[str]:
        """In order. They are sorted on disk, as a folder may hold any number."""
        import sqlite3  # slow to import

        with closing(sqlite3.connect("", check_same_thread=False)) as database:  # as in `NameSet`
            database.execute("PRAGMA cache_size = -64")  # KB
            database.execute("CREATE TABLE names (name BLOB PRIMARY KEY) WITHOUT ROWID")
            try:
                with os.scandir(folder) as scanned:
                    rows = ([os.fsencode(entry.name)] for entry in scanned)
                    database.executemany("INSERT OR IGNORE INTO names VALUES (?)", rows)
            except OSError as error:
                self.unreadable.append(Unreadable(folder, UsageError(f"Cannot list it: {error.strerror}.")))
            for (name,) in database.execute("SELECT name FROM names ORDER BY name"):
                yield os.fsdecode(name)

    def _may_enter(self, folder: Path) -> bool:
        """A link may lead back to a folder above it."""
        real = folder.resolve()
        is_loop = folder.is_symlink() and any(above.resolve() == real for above in folder.parents)
        return not is_loop and real.as_uri() != self.outputs.dest_url


def _start(location: str) -> list[str]:
    """The folders that lead to a file, or to a pattern's first wildcard. A server's name is the first."""
    if _is_local(location):
        path = _split_local(location)[0] if is_pattern(location) else local_file.path_of(location).parent
        parts = os.path.abspath(path).split(os.sep)  # noqa: PTH100, PTH206  (it must drop `..`, and keep links)
    else:
        url = urlsplit(_remote_start(location))
        parts = [url.netloc.rpartition("@")[2], *unquote(url.path).split("/")]
    return [part for part in parts if part]


def _split_local(location: str) -> tuple[Path, str]:
    """The folder that a pattern starts in, and the glob below it."""
    path = start = local_file.path_of(location).absolute()
    while WILDCARD.search(str(start)) and not start.is_dir():
        start = start.parent
    return start, "*" if start == path else path.relative_to(start).as_posix()


def _remote_start(url: str) -> str:
    scheme, _, rest = url.partition("://")
    server, _, path = rest.partition("/")
    return f"{scheme}://{server}/{WILDCARD.split(path)[0]}".rpartition("/")[0]


def _is_local(location: str) -> bool:
    return "://" not in location or location.startswith("file://")


def _without_secrets(location: str) -> str:
    """A URL may hold a password, or a signed query."""
    return re.sub(r"://.*@", "://", location).partition("?")[0] if "://" in location else location


def _joined(*parts: str) -> str:
    return "/".join(filter(None, parts))
