import gzip
import os

import pytest

from tests.support import bytesaw, run_job


def test_a_source_is_read_from_a_server_and_its_password_kept_nowhere(partner, tmp_path, monkeypatch):
    monkeypatch.delenv("BYTESAW_SFTP_PASSWORD")
    (partner.root / "a b%.txt.gz").write_bytes(gzip.compress(b"a\nb\n"))
    url = partner.url("/a%20b%25.txt.gz").replace("@", ":s3cret%2FPa55@")
    ran = run_job("split", url, tmp_path / "out", records=1)
    assert list(ran.files.values()) == [b"a\n", b"b\n"]
    assert not any(b"Pa55" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert "already done" in run_job("split", url, tmp_path / "out", records=1).out


def test_a_change_of_settings_sends_no_old_file_of_an_inbox_again(partner, tmp_path, monkeypatch):
    def run(source, records, *options, status=0):
        """What the command says, and the pieces that are new on the server."""
        before = set(partner.root.rglob("*.txt"))
        delivery = "--name", "{run}-{number}.txt", "--deliver", partner.url(), "--settle", 0
        ran = bytesaw("split", tmp_path / source, records, tmp_path / "out", *delivery, *options)
        assert ran.status == status, ran.err
        return ran.out, sorted(path.read_text() for path in set(partner.root.rglob("*.txt")) - before)

    (tmp_path / "monday.dat").write_text("a\nb\n")
    with monkeypatch.context() as locked_out:
        locked_out.setenv("BYTESAW_SFTP_PASSWORD", "fake-wrong")
        assert run("*.dat", 1, status=1)[1] == []
    assert run("*.dat", 1)[1] == ["a\n", "b\n"]
    (tmp_path / "tuesday.dat").write_text("c\nd\n")
    said, new = run("*.dat", 2)
    assert (new, "1 file(s) were delivered under other settings" in said) == (["c\nd\n"], True)
    assert run("monday.dat", 2)[1] == ["a\nb\n"]
    assert run("*.dat", 3, "--duplicates", "allow")[1] == ["a\nb\n", "c\nd\n"]

    stamp = (tmp_path / "monday.dat").stat().st_mtime_ns
    (tmp_path / "monday.dat").write_text("e\nf\n")
    os.utime(tmp_path / "monday.dat", ns=(stamp, stamp))
    assert run("*.dat", 4)[1] == ["e\nf\n"]


def test_a_source_that_changes_as_it_is_read_gives_no_piece(partner, tmp_path):
    (partner.root / "in.txt").write_text("a\n")
    partner.on_read = lambda: (partner.root / "in.txt").write_text("b\nc\n")
    ran = run_job("split", partner.url("/in.txt"), tmp_path / "out", records=1)
    assert (ran.status, ran.files) == (1, {})
    assert "changed while it was being read" in ran.err


@pytest.mark.parametrize(("path", "words"), [("/absent", "No such file"), ("/folder", "is a folder")])
def test_a_source_that_is_no_file_is_a_usage_error(partner, tmp_path, path, words):
    (partner.root / "folder").mkdir()
    ran = run_job("split", partner.url(path), tmp_path / "out", records=1)
    assert ran.status == 2 and words in ran.err


def test_an_unknown_host_is_not_read(partner, tmp_path, home):
    (home / ".ssh" / "known_hosts").unlink()
    ran = run_job("split", partner.url("/in.txt"), tmp_path / "out", records=1)
    assert (ran.status, partner.logins) == (1, 0)
    assert "known_hosts" in ran.err
