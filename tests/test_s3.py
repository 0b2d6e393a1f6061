import json

import pytest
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
    assert list(store.sizes("a/")) == [("a/1", 3), ("a/2", 0)]
    assert list(store.keys("a/", "a/2")) == ["a/2"]
