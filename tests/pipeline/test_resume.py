"""Stops a real process at a chosen store operation, then runs the same command again."""

import errno
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bytesaw.pipeline import layout, steps
from bytesaw.stores.folder import FolderStore
from tests.effort import stride
from tests.support import bytesaw, files, interchange, inventory, run_job

BYTESAW = Path(sys.executable).with_name("bytesaw")
JOBS = {
    "fragment": (lambda n: interchange(inventory(n)), [], ["--batch-size", 1]),
    "partition": (lambda n: "id,v\n" + "".join(f"{i},{n}\n" for i in range(n)), [], ["--by", "id"]),
    "split": (lambda n: f"row of {n}\n" * n, [1], []),
}

# Forks spare an interpreter's start for each kill. An audit hook sees every change to the file system.
KILLER = """
import os, re, sys, filelock, bytesaw.cli.running
from bytesaw.cli import cli
for line in sys.stdin:
    left, *arguments = line.rstrip("\\n").split("\\t")
    left = int(left)
    if not (child := os.fork()):
        def hook(event, details):
            global left
            stages = event == "open" and details[2] & os.O_EXCL and re.search("/scratch/[^.]*$", str(details[0]))
            if (stages or event in ("os.rename", "os.link", "os.remove")) and (left := left - 1) < 0:
                os.kill(os.getpid(), 9)
        os.dup2(2, 1)
        sys.addaudithook(hook)
        cli(arguments)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.fixture(scope="module")
def killed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", KILLER], **pipes) as killer:

        def run(operation, arguments):
            print(operation, *arguments, sep="\t", file=killer.stdin, flush=True)
            status = int(killer.stdout.readline())
            assert status in (0, -9)
            return status == -9

        yield run


def command(folder, job, size, dest="out", workers=1, range_size=20):
    text, before, options = JOBS[job]
    source = folder / "in.txt"
    source.write_text(text(size))
    os.utime(source, (size, size))
    return [job, source, *before, folder / dest, *options, "--workers", workers, "--range-size", range_size]


def clean(folder, job, size):
    assert bytesaw(*command(folder, job, size, f"clean{size}")).status == 0
    return files(folder / f"clean{size}")


def assert_tidy(dest):
    hidden = dest / ".bytesaw"
    assert not [*dest.parent.rglob("*.partial"), *hidden.glob("scratch/*"), *hidden.glob("unfinished/*")]
    listed = [layout.parse_started(key)[1] for key in FolderStore(dest).keys(layout.STARTED)]
    assert sorted(listed) == sorted(path.name for path in hidden.glob("runs/*"))
    assert bytesaw("verify", dest).status == 0


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("case", ["first", "over a longer run", "over itself, then the source changes"])
def test_a_kill_at_any_operation_resumes(tmp_path, killed, job, case):
    dest, log, changes = tmp_path / "out", tmp_path / "events", "changes" in case
    options = ["--events", log] + ["--overwrite"] * (case != "first")
    wanted = clean(tmp_path, job, 2)
    clean(tmp_path, job, 3)
    for operation in itertools.count(0, stride(1 if case == "first" else 2)):
        shutil.rmtree(dest, ignore_errors=True)
        log.unlink(missing_ok=True)
        if case != "first":
            shutil.copytree(tmp_path / "clean3", dest)
        if not killed(operation, command(tmp_path, job, 3 if changes else 2) + options):
            break
        assert not log.exists() or b"file.processed" in log.read_bytes().splitlines()[-1]
        receipts = {path: path.stat().st_mtime_ns for path in dest.glob(".bytesaw/runs/*/receipts/*")}
        ran = bytesaw(*command(tmp_path, job, 2), *options)
        assert (ran.status, files(dest)) == (0, wanted), operation
        assert json.loads(log.read_bytes().splitlines()[-1])["detail-type"] == "file.processed.v2"
        assert case != "first" or receipts == {path: path.stat().st_mtime_ns for path in receipts}
        assert_tidy(dest)
    assert operation > 10


def test_a_dead_run_goes_when_its_options_change(tmp_path, killed):
    arguments = command(tmp_path, "split", 3)
    assert killed(9, arguments)
    assert list((tmp_path / "out").glob(".bytesaw/scratch/*"))
    assert bytesaw(*arguments, "-p", "row").status == 0
    assert len(list((tmp_path / "out").glob(".bytesaw/runs/*"))) == 1
    assert_tidy(tmp_path / "out")


def start(arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and so would the command.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen([BYTESAW, *map(str, arguments)], start_new_session=True, **pipes)
    finally:
        signal.signal(signal.SIGINT, before)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
@pytest.mark.parametrize(("job", "how"), [("fragment", "kill"), ("split", "ctrl-c"), ("split", "worker")])
def test_a_run_with_workers_that_is_stopped_resumes(tmp_path, job, how):
    wanted, log = clean(tmp_path, job, 600), tmp_path / "events"  # enough to be stopped on a busy machine
    arguments = [*command(tmp_path, job, 600, workers=2, range_size=1), "--events", log]
    process, receipts = start(arguments), random.Random(how).randint(1, 20)
    while len(list(tmp_path.glob("out/.bytesaw/runs/*/receipts/*"))) < receipts and process.poll() is None:
        time.sleep(0.002)
    if how == "kill":
        process.kill()
    elif how == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[-1]), 9)
    _, err = process.communicate(timeout=30)  # workers share the pipes, so this waits for them too
    if how != "kill":
        assert (process.returncode, err.count("\n"), "same command" in err) == (1, 1, True), err
        assert json.loads(log.read_text())["detail-type"] == "file.failed.v2"
    assert (bytesaw(*arguments, "--workers", 1).status, files(tmp_path / "out")) == (0, wanted)
    assert_tidy(tmp_path / "out")


def test_a_full_disk_fails_briefly_and_resumes(tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "in.txt").write_text("a\nb\n")
    with monkeypatch.context() as patch:
        patch.setattr(steps, "seal", full)
        ran = run_job("split", tmp_path / "in.txt", tmp_path / "out", records=1)
    assert (ran.status, ran.outcome["detail-type"], "Make room" in ran.err) == (1, "file.failed.v2", True)
    ran = run_job("split", tmp_path / "in.txt", tmp_path / "out", records=1)
    assert (ran.status, ran.outcome["detail"]["attempt"], len(ran.files)) == (0, 2, 2)


def test_a_closed_pipe_is_silent(tmp_path):
    process = start(command(tmp_path, "split", 3))
    process.stdout.close()
    with process:
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_runs_at_once_never_mix_their_pieces(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "in.txt").write_text(f"{name}\n" * 500)
    processes = [start(["split", tmp_path / name / "in.txt", 1, tmp_path / "out", "--workers", 1]) for name in "aab"]
    assert not any("Traceback" in process.communicate()[1] for process in processes)
    [winner] = set(files(tmp_path / "out").values())
    assert [process.returncode for process in processes] == ([0, 0, 1] if winner == b"a\n" else [1, 1, 0])
    assert_tidy(tmp_path / "out")
