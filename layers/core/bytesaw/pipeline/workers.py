"""A pool of worker processes that needs no fork, and that does not outlive its parent."""

import errno
import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager


def available() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each(step: Callable[[int], None], items: Sequence[int], workers: int) -> Iterator[None]:
    """Run `step` on every item, yielding as each one ends."""
    if min(workers, len(items)) <= 1:
        yield from map(step, items)
        return
    import multiprocessing  # slow to import, and a small file needs no pool
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    # 61 is the most that Windows can wait for.
    with ProcessPoolExecutor(min(workers, len(items), 61), multiprocessing.get_context("spawn"), _prepare) as pool:
        try:
            with _ctrl_c_deferred():
                futures = [pool.submit(step, item) for item in items]
            for future in as_completed(futures):
                yield future.result()
        except BaseException as error:
            for child in multiprocessing.active_children():
                child.kill()
            pool.shutdown(cancel_futures=True)
            if isinstance(error, BrokenExecutor):
                raise ChildProcessError(errno.ECHILD, "A worker was killed, perhaps for lack of memory") from None
            raise


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Workers inherit the mask, so one that is still starting prints no traceback."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def collect_garbage_rarely() -> None:
    """The jobs make millions of small lists and no cycles, so frequent collection is wasted time."""
    gc.set_threshold(200_000, 50, 50)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    collect_garbage_rarely()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
