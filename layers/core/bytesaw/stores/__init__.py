"""Where pieces and their records are kept: a folder, or an S3 prefix."""

from pathlib import Path

from bytesaw.errors import UsageError
from bytesaw.stores import folder
from bytesaw.stores.base import Store


def open_store(location: str) -> Store:
    if location.startswith("s3://"):
        from bytesaw.servers.s3 import split_url  # slow to import
        from bytesaw.stores.s3 import S3Store

        return S3Store(*split_url(location))
    if "://" in location:
        raise UsageError(f"DEST must be a folder or an s3:// URL, not {location.partition(':')[0]}://.")
    return folder.FolderStore(Path(location))
