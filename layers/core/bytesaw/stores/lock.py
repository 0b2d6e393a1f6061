"""One command at a time changes a DEST. A command that is killed does not keep the others out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bytesaw.names import HIDDEN_FOLDER
from bytesaw.stores.base import Store
from bytesaw.stores.folder import PARTIALS, FolderStore

KEY = f"{HIDDEN_FOLDER}/lock"


@contextmanager
def exclusive(store: Store, on_wait: Callable[[], None]) -> Iterator[None]:
    if not isinstance(store, FolderStore):
        from bytesaw.stores import lease  # slow to import

        with lease.held(store.url(KEY), on_wait):
            yield
        return
    from filelock import FileLock, Timeout  # slow to import

    (store.root / HIDDEN_FOLDER).mkdir(parents=True, exist_ok=True)
    lock = FileLock(store.root / KEY)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        store.clear(PARTIALS)
        yield
    finally:
        lock.release()
