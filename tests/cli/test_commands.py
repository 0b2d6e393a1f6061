import os
import subprocess
import sys

import pytest

from tests.support import DATA, bytesaw, files

SOURCE = DATA / "inventory.edi"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["none.edi", "out"], "Cannot read none.edi"),
        (["http://127.0.0.1/a", "out"], "SOURCE must be"),
        ([SOURCE, "ftp://127.0.0.1/a"], "DEST must be"),
        ([SOURCE, "out", "--range-size", "0"], "positive number"),
        ([SOURCE, "out", "--batch-size", "50001"], "--batch-size"),
        ([SOURCE, "out", "--encoding", "hex"], "no encoding"),
        ([SOURCE, "out", "--lenient", "--strict"], "either lenient or strict"),
        ([SOURCE, "out", "--name", "{source.__class__}/{transaction}"], "unknown field"),
        ([SOURCE, "out", "--name", "/{transaction}"], "relative path"),
        ([SOURCE, "out", "--name", "{source}"], "needs {transaction}"),
        ([SOURCE, "out", "--events", SOURCE], "the source itself"),
    ],
)
def test_wrong_usage_exits_2_and_says_why(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = bytesaw("fragment", *arguments)
    assert (ran.status, ran.out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in ran.err


def test_the_demo_generates_fragments_and_shows_where_to_look(tmp_path):
    for _ in range(2):
        ran = bytesaw("demo", tmp_path, "--megabytes", 1)
        assert (ran.status, ran.err) == (0, "")
    shown = [line.split()[0] for line in ran.out.partition("Where to look:\n")[2].splitlines()]
    assert len(shown) == 3
    assert all(os.path.getsize(path) for path in shown)  # noqa: PTH202


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_from_spawned_workers(tmp_path):
    terminal, device = os.openpty()
    command = [sys.executable, "-m", "bytesaw", "fragment", SOURCE, tmp_path, "--batch-size", "4", "--range-size", "1"]
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([*command, "--workers", "2"], stderr=device, stdout=subprocess.PIPE, check=True, env=environment)
    assert b"Processing" in os.read(terminal, 2**16) + (os.close(device) or b"")
    assert len(files(tmp_path)) == 6


@pytest.mark.parametrize("events", ["in.txt.partial", "in.txt", "second-name"])
def test_the_events_file_never_destroys_the_source(tmp_path, events):
    """in.txt is drafted under the source's name. A second name is what another letter case is on macOS."""
    source = tmp_path / "in.txt.partial"
    source.write_bytes(b"a\nb\n")
    (tmp_path / "second-name").hardlink_to(source)
    ran = bytesaw("split", source, 1, tmp_path / "out", "--events", tmp_path / events)
    assert source.read_bytes() == b"a\nb\n"
    assert (ran.status, "--events" in ran.err) == (2, True)


@pytest.mark.parametrize(("text", "size"), [("4096", 4096), ("16MB", 16_000_000), ("16 MiB", 16 * 2**20)])
def test_a_size_means_the_same_in_an_option_and_a_route(job, tmp_path, text, size):
    config = tmp_path / "bytesaw.yaml"
    config.write_text(f"routes: [{{match: '*', job: split, records: 1, range_size: {text}}}]")
    for ran in (job("split", "a\n", "--range-size", text, records=1), job("run", "a\n", "--config", config)):
        assert ran.manifest["run"]["task"]["range_size"] == size
