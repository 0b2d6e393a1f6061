"""Remote folders and globs."""

import boto3
import pytest
from moto import mock_aws

from bytesaw import sources
from bytesaw.errors import UsageError
from bytesaw.servers import s3
from bytesaw.sources import listing
from bytesaw.sources.settling import Settling
from tests.sources.partners import SCHEMES, partner_server

NAMES = ["a.csv", "b [1] é.csv", "c.txt", "x/a.csv", "x/y/d.csv", ".e.csv", "f.csv.part", "g.tmp", ".git/h.csv"]
EXPECTED = {
    "": ["a.csv", "b [1] é.csv", "c.txt"],
    "*.csv": ["a.csv", "b [1] é.csv"],
    "*.TXT": ["c.txt"],
    "?.*": ["a.csv", "c.txt"],
    "*[1]*": ["b [1] é.csv"],
    "*/a.csv": ["x/a.csv"],
    "**/*.csv": ["a.csv", "b [1] é.csv", "x/a.csv", "x/y/d.csv"],
    "x/**": ["a.csv", "y/d.csv"],
    "*.edi": [],
}


@pytest.fixture(params=SCHEMES)
def server(request, tmp_path, monkeypatch):
    with partner_server(request.param, tmp_path, monkeypatch) as server:
        for name in NAMES:
            server.put(name, name.encode())
        yield server


def listed(url):
    return {
        pattern: ["/".join(filter(None, [each.folder, each.name])) for each in listing.matching(url + pattern)]
        for pattern in EXPECTED
    }


def test_what_is_a_pattern():
    assert all(map(listing.is_pattern, ["s3://b/", "s3://b/in/", "sftp://u@h/in/*.csv", "ftps://h/?.csv"]))
    assert not any(map(listing.is_pattern, ["in/*", "s3://b/a[1]", "sftp://u:p*@h/a", "https://h/a?b", "ftp://h/%2A"]))


def test_globs_on_a_server(server):
    assert listed(server.url) == EXPECTED
    with pytest.raises(UsageError, match="missing"):
        list(listing.matching(server.url + "missing/"))


def test_globs_in_a_bucket():
    with mock_aws():
        s3.client.cache_clear()
        boto3.client("s3").create_bucket(Bucket="bucket")
        for name in [*NAMES, "x/"]:
            s3.client().put_object(Bucket="bucket", Key=f"in/{name}", Body=b"1")
        assert listed("s3://bucket/in/") == EXPECTED
        assert next(listing.matching("s3://bucket/in/")) == sources.find_source("s3://bucket/in/a.csv")
    s3.client.cache_clear()


def test_listing_settling_and_reading_share_one_login(server):
    with listing.reusing_logins():
        found = Settling(0.02).sort(listing.matching(server.url), lambda source: False)
        read = [b"".join(sources.stream(source)).decode() for source, still in found if still]
    assert (read, server.logins()) == (EXPECTED[""], 1)
