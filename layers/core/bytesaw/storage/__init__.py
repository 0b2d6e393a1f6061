"""Where sources are read and pieces are kept: a folder, or an S3 prefix."""

from pathlib import Path

from bytesaw.errors import UsageError
from bytesaw.records import Source
from bytesaw.storage import folder
from bytesaw.storage.base import Reader, Store

# S3 is imported on first use, because boto3 takes longer to load than a small file takes to cut.


def open_store(location: str) -> Store:
    if location.startswith("s3://"):
        from bytesaw.storage import s3

        return s3.S3Store(*s3.split_url(location))
    if "://" in location:
        raise UsageError(f"DEST must be a folder or an s3:// URL, not {location.partition(':')[0]}://.")
    return folder.FolderStore(Path(location))


def find_source(location: str) -> Source:
    """Pin the version of a file that is there now."""
    if location.startswith("s3://"):
        from bytesaw.storage import s3

        return s3.find(location)
    if "://" in location and not location.startswith("file://"):
        raise UsageError(f"SOURCE must be a path or an s3:// URL, not {location.partition(':')[0]}://.")
    return folder.find(location)


def open_source(source: Source) -> Reader:
    if source.url.startswith("s3://"):
        from bytesaw.storage import s3

        return s3.reader(source)
    return folder.reader(source)
