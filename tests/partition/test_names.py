import json
import os
import re
import unicodedata

import pytest

from bytesaw.jobs.partition import scanner
from tests.support import CASES, run_job


@pytest.mark.parametrize("bucket_lines", [1, 5000])
def test_keys_that_differ_in_case_or_form_get_names_that_stay_distinct(partition, monkeypatch, bucket_lines):
    monkeypatch.setattr(scanner, "_BUCKET_LINES", bucket_lines)
    ran = partition(CASES / "25.csv")
    assert len({unicodedata.normalize("NFC", name).casefold() for name in ran.files}) == len(ran.orders) == 4
    assert {"ab.json", "é.json"} < ran.files.keys()


def test_keys_that_are_not_file_names_get_safe_visible_ones(partition):
    ran = partition(CASES / "26.csv", "--blank-key", "keep")
    assert len(ran.files) == len(ran.orders) == 7
    assert all(re.fullmatch(r"[\w%][\w%.~]{1,150}", name) and not name.startswith("CON.") for name in ran.files)
    assert {"P_1.json", "_empty.json"} < ran.files.keys()
    receipts = [json.loads(path.read_bytes()) for path in ran.dest.glob(".bytesaw/runs/*/receipts/*")]
    names = {piece["key"]: piece["name"] for receipt in receipts for piece in receipt["pieces"]}
    assert {key: json.loads(ran.files[name]) for key, name in names.items()} == ran.orders


def test_a_key_may_span_columns(partition):
    ran = partition("a,b\nA_B,C\nA,B_C\nX,Y\nX,Z\nX,Y\n", "--by", "b", by="a")
    assert [(d["key"], d["recordCount"], d["pieceIndex"], d["pieceCount"]) for d in ran.details("piece")] == [
        (["A_B", "C"], 1, 0, 4),
        (["A", "B_C"], 1, 1, 4),
        (["X", "Y"], 2, 2, 4),
        (["X", "Z"], 1, 3, 4),
    ]
    assert len(ran.files) == 4
    assert "X_Y.json" in ran.files


def test_a_key_cannot_take_the_rejects_files_name(partition):
    ran = partition("Order_ID,n\nbad,1\nB\n", "--rejects", "BAD.json")
    assert (ran.files["BAD.json"], len(ran.files)) == (b"Order_ID,n\nB\n", 2)


def test_a_piece_never_replaces_its_own_source(tmp_path):
    (tmp_path / "out").mkdir()
    source = tmp_path / "out/A.csv"
    source.write_text("k\nA\nB\n")
    ran = run_job("partition", source, tmp_path / "out", "--by", "k", "--to", "csv", "--overwrite")
    assert (ran.status, ran.files) == (1, {"A.csv": b"k\nA\nB\n"})


def test_two_days_of_one_file_name_lose_and_mix_nothing(tmp_path):
    def day(number, text, dest, *options):
        (tmp_path / "orders.csv").write_text("Order_ID,day\n" + text)
        os.utime(tmp_path / "orders.csv", (number, number))
        ran = run_job("partition", tmp_path / "orders.csv", tmp_path / dest, "--by", "Order_ID", *options)
        return ran.status, sorted((name[-6], json.loads(content)[0]["day"]) for name, content in ran.files.items())

    first = day(1, "A,1\nB,1\nC,1\n", "plain")
    assert day(2, "D,2\nA,2\n", "plain") == (1, first[1])
    assert day(2, "D,2\nA,2\n", "plain", "--overwrite") == (0, [("A", "2"), ("D", "2")])
    assert day(3, "E,3\n", "plain") == (0, [("A", "2"), ("D", "2"), ("E", "3")])

    day(1, "A,1\nB,1\n", "named", "--name", "{run}-{key}.json")
    assert day(2, "A,2\n", "named", "--name", "{run}-{key}.json") == (0, [("A", "1"), ("A", "2"), ("B", "1")])
