"""Which of the files in a folder or glob are finished, and not uploads that have stalled.

No protocol says that an upload has ended, so a file must stay the same for two minutes. Five seconds are enough for
one that shows in another way that it is finished.
"""

import os
import stat
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

from bytesaw import names
from bytesaw.errors import SourceError, UsageError
from bytesaw.sources import find_source, local_file, pinning
from bytesaw.sources.sessions import pool
from bytesaw.stored import Source, decode, encode

SHORT_SECONDS = 5.0
LONG_SECONDS = 120.0

_SAME_MOMENT = 0.01  # seconds
_LAST_BYTES = (b"\n", b"\r", b"~", b"\x1a")  # of a whole line or segment, and DOS's end of file


@dataclass(frozen=True)
class Settling:
    seconds: float | None = None  # the user's, for every file
    notify: Callable[[str], None] = lambda message: None

    def sort(self, found: Iterable[Source], is_done: Callable[[Source], bool]) -> Iterator[tuple[Source, bool]]:
        """Each source, and whether it has stopped changing. Leave the others for the next run.

        Those that need no wait come first. The others are held on disk, and share one short wait and then one long
        one, so that a file which is plainly changing keeps nobody waiting.
        """
        with tempfile.TemporaryFile() as first, tempfile.TemporaryFile() as second, pool.reusing():
            being_written, until = cache(_being_written), 0.0
            for source in found:
                wait = self._wait_for(source, being_written)
                if wait > 0 and not is_done(source):
                    until = max(until, time.monotonic() + min(wait, SHORT_SECONDS))
                    first.write(encode((source, time.monotonic() + wait)) + b"\n")
                else:
                    yield source, True
            time.sleep(max(0.0, until - time.monotonic()))
            being_written, last = cache(_being_written), until
            for source, due in _held(first):
                is_still = _is_still(source) and not self._is_open(source, being_written)
                if is_still and due > until + _SAME_MOMENT:
                    last = max(last, due)
                    second.write(encode((source, due)) + b"\n")
                else:
                    yield source, is_still
            if last > until:
                if (wait := last - time.monotonic()) > 1:
                    self.notify(f"Waiting {wait:.0f} s, in case an upload has only stalled. --settle 0 does not wait.")
                time.sleep(max(0.0, wait))
                yield from ((source, _is_still(source)) for source, _ in _held(second))

    def _wait_for(self, source: Source, being_written: Callable[[], set[Path]]) -> float:
        """An object in a bucket appears whole, and a local file's time shows how long it has been still.

        A server's clock is not trusted.
        """
        is_local = local_file.is_local(source)
        if not is_local and not source.url.startswith(("sftp:", "ftp:", "ftps:")):
            return 0
        age = max(0.0, time.time() - int(source.version) / 1e9) if is_local else 0
        if self.seconds is not None:
            return self.seconds - age
        if self._is_open(source, being_written):
            return LONG_SECONDS
        if age < LONG_SECONDS and (_is_packed(source) or (is_local and _looks_copied(source))):
            return SHORT_SECONDS - age
        return LONG_SECONDS - age

    def _is_open(self, source: Source, being_written: Callable[[], set[Path]]) -> bool:
        is_judged = self.seconds is None and local_file.is_local(source)
        return is_judged and local_file.path_of(source.url) in being_written()


def _held(file: IO[bytes]) -> Iterator[tuple[Source, float]]:
    file.seek(0)
    return (decode(line, tuple[Source, float]) for line in file)


def _is_packed(source: Source) -> bool:
    """Such a file is a fault if it is cut short."""
    return source.name.lower().endswith(".zip") or names.uncompressed(source.name) != source.name


def _looks_copied(source: Source) -> bool:
    """Whether it is this user's own file, and does not stop part way through a line."""
    try:
        with local_file.path_of(source.url).open("rb") as file:
            file.seek(max(0, source.size - 1))
            is_own = os.name != "posix" or os.fstat(file.fileno()).st_uid == os.geteuid()
            return is_own and file.read(1) in _LAST_BYTES
    except OSError:  # reading it will report the trouble
        return True


def _being_written() -> set[Path]:
    """The files that are open for writing, as far as Linux shows them to this user."""
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for link in (folder / "fd").iterdir():
                with suppress(OSError):
                    if link.lstat().st_mode & stat.S_IWUSR:  # the link has the mode in which the file was opened
                        found.add(link.readlink())
    return found


def _is_still(source: Source) -> bool:
    try:
        return pinning.is_same(source, find_source(source.url))
    except UsageError:  # it has gone
        return False
    except SourceError:  # reading it will report the trouble, and checks for a change too
        return True
