"""What partition's merge reads, and what it refuses in the stack."""

import pytest

from bytesaw import limits
from bytesaw.errors import SourceError
from bytesaw.jobs.partition import spill
from bytesaw.servers import s3
from bytesaw.stores.s3 import S3Store
from scripts import seed
from tests.aws.test_overlap import Gate

ROWS = b"id,n\na,1\nb,2\nc,3\n"


def test_merging_100_gb_takes_under_a_million_reads(cloud, monkeypatch):
    store, size = S3Store(seed.VARIABLES["OUTPUT_BUCKET"]), 100 * 1024 * limits.MB
    ranges = size // limits.MAX_RANGE_BYTES
    buckets = spill.bucket_count(10**6, size)
    for number in range(3):
        with spill.Slots(buckets) as slots:
            slots.held[7] += b"%d" % number
            store.write(spill.key_of("s/", number), slots.chunks())
    reads = Gate(monkeypatch, s3.client(), "get_object")
    assert b"".join(spill.read(store, "s/", 3, 7)) == b"012"
    assert len(reads.calls) / 3 * ranges * buckets < 1_000_000
    assert size // buckets < limits.STACK_BUCKET_BYTES // 10


def merge(cloud, monkeypatch, rows):
    monkeypatch.setattr("bytesaw.aws.states.start_execution", lambda *_: None)
    cloud.configure("bytesaw.yaml", "routes: [{match: '*', job: partition, by: id, rejects: bad.csv}]")
    run = {"runId": cloud.invoke("start", cloud.upload("in.csv", rows))["runId"]}
    cloud.invoke("scan", run)
    cloud.invoke("process", run | {"item": 0})
    cloud.invoke("merge", run | {"item": 1})
    return list(S3Store(seed.VARIABLES["OUTPUT_BUCKET"], f"runs/{run['runId']}").keys(""))


@pytest.mark.parametrize(
    ("limit", "last_row", "words"),
    [
        ("STACK_BUCKET_BYTES", b"", "rows of one key"),
        ("STACK_BUCKET_KEYS", b"", "more than 2 keys"),
        ("STACK_SEARCHED_BYTES", b"a,1,2\nd,4\n", "these rejects"),
        ("STACK_REPARSED_BYTES", b"a+,1,2\nd,4\n", "these rejects"),
    ],
)
def test_a_merge_that_cannot_fit_one_invocation_is_refused(cloud, monkeypatch, limit, last_row, words):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(SourceError, match=words):
        merge(cloud, monkeypatch, ROWS + last_row)


def test_a_source_with_no_bad_row_has_no_limit_for_its_rejects(cloud, monkeypatch):
    monkeypatch.setattr(limits, "STACK_SEARCHED_BYTES", 2)
    monkeypatch.setattr(limits, "STACK_REPARSED_BYTES", 2)
    assert merge(cloud, monkeypatch, ROWS) == ["a.json", "b.json", "c.json"]
