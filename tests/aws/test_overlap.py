"""Requests overlap, within bounds. A gate holds each until enough are in flight, so nothing here is timed."""

import base64
import random
import threading
import zlib

import pytest

from bytesaw import limits, sources
from bytesaw.aws import bus
from bytesaw.errors import SourceError
from bytesaw.events import Event
from bytesaw.jobs.output import Output
from bytesaw.overlap import InFlight
from bytesaw.pipeline import layout
from bytesaw.servers import s3
from bytesaw.sources import read_ahead
from bytesaw.stores import s3_parts
from bytesaw.stores.s3 import S3Store
from scripts import seed
from tests.aws.inventory import inventory
from tests.faults.world import refusal

DATA = random.Random(1).randbytes(20_000)


class Gate:
    """Stands in for a client's method. Calls wait until `width` of them have been in flight at once."""

    def __init__(self, monkeypatch, client, method, width=1, only=lambda call: True):
        self.calls, self.now, self.most = [], 0, 0
        real, lock, opened = getattr(client, method), threading.Lock(), threading.Event()

        def call(**arguments):
            if not only(arguments):
                return real(**arguments)
            with lock:
                self.calls.append(arguments)
                self.now += 1
                self.most = max(self.most, self.now)
                if self.now >= width:
                    opened.set()
            opened.wait(10)
            opened.set()
            with lock:  # moto is not safe in threads
                self.now -= 1
                return real(**arguments)

        monkeypatch.setattr(client, method, call)

    @property
    def spans(self):
        ends = (call["Range"].removeprefix("bytes=").split("-") for call in self.calls)
        return sorted((int(first), int(last) + 1) for first, last in ends)


@pytest.fixture
def store(cloud):
    return S3Store(seed.VARIABLES["OUTPUT_BUCKET"])


@pytest.fixture
def reader(store, monkeypatch):
    monkeypatch.setattr(read_ahead, "BLOCK", 1000)
    monkeypatch.setattr(read_ahead, "SMALL_BLOCK", 100)
    monkeypatch.setattr(s3_parts, "COPY_PART", 3000)
    monkeypatch.setattr("moto.s3.models.S3_UPLOAD_PART_MIN_SIZE", 1)
    store.write("source", DATA)
    return sources.open_source(sources.find_source(store.url("source")))


def output_to(store):
    return Output(store, 0, lambda number, name: name)


def test_a_work_item_is_read_ahead_once_and_its_ancestor_once(reader, monkeypatch):
    gate = Gate(monkeypatch, s3.client(), "get_object", 1 + read_ahead.AHEAD)
    with reader.expecting(2500, 14_700):
        for start in range(2500, 14_700, 200):
            assert reader.read(start, start + 200) == DATA[start : start + 200]
            assert reader.read(110, 150) == DATA[110:150]
            assert reader.read(2510, 2550) == DATA[2510:2550]
    assert gate.spans == [(100, 200), *((start, min(start + 1000, 14_700)) for start in range(2500, 14_700, 1000))]
    assert gate.most in (5, 6)
    assert all(call["IfMatch"] for call in gate.calls)


def test_any_order_of_reads_gives_the_right_bytes(reader):
    chance = random.Random(2)
    with reader.expecting(4321, 15_000):
        for _ in range(60):
            start = chance.randrange(21_000)
            end = start + chance.choice([0, 1, 99, 101, 1000, 12_000])
            assert reader.read(start, end) == DATA[start:end]


def test_a_source_replaced_during_read_ahead_is_never_mixed(reader, store):
    with reader.expecting(0, len(DATA)):
        reader.read(0, 10)
        store.write("source", DATA[::-1])
        with pytest.raises(SourceError):
            reader.read(0, len(DATA))


def test_spans_are_read_together_and_given_in_order(reader, store, monkeypatch):
    gate = Gate(monkeypatch, s3.client(), "get_object", store.in_flight)
    assert b"".join(store.read_spans(("source", n, n + 500) for n in range(0, 20_000, 500))) == DATA
    assert gate.most == store.in_flight


@pytest.mark.parametrize(("budget", "width"), [(10**6, 16), (300, 3)])
def test_pieces_are_written_together_within_bounds(store, monkeypatch, budget, width):
    monkeypatch.setattr(limits, "IN_FLIGHT_BYTES", budget)
    gate = Gate(monkeypatch, s3.client(), "put_object", width)
    with output_to(store) as output:
        for number in range(40):
            output.write(f"p/{number:02}", [bytes([number]) * 100])
    assert (gate.most, gate.now) == (width, 0)
    assert [store.read(key) for key in store.keys("p/")] == [bytes([number]) * 100 for number in range(40)]


