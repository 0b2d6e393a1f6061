"""What the transports share to make sure that a read gives the version that was found, and all of it."""

import uuid
from collections.abc import Callable, Iterator

from bytesaw import limits
from bytesaw.errors import SourceError
from bytesaw.stored import Source

_UNDATED = "undated-"


def undated_version() -> str:
    """With no date, tomorrow's file could pass for today's, so every look is a new version."""
    return _UNDATED + uuid.uuid4().hex


def known_version(source: Source) -> str | None:
    return None if source.version.startswith(_UNDATED) else source.version


def is_same(source: Source, now: Source | None) -> bool:
    """Whether a second look shows no change. With no date, only the size can tell."""
    return now is not None and (now.size, known_version(now)) == (source.size, known_version(source))


def check(source: Source, now: Source | None) -> None:
    if not is_same(source, now):
        raise changed(source)


def changed(source: Source) -> SourceError:
    return SourceError(f"{source.name} changed while it was being read. Run again once it is complete.")


def exact_chunks(read: Callable[[int], bytes], source: Source) -> Iterator[bytes]:
    """Reads to the end, which must come at the source's size."""
    size = 0
    while chunk := read(limits.MB):
        size += len(chunk)
        if size > source.size:
            raise changed(source)
        yield chunk
    if size < source.size:
        raise SourceError(f"The server sent {size:,} of the {source.size:,} bytes of {source.name}. Run again.")
