"""Collecting from loopback servers into S3 in memory, with kills."""

import contextlib
import itertools
import random
import zipfile
from collections import Counter
from types import SimpleNamespace

import pytest

from bytesaw import settings
from bytesaw.collecting import inbox, visit
from bytesaw.collecting.collection import Collection
from bytesaw.errors import SourceError, UsageError
from bytesaw.pipeline import layout
from bytesaw.sources import sftp
from scripts import seed
from tests.effort import scaled
from tests.faults.world import Killed, World, etag, refusal
from tests.sources.partners import SCHEMES, partner_server

SCHEDULES = scaled(3)
ROUTE = "routes: [{match: 'out/*.csv', job: partition, by: id}]"
DAY = 86400


class Collecting(World):
    """Adds multipart uploads, a clock, and a notification for each object that is made in the input bucket."""

    def __init__(self, settings):
        super().__init__(settings)
        self.uploads, self.numbers, self.made, self.notified, self.now = {}, itertools.count(), [], 0, 1e9

    def put_object(self, Bucket, Key, Body, IfNoneMatch=None):
        before = self.writes[Key]
        try:
            super().put_object(Bucket, Key, Body, IfNoneMatch)
        finally:
            if Bucket == seed.INPUT_BUCKET and self.writes[Key] > before and (Key, Body) not in self.made[-1:]:
                self.made.append((Key, Body))

    def create_multipart_upload(self, Bucket, Key):
        self.trouble("before", "begin")
        self.uploads[upload := str(next(self.numbers))] = {}
        self.trouble("after", "begin")
        return {"UploadId": upload}

    def _parts(self, upload):
        if upload not in self.uploads:
            raise refusal("NoSuchUpload")
        return self.uploads[upload]

    def upload_part(self, Bucket, Key, UploadId, PartNumber, Body):
        self.trouble("before", "part")
        self._parts(UploadId)[PartNumber] = Body
        self.writes["parts"] += 1
        self.trouble("after", "part")
        return {"ETag": etag(Body)}

    def paginate(self, UploadId=None, **where):
        if UploadId is None:
            return super().paginate(**where)
        return [{"Parts": [{"PartNumber": n, "ETag": etag(part)} for n, part in sorted(self._parts(UploadId).items())]}]

    def complete_multipart_upload(self, Bucket, Key, UploadId, MultipartUpload, IfNoneMatch=None):
        parts = self._parts(UploadId)
        self.put_object(Bucket, Key, b"".join(parts[p["PartNumber"]] for p in MultipartUpload["Parts"]), IfNoneMatch)
        self.uploads.pop(UploadId, None)

    def abort_multipart_upload(self, Bucket, Key, UploadId):
        self._parts(UploadId)
        del self.uploads[UploadId]

    def tick(self, times=1, seconds=1000):
        for _ in range(times):
            self.now += seconds
            with contextlib.suppress(Killed):
                self.call("collect", {})

    def run_all(self):
        for key, data in self.made[self.notified :]:
            self.drop(key, data)
        self.notified = len(self.made)

    @property
    def contents(self):
        assert all(self.writes[key] == 1 for key, _ in self.made)
        return [data for _, data in self.made]


@pytest.fixture(params=SCHEMES)
def outbox(request, tmp_path, monkeypatch):
    with partner_server(request.param, tmp_path, monkeypatch) as outbox:
        yield outbox


def entry(outbox, more=""):
    key = f", host_key: {outbox.host_key}" if outbox.host_key else ""
    return f"{{url: '{outbox.url}', password: 'env:BYTESAW_FTP_PASSWORD'{key}{more and ', ' + more}}}"


@pytest.fixture
def start(make, monkeypatch):
    monkeypatch.setattr(inbox, "PART", 40)
    monkeypatch.setattr(sftp, "_BLOCK", 64)

    def start(*entries):
        world = make(f"collect: [{', '.join(entries)}]\n{ROUTE}", kind=Collecting)
        monkeypatch.setattr(visit, "time", SimpleNamespace(time=lambda: world.now))
        return world

    return start


def orders(day, count=30):
    return ("id,n\n" + "".join(f"{day},{n}\n" for n in range(count))).encode()


@pytest.mark.parametrize("number", range(SCHEDULES))
def test_each_version_arrives_once_whatever_is_killed(start, outbox, number):
    chance = random.Random(f"{number}{outbox.url.partition(':')[0]}")
    after = chance.choice(["after: leave", "after: delete", "after: move, move_to: done"])
    world, struck = start(entry(outbox, after)), Counter()
    days = [orders(day, chance.choice([2, 30])) for day in range(3)]

    def trouble(moment, key):
        if moment not in ("before", "after") or chance.random() > 0.2:
            return
        struck[kind := chance.choice(["kill", "kill", "rival", "expiry"])] += 1
        if kind == "kill":
            raise Killed
        if kind == "expiry":
            world.uploads.clear()
        else:  # as if it had found the collection free
            world.trouble = lambda moment, key: None
            world.tick(2)
            world.trouble = trouble

    for day, data in enumerate(days, 1):
        outbox.put("orders.csv", data[:9], day * DAY)
        world.tick()
        outbox.put("orders.csv", data, day * DAY + 1)
        world.milliseconds, world.trouble = chance.choice([900_000, 200_000]), trouble
        world.tick(5)
        del world.trouble
        world.tick(3)
        world.run_all()
        world.tick()
        assert (outbox.folder / "orders.csv").exists() == ("leave" in after)

    assert struck and world.contents == days
    assert [event["detail-type"] for event in world.outcomes] == ["file.processed.v2"] * 3
    assert sorted(path.read_bytes() for path in outbox.folder.glob("done/*")) == (days if "move" in after else [])


