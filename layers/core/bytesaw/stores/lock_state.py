"""Whether a command is at work in a DEST, for a reader that must not wait for it."""

import threading
from email.utils import parsedate_to_datetime

from botocore.exceptions import ClientError
from filelock import FileLock, Timeout

from bytesaw.servers import s3
from bytesaw.stores import lease, lock
from bytesaw.stores.base import Store
from bytesaw.stores.folder import FolderStore

_TRYING = threading.Lock()  # or one thread's try would pass for a command


def is_free(store: Store) -> bool:
    """False also for a reader that is not allowed to find out."""
    if isinstance(store, FolderStore):
        return _is_unlocked(store)
    return not store.size(lock.KEY) or _has_lapsed(store.url(lock.KEY))


def _is_unlocked(store: FolderStore) -> bool:
    if store.size(lock.KEY) is None:
        return True
    try:
        with _TRYING, FileLock(store.root / lock.KEY, timeout=0):
            return True
    except (Timeout, OSError):
        return False


def _has_lapsed(url: str) -> bool:
    """Both times are from S3's clock."""
    bucket, key = s3.split_url(url)
    try:
        head = s3.client().head_object(Bucket=bucket, Key=key)
    except ClientError:
        return False
    date = head["ResponseMetadata"]["HTTPHeaders"].get("date")
    return date is not None and (parsedate_to_datetime(date) - head["LastModified"]).total_seconds() > lease.SECONDS
