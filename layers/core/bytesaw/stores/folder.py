"""A store in a local folder."""

# For what is done once a piece, pathlib costs more than the disk does.
# ruff: noqa: PTH103, PTH105, PTH106, PTH108, PTH116, PTH118, PTH120, PTH123

import copy
import ctypes
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Self

from bytesaw import limits
from bytesaw.errors import DamagedRecord
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.stored import Source

_BLOCK = limits.MB
_BUFFER = 32 * limits.KB
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_TEMPORARY = ".partial"
_SCRATCH = f"{HIDDEN_FOLDER}/scratch/"
# Linux flushes a whole file system in one call, which costs far less than a call for each piece.
_HAS_SYNCFS = sys.platform == "linux"
PARTIALS = f"{HIDDEN_FOLDER}/partial/"  # writes under way, in one place so that a kill's leavings can be found


class FolderStore:
    in_flight = 1

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.location = str(self.root)
        self._prefix = os.path.join(self.location, "")
        self._mode = file_mode(None)

    def as_private_as(self, source: Source) -> Self:
        store = copy.copy(self)
        store._mode = file_mode(source.mode)
        return store

    def sync(self) -> None:
        if _HAS_SYNCFS:
            _sync_file_system(self.location)
        elif hasattr(os, "sync"):
            os.sync()  # for the folders' entries. Each file was flushed as it was written.

    def url(self, key: str) -> str:
        return (self.root / key).as_uri()

    def read(self, key: str) -> bytes:
        with open(self._prefix + key, "rb", buffering=0) as file:
            return file.readall()

    def read_many(self, keys: Iterable[str]) -> Iterator[bytes]:
        return map(self.read, keys)

    def chunks(self, key: str) -> Iterator[bytes]:
        with (self.root / key).open("rb") as file:
            yield from iter(lambda: file.read(_BLOCK), b"")

    def is_folder(self, key: str) -> bool:
        return os.path.isdir(self._prefix + key)  # noqa: PTH112

    def non_folder(self, prefix: str) -> str | None:
        """The part of a path that should be a folder, but is something else."""
        while prefix and not os.path.lexists(self._prefix + prefix):
            prefix = prefix.rpartition("/")[0]
        return prefix if prefix and not self.is_folder(prefix) else None

    def has_only_records(self) -> bool:
        """False also if the folder cannot be listed."""
        with suppress(OSError), os.scandir(self._prefix) as entries:
            return all(entry.name == HIDDEN_FOLDER for entry in entries)
        return False

    def read_span(self, key: str, start: int, end: int) -> bytes:
        with open(self._prefix + key, "rb", buffering=0) as file:
            file.seek(start)
            data = file.read(end - start)
        if len(data) != end - start:
            raise DamagedRecord(key)
        return data

    def read_spans(self, spans: Iterable[tuple[str, int, int]]) -> Iterator[bytes]:
        return (self.read_span(*span) for span in spans)

    def copy(self, key: str, source: Source, start: int, end: int) -> int | None:
        return None

    def size(self, key: str) -> int | None:
        try:
            return os.stat(self._prefix + key).st_size
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, key: str, data: bytes | Iterable[bytes]) -> None:
        temporary = self._temporary(key, data)
        try:
            _rename(temporary, self._prefix + key)
        except BaseException:
            _remove(temporary)
            raise

    def stage(self, key: str, data: bytes | Iterable[bytes]) -> None:
        path = self._prefix + key
        try:
            descriptor = _open_new(path, self._mode)
        except FileExistsError:  # a stopped attempt left it, and its worker may not be dead yet
            self.write(key, data)
        else:
            _fill(descriptor, path, data)

    def create(self, key: str, data: bytes) -> bool:
        if self.size(key) is not None:
            return False
        _make_folder_of(self._prefix + key)
        temporary = self._temporary(key, data)
        try:
            os.link(temporary, self._prefix + key)
        except FileExistsError:
            return False
        except OSError:
            return self._create_without_link(temporary, key)
        finally:
            _remove(temporary)
        return True

    def _create_without_link(self, temporary: str, key: str) -> bool:
        """Not every file system has hard links."""
        from filelock import FileLock  # slow to import

        with FileLock(self.root / HIDDEN_FOLDER / "create.lock"):
            if absent := self.size(key) is None:
                os.replace(temporary, self._prefix + key)
        return absent

    def move(self, key: str, to: str, size: int) -> bool:
        path = self._prefix + key
        try:
            if os.stat(path).st_size != size:
                return False
            _rename(path, self._prefix + to)
        except FileNotFoundError:
            return False
        return True

    def make_folder(self, key: str) -> None:
        """A move makes its folder too, but only after a failed try that costs as much as the move."""
        _make_folder(self._prefix + key)

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._prefix + key)
        with suppress(OSError):
            while key := key.rpartition("/")[0]:
                os.rmdir(self._prefix + key)

    def clear(self, prefix: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / prefix)

    def keys(self, prefix: str, start: str = "") -> Iterator[str]:
        try:
            entries = sorted((entry.name + "/" * entry.is_dir()) for entry in os.scandir(self._prefix + prefix))
        except FileNotFoundError:
            return
        for name in entries:
            key = prefix + name
            if key < start[: len(key)]:
                continue
            if name.endswith("/"):
                yield from self.keys(key, start)
            elif key >= start and not name.endswith(_TEMPORARY):
                yield key

    def _temporary(self, key: str, data: bytes | Iterable[bytes]) -> str:
        folder = key[: key.rfind("/") + 1] if key.startswith(_SCRATCH) else PARTIALS  # scratch goes as a whole
        path = f"{self._prefix}{folder}{os.urandom(16).hex()}{_TEMPORARY}"
        _fill(_open_new(path, self._mode), path, data)
        return path


