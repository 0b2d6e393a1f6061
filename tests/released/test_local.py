"""Stores that 4c02ea3's command line wrote, under today's."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.delivery.servers import PASSWORD, serving
from tests.released import stores
from tests.released.api import KEY, Api
from tests.support import bytesaw, files, run_job

STORES = stores.listed("local")
CASES = [name for name, moment in STORES if moment == "finished"]
OWED = [name for name, moment in STORES if moment == "owed"]
INTERRUPTED = [(name, moment) for name, moment in STORES if moment not in ("finished", "owed")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The recorded commands name in/ and out/."""
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


def run_again(released, *more):
    job, source, *rest = released.case["command"]
    dest = rest.index("out")
    return run_job(job, source, "out", *rest[dest + 1 :], *more, records=rest[0] if dest else None)


def assert_whole(ran, released):
    assert ran.status == int(released.fails), ran.err
    assert ran.files == released.pieces
    assert ran.outcome["detail"]["fileExecutionId"] == released.execution_id
    released.assert_announced_by(ran.events)
    verified = bytesaw("verify", "out")
    assert verified.status == 0, verified.out + verified.err


def stamps(released):
    """These change if a piece is written again."""
    found = {name: Path("out", name).stat() for name in released.pieces}
    return {name: (each.st_ino, each.st_mtime_ns) for name, each in found.items()}


@contextmanager
def served():
    command = [sys.executable, "-m", "bytesaw", "serve", "out", "--port", "0"]
    opener = build_opener(ProxyHandler({}))

    def read(url, headers):
        with opener.open(Request(url, headers=headers), timeout=30) as response:
            return response.read()

    with subprocess.Popen(command, env=os.environ | {"BYTESAW_API_KEY": KEY}, stdout=subprocess.PIPE) as server:
        try:
            base = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline().decode())[0]
            yield Api(lambda path: read(base + path, {"Authorization": KEY}), lambda url: read(url, {}))
        finally:
            server.kill()


@pytest.mark.parametrize("name", CASES)
def test_the_same_input_gives_the_same_pieces_and_production_keys(name, folder):
    released = stores.restore(name, "finished", folder)
    shutil.rmtree("out")
    ran = run_again(released)
    assert (ran.status, ran.files) == (int(released.fails), released.pieces)
    # A flat piece's key derives from its run's id, and a new run may have another.
    released.assert_announced_by(ran.events, keys=released.case["command"][0] == "fragment")


@pytest.mark.parametrize("name", CASES)
def test_a_finished_store_verifies_until_a_piece_is_changed(name, folder):
    released = stores.restore(name, "finished", folder)
    assert bytesaw("verify", "out").status == 0
    piece = max(released.pieces)
    Path("out", piece).write_bytes(released.pieces[piece][::-1])
    verified = bytesaw("verify", "out")
    assert verified.status == 1
    assert piece in verified.out + verified.err


@pytest.mark.parametrize("name", CASES)
def test_a_finished_store_is_served(name, folder):
    released = stores.restore(name, "finished", folder)
    with served() as api:
        api.assert_serves(released, f"{folder.as_uri()}/out/")


@pytest.mark.parametrize("name", CASES)
def test_a_finished_run_is_recognised_and_not_done_again(name, folder):
    """The source has another inode than it had, and the records know nothing of its content."""
    released = stores.restore(name, "finished", folder)
    before = stamps(released)
    for _ in range(2):
        ran = run_again(released)
        assert_whole(ran, released)
        assert ran.outcome["detail"]["attempt"] == 1
        assert stamps(released) == before


@pytest.mark.parametrize(("name", "moment"), INTERRUPTED)
def test_an_interrupted_run_is_finished(name, moment, folder):
    released = stores.restore(name, moment, folder)
    assert files("out") != released.pieces
    if moment != "stopped":  # which recorded its failure
        assert bytesaw("verify", "out").status == 1
    assert_whole(run_again(released), released)


@pytest.mark.parametrize(("name", "moment"), [("json", "placing"), ("partition", "merging")])
def test_an_interrupted_run_is_served_only_once_it_is_finished(name, moment, folder):
    released = stores.restore(name, moment, folder)
    with served() as api:
        api.assert_serves_no_piece(released)
        ran = run_again(released)
        assert_whole(ran, released)
        released.events = ran.events  # a partition that is cut again may number its pieces in another order
        api.assert_serves(released, f"{folder.as_uri()}/out/")


def test_a_shorter_source_replaces_a_released_runs_pieces_only_with_overwrite(folder):
    released = stores.restore("split", "finished", folder)
    Path("in/records.txt").write_bytes(b"DTL1\n")
    assert (run_again(released).status, files("out")) == (1, released.pieces)
    assert (run_again(released, "--overwrite").status, files("out")) == (0, {"records.txt_1": b"DTL1\n"})
    assert bytesaw("verify", "out").status == 0


def test_control_numbers_go_on_from_a_released_runs(folder):
    released = stores.restore("x12", "finished", folder)
    Path("in/next.edi").write_bytes(released.source.replace(b"*SK*A", b"*SK*B"))
    ran = run_job("fragment", "in/next.edi", "out", "--batch-size", 5, "--to", "x12")
    numbers = [data.split(b"*")[13] for name, data in ran.files.items() if "/fragment-" in name]
    assert ran.status == 0
    assert len(set(numbers)) == len(numbers) == 2 * len(ran.details("fragment")) > 0


@pytest.mark.parametrize("name", OWED)
def test_a_delivery_that_is_owed_is_made(name, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", PASSWORD)
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    (folder / ".ssh").mkdir()
    with serving(folder / "server") as partner:
        (folder / ".ssh" / "known_hosts").write_text(f"[127.0.0.1]:{partner.port} {partner.host_key}\n")
        released = stores.restore(name, "owed", folder, partner.port)
        ran = run_again(released, "--deliver", partner.url(), "--done-file", "done")
    assert_whole(ran, released)
    kept_back = {"json": ("input.edi",), "x12": ("input.edi", "transaction.json")}.get(name, ())
    sent = {piece: data for piece, data in released.pieces.items() if not piece.endswith(kept_back)}
    assert partner.files() == sent | {"done": b""}
