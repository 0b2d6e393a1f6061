"""`--events FILE`. The file has its name only once it ends with the run's outcome."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bytesaw.errors import UsageError
from bytesaw.events import OUTCOME_TYPES, Event, to_json
from bytesaw.sources.local_file import path_of
from bytesaw.stores.folder import file_mode

_DRAFT = ".partial"


def check(name: str, locations: Iterable[str]) -> None:
    """Files are compared, not paths, because one file may have several names."""
    for path in filter(Path.exists, (Path(name), Path(name + _DRAFT))):
        for location in locations:
            with suppress(OSError):  # it is a URL, a glob or missing
                if path.samefile(path_of(location)):
                    raise UsageError("--events would replace the source itself. Give it another name.")


@contextmanager
def opened(name: str | None, source_mode: int | None = None) -> "Iterator[EventFile | None]":
    if name is None:
        yield None
        return
    try:
        file = EventFile(Path(name), file_mode(source_mode))
    except OSError as error:
        raise UsageError(f"Cannot write {name}: {error.strerror}.") from None
    refused = False
    try:
        yield file
    except UsageError:
        refused = True
        raise
    finally:
        file.close(refused)


class EventFile:
    """An earlier file is renamed at once, so that nobody takes it for this run's. A usage error restores it."""

    def __init__(self, path: Path, mode: int) -> None:
        self._path, self._mode = path, mode
        self._is_stream = path.is_symlink() or (path.exists() and not path.is_file())  # such as /dev/stdout
        self._draft = path if self._is_stream else path.with_name(path.name + _DRAFT)
        self._file: BinaryIO | None = None
        self._ended = self._write_failed = False
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.is_file():
            self._file = self._open()
        elif not self._is_stream:
            self._mode &= file_mode(path.stat().st_mode)
            path.replace(self._draft)

    def _open(self) -> BinaryIO:
        if not self._is_stream:
            self._draft.unlink(missing_ok=True)  # a new file, so that it has the new mode
        elif self._path.is_file():
            self._narrow_file()
        return open(self._draft, "wb", opener=lambda path, flags: os.open(path, flags, self._mode))

    def narrow(self, source_mode: int | None) -> None:
        """Take away any permission that one more source lacks."""
        self._mode &= file_mode(source_mode)
        if self._file and self._draft.is_file():
            self._narrow_file()

    def _narrow_file(self) -> None:
        if (mode := self._draft.stat().st_mode & 0o777) & 0o066 & ~self._mode:
            self._draft.chmod(mode & (self._mode | 0o700))

    def send(self, events: Iterable[Event]) -> None:
        for event in events:
            try:
                self._file = self._file or self._open()
                self._file.write(to_json(event.envelope()) + b"\n")
                self._ended = event.type in OUTCOME_TYPES
                if self._ended:
                    self._file.flush()
                    if not self._is_stream:
                        os.fsync(self._file.fileno())
            except OSError:
                self._write_failed = True
                raise

    def close(self, refused: bool) -> None:
        try:
            if self._file:
                self._file.close()
        finally:
            if not self._is_stream and (self._ended and not self._write_failed if self._file else refused):
                self._draft.replace(self._path)
                _sync_folder(self._path.parent)
            elif not self._is_stream:
                self._draft.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows opens no folder, and some file systems sync none
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
