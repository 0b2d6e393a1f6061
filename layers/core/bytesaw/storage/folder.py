"""A store in a local folder, and local sources."""

# For what is done once a piece, pathlib costs more than the disk does.
# ruff: noqa: PTH103, PTH105, PTH108, PTH116, PTH118, PTH120, PTH123

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.records import Source
from bytesaw.storage.base import Reader, whole

_BLOCK = limits.MB
_BUFFER = 32 * limits.KB
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_TEMPORARY = ".partial"
_SCRATCH = f"{HIDDEN_FOLDER}/scratch/"
PARTIALS = f"{HIDDEN_FOLDER}/partial/"  # writes under way, in one place so that a kill's leavings can be found


class FolderStore:
    in_flight = 1

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.location = str(self.root)
        self._prefix = os.path.join(self.location, "")

    def url(self, key: str) -> str:
        return (self.root / key).as_uri()

    def read(self, key: str) -> bytes:
        return (self.root / key).read_bytes()

    def read_many(self, keys: Iterable[str]) -> Iterator[bytes]:
        return map(self.read, keys)

    def chunks(self, key: str) -> Iterator[bytes]:
        with (self.root / key).open("rb") as file:
            yield from iter(lambda: file.read(_BLOCK), b"")

    def is_folder(self, key: str) -> bool:
        return (self.root / key).is_dir()

    def non_folder(self, prefix: str) -> str | None:
        """The part of a path that should be a folder, but is something else."""
        while prefix and not os.path.lexists(self.root / prefix):
            prefix = prefix.rpartition("/")[0]
        return prefix if prefix and not self.is_folder(prefix) else None

    def read_span(self, key: str, start: int, end: int) -> bytes:
        with open(self._prefix + key, "rb", buffering=0) as file:
            file.seek(start)
            return whole(file.read(end - start), end - start)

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

    def move(self, key: str, to: str) -> None:
        _rename(self._prefix + key, self._prefix + to)

    def delete(self, key: str) -> None:
        path = self.root / key
        path.unlink(missing_ok=True)
        with suppress(OSError):
            while (path := path.parent) != self.root:
                path.rmdir()

    def clear(self, prefix: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root / prefix)

    def keys(self, prefix: str, start: str = "") -> Iterator[str]:
        try:
            entries = sorted((entry.name + "/" * entry.is_dir()) for entry in os.scandir(self.root / prefix))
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
        try:
            descriptor = _open_new(path)
            try:
                _write_all(descriptor, [data] if isinstance(data, bytes) else data)
            finally:
                os.close(descriptor)
        except BaseException:
            _remove(path)
            raise
        return path


def _open_new(path: str) -> int:
    try:
        return os.open(path, _NEW_FILE, 0o666)
    except FileNotFoundError:
        _make_folder_of(path)
        return os.open(path, _NEW_FILE, 0o666)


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
    os.makedirs(os.path.dirname(path), exist_ok=True)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(path)


def path_of(location: str) -> Path:
    if not location.startswith("file://"):
        return Path(location)
    parts = urlsplit(location)
    if os.name == "posix" and not parts.netloc:
        return Path(os.fsdecode(unquote_to_bytes(parts.path)))
    from urllib.request import url2pathname  # slow to import

    return Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path))


def find(location: str) -> Source:
    path = path_of(location)
    try:
        status = path.stat()
    except OSError as error:
        raise UsageError(f"Cannot read {location}: {error.strerror}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise UsageError(f"{location} is not a file. SOURCE is read more than once, so it cannot be a pipe or folder.")
    name = path.name.encode(errors="replace").decode()
    return Source(path.resolve().as_uri(), name, status.st_size, str(status.st_mtime_ns))


def reader(source: Source) -> Reader:
    path = path_of(source.url)

    def fetch(start: int, end: int) -> bytes:
        try:
            with path.open("rb") as file:
                file.seek(start)
                data = file.read(end - start)
                # Checked after the read, so that a write during it is seen too.
                status = os.fstat(file.fileno())
        except FileNotFoundError:
            raise SourceError(f"{source.name} was removed while it was being read.") from None
        if (status.st_size, str(status.st_mtime_ns), len(data)) != (source.size, source.version, end - start):
            raise SourceError(f"{source.name} changed while it was being read. Run again once it is complete.")
        return data

    return Reader(fetch, source.size, _BLOCK)
