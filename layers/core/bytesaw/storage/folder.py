"""A store in a local folder, and local sources."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from bytesaw import limits
from bytesaw.errors import SourceError, UsageError
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.records import Source
from bytesaw.storage.base import Reader, whole

_BLOCK = limits.MB
_TEMPORARY = ".partial"
_SCRATCH = f"{HIDDEN_FOLDER}/scratch/"
PARTIALS = f"{HIDDEN_FOLDER}/partial/"  # writes under way, in one place so that a kill's leavings can be found


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.location = str(self.root)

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
        with (self.root / key).open("rb", buffering=0) as file:
            file.seek(start)
            return whole(file.read(end - start), end - start)

    def size(self, key: str) -> int | None:
        try:
            return (self.root / key).stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, key: str, data: bytes | Iterable[bytes]) -> None:
        with self._temporary(key, data) as temporary:
            temporary.replace(self.root / key)

    def create(self, key: str, data: bytes) -> bool:
        if self.size(key) is not None:
            return False
        with self._temporary(key, data) as temporary:
            try:
                os.link(temporary, self.root / key)
            except FileExistsError:
                return False
            except OSError:
                return self._create_without_link(temporary, key)
            finally:
                temporary.unlink(missing_ok=True)
        return True

    def _create_without_link(self, temporary: Path, key: str) -> bool:
        """Not every file system has hard links."""
        from filelock import FileLock  # slow to import

        with FileLock(self.root / HIDDEN_FOLDER / "create.lock"):
            if absent := self.size(key) is None:
                temporary.replace(self.root / key)
        return absent

    def move(self, key: str, to: str) -> None:
        target = self.root / to
        target.parent.mkdir(parents=True, exist_ok=True)
        (self.root / key).replace(target)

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

    @contextmanager
    def _temporary(self, key: str, data: bytes | Iterable[bytes]) -> Iterator[Path]:
        folder = (self.root / key).parent
        folder.mkdir(parents=True, exist_ok=True)
        if not key.startswith(_SCRATCH):  # which goes as a whole
            folder = self.root / PARTIALS
            folder.mkdir(parents=True, exist_ok=True)
        temporary = folder / (uuid.uuid4().hex + _TEMPORARY)
        try:
            with temporary.open("wb") as file:
                file.writelines([data] if isinstance(data, bytes) else data)
            yield temporary
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise


def path_of(location: str) -> Path:
    if not location.startswith("file://"):
        return Path(location)
    from urllib.request import url2pathname  # slow to import

    parts = urlsplit(location)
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
