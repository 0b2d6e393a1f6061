import gzip
import shlex
from pathlib import Path

import pytest

from tests.support import CASES, bytesaw, files, interchange, inventory

FILES = {
    "my stock.edi": (
        interchange(inventory(3), inventory(2, "0002")).encode(),
        ["X12", "ZZ/S to ZZ/R: 2 transaction(s)", "Set 846, release 004010", "5  item_identification_LIN_loop  <-"],
    ),
    "orders.csv.gz": (
        gzip.compress(b"Weekly orders\nname;Order ID;qty\nx;A;1\ny;B;2\nz;A;3\n"),
        ["delimited text", "semicolons", "Columns: name, Order ID, qty", "Key: Order ID", "Pieces: 2."],
    ),
    "daily": (
        (CASES / "29.txt").read_bytes(),
        ["a flat file", "5 to 7 bytes", "Record types: DTL (3), HDR (2), SUM (1)"],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_it_says_what_a_file_holds_and_its_command_and_route_work(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content, expected = FILES[name]
    Path(name).write_bytes(content)
    ran = bytesaw("inspect", name)
    assert (ran.status, [text for text in expected if text not in ran.out], list(files(tmp_path))) == (0, [], [name])

    command = ran.out.partition("To process it:\n")[2].splitlines()[0]
    assert bytesaw(*shlex.split(command)[1:]).status == 0
    Path("bytesaw.yaml").write_text(ran.out.partition("bytesaw.yaml:\n")[2])
    assert bytesaw("run", name, "routed").status == 0
    assert files("routed") == files("out") != {}
    assert expected[2] in bytesaw("inspect", name, "--config", "bytesaw.yaml").out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (interchange(inventory(3))[:-40].encode(), "the file ends with no SE"),
        (interchange(inventory(3)).encode("utf-16"), "--encoding utf-16"),
        ("id,b\n1,2\n".encode("utf-16"), "--encoding utf-16"),
        (b"id,b\n1,2\n3,4\n5\n", "line 4"),
        (gzip.compress(b"x" * 100)[:-9], "cut short"),
    ],
    ids=range(5),
)
def test_it_shows_the_faults_that_a_run_would_meet(tmp_path, content, message):
    (tmp_path / "in").write_bytes(content)
    ran = bytesaw("inspect", tmp_path / "in")
    assert (ran.status, message in ran.err) == (1, True)


RECORDS = ["HDRA17  Mara Holt", "DTL007  0002", "DTL031  0001"] * 10


@pytest.mark.parametrize(
    ("end", "options", "expected"),
    [
        ("", [], "It looks like EBCDIC"),
        ("\x85", [], "It looks like EBCDIC"),
        (
            "\x85",
            ["--encoding", "cp037"],
            "Records of 21 bytes, with their line ends\nRecord types: DTL (20), HDR (10)",
        ),
        ("", ["--encoding", "cp037"], "One record of 600 bytes. If it has more, with no line ends, pass --record-len"),
        ("", ["--encoding", "cp037", "--record-length", 20], "Records of 20 bytes, with no line ends\nRecord types"),
        ("", ["--encoding", "cp037", "--record-length", 20], "8000 out/ --record-length 20 --encoding cp037"),
    ],
)
def test_ebcdic_is_recognised_and_measured_in_its_own_bytes(tmp_path, end, options, expected):
    (tmp_path / "a").write_bytes("".join(record.ljust(19) + "é" + end for record in RECORDS).encode("cp037"))
    out = bytesaw("inspect", tmp_path / "a", *options).out
    assert (expected in out, "EBCDIC" in out) == (True, not options)
    assert ("To process it" in out) == (bool(options and end) or "--record-length" in options)
