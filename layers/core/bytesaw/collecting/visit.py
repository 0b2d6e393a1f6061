"""One visit to a collection's folder: take what has stopped changing, and tidy away what has been run.

A file's version is its path, size and time. Its `Taken` record and its object in the bucket are what make it arrive
once. `Status` only saves work, so it does no harm when a rival visit overwrites it.
"""

import posixpath
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import ids
from bytesaw.collecting.collection import Collection
from bytesaw.collecting.inbox import Inbox
from bytesaw.errors import SourceError
from bytesaw.pipeline import layout, runs
from bytesaw.sources import listing, pinning
from bytesaw.sources.sessions import Session
from bytesaw.stored import Source, encode

FAILURES_FOR_ALARM = 3
RETRY_SECONDS = 300
RESERVE_SECONDS = 180  # for the part that is under way, and the records
_EARLY_SECONDS = 30  # the schedule's minutes are not exact


class Status(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    visited_at: float = 0
    busy_until: float = 0
    failures: int = 0  # visits in a row
    waiting: dict[str, float] = {}  # when each version that is not yet taken was first seen
    taken: set[str] = set()  # of those that are still in the folder

    def is_due(self, collection: Collection, now: float) -> bool:
        if self.failures:
            pause = min(collection.every, RETRY_SECONDS)
        elif self.waiting:
            pause = min(collection.every, max(0, int(min(self.waiting.values()) + collection.quiet - self.visited_at)))
        else:
            pause = collection.every
        return now >= max(self.busy_until, self.visited_at + pause - _EARLY_SECONDS)

    def is_failing(self, now: float) -> bool:
        return self.failures - (now < self.busy_until) >= FAILURES_FOR_ALARM


class Taken(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    source: Source
    url: str  # in the input bucket


@dataclass
class Report:
    taken: list[str] = field(default_factory=list)
    errors: list[Exception] = field(default_factory=list)
    failing: bool = False


def visit_if_due(collection: Collection, inbox: Inbox, seconds_left: Callable[[], float]) -> Report:
    key, now, report = layout.collection(collection.id), time.time(), Report()
    status = runs.find_sound(inbox.records, key, Status) or Status()
    if status.is_due(collection, now) and seconds_left() > RESERVE_SECONDS:
        # Counted as a failure until it ends well, so that a visit that is always killed raises the alarm too.
        status = replace(status, visited_at=now, failures=status.failures + 1)
        inbox.records.write(key, encode(replace(status, busy_until=now + seconds_left())))
        visit = _Visit(collection, inbox, status, report, lambda: seconds_left() < RESERVE_SECONDS)
        visit.run()
        failures = status.failures if report.errors else 0
        status = replace(status, busy_until=0, failures=failures, waiting=visit.waiting, taken=visit.taken)
        inbox.records.write(key, encode(status))
    report.failing = status.is_failing(now)
    return report


class _Visit:
    def __init__(
        self, collection: Collection, inbox: Inbox, status: Status, report: Report, out_of_time: Callable[[], bool]
    ) -> None:
        self.waiting, self.taken = dict(status.waiting), set(status.taken)
        self._collection, self._inbox, self._report, self._out_of_time = collection, inbox, report, out_of_time
        self._session: Session | None = None

    def run(self) -> None:
        try:
            for file_id, source in self._ready():
                if self._out_of_time():
                    break
                self._handle(self._connected(), file_id, source)
        except Exception as error:
            self._report.errors.append(error)
        finally:
            self._disconnect()

    def _ready(self) -> list[tuple[str, Source]]:
        """The versions that are taken or have been still for long enough, oldest first."""
        collection, began = self._collection, time.time()
        found = {}
        for source in listing.walk(self._connected(), collection.folder, collection.entry.pattern.replace("**", "*")):
            if pinning.known_version(source):
                version = collection.account, collection.port, self._path(source), source.size, source.version
                found[ids.digest(*version)[:20]] = source
            else:
                message = f"The server gives no size or time for {source.url}, so a new file cannot be told from it."
                self._report.errors.append(SourceError(message))
        for gone in self.waiting.keys() - found.keys():
            self._inbox.abandon(gone)
        self.taken &= found.keys()
        self.waiting = {each: self.waiting.get(each, time.time()) for each in found.keys() - self.taken}
        still = {each for each, seen in self.waiting.items() if began - seen >= collection.quiet}
        return sorted(((each, found[each]) for each in still | self.taken), key=lambda it: (it[1].version, it[1].name))

    def _handle(self, session: Session, file_id: str, source: Source) -> None:
        """Trouble with one file stops no other."""
        try:
            if file_id in self.taken:
                self._tidy(session, file_id, source)
            elif self._take(session, file_id, source):
                del self.waiting[file_id]
                self.taken.add(file_id)
            else:
                self._disconnect()  # in the middle of a transfer
        except SourceError as error:
            self._disconnect()
            self._report.errors.append(error)

    def _take(self, session: Session, file_id: str, source: Source) -> bool:
        records, bucket = self._inbox.records, self._inbox.bucket
        if records.size(layout.collected(file_id)) is None:
            key = layout.collected_object(file_id, f"{self._collection.account}/{self._path(source)}")
            if not self._inbox.copy(session, source, file_id, key, self._out_of_time):
                return False
            taken = Taken(source=source, url=bucket.url(key))
            if records.create(layout.collected(file_id), encode(taken)):
                self._report.taken.append(taken.url)
        return True

    def _tidy(self, session: Session, file_id: str, source: Source) -> None:
        after, records, path = self._collection.entry.after, self._inbox.records, self._path(source)
        if after == "leave":
            return
        taken = runs.read(records, layout.collected(file_id), Taken)
        if records.size(layout.collected_run_succeeded(taken.url)) is None:
            return
        target = self._collection.move_to + source.name
        if after == "move" and session.look(target):
            stem, ending = posixpath.splitext(target)
            target = f"{stem}-{file_id}{ending}"
        # Looked at last of all: since the listing, a newer file may have taken the name.
        if not pinning.is_same(source, session.look(path)):
            return
        if after == "move":
            session.move(path, target)
        else:
            session.remove(path)

    def _path(self, source: Source) -> str:
        return self._collection.folder + source.name

    def _connected(self) -> Session:
        self._session = self._session or self._collection.connect()
        return self._session

    def _disconnect(self) -> None:
        session, self._session = self._session, None
        if session:
            session.close()
