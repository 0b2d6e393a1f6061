import io
import json
import lzma

import pytest
from botocore.exceptions import ClientError, IncompleteReadError
from botocore.response import StreamingBody
from moto import mock_aws

from bytesaw import sources
from bytesaw.errors import SourceError
from bytesaw.servers import s3
from bytesaw.stores.s3 import S3Store
from tests.support import DATA, bytesaw

KEY = "drops/a b+1%é.edi"


@pytest.fixture
def bucket():
    with mock_aws():
        s3.client.cache_clear()
        s3.client().create_bucket(Bucket="bucket")
        yield S3Store("bucket")
    s3.client.cache_clear()


def test_s3_to_s3_gives_the_pieces_that_a_folder_gets(bucket, fragment, tmp_path):
    content = (DATA / "inventory.edi").read_bytes()
    bucket.write(KEY, content)
    options = ["--batch-size", 5, "--range-size", 100, "--workers", 1]
    ran = bytesaw("fragment", f"s3://bucket/{KEY}", "s3://bucket/out", *options, "--events", tmp_path / "events")
    assert ran.status == 0
    pieces = {key.removeprefix("out/"): bucket.read(key) for key in bucket.keys("out/") if "/.bytesaw/" not in key}
    assert pieces == fragment(content, *options, file_name=KEY.split("/")[1]).files
    assert not list(bucket.keys("out/.bytesaw/scratch/"))
    for line in (tmp_path / "events").read_text().splitlines():
        for artifact in json.loads(line)["detail"]["artifacts"]:
            assert bucket.size(artifact["url"].removeprefix("s3://bucket/")) == artifact["sizeBytes"]


def test_a_source_that_is_replaced_is_never_mixed(bucket):
    bucket.write(KEY, b"first")
    reader = sources.open_source(sources.find_source(f"s3://bucket/{KEY}"))
    bucket.write(KEY, b"other")
    with pytest.raises(SourceError):
        reader.read(0, 5)


def test_a_large_write_goes_in_parts_and_a_broken_one_leaves_nothing(bucket):
    chunks = [bytes([number]) * 2**20 for number in range(20)]
    bucket.write("whole", iter(chunks))
    assert bucket.read("whole") == b"".join(chunks)

    def broken():
        yield from chunks
        raise ConnectionError

    with pytest.raises(ConnectionError):
        bucket.write("broken", broken())
    assert bucket.size("broken") is None


def test_create_never_replaces(bucket):
    assert [bucket.create("key", b"1"), bucket.create("key", b"2"), bucket.read("key")] == [True, False, b"1"]


def test_a_missing_object_or_bucket_shows_no_traceback(bucket):
    assert bytesaw("fragment", "s3://bucket/none", "s3://bucket/out").status == 2
    ran = bytesaw("fragment", DATA / "inventory.edi", "s3://no-such-bucket/out")
    assert (ran.status, "NoSuchBucket" in ran.err) == (1, True)


def test_a_key_that_a_bulk_delete_keeps_is_not_passed_over(bucket, monkeypatch):
    bucket.write("old/a", b"")
    kept = {"Errors": [{"Key": "old/a", "Code": "InternalError"}]}
    monkeypatch.setattr(s3.client(), "delete_objects", lambda **_: kept)
    bucket.clear("old/")
    assert not list(bucket.keys("old/"))


def test_a_listing_gives_keys_in_order_with_their_sizes(bucket):
    store = S3Store("bucket", "out")
    for key, data in {"a/2": b"", "a/1": b"abc", "ab": b"x"}.items():
        store.write(key, data)
    assert [store.size(key) for key in store.keys("a/")] == [3, 0]
    assert list(store.keys("a/", "a/2")) == ["a/2"]


def break_bodies(times):
    """The next bodies end halfway."""
    left = iter(range(times))

    def cut(parsed, **_):
        if "Body" in parsed and next(left, None) is not None:
            data = parsed["Body"].read()
            parsed["Body"] = StreamingBody(io.BytesIO(data[: len(data) // 2]), len(data))

    s3.client().meta.events.register("after-call.s3.GetObject", cut)


@pytest.mark.parametrize(
    "read",
    [
        lambda store: store.read(KEY),
        lambda store: store.read_span(KEY, 0, 256),
        lambda store: b"".join(store.chunks(KEY)),
        lambda store: b"".join(sources.stream(sources.find_source(store.url(KEY)))),
    ],
)
def test_a_body_that_breaks_is_asked_for_again_but_not_for_ever(bucket, read):
    bucket.write(KEY, bytes(range(256)))
    break_bodies(3)
    assert read(bucket) == bytes(range(256))
    break_bodies(100)
    with pytest.raises(IncompleteReadError):
        read(bucket)


def test_a_broken_body_never_goes_on_in_another_version(bucket):
    bucket.write(KEY, b"first!")
    break_bodies(1)
    chunks = bucket.chunks(KEY)
    assert next(chunks) == b"fir"
    bucket.write(KEY, b"second")
    with pytest.raises(ClientError, match="PreconditionFailed"):
        next(chunks)


def test_a_compressed_object_is_cut_though_bodies_break(bucket):
    bucket.write("in", lzma.compress(b"k\na\n"))
    break_bodies(2)
    assert bytesaw("partition", "s3://bucket/in", "s3://bucket/out", "--by", "k", "--workers", 1).status == 0
    assert json.loads(bucket.read("out/a.json")) == [{"k": "a"}]
