"""A pool of processes, of which the parent is one. It needs no fork, and does not outlive the parent.

A worker is a fresh interpreter that takes pickled calls on standard input and answers on standard output.
`multiprocessing` would add a tracker process, and import the whole command line again in every worker.
"""

import atexit
import errno
import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import Self

from bytesaw import limits

Step = Callable[[int], None]

_LOADING_SECONDS = 0.2
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def available() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def tune_memory() -> None:
    """For a process that is about to run a job."""
    # The jobs make millions of small lists and no cycles, so frequent collection is wasted time, as is a last one.
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)
    keep_freed_blocks()


def keep_freed_blocks() -> None:
    """glibc keeps twice the largest block that it has freed. Otherwise it faults in fresh pages for most reads."""
    bytes(4 * limits.MB)


class WorkerPool:
    """Workers start when there is work for them, and stay for the next step.

    With no size, there may be a process for each core, but a worker starts only for work that repays its start.
    """

    def __init__(self, size: int | None) -> None:
        self.size = size or available()
        self._is_sparing = size is None
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with _ctrl_c_deferred():
            for worker in self._workers:
                worker.kill()

    def prepare(self, count: int) -> None:
        """Start the workers that so many ranges need."""
        with _ctrl_c_deferred():
            while len(self._workers) < min(self.size, count) - 1:
                self._workers.append(_Worker())

    def each(self, step: Step, range_numbers: Sequence[int]) -> Iterator[None]:
        """Run `step` on every range, yielding as each one ends. After an error, the pool is only fit to be left."""
        waiting = deque(range_numbers)
        ended: SimpleQueue[BaseException | None] = SimpleQueue()

        def feed(worker: _Worker) -> None:
            try:
                for range_number in _drained(waiting):
                    worker.call(partial(step, range_number))
                    ended.put(None)
            except BaseException as error:
                ended.put(error)

        def employ(processes: int) -> None:
            self.prepare(processes)
            with _ctrl_c_deferred():  # so that it comes to the main thread
                for worker in self._workers[len(employed) : len(employed) + max(len(waiting) - 1, 0)]:
                    employed.append(worker)
                    threading.Thread(target=feed, args=[worker], daemon=True).start()

        employed: list[_Worker] = []
        employ(1 if self._is_sparing else len(waiting))
        own, seconds = _drained(waiting), []
        for _ in range_numbers:
            if ended.empty() and (range_number := next(own, None)) is not None:
                started = time.monotonic()
                step(range_number)
                seconds.append(time.monotonic() - started)
                employ(_worth_having(seconds, len(waiting)))
            elif error := ended.get():
                raise error
            yield


def _worth_having(seconds: list[float], ranges_left: int) -> int:
    """How many processes, given what this one's ranges have taken so far."""
    # The first range also loads code and guides, so it tells little unless it is long.
    recent = seconds[1:][-3:] or [seconds[0] - _LOADING_SECONDS]
    left = sum(recent) / len(recent) * ranges_left
    return 1 if left < limits.SOLO_SECONDS else min(int(left / limits.WORKER_SECONDS), ranges_left)


def _drained(waiting: deque[int]) -> Iterator[int]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


class _Worker:
    def __init__(self) -> None:
        from subprocess import PIPE, Popen  # slow to import, and a small file needs no worker

        self._process = Popen([sys.executable, "-c", _PROGRAM, *sys.path], stdin=PIPE, stdout=PIPE)
        assert self._process.stdin is not None and self._process.stdout is not None
        self._calls, self._answers = self._process.stdin, self._process.stdout

    def call(self, function: Callable[[], None]) -> None:
        try:
            self._calls.write(pickle.dumps(function))
            self._calls.flush()
            error, trace = pickle.load(self._answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise ChildProcessError(errno.ECHILD, "A worker was killed, perhaps for lack of memory") from None
        if error:
            raise error from RuntimeError(f"In a worker:\n{trace}")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._calls, self._answers):
            with suppress(OSError):
                pipe.close()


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


def serve() -> None:
    """A worker's whole life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    tune_memory()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # so that a stray print is not taken for an answer
    calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
    import bytesaw.pipeline.steps.processing  # noqa: F401  (loads while the parent scans)

    threading.Thread(target=_listen, args=[calls], daemon=True).start()
    while True:
        answer = _answer(calls.get())
        with suppress(OSError):  # the parent has gone, as `_listen` is about to find
            answers.write(answer)
            answers.flush()


def _listen(calls: SimpleQueue[Callable[[], None]]) -> None:
    """The pipe closes when the parent ends, however it ends. The worker then stops at once, even within a call."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    except (EOFError, pickle.UnpicklingError):
        pass
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(1)


def _answer(call: Callable[[], None]) -> bytes:
    try:
        call()
    except Exception as error:
        from traceback import format_exc

        trace = format_exc()
        try:
            pickle.loads(answer := pickle.dumps((error, trace)))
        except Exception:  # not every error survives pickling
            answer = pickle.dumps((RuntimeError(type(error).__name__), trace))
        return answer
    return pickle.dumps((None, ""))
