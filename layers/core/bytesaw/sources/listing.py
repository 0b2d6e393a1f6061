"""The files in a remote folder or glob.

In a glob, `*` and `?` stay within one name, and `**` is any depth of folders. Brackets are ordinary characters.
A folder is the same as `folder/*`.
"""

import importlib
import re
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase

from msgspec.structs import replace

from bytesaw.sources import SCHEMES
from bytesaw.sources.sessions import Folders, pool
from bytesaw.stored import Source, decode, encode

# What clients upload under before they rename.
TEMPORARY_ENDINGS = (".part", ".filepart", ".partial", ".tmp", ".crdownload")
WILDCARD = re.compile(r"[*?]")

_LISTABLE = ("s3", "sftp", "ftp", "ftps")


def is_pattern(url: str) -> bool:
    """Whether this is a folder or a glob that `matching` can list. A local path is not."""
    scheme, _, rest = url.partition("://")
    return scheme in _LISTABLE and (rest.endswith("/") or bool(WILDCARD.search(rest.partition("/")[2])))


def matching(url: str) -> Iterator[Source]:
    """The files in order of name, over one connection. Each one's `folder` is relative to the pattern's fixed start."""
    transport = importlib.import_module(f"bytesaw.sources.{SCHEMES[url.partition(':')[0]].module}")
    opened, path = transport.open_path(url + "*" if url.endswith("/") else url)
    wildcard = WILDCARD.search(path)
    start = path.rfind("/", 0, wildcard.start() if wildcard else None) + 1
    # Listed to the end first, so that the connection is free for reading, and does not idle while files are cut.
    with tempfile.TemporaryFile() as listed:
        with opened as place:
            listed.writelines(encode(source) + b"\n" for source in walk(place, path[:start], path[start:]))
        listed.seek(0)
        yield from (decode(line, Source) for line in listed)


def walk(place: Folders, folder: str, pattern: str) -> Iterator[Source]:
    """The files under `folder` that the glob `pattern` matches."""
    yield from _walk(place, folder, {tuple(part for part in pattern.split("/") if part)}, "")


def _walk(place: Folders, folder: str, patterns: set[tuple[str, ...]], below: str) -> Iterator[Source]:
    def wanted(name: str) -> bool:
        return not is_skipped(name) and any(_remainders(pattern, name) for pattern in patterns)

    for name, source in place.entries(folder, wanted):
        rest = {remainder for pattern in patterns for remainder in _remainders(pattern, name)}
        if source is None and (deeper := rest - {()}):
            yield from _walk(place, f"{folder}{name}/", deeper, f"{below}/{name}" if below else name)
        elif source is not None and () in rest:
            yield replace(source, folder=below) if below else source


def _remainders(pattern: tuple[str, ...], name: str) -> set[tuple[str, ...]]:
    """What is left of a glob's parts once `name` has matched: `**/*.csv` and `a.csv` leave itself, and nothing."""
    if pattern[0] == "**":
        return {pattern} | _remainders(pattern[1:] or ("*",), name)
    return {pattern[1:]} if fnmatchcase(name.casefold(), pattern[0].casefold().replace("[", "[[]")) else set()


def is_skipped(name: str) -> bool:
    """Hidden and half-uploaded names, and what a server gives that is no one name."""
    return not name or "/" in name or name.startswith((".", "~$")) or name.lower().endswith(TEMPORARY_ENDINGS)


def reusing_logins() -> AbstractContextManager[None]:
    """Inside this, an SFTP or FTP connection is kept for the next file, by any thread of this process."""
    return pool.reusing()
