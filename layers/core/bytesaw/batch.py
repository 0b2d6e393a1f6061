"""Runs sources into one DEST, under its lock, and sends their events and webhooks. It prints nothing.

Files run one after another, so that duplicates and control numbers fall the same way every time.
"""

import gc
import itertools
import posixpath
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import sources, stores
from bytesaw.errors import is_ordinary, is_out_of_room
from bytesaw.events import Event
from bytesaw.pipeline import layout
from bytesaw.pipeline.local import event_file, owed, redelivery, runner
from bytesaw.sources import archives, expanding, listing, standard_input
from bytesaw.sources.expanding import STANDARD_INPUT, Found, Unreadable
from bytesaw.sources.settling import Settling
from bytesaw.stored import Source, Task
from bytesaw.stores import lock
from bytesaw.stores.base import Store
from bytesaw.webhooks import waiting_events
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.outbox import Outbox

if TYPE_CHECKING:
    from bytesaw.webhooks.local import Sending


class Status(Enum):
    DONE = "done"
    ALREADY_DONE = "already done"
    CHANGING = "still changing"
    FAILED = "failed"


class Handled(Struct, frozen=True):
    """What became of one file."""

    name: str
    status: Status
    result: runner.Result | None = None
    error: Exception | None = None  # what kept it from having a result
    had_other_settings: bool = False  # when it was delivered


@dataclass
class Summary:
    only: runner.Result | None = None  # set if SOURCE named one file
    counts: dict[Status, int] = field(default_factory=lambda: dict.fromkeys(Status, 0))
    earlier: Sequence[owed.Sent] = ()  # what earlier runs owed, which went first
    sendings: "list[Sending]" = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return bool(self.counts[Status.FAILED]) or any(sending.failed for sending in self.sendings)


class Watcher:
    """Hears how a batch goes. This one does nothing about it."""

    def waiting(self) -> None:
        """Another command has DEST's lock."""

    def started(self) -> None:
        """The lock is held."""

    def progress(self, step: str, done: int, total: int) -> None: ...

    def notice(self, message: str) -> None: ...

    def handled(self, file: Handled) -> None:
        """One of many files has ended."""

    def ran(self, summary: Summary) -> None:
        """Every file has ended, and only the webhooks are left."""


@dataclass(frozen=True)
class Batch:
    dest: str
    task_for: Callable[[str], Task]  # takes a source's whole path or URL
    webhooks: Sequence[Webhook] = ()
    events: str | None = None
    worker_count: int | None = None
    stdin_name: str = "stdin"
    watcher: Watcher = field(default_factory=Watcher)
    settle: float | None = None  # seconds for which a file in a folder or glob must stay the same

    def run(self, locations: Sequence[str]) -> Summary:
        """With one named file, an error is raised. Among many, it is that file's outcome."""
        with ExitStack() as stack:
            store, piped = stores.open_store(self.dest), None
            if self.events:
                event_file.check(self.events, locations)
            if STANDARD_INPUT in locations:
                piped = stack.enter_context(standard_input.spooled(self.stdin_name))
            if len(locations) > 1 or expanding.is_pattern(locations[0]):
                stack.enter_context(listing.reusing_logins())
                settling = Settling(self.settle, self.watcher.notice)
                files = partial(expanding.expand, locations, self._outputs(store), piped, settling)
                return self._run_many(store, lambda session: session.run_all(files(session.is_done)))
            source = piped or sources.find_source(locations[0])
            found = Found(source, source.name if piped else expanding.key_of(locations[0]))
            members = archives.members_or_refusal(source)
            first = next(members, None)
            if first == source:
                return self._run_one(store.as_private_as(source), source, self.task_for(found.key))
            inside = itertools.chain([first] if first else [], members)
            return self._run_many(store, lambda session: session.run_members(found, inside, is_named=True))

    def _run_one(self, store: Store, source: Source, task: Task) -> Summary:
        summary = Summary()
        with self._session(store, summary, source.mode) as session:
            summary.only = result = session.runner.run(source, task)
            summary.earlier = result.earlier
            summary.counts[_status(result)] += 1
            if task.overwrite and self.webhooks:
                Outbox(store).forget_accepted(result.run.id)
        return summary

    def _run_many(self, store: Store, run: "Callable[[_Session], Iterator[Handled]]") -> Summary:
        summary = Summary()
        with self._session(store, summary, None) as session:
            summary.earlier = session.catch_up()
            for file in run(session):
                summary.counts[file.status] += 1
                self.watcher.handled(file)
        return summary

    @contextmanager
    def _session(self, store: Store, summary: Summary, mode: int | None) -> "Iterator[_Session]":
        with (
            lock.exclusive(store, self.watcher.waiting),
            waiting_events.opened(self.webhooks) if self.webhooks else nullcontext() as waiting,
            tempfile.TemporaryFile("w+") if self.events or self.webhooks else nullcontext() as unsent,
        ):
            self.watcher.started()
            with event_file.opened(self.events, mode) as log:
                session = _Session(self, store, log, waiting, unsent)
                yield session
            self.watcher.ran(summary)
            if waiting:
                summary.sendings = self._push(session.private_store, waiting)
            session.mark_sent()

    def _push(self, store: Store, waiting: waiting_events.WaitingEvents) -> "list[Sending]":
        from bytesaw.webhooks import local  # slow to import

        done = iter(range(1, waiting.count + 1))
        return local.deliver(
            Outbox(store), waiting.messages(), lambda: self.watcher.progress("Sending", next(done), waiting.count)
        )

    def _outputs(self, store: Store) -> expanding.Outputs:
        return expanding.Outputs(store.url("").rstrip("/"), [Path(self.events).resolve()] if self.events else [])


