"""The files that the API hands out. Each is pinned to one version, which is the one that its run recorded."""

import os
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import replace

from bytesaw import checksum, ids, limits, sources
from bytesaw.api.problems import gone, not_found
from bytesaw.errors import SourceError, UsageError
from bytesaw.jobs.base import Sealed
from bytesaw.pipeline import layout, runs
from bytesaw.sources import local_file
from bytesaw.stored import Piece, Placement, Run, Source
from bytesaw.stores import folder
from bytesaw.stores.base import Store

_REMEMBERED_BYTES = 8 * limits.MB  # a larger file is checked once a version, not once for each range of it


@dataclass(frozen=True)
class Download:
    source: Source
    media_type: str


def of_piece(sealed: Sealed, piece: Piece, media_type: str) -> Download:
    key = sealed.key(piece)
    if any(not part or part.startswith(".") or "\\" in part or ":" in part for part in key.split("/")):
        raise not_found("The run's records name a file that is not a piece.")
    try:
        found = sources.find_source(sealed.store.url(key))
        # Only this run writes to an in-place folder. In a shared DEST, a later run or a person may have used the name.
        in_place = sealed.manifest.run.placement is Placement.IN_PLACE
        intact = found.size == piece.size and (in_place or _crc32(found) == piece.crc32)
    except (UsageError, SourceError):
        raise gone(f"{piece.name} has been moved or deleted. Run again with --overwrite to bring it back.") from None
    if not intact:
        raise gone(f"{piece.name} has been changed or replaced since this run wrote it.")
    return Download(found, media_type)


def of_source(store: Store, run: Run) -> Download:
    source = run.source
    if not sources.is_seekable(source):
        raise not_found("The source was read from a file server or a zip, and no copy of it is kept.")
    in_s3 = source.url.startswith("s3://")
    try:
        if ids.run_id(source, run.task) != run.id or not (in_s3 or _may_read(store, run)):
            raise not_found("The source is a local file, which is served only from a folder that its reader wrote.")
        if in_s3:
            from bytesaw.sources import s3 as s3_source

            unchanged = s3_source.is_there(source)
        else:
            source = local_file.find(source.url)  # with today's stamp, which every read of it checks
            unchanged = _is_same_file(run.source, source)
    except (UsageError, SourceError, OSError):
        unchanged = False
    if not unchanged:
        raise gone(f"{run.source.name} has been changed, moved or deleted since this run read it.")
    return Download(replace(source, name=run.source.name), runs.source_media_type(run))


def _is_same_file(recorded: Source, found: Source) -> bool:
    if (found.url, found.size, found.version) != (recorded.url, recorded.size, recorded.version):
        return False
    # A chmod changes the stamp too, so the content decides.
    return recorded.stamp in (None, found.stamp) or recorded.digest == _remembered_digest(found)


def _may_read(store: Store, run: Run) -> bool:
    """Whoever can write to DEST could name any path in a record, and must not get at our files that way."""
    if not isinstance(store, folder.FolderStore) or not run.source.url.startswith("file://"):
        return False
    if not hasattr(os, "getuid"):
        return True
    writer = (store.root / layout.run(run.id)).lstat().st_uid
    return writer in (os.getuid(), local_file.path_of(run.source.url).stat().st_uid)


def _crc32(source: Source) -> int:
    return _remembered_crc32(source) if source.size > _REMEMBERED_BYTES else _read_crc32(source)


def _read_crc32(source: Source) -> int:
    return checksum.of_chunks(sources.open_source(source).chunks(0, source.size))


_remembered_crc32 = lru_cache(maxsize=256)(_read_crc32)
_remembered_digest = lru_cache(maxsize=256)(local_file.digest)