def one_part_a_visit(world, monkeypatch):
    def trouble(moment, key):
        if key == "part":
            monkeypatch.setattr(visit, "RESERVE_SECONDS", 9999)

    world.trouble = trouble
    world.tick()
    del world.trouble
    monkeypatch.setattr(visit, "RESERVE_SECONDS", 0)


def test_a_large_file_goes_on_where_the_last_invocation_stopped(start, outbox, monkeypatch):
    world = start(entry(outbox))
    outbox.put("orders.csv", data := orders(1, 39)[:160])
    world.tick()
    for visits in range(1, 5):
        assert not world.made
        one_part_a_visit(world, monkeypatch)
        assert world.writes["parts"] == visits
    assert world.contents == [data] and not world.uploads


def test_the_parts_of_a_file_that_was_replaced_are_dropped(start, outbox, monkeypatch):
    world = start(entry(outbox))
    outbox.put("orders.csv", orders(1), DAY)
    world.tick()
    one_part_a_visit(world, monkeypatch)
    outbox.put("orders.csv", orders(2), 2 * DAY)
    world.tick(2)
    assert world.contents == [orders(2)] and not world.uploads


def test_a_file_waits_out_quiet_and_the_folder_waits_out_every(start, outbox):
    world = start(entry(outbox, "every: 1h, quiet: 3m"))
    outbox.put("orders.csv", orders(1))
    world.tick(3, 60)
    assert not world.made
    world.tick(50, 60)
    assert (world.contents, outbox.logins() <= 3) == ([orders(1)], True)


def test_only_a_file_whose_run_succeeded_is_deleted(start, outbox):
    world = start(entry(outbox, "after: delete"))
    for name, data in {"good.csv": orders(1), "bad.csv": b"no,key\n1,2\n", "newer.csv": orders(2)}.items():
        outbox.put(name, data, DAY)
    world.tick(3)
    assert len(list(outbox.folder.iterdir())) == len(world.made) == 3
    world.run_all()

    def replace_after_the_listing(moment, key):
        if key.startswith(layout.collected_run_succeeded("").rpartition("/")[0]):
            outbox.put("newer.csv", orders(3), 2 * DAY)

    world.trouble = replace_after_the_listing
    world.tick()
    assert sorted(path.name for path in outbox.folder.iterdir()) == ["bad.csv", "newer.csv"]


def test_a_zip_is_left_though_a_run_of_it_succeeded(start, outbox):
    world = start(entry(outbox, "after: delete"))
    with zipfile.ZipFile(outbox.folder / "orders.zip", "w") as archive:
        archive.writestr("out/good.csv", orders(1))
        archive.writestr("out/bad.csv", "no,key\n1,2\n")
    world.tick(2)
    world.run_all()
    world.tick()
    assert sorted(event["detail-type"] for event in world.outcomes) == ["file.failed.v2", "file.processed.v2"]
    assert (outbox.folder / "orders.zip").exists()


def test_a_server_that_keeps_failing_raises_the_alarm_and_stops_no_other(start, outbox, capsys, monkeypatch):
    world, connect = start(entry(outbox, "pattern: down*"), entry(outbox)), Collection.connect

    def connect_unless_down(collection):
        if collection.entry.pattern == "down*":
            raise SourceError("It is down.")
        return connect(collection)

    def alarmed():
        world.tick()
        return '"CollectionsFailing"' in capsys.readouterr().out

    outbox.put("orders.csv", orders(1))
    monkeypatch.setattr(Collection, "connect", connect_unless_down)
    assert [alarmed() for _ in range(4)] == [False, False, True, True]
    assert world.contents == [orders(1)]
    monkeypatch.setattr(Collection, "connect", connect)
    assert not alarmed()
    world.configure("colect: []")
    assert alarmed()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("url: 's3://bucket/in/'", "sftp://, ftps:// or ftp://"),
        ("url: 'sftp://edi@host/in'", "needs `host_key`"),
        ("url: 'ftp://edi:secret@host/in'", "hold no password"),
        ("url: 'ftp://host/in', password: secret", "where a secret is"),
        ("url: 'ftp://host/in/*.csv'", "with `pattern`"),
        ("url: 'ftp://host/in', pattern: a/b", "one folder"),
        ("url: 'ftp://host/in', every: often", "length of time"),
        ("url: 'ftp://host/in', after: move", "go together"),
        ("url: 'ftp://host/in', after: move, move_to: ../in", "another folder"),
        ("url: 'ftp://host/in'}, {url: 'ftp://host/in/'", "already collected"),
    ],
)
def test_a_mistake_in_collect_is_reported(given, words):
    with pytest.raises(UsageError, match=words) as error:
        settings.parse(f"collect: [{{{given}}}]".encode(), "bytesaw.yaml", None)
    assert ":secret" not in str(error.value)


@pytest.mark.parametrize(("path", "folder"), [("", ""), ("/", ""), ("//", "/"), ("/in", "in/"), ("//in/", "/in/")])
def test_an_ftp_folder_starts_in_the_login_folder(path, folder):
    [collection] = settings.parse_collections(f"collect: [{{url: 'ftp://host{path}'}}]".encode(), "bytesaw.yaml")
    assert collection.folder == folder
