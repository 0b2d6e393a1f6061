"""`--events FILE`. The file has its name only once it ends with the run's outcome."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bytesaw.errors import UsageError
from bytesaw.events import Event, Send
from bytesaw.records import Source, encode
from bytesaw.storage.folder import path_of

_OUTCOMES = ("file.processed.v2", "file.failed.v2")
_DRAFT = ".partial"


def check(name: str, source: Source) -> None:
    """Files are compared, not paths, because one file may have several names."""
    if source.url.startswith("file://"):
        for path in (Path(name), Path(name + _DRAFT)):
            if path.exists() and path.samefile(path_of(source.url)):
                raise UsageError("--events would replace the source itself. Give it another name.")


@contextmanager
def opened(name: str | None) -> Iterator[Send | None]:
    if name is None:
        yield None
        return
    path = Path(name)
    is_stream = path.is_symlink() or (path.exists() and not path.is_file())  # such as /dev/stdout
    draft = path if is_stream else path.with_name(path.name + _DRAFT)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not is_stream and path.exists():
            path.replace(draft)  # which keeps its permissions
        file = draft.open("wb")
    except OSError as error:
        raise UsageError(f"Cannot write {name}: {error.strerror}.") from None
    ended = torn = False

    def send(events: Iterable[Event]) -> None:
        nonlocal ended, torn
        for event in events:
            try:
                file.write(encode(event.envelope()) + b"\n")
                if event.type in _OUTCOMES:
                    file.flush()
                    ended = True
            except OSError:
                torn = True
                raise

    try:
        with file:
            yield send
    finally:
        if not is_stream and ended and not torn:
            draft.replace(path)
        elif not is_stream:
            draft.unlink(missing_ok=True)
