"""A job needs only a folder. Nothing outside more_jobs/shout knows of this one."""

import sys
from pathlib import Path

import pytest

from bytesaw import jobs
from bytesaw.servers import s3
from bytesaw.stores.s3 import S3Store
from tests.aws.cloud import account
from tests.support import bytesaw

MORE_JOBS = str(Path(__file__).with_name("more_jobs"))
ROUTE = "routes: [{match: '*.txt', job: shout, mark: '?'}]"
TEXT = b"one two six"
PIECES = {"in.txt_1": b"ONE ?", "in.txt_2": b"TWO ?", "in.txt_3": b"SIX?"}


@pytest.fixture(autouse=True)
def fourth_job(monkeypatch, tmp_path):
    """The folder is added to the package, here and in each worker's fresh interpreter."""
    (tmp_path / "sitecustomize.py").write_text(f"from bytesaw import jobs; jobs.__path__.append({MORE_JOBS!r})")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(jobs, "__path__", [*jobs.__path__, MORE_JOBS])
    yield
    for name in [name for name in sys.modules if name.startswith("bytesaw.jobs.shout")]:
        del sys.modules[name]


def test_it_is_a_command(job):
    assert "shout" in bytesaw("--help").out
    ran = job("shout", TEXT, "--mark", "?")
    assert (ran.status, ran.files) == (0, PIECES)
    assert [detail["pieceIndex"] for detail in ran.details("piece")] == [0, 1, 2]
    assert bytesaw("verify", ran.dest).status == 0


def test_workers_find_it(job):
    assert list(job("shout", "word" * 200, "--workers", 2).files.values()) == [b"WORD!"] * 200


def test_a_route_takes_it(job, tmp_path):
    config, source = tmp_path / "bytesaw.yaml", tmp_path / "in.txt"
    config.write_text(ROUTE)
    source.write_bytes(TEXT)
    assert job("run", source, "--config", config).files == PIECES
    assert "Pieces: 3." in bytesaw("inspect", source, "--config", config).out


def test_the_state_machine_runs_it(monkeypatch):
    with account(monkeypatch) as cloud:
        cloud.milliseconds = 0  # so that the scan checkpoints after every step
        cloud.configure("bytesaw.yaml", ROUTE)
        events = cloud.run("in.txt", TEXT)
        pieces = {}
        for url in (event["resources"][0] for event in events if event["detail-type"] == "piece.processed.v1"):
            bucket, key = s3.split_url(url)
            pieces[key.rpartition("/")[2]] = S3Store(bucket).read(key)
    assert pieces == PIECES
    assert [event["detail-type"] for event in events if "file." in event["detail-type"]] == ["file.processed.v2"]
    assert cloud.calls.count("scan") == 3
