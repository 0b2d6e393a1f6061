"""Seeded schedules of faults in delivery."""

import contextlib
import os
import random
import shutil
from collections import Counter

import pytest
from msgspec.structs import replace

from bytesaw import ids, settings, sources, stores
from bytesaw.delivery import connections, ledger
from bytesaw.pipeline.local import owed, runner
from bytesaw.servers import ftp, ssh
from bytesaw.stores.folder import FolderStore
from tests.effort import scaled
from tests.faults import memory_ftp
from tests.faults.memory_sftp import Server

SCHEDULES = scaled(120)
KINDS = ("kill", "lost", "outage", "clean-up", "old ones cleaned", "dropped on close", "ledger")
ROUTE = "routes: [{match: '*', job: split, records: 1, deliver: {%s, done_file: done}}]"
# Each FTP connection has a thread, so with two a seed would not give the same schedule twice.
SERVERS = {"sftp": "url: 'sftp://edi@127.0.0.1/in'", "ftp": "url: 'ftp://edi@127.0.0.1//in', connections: 1"}


class Killed(BaseException):
    pass


class Schedule:
    """A file of one name on each of a few days, with every piece's content its own."""

    def __init__(self, number, folder, task):
        self.random = chance = random.Random(number)
        self.kinds = chance.sample(KINDS, chance.randint(1, 4))
        self.struck, self.dead, self.down, self.calm = Counter(), False, False, False
        self.server = server = Server(self.trouble)
        server.collects, server.posix = chance.random() < 0.5, chance.random() < 0.7
        server.stats, server.reads = chance.random() < 0.8, chance.random() < 0.8
        days = chance.choice([1, 1, 2, 3])
        self.days = [[f"{day}.{n}\n".encode() for n in range(chance.randint(1, 4))] for day in range(days)]
        self.task = replace(task, overwrite=days > 1 or chance.random() < 0.3)
        self.source, self.store = folder / "in", stores.open_store(str(folder / "out"))
        self.run_ids, self.whole = {}, set()

    def strikes(self, kind, odds):
        struck = not self.calm and kind in self.kinds and self.random.random() < odds
        self.struck[kind] += struck
        return struck

    def trouble(self):
        """Whether the connection is lost."""
        self.dead = self.dead or self.strikes("kill", 0.01)
        if self.dead:
            raise Killed
        self.clean(0.01)
        return self.down or self.strikes("lost", 0.02)

    def clean(self, odds):
        temporaries = self.server.temporaries
        if temporaries and self.strikes("old ones cleaned", odds):
            temporaries = temporaries[: self.random.randint(1, len(temporaries))]
        elif not temporaries or not self.strikes("clean-up", odds):
            return
        for path in temporaries:
            del self.server.files[path]

    def command(self, action):
        """None if it was killed."""
        self.clean(0.6)
        pages = sorted(self.store.root.glob(".bytesaw/runs/*/ledgers/*/pages/*"), key=lambda page: page.name)
        if pages and self.strikes("ledger", 0.4):
            name, delete = self.random.choice(pages).name, self.random.random() < 0.5
            for page in (page for page in pages if page.name == name):
                page.unlink() if delete else page.write_bytes(b"")
        self.dead, self.down = False, self.strikes("outage", 0.5)
        self.server.drops_temporaries = self.strikes("dropped on close", 0.5)
        with contextlib.suppress(Killed):
            return action()
        return None

    def announce(self, events):
        """No event says more than is so."""
        arrived = [data for _, data in self.server.arrivals]
        for event in events:
            if event.type == "file.delivered.v2":
                day = self.run_ids.setdefault(event.detail["fileExecutionId"], self.today)
                assert self.days[day][event.detail["pieceIndex"]] in arrived
            elif event.type.startswith("file."):
                day = self.run_ids.setdefault(event.detail["fileExecutionId"], self.today)
                if event.type == "file.processed.v2":
                    assert set(self.days[day]) <= set(arrived) and b"" in arrived
                    self.whole.add(day)

    def run(self):
        source = sources.find_source(str(self.source))
        return runner.Runner(self.store, self.announce).run(source, self.task)

    def deliver(self):
        return owed.send(self.store, self.announce, lambda *progress: None)

    def play(self):
        for day, lines in enumerate(self.days):
            self.today = day
            self.source.write_bytes(b"".join(lines))
            os.utime(self.source, (self.today, self.today))
            while self.today not in self.run_ids.values():
                self.command(self.run)
            for _ in range(self.random.randint(0, 2)):
                if self.today not in self.whole:
                    self.command(self.random.choice([self.run, self.deliver]))
        self.calm = True
        self.command(self.deliver)
        self.check()

    def check(self):
        server, last = self.server, len(self.days) - 1
        arrived = Counter(data for _, data in server.arrivals if data)
        missing = [day for day, lines in enumerate(self.days) if not set(lines) <= set(arrived)]
        owing = owed.owing_runs(self.store)
        assert set(missing) <= {self.run_ids[ids.execution_id(run.id)] for run in owing}
        assert set(arrived) <= {line for lines in self.days for line in lines}
        if last in self.whole and not server.collects and not self.struck["ledger"]:
            newest = {f"/in/in_{n}": line for n, line in enumerate(self.days[last], 1)} | {"/in/done": b""}
            assert newest.items() <= server.files.items()
        if not last and b"" in (order := [data for _, data in server.arrivals]):
            assert set(order[: order.index(b"")]) == set(self.days[0])
        if not self.struck["ledger"]:
            # With the trouble over, only a file that is in the way keeps a run from ending whole.
            assert not owing or (not server.collects and (last or not server.reads))
            assert owing or not server.temporaries
        if set(+self.struck) <= {"kill", "lost", "outage"} and not self.task.overwrite:
            assert set(arrived.values()) == {1}
        self.struck["ended owing" if owing else "ended whole"] += 1


@pytest.mark.parametrize("protocol", SERVERS)
def test_every_schedule_ends_whole_or_says_that_it_failed(tmp_path, monkeypatch, record_property, protocol):
    monkeypatch.setattr(connections, "PAUSES", (0, 0))
    monkeypatch.setattr(ledger, "_PAGE_FILES", 3)
    monkeypatch.setattr(FolderStore, "sync", lambda store: None)
    task = settings.parse((ROUTE % SERVERS[protocol]).encode(), "settings", None).task_for("in")
    struck = Counter()
    for number in range(SCHEDULES):
        (folder := tmp_path / str(number)).mkdir()
        schedule = Schedule(number, folder, task)
        monkeypatch.setattr(ssh, "connect", schedule.server.connect)
        monkeypatch.setattr(ftp, "connect", lambda login, server=schedule.server: memory_ftp.Client(server))
        try:
            schedule.play()
        except AssertionError as error:
            raise AssertionError(f"Schedule {number}, after {dict(+schedule.struck)}") from error
        struck += schedule.struck
        shutil.rmtree(folder)
    record_property("struck", dict(struck))
    assert set(KINDS) <= set(struck)
