"""Each member of a zip is a source of its own."""

import gzip
import struct
import zlib

import pytest

from bytesaw import ids, limits, sources
from bytesaw.errors import SourceError
from bytesaw.sources import archives, local_file
from bytesaw.stored import Source, Task, encode
from tests.faults.inputs import zipped
from tests.support import CASES, bytesaw, files

GOOD = ("good.txt", b"a\nb\n")


def members(folder, data, name="day.zip"):
    (folder / name).write_bytes(data)
    return list(archives.members(sources.find_source(str(folder / name))))


def patched(data, offset, form, *values):
    """With fields of the last member's directory entry changed."""
    data = bytearray(data)
    struct.pack_into(form, data, data.rindex(b"PK\x01\x02") + offset, *values)
    return bytes(data)


def split(job, data):
    return job("split", data, records=5, file_name="day.zip")


def test_three_837s_give_three_runs_that_verify_and_are_not_repeated(tmp_path):
    source, dest = tmp_path / "day.zip", tmp_path / "out"
    source.write_bytes((CASES / "x12/three-files.zip").read_bytes())
    ran = bytesaw("fragment", source, dest, "--workers", 2)
    assert ran.status == 0, ran.err
    first = files(dest)
    assert {name.split("/")[1][:5] for name in first} == {"a.edi", "b.edi", "c.edi"}
    assert bytesaw("verify", dest).status == 0
    assert (bytesaw("fragment", source, dest).status, files(dest)) == (0, first)


def test_names_stay_inside_dest_and_litter_is_passed_over(job):
    kept = ["../../a", "/etc/b", "C:\\x\\..\\c", "in/d"]
    litter = [("in/", b""), ("__MACOSX/in/d", b"x"), (".DS_Store", b"x"), ("in/Thumbs.db", b"x")]
    ran = split(job, zipped(*[(name, name.encode()) for name in kept], *litter))
    assert (ran.status, set(ran.files)) == (0, {f"day.zip/{name}_1" for name in ("a", "etc/b", "x/c", "in/d")})


TWO = zipped(GOOD, ("bad.txt", b"c\nd\n"))
BAD_MEMBERS = [
    ("encrypted", patched(TWO, 8, "<H", 1)),
    ("zip method 9", patched(TWO, 10, "<H", 9)),
    ("damaged", patched(TWO, 16, "<L", 1)),
    ("damaged", patched(TWO, 24, "<L", 99)),
    ("damaged", patched(patched(TWO, 24, "<L", 2), 16, "<L", zlib.crc32(b"c\n"))),
    ("is a link", patched(TWO, 38, "<L", 0o120777 << 16)),
    ("zip inside", zipped(("inner.zip", TWO), GOOD)),
    ("Excel workbook", zipped(("a.xlsx", zipped(("[Content_Types].xml", b""), ("xl/workbook.xml", b""))), GOOD)),
    ("2 members have this name", zipped(("a", b"1\n"), ("./A", b"2\n"), GOOD)),
]


@pytest.mark.parametrize(("message", "data"), BAD_MEMBERS, ids=range(len(BAD_MEMBERS)))
def test_a_bad_member_fails_alone(job, message, data):
    ran = split(job, data)
    assert (ran.status, ran.files) == (1, {"day.zip/good.txt_1": GOOD[1]})
    assert message in ran.out + ran.err


BAD_ARCHIVES = [
    ("cut short", TWO[:-30]),
    ("not a zip", b""),
    ("no files", zipped()),
    ("overlap", patched(TWO, 42, "<L", 0)),
    ("outside", patched(TWO, 20, "<L", 10**6)),
    ("500 times", patched(TWO, 24, "<L", limits.EXPANSION_FREE_BYTES)),
    ("limit of 2,000", zipped(*[(str(n), b"") for n in range(2001)])),
]


@pytest.mark.parametrize(("message", "data"), BAD_ARCHIVES, ids=range(len(BAD_ARCHIVES)))
def test_a_bad_archive_gives_no_member(tmp_path, message, data):
    with pytest.raises(SourceError, match=message):
        members(tmp_path, data)


def test_compressed_members_share_the_limit_on_expansion(job, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 10_000)
    monkeypatch.setattr(limits, "EXPANSION_RATIO", 1)
    ran = split(job, zipped(*[(f"{n}.gz", gzip.compress(str(n).encode() * 6_000)) for n in range(2)], GOOD))
    assert (ran.status, list(ran.files), "expands" in ran.out + ran.err) == (1, ["day.zip/good.txt_1"], True)


def test_a_zip_that_cannot_seek_is_fetched_once(tmp_path, monkeypatch):
    fetched, chunks = [], local_file.chunks
    monkeypatch.setitem(sources.SCHEMES, "file", sources.Scheme("local_file"))
    monkeypatch.setattr(local_file, "chunks", lambda source: fetched.append(source) or chunks(source))
    assert [b"".join(sources.stream(each)) for each in members(tmp_path, TWO)] == [b"a\nb\n", b"c\nd\n"]
    assert len(fetched) == 1


def test_a_local_zip_is_known_by_its_content(tmp_path):
    assert [each.name for each in members(tmp_path, TWO, "day.dat")] == ["good.txt", "bad.txt"]


def test_inspect_lists_members_with_their_routes(tmp_path):
    (tmp_path / "day.zip").write_bytes(TWO)
    (tmp_path / "s.yaml").write_text("routes: [{match: 'good.*', job: split, records: 1}]")
    assert bytesaw("inspect", tmp_path / "day.zip").status == 0
    ran = bytesaw("inspect", tmp_path / "day.zip", "--config", tmp_path / "s.yaml")
    _, good, bad = ran.out.splitlines()
    assert (ran.status, good.endswith("routed to split"), "No route" in bad) == (1, True, True)


def test_a_folder_changes_only_the_sources_that_have_one():
    plain, task = Source("u", "n", 1, "v"), Task(job="split", options=encode({}))
    assert encode(plain).endswith(b'"version_id":null,"sequencer":null,"mode":null,"stamp":null,"digest":null}')
    assert ids.run_id(plain, task) == ids.digest(("u", 1, "v", None), "split", task.options, "utf-8")[:20]
    assert ids.run_id(Source("u", "n", 1, "v", folder="a"), task) != ids.run_id(plain, task)