class _Session:
    """The time for which the lock is held."""

    def __init__(
        self,
        batch: Batch,
        store: Store,
        log: event_file.EventFile | None,
        waiting: waiting_events.WaitingEvents | None,
        unsent: TextIO | None,
    ) -> None:
        self._batch, self._store, self._log, self._waiting, self._unsent = batch, store, log, waiting, unsent
        self.private_store = store  # as private as every source so far, for what holds the data of any of them
        self._mode = 0o777
        self._run_numbers = itertools.count(1)
        send = self._send if log or waiting else None
        count, watcher = batch.worker_count, batch.watcher
        self.runner = runner.Runner(store, send, count, watcher.progress, watcher.notice, self._mark_unsent)

    def catch_up(self) -> Sequence[owed.Sent]:
        return self.runner.catch_up()

    def is_done(self, file: Found) -> bool:
        return self._finished(file) is not None

    def run_all(self, files: Iterable[Found | Unreadable]) -> Iterator[Handled]:
        for file in files:
            if isinstance(file, Unreadable):
                yield _failure(file.name, file.error)
            elif not file.is_settled:
                yield Handled(expanding.label(file.source), Status.CHANGING)
            elif finished := self._finished(file):  # without even opening it
                yield finished
            else:
                yield from self.run_members(file, archives.members_or_refusal(file.source))

    def run_members(self, file: Found, members: Iterable[Source], is_named: bool = False) -> Iterator[Handled]:
        """A member is routed as if it lay beside its archive."""
        try:
            for source in members:
                if source == file.source:
                    yield self._run(file)
                else:
                    member = Found(source, posixpath.join(posixpath.dirname(file.key), source.name))
                    yield self._finished(member, is_named) or self._run(member, is_named)
        except Exception as error:
            yield _failure(expanding.label(file.source), error)

    def _task_for(self, file: Found, is_named: bool) -> tuple[Task, bool]:
        """A file that has been delivered keeps the settings that it had, unless it is named alone. Says if it does."""
        task = self._batch.task_for(file.key)
        earlier = None if is_named else redelivery.earlier_task(self._store, file.source, task)
        return earlier or task, earlier is not None

    def _finished(self, file: Found, is_named: bool = False) -> Handled | None:
        try:
            task, is_earlier = self._task_for(file, is_named)
            result = self.runner.finished(file.source, task)
        except Exception as error:
            if not is_ordinary(error):
                raise
            return None  # running it will tell what is wrong
        if result is None or self._store.size(layout.UNSENT + result.run.id) is not None:
            return None
        return Handled(expanding.label(file.source), _status(result), result, had_other_settings=is_earlier)

    def _run(self, file: Found, is_named: bool = False) -> Handled:
        name = expanding.label(file.source)
        try:
            task, is_earlier = self._task_for(file, is_named)
            if task.overwrite and self.runner.finished(file.source, task):
                task = replace(task, overwrite=False)  # only its events are wanted again
            self._keep_private(file.source)
            result = self.runner.run(file.source, task, sends_owed=False)
        except Exception as error:
            return _failure(name, error)
        finally:
            # A run leaves cycles, which `tune_memory` would let pile up. A full collection is slow, so it is rare.
            gc.collect(1 if next(self._run_numbers) % 256 else 2)
        return Handled(name, _status(result), result, had_other_settings=is_earlier)

    def _keep_private(self, source: Source) -> None:
        if source.mode is not None:
            self._mode &= source.mode
            self.private_store = self._store.as_private_as(replace(source, mode=self._mode))
        if self._log:
            self._log.narrow(source.mode)

    def _send(self, events: Iterable[Event]) -> None:
        for event in events:
            if self._waiting:
                self._waiting.add(event)
            if self._log:
                self._log.send([event])

    def _mark_unsent(self, run_id: str) -> None:
        """Events leave only when the batch ends. If it is killed first, the next one must not pass over this run."""
        if self._unsent:
            self._store.write(layout.UNSENT + run_id, b"")
            self._unsent.write(run_id + "\n")

    def mark_sent(self) -> None:
        if self._unsent:
            self._unsent.seek(0)
            for line in self._unsent:
                self._store.delete(layout.UNSENT + line.strip())


def _status(result: runner.Result) -> Status:
    if result.outcome.failed:
        return Status.FAILED
    return Status.ALREADY_DONE if result.repeated and not (result.delivery and result.delivery.sent) else Status.DONE


def _failure(name: str, error: Exception) -> Handled:
    """A full disk would fail every file that follows, so it ends the batch."""
    if is_out_of_room(error):
        raise error
    return Handled(name, Status.FAILED, error=error)
