"""The wait that tells a finished file from an upload that has stalled. The clock is a fake one."""

import gzip
import os
import sys
import time
from types import SimpleNamespace

import pytest

from bytesaw.sources import settling
from tests.sources.partners import partner_server
from tests.support import bytesaw, files


@pytest.fixture
def clock(monkeypatch):
    """`later` maps a second to what happens then."""
    clock = SimpleNamespace(now=0.0, later={}, time=time.time)

    def sleep(seconds):
        clock.now += seconds
        for moment in [moment for moment in clock.later if moment <= clock.now]:
            clock.later.pop(moment)()

    clock.sleep, clock.monotonic = sleep, lambda: clock.now
    monkeypatch.setattr(settling, "time", clock)
    return clock


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def split(tmp_path):
    def run(source, *options):
        ran = bytesaw("split", source, 9, tmp_path / "out", "--workers", 1, *options)
        assert ran.status == 0
        return files(tmp_path / "out") if (tmp_path / "out").exists() else {}

    return run


@pytest.mark.parametrize("scheme", ["sftp", "ftp"])
def test_an_upload_to_a_server_that_stalls_goes_out_only_when_whole(scheme, clock, split, tmp_path, monkeypatch):
    with partner_server(scheme, tmp_path, monkeypatch) as server:
        server.put("a", b"1\n"), server.put("gone", b"1\n")
        clock.later = {100: lambda: server.put("a", b"1\n2\n"), 1: (server.folder / "gone").unlink}
        assert split(server.url) == {}
        assert (split(server.url), clock.now) == ({"a_1": b"1\n2\n"}, 240)
        split(server.url)
        assert clock.now == 240  # what is done needs no wait


def test_a_local_file_that_stalls_inside_a_line_is_left(clock, inbox, split):
    (inbox / "a").write_bytes(b"1\n2")
    clock.later[100] = lambda: (inbox / "a").write_bytes(b"1\n22\n")
    assert split(inbox) == {}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows open files")
def test_a_file_that_is_open_for_writing_is_left_however_old(clock, inbox, split):
    with (inbox / "a").open("wb", buffering=0) as upload:
        upload.write(b"1\n")
        os.utime(inbox / "a", (1, 1))
        assert split(inbox) == {}
    with (inbox / "a").open("rb"):
        assert (split(inbox), clock.now) == ({"a_1": b"1\n"}, 5)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no user ids")
def test_another_users_file_has_the_long_wait(clock, inbox, split, monkeypatch):
    (inbox / "a").write_bytes(b"1\n")
    monkeypatch.setattr(os, "geteuid", lambda: -1)
    assert (split(inbox), clock.now > 60) == ({"a_1": b"1\n"}, True)


@pytest.mark.parametrize(
    ("name", "content", "options", "most"),
    [
        ("a", b"1\n", [], 5),
        ("a.gz", gzip.compress(b"1", mtime=0), [], 5),
        ("a", b"1", [], 120),
        ("a", b"1", ["--settle", 0], 0),
    ],
)
def test_a_file_that_was_just_copied_is_done_by_the_same_command(clock, inbox, split, name, content, options, most):
    (inbox / name).write_bytes(content)
    assert (list(split(inbox, *options)), clock.now <= most) == (["a_1"], True)


def test_a_file_that_is_plainly_changing_keeps_nobody_waiting(clock, inbox, split):
    (inbox / "a").write_bytes(b"1")
    clock.later[1] = lambda: (inbox / "a").write_bytes(b"12")
    assert (split(inbox), clock.now) == ({}, 5)