def test_no_request_outlives_a_block_that_fails():
    started, ended = threading.Event(), []

    def request():
        started.set()
        threading.Event().wait(0.05)
        ended.append(True)

    def work():
        with InFlight(4) as requests:
            requests.start(request)
            started.wait()
            raise KeyError

    with pytest.raises(KeyError):
        work()
    assert ended


@pytest.mark.parametrize("step", ["scan", "process"])
def test_a_last_write_that_fails_leaves_no_plan_or_receipt(cloud, store, monkeypatch, step):
    monkeypatch.setattr("bytesaw.aws.states.start_execution", lambda *_: None)
    run_id = cloud.invoke("start", cloud.upload("in.edi", inventory(3)))["runId"]
    if step == "process":
        cloud.invoke("scan", {"runId": run_id})
    put = s3.client().put_object

    def failing(**call):
        if call["Key"].endswith("input.edi" if step == "process" else layout.range_record(run_id, 0)):
            raise refusal("InternalError")
        return put(**call)

    monkeypatch.setattr(s3.client(), "put_object", failing)
    with pytest.raises(Exception, match="InternalError"):
        cloud.invoke(step, {"runId": run_id, "item": 0})
    assert store.size(layout.receipt(run_id, 0) if step == "process" else layout.plan(run_id)) is None


def test_the_parts_of_a_large_write_go_together(reader, store, monkeypatch):
    monkeypatch.setattr(s3_parts, "PART", 2000)
    gate = Gate(monkeypatch, s3.client(), "upload_part", 4)
    store.write("large", (DATA[n : n + 700] for n in range(0, len(DATA), 700)))
    assert (store.read("large"), gate.most) == (DATA, 4)


def copied(store, reader):
    with output_to(store) as output:
        output.copy("copy", reader, 7, 19_000)
    [piece] = output.pieces
    assert (piece.size, piece.crc32) == (18_993, zlib.crc32(DATA[7:19_000]))
    return store.read("copy") == DATA[7:19_000]


def answer_with(monkeypatch, **fields):
    """moto does not work out a whole object's checksum as S3 does."""
    complete = s3.client().complete_multipart_upload
    monkeypatch.setattr(s3.client(), "complete_multipart_upload", lambda **call: complete(**call) | fields)


def test_a_large_span_is_copied_by_s3_and_never_read(reader, store, monkeypatch):
    crc32 = base64.b64encode(zlib.crc32(DATA[7:19_000]).to_bytes(4)).decode()
    answer_with(monkeypatch, ChecksumType="FULL_OBJECT", ChecksumCRC32=crc32)
    copies = Gate(monkeypatch, s3.client(), "upload_part_copy", 7)
    reads = Gate(monkeypatch, s3.client(), "get_object", only=lambda call: call["Key"] == "source")
    assert copied(store, reader)
    assert (copies.most, reads.calls) == (7, [])
    assert {call["CopySourceIfMatch"] for call in copies.calls} == {f'"{reader.remote.version}"'}


def test_a_copy_is_kept_when_only_the_object_has_its_checksum_as_with_a_kms_key(reader, store, monkeypatch):
    crc32 = base64.b64encode(zlib.crc32(DATA[7:19_000]).to_bytes(4)).decode()
    head = s3.client().head_object

    def with_checksum(**call):
        asked = call.get("ChecksumMode") == "ENABLED"
        return head(**call) | ({"ChecksumType": "FULL_OBJECT", "ChecksumCRC32": crc32} if asked else {})

    answer_with(monkeypatch, ChecksumType=None, ChecksumCRC32=None)
    monkeypatch.setattr(s3.client(), "head_object", with_checksum)
    reads = Gate(monkeypatch, s3.client(), "get_object", only=lambda call: call["Key"] == "source")
    assert copied(store, reader)
    assert reads.calls == []


def test_a_checksum_of_checksums_is_not_taken_for_the_piece_s(reader, store, monkeypatch):
    answer_with(monkeypatch, ChecksumType="COMPOSITE", ChecksumCRC32="AAAAAA==-7")
    assert copied(store, reader)


@pytest.mark.parametrize("code", ["AccessDenied", "PreconditionFailed"])
def test_a_refused_copy_is_aborted_and_streamed_unless_the_source_changed(reader, store, monkeypatch, code):
    def refuse(**_):
        raise refusal(code)

    monkeypatch.setattr(s3.client(), "upload_part_copy", refuse)
    if code == "AccessDenied":
        assert copied(store, reader)
    else:
        with pytest.raises(SourceError):
            copied(store, reader)
    assert "Uploads" not in s3.client().list_multipart_uploads(Bucket=store.bucket)


def test_batches_of_events_go_together(cloud, monkeypatch):
    gate = Gate(monkeypatch, bus.client(), "put_events", bus.IN_FLIGHT)
    bus.send(Event("bytesaw", "test", {"number": number}) for number in range(70))
    assert (gate.most, len(cloud.events())) == (bus.IN_FLIGHT, 70)
