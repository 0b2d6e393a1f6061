"""Every job, and inspect, names a format that none of them reads."""

import gzip
import io
import tarfile
import zipfile

import pytest

from tests.support import CASES, bytesaw


def tar(form):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w", format=form) as archive:
        archive.addfile(tarfile.TarInfo("orders.csv"))
    return out.getvalue()


def workbook():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name in ("[Content_Types].xml", "xl/workbook.xml"):
            archive.writestr(zipfile.ZipInfo(name), "<a/>")
    return out.getvalue()


EDIFACT = (CASES / "x12/edifact.edi").read_bytes()
SOURCES = [
    ("EDIFACT", EDIFACT),
    ("EDIFACT", b"\xef\xbb\xbf" + EDIFACT[9:].replace(b"'", b"'\r\n")),
    ("EDIFACT", EDIFACT.decode().encode("cp037")),
    ("PGP", b"-----BEGIN PGP MESSAGE-----\n\nhQEMA\n"),
    ("PGP", b"\x85\x01\x0c\x03" + b"keyid..." + b"\x01\x08\0\n"),
    ("PGP", b"\x8c\x0d\x04\x09\x03\x08salt....\n"),
    ("Excel workbook", workbook()),
    ("Excel workbook", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\n"),
    ("tar archive", tar(tarfile.PAX_FORMAT)),
    ("tar archive", gzip.compress(tar(tarfile.GNU_FORMAT))),
    ("PDF", b"%PDF-1.7\n"),
]


@pytest.mark.parametrize(("name", "content"), SOURCES, ids=range(len(SOURCES)))
def test_the_format_is_named_and_nothing_is_cut(job, tmp_path, name, content):
    for ran in (job("split", content, records=1), job("partition", content, "--by", "id"), job("fragment", content)):
        assert (ran.status, ran.files, name in ran.err) == (1, {}, True)
    (tmp_path / "in").write_bytes(content)
    ran = bytesaw("inspect", tmp_path / "in")
    assert (ran.status, name in ran.err, "split" in ran.out + ran.err) == (1, True, False)


@pytest.mark.parametrize("content", ["UNBILLED,12\n", "UNA,B,C\n", "x" * 256 + "mustard\n"])
def test_text_that_only_resembles_one_is_cut(job, content):
    assert job("split", content, records=1).files == {"in.txt_1": content.encode()}


def test_inspect_suggests_the_framing_of_records_with_rdws():
    ran = bytesaw("inspect", CASES / "flat/rdw.dat", "--encoding", "cp037")
    assert ran.status == 0, ran.err
    assert [text for text in ("Read: 5", "DTL (3)", "--record-length rdw") if text not in ran.out] == []


def test_inspect_suggests_no_command_for_binary_data(tmp_path):
    (tmp_path / "in").write_bytes(bytes(range(256)))
    ran = bytesaw("inspect", tmp_path / "in")
    assert (ran.status, "binary data" in ran.err, "bytesaw split" in ran.out) == (1, True, False)
