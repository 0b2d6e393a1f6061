"""A change of settings sends no old file of an inbox again."""

import os
import zipfile

import pytest

from bytesaw.pipeline import layout
from tests.support import bytesaw

MONDAY = "a\nb\n"


@pytest.fixture
def run(partner, tmp_path):
    """Gives what the command says, and the pieces that are new on the server."""
    (tmp_path / "monday.dat").write_text(MONDAY)

    def run(source, records, *options, folder="/in", status=0):
        before = set(partner.root.rglob("*.txt"))
        delivery = "--name", "{run}-{number}.txt", "--deliver", partner.url(folder), "--settle", 0
        ran = bytesaw("split", tmp_path / source, records, tmp_path / "out", *delivery, *options)
        assert ran.status == status, ran.err
        return ran.out, sorted(path.read_text() for path in set(partner.root.rglob("*.txt")) - before)

    return run


@pytest.mark.parametrize("folder", ["/in", "/in/"])
def test_only_the_new_file_goes(run, tmp_path, folder):
    assert run("*.dat", 1)[1] == ["a\n", "b\n"]
    (tmp_path / "tuesday.dat").write_text("c\nd\n")
    said, new = run("*.dat", 2, folder=folder)
    assert (new, "1 file(s) were delivered under other settings" in said) == (["c\nd\n"], True)


def test_a_late_delivery_counts(run, monkeypatch):
    with monkeypatch.context() as locked_out:
        locked_out.setenv("BYTESAW_SFTP_PASSWORD", "fake-wrong")
        assert run("*.dat", 1, status=1)[1] == []
    assert run("*.dat", 2)[1] == ["a\n", "b\n"]


def test_events_that_a_kill_kept_back_are_those_of_the_earlier_run(run, tmp_path):
    run("*.dat", 1)
    [earlier] = (tmp_path / "out" / layout.RUNS).iterdir()
    (tmp_path / "out" / layout.UNSENT).mkdir(exist_ok=True)
    (tmp_path / "out" / layout.UNSENT / earlier.name).touch()
    assert run("*.dat", 2, "--events", tmp_path / "events")[1] == []
    assert (tmp_path / "events").read_text().count("piece.processed.v1") == 2


@pytest.mark.parametrize("again", [["monday.dat", 2], ["*.dat", 2, "--duplicates", "allow"]])
def test_it_goes_again_on_request(run, again):
    run("*.dat", 1)
    assert run(*again)[1] == [MONDAY]


def test_so_does_a_zip_that_is_named_alone(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as archive:
        archive.writestr("day.dat", MONDAY)
    run("*.zip", 1)
    assert (run("*.zip", 2)[1], run("day.zip", 2)[1]) == ([], [MONDAY])


def test_it_goes_to_another_folder(run):
    run("*.dat", 1)
    assert run("*.dat", 2, folder="/other")[1] == [MONDAY]


def test_it_goes_if_the_earlier_settings_gave_nothing(run):
    assert run("*.dat", 1, "-px")[1] == []
    assert run("*.dat", 2)[1] == [MONDAY]


def test_other_content_of_the_same_size_and_time_goes(run, tmp_path):
    run("*.dat", 1)
    stamp = (tmp_path / "monday.dat").stat().st_mtime_ns
    (tmp_path / "monday.dat").write_text("e\nf\n")
    os.utime(tmp_path / "monday.dat", ns=(stamp, stamp))
    assert run("*.dat", 2)[1] == ["e\nf\n"]
