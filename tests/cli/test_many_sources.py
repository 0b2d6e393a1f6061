import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bytesaw.pipeline.local import runner
from bytesaw.sources import settling
from tests.support import bytesaw, files, interchange, inventory


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, content):
    """A number stands for a sound interchange with that control number."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(interchange(inventory(2), control=content) if isinstance(content, int) else content)
    os.utime(path, (1e9, 1e9))


def cut(dest="out"):
    return sorted({name.partition(".pieces/")[0] for name in files(dest)})


def outcomes(name="events"):
    events = map(json.loads, Path(name).read_text().splitlines())
    return [event["detail"]["source"]["name"] for event in events if event["detail-type"].startswith("file.")]


def test_a_bad_file_stops_no_other():
    put("in/a.edi", 1), put("in/b.edi", "not X12"), put("in/c.edi", 3)
    ran = bytesaw("fragment", "in/a.edi", "in/b.edi", "in/gone.edi", "in/c.edi", "out")
    assert (ran.status, cut()) == (1, ["a.edi", "c.edi"])
    assert [line.partition(":")[0] for line in ran.err.splitlines()] == ["b.edi", "in/gone.edi"]
    assert "4 file(s): 2 done, 2 failed." in ran.out


def test_each_file_has_its_own_route_or_fails_alone():
    put("in/a.txt", "1\n"), put("in/b.edi", 1)
    put("bytesaw.yaml", "routes:\n  - match: 'in/*.edi'\n    job: fragment\n")
    ran = bytesaw("run", "in", "out")
    assert (ran.status, cut()) == (1, ["b.edi"]), ran.err
    assert ran.err.startswith("a.txt: No route")


@pytest.mark.parametrize("sources", [["in/*/x.edi"], ["in/**"], ["in/a", "in/b"], ["in/a/x.edi", "in/b/x.edi"]])
def test_files_of_one_name_keep_their_folders(sources):
    put("in/a/x.edi", 1), put("in/b/x.edi", 2)
    assert (bytesaw("fragment", *sources, "out").status, cut()) == (0, ["a/x.edi", "b/x.edi"])


def test_folders_are_kept_where_the_name_has_no_source():
    put("in/a/x.csv", "id,n\n7,1\n"), put("in/b/x.csv", "id,n\n7,2\n")
    assert bytesaw("partition", "in/**", "out", "--by", "id").status == 0
    assert list(files("out")) == ["a/7.json", "b/7.json"]


def test_split_takes_several_sources_before_its_count():
    put("a.txt", "1\n2\n"), put("b.txt", "3\n")
    assert bytesaw("split", "a.txt", "b.txt", 1, "out").status == 0
    assert files("out") == {"a.txt_1": b"1\n", "a.txt_2": b"2\n", "b.txt_1": b"3\n"}


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
def test_the_same_command_takes_only_what_is_new(options):
    command = ["fragment", "in", "out", "--events", "events", *options]
    put("in/a.edi", 1)
    bytesaw(*command)
    put("in/b.edi", 2)
    assert "2 file(s): 1 done, 1 already done." in bytesaw(*command).out
    assert outcomes() == ["b.edi"]


def test_a_file_that_failed_is_named_again_but_not_announced_again():
    put("in/a.edi", interchange(inventory(2)).replace("SE*8", "SE*9"))
    assert bytesaw("fragment", "in", "out", "--events", "events").status == 1
    ran = bytesaw("fragment", "in", "out", "--events", "events")
    assert (ran.status, Path("events").exists()) == (1, False)
    assert ran.err.startswith("a.edi: Failed earlier: ")


def test_the_events_of_an_interrupted_command_come_with_the_next(monkeypatch):
    put("in/a.edi", 1), put("in/b.edi", 2)
    real = runner.Runner.run

    def run(self, source, task, **options):
        if source.name == "b.edi":
            raise KeyboardInterrupt
        return real(self, source, task, **options)

    with monkeypatch.context() as patch:
        patch.setattr(runner.Runner, "run", run)
        assert bytesaw("fragment", "in", "out", "--events", "events").status == 1
    bytesaw("fragment", "in", "out", "--events", "events")
    assert outcomes() == ["a.edi", "b.edi"]


def test_a_file_that_is_still_changing_is_left(monkeypatch):
    put("in/a.edi", 1)
    Path("in/b.edi").write_text("ISA")
    monkeypatch.setattr(settling.time, "sleep", lambda seconds: Path("in/b.edi").write_text("ISA*00"))
    ran = bytesaw("fragment", "in", "out")
    assert (ran.status, cut()) == (0, ["a.edi"])
    assert "1 done, 1 still changing" in ran.out


def test_hidden_files_and_the_commands_own_output_are_no_sources():
    put("in/a.edi", 1), put("in/.b.edi", 2)
    for word in ("done", "already done"):
        assert f"1 file(s): 1 {word}." in bytesaw("fragment", "in/**", "in/out", "--events", "in/events").out
    assert "is DEST too" in bytesaw("fragment", "in", "in").err


@pytest.mark.skipif(os.name != "posix", reason="Windows has neither such names nor modes")
def test_a_file_named_like_a_glob_is_that_file():
    put("a*.edi", 1), put("ab.edi", 2)
    assert (bytesaw("fragment", "a*.edi", "out").status, cut()) == (0, ["a%2A.edi"])


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
def test_the_events_file_is_as_private_as_every_source():
    put("in/a.edi", 1), put("in/b.edi", 2)
    Path("in/b.edi").chmod(0o600)
    bytesaw("fragment", "in", "out", "--events", "events")
    assert Path("events").stat().st_mode & 0o077 == 0


def test_an_empty_folder_succeeds():
    Path("in").mkdir()
    ran = bytesaw("fragment", "in", "out")
    assert (ran.status, ran.out) == (0, "No file was found.\n")


def test_the_same_standard_input_is_the_same_run():
    command = [sys.executable, "-m", "bytesaw", "split", "-", "1", "out", "--stdin-name", "day.txt"]
    said = [subprocess.run(command, input=b"1\n2\n", capture_output=True, check=True).stdout for _ in range(2)]
    assert files("out") == {"day.txt_1": b"1\n", "day.txt_2": b"2\n"}
    assert [b"already done" in each for each in said] == [False, True]


def test_a_zip_is_many_files():
    with zipfile.ZipFile("day.zip", "w") as archive:
        for number in (1, 2):
            archive.writestr(f"{number}.edi", interchange(inventory(2), control=number))
    assert "2 file(s): 2 done." in bytesaw("fragment", "day.zip", "out").out
    assert "2 file(s): 2 already done." in bytesaw("fragment", "day.zip", "out").out
