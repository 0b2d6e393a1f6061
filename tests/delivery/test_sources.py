import gzip

import pytest

from tests.support import run_job


def test_a_source_is_read_from_a_server_and_its_password_kept_nowhere(partner, tmp_path, monkeypatch):
    monkeypatch.delenv("BYTESAW_SFTP_PASSWORD")
    (partner.root / "a b%.txt.gz").write_bytes(gzip.compress(b"a\nb\n"))
    url = partner.url("/a%20b%25.txt.gz").replace("@", ":s3cret%2FPa55@")
    ran = run_job("split", url, tmp_path / "out", records=1)
    assert list(ran.files.values()) == [b"a\n", b"b\n"]
    assert not any(b"Pa55" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert "already done" in run_job("split", url, tmp_path / "out", records=1).out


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