def file_mode(source_mode: int | None) -> int:
    """The mode to create a source's files with. The umask narrows it further, as it does for cp."""
    if source_mode is None or os.name != "posix":  # on Windows, a read-only file could never be replaced
        return 0o666
    return source_mode & 0o666 | stat.S_IRUSR


def _sync_file_system(folder: str) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if _c_library().syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), folder)
    finally:
        os.close(descriptor)


@cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _open_new(path: str, mode: int) -> int:
    try:
        return os.open(path, _NEW_FILE, mode)
    except FileNotFoundError:
        _make_folder_of(path)
        return os.open(path, _NEW_FILE, mode)


def _fill(descriptor: int, path: str, data: bytes | Iterable[bytes]) -> None:
    """Write and close a new file. After an error it is gone."""
    try:
        try:
            if isinstance(data, bytes):
                _write(descriptor, data)
            else:
                _write_all(descriptor, data)
            if not _HAS_SYNCFS:
                os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except BaseException:
        _remove(path)
        raise


def _write_all(descriptor: int, chunks: Iterable[bytes]) -> None:
    """A small file takes one system call, where `open` would add three."""
    waiting = bytearray()
    for chunk in chunks:
        if len(waiting) + len(chunk) > _BUFFER:
            _write(descriptor, waiting)
            waiting.clear()
        if len(chunk) > _BUFFER:
            _write(descriptor, chunk)
        else:
            waiting += chunk
    _write(descriptor, waiting)


def _write(descriptor: int, data: bytes | bytearray) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _rename(path: str, to: str) -> None:
    try:
        os.replace(path, to)
    except FileNotFoundError:
        _make_folder_of(to)
        os.replace(path, to)


def _make_folder_of(path: str) -> None:
    _make_folder(os.path.dirname(path))


def _make_folder(folder: str) -> None:
    try:
        os.mkdir(folder)  # noqa: PTH102  (its parent is nearly always there)
    except OSError:
        os.makedirs(folder, exist_ok=True)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)
