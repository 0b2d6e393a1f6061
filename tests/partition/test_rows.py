import csv
import gzip
import io
import json
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bytesaw import limits
from bytesaw.jobs.partition import groups, scanner, spill
from tests.effort import scaled
from tests.support import CASES, in_small_steps, run_job

CLEAN = 'Order_ID,item,qty\nA,"café, large",01\nB,"say ""hi""",2\nA,cap,\n'
ORDERS = {
    "A": [{"Order_ID": "A", "item": "café, large", "qty": "01"}, {"Order_ID": "A", "item": "cap", "qty": ""}],
    "B": [{"Order_ID": "B", "item": 'say "hi"', "qty": "2"}],
}


def column(ran, name):
    return {key: [row[name] for row in rows] for key, rows in ran.orders.items()}


def resaved(delimiter=",", line_end="\n", quoting=csv.QUOTE_MINIMAL, change=lambda row: row):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end, quoting=quoting)
    writer.writerows(map(change, csv.reader(io.StringIO(CLEAN))))
    return text.getvalue()


VARIANTS = {
    "clean": CLEAN,
    "semicolon": resaved(";"),
    "tab": resaved("\t"),
    "pipe": resaved("|"),
    "sep line": "sep=^\r\n" + resaved("^", "\r\n"),
    "CR": resaved(line_end="\r"),
    "all quoted, with a BOM": "\ufeff" + resaved(quoting=csv.QUOTE_ALL),
    "no last line end": CLEAN[:-1],
    "titles": 'Orders, "week 3\nSorted by,Order_ID\n\n,,\n' + CLEAN,
    "Ctrl-Z with no line end": CLEAN.rstrip() + "\x1a\x1a",
    "empty rows": CLEAN.replace("\nB", '\n\n,,\n ,"",\n  \n,\nB') + "\n\n\x1a",
    "padded header": CLEAN.replace("Order_ID,item,qty", ' Order_ID , "item",qty\t'),
    "empty columns": resaved(change=lambda row: ["", *row, "", ""]),
    "two files joined": CLEAN.replace("\nB", "\n\ufeffOrder_ID,item,qty\nB"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("range_size", [1, 10_000])
def test_a_file_as_people_save_it_gives_the_clean_result(partition, variant, range_size):
    ran = partition(VARIANTS[variant], "--range-size", range_size, by="order_id")
    assert (ran.status, ran.err, ran.orders) == (0, "", ORDERS)
    assert sorted(path.name for path in ran.dest.iterdir()) == [".bytesaw", "A.json", "B.json"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp500", "mac-roman"])
def test_any_encoding_works_once_it_is_named(partition, encoding):
    unnamed = partition(CLEAN.encode(encoding))
    assert (unnamed.status, unnamed.files, "--encoding" in unnamed.err) == (1, {}, True)
    assert partition(CLEAN.encode(encoding), "--encoding", encoding).orders == ORDERS


@pytest.mark.parametrize("range_size", [1, 7, 10_000])
@pytest.mark.parametrize(
    ("case", "name", "expected"),
    [
        ("20.csv", "zip", {"007": ["02138"], "7": ["10001"], "7.0": ["00501"]}),
        ("21.csv", "note", {"A": ["x\nB,y\nC,z"], "D": ["w"]}),
        ("22.csv", "item", {"A": ['12" pipe'], "B": ["two\nlines"], "C": ["cap"]}),
        ("23.csv", "qty", {"A": ["1"]}),
        ("24.csv", "n", {"A": ["1", "3"], "B": ["2"]}),
    ],
)
def test_inputs_that_break_other_tools(partition, case, name, expected, range_size):
    assert column(partition(CASES / case, "--range-size", range_size), name) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('Order_ID,n\nA,"1\n1"\nB,2,3\n', "line 4: it has 3 field(s) where 2 are expected"),
        ("Order_ID,n\r\rB\r", "line 3: it has 1 field(s)"),
        ('Order_ID,n\nA,1\nB,"2\nC,3\n', "line 3: a quote opens a field"),
        ('Order_ID,n\nB,"2\nC,"3"\n', "line 2: a quote opens a field"),
        ("Title\nOrder_ID,n,n\nA,1,2\n", "line 2: the header has the column n more than once"),
        ("ORDER_ID,order_id\nA,B\n", "could be any of ORDER_ID, order_id"),
        ("OrderID,n\nA,1\n", "Did you mean `OrderID`?"),
        ("Order_ID,\n" + "A,\n" * 200 + "B,x\n", "line 202: field 2 has a value, but no name"),
        ("Order_ID\n" + "k" * 5000, "line 2: its key is longer than the limit"),
        (b"Order_ID,n\nA,1\nB,\xe9\n", "line 3, byte 17: this is not utf-8 text"),
        ("", "the file is empty"),
        (b"PK\x03\x04", "damaged or cut short"),
    ],
    ids=lambda value: str(value)[:25],
)
@pytest.mark.parametrize("range_size", [5, 10_000])
def test_a_bad_row_is_a_fault_that_names_the_line_and_leaves_no_piece(partition, content, message, range_size):
    ran = partition(content, "--range-size", range_size)
    assert (ran.status, ran.files, [event["detail-type"] for event in ran.events]) == (1, {}, ["file.failed.v2"])
    assert message in ran.err


@pytest.mark.parametrize(
    ("tail", "message"), [('B,"' + "x\n" * 9000, "line 3: a quote"), ("x" * 9000, "the limit")], ids=["quote", "line"]
)
def test_a_record_with_no_end_is_refused_at_the_limit(partition, monkeypatch, tail, message):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2000)
    assert message in partition("Order_ID,n\nA,1\n" + tail, "--range-size", 16).err


def test_on_request_bad_rows_go_to_a_rejects_file_and_the_rest_go_on(partition):
    ran = partition('Order_ID,n\nA,1\nB,2,3\nC,"4\nD,"5"\n\nE\n', "--rejects", "{source}.rejects", "--range-size", 4)
    assert (ran.status, column(ran, "n")) == (0, {"A": ["1"], "D": ["5"]})
    assert ran.files["in.csv.rejects"] == b'Order_ID,n\nB,2,3\nC,"4\nE\n'
    assert "Read: 6 record(s).\nIgnored: 1 record(s).\nWrote: 2 record(s).\nRejected: 3 record(s).\n" in ran.out


def test_a_header_alone_gives_no_pieces(partition):
    ran = partition("Order_ID,n\n")
    assert (ran.status, ran.files) == (0, {})


def test_an_index_column_with_no_name_is_kept(partition):
    assert partition(",Order_ID\n0,A\n").orders == {"A": [{"column_1": "0", "Order_ID": "A"}]}


def test_json_lines_and_csv(partition):
    lines = partition(CLEAN, "--to", "jsonl").files["A.jsonl"].splitlines()
    assert [json.loads(line) for line in lines] == ORDERS["A"]
    expected = 'Order_ID,item,qty\r\nA,"café, large",01\r\nA,cap,\r\n'
    assert partition(VARIANTS["semicolon"], "--to", "csv").files["A.csv"].decode() == expected


def test_csv_spectrum(partition, shared):
    folder = shared / "corpus/max-mapper+csv-spectrum"
    sources = sorted((folder / "csvs").glob("*.csv"))
    assert len(sources) >= 11
    for source in sources:
        expected = json.loads((folder / "json" / f"{source.stem}.json").read_bytes())
        ran = partition(source, by=next(iter(expected[0])))
        assert [row for rows in ran.orders.values() for row in rows] == expected, source.name


def cut(text, *options, block=65536, checkpoints=False, small=False):
    with (
        in_small_steps(block, checkpoints) as folder,
        mock.patch.object(groups, "IN_MEMORY", 10 if small else groups.IN_MEMORY),
        mock.patch.object(spill, "IN_MEMORY", 10 if small else spill.IN_MEMORY),
        mock.patch.object(scanner, "_BUCKET_LINES", 3 if small else 5000),
    ):
        Path(folder, "in.csv").write_bytes(text.encode())
        ran = run_job("partition", Path(folder, "in.csv"), Path(folder, "out"), "--by", "k", *options)
        return ran.status, ran.files, ran.manifest["findings"]["counts"]


values = st.text('ab,"\n\r é\\\t%\0', max_size=5)
division = st.tuples(st.integers(1, 40), st.integers(1, 10), st.booleans())


@settings(max_examples=scaled(150))
@given(st.lists(st.tuples(st.sampled_from("ABCDE"), values, values), max_size=12), division)
def test_values_and_order_agree_with_the_csv_module(rows, division):
    text = io.StringIO()
    csv.writer(text).writerows([("k", "x", "y"), *rows])
    expected = {}
    for row in csv.DictReader(io.StringIO(text.getvalue(), newline="")):
        expected.setdefault(row["k"] + ".json", []).append(row)
    range_size, block, checkpoints = division
    status, files, _ = cut(
        text.getvalue(), "--range-size", range_size, block=block, checkpoints=checkpoints, small=True
    )
    assert (status, {name: json.loads(content) for name, content in files.items()}) == (0, expected)


@settings(max_examples=scaled(200))
@given(st.text('aA,,""\n\n\r', max_size=40), division)
def test_damaged_text_gives_the_same_pieces_and_rejects_however_it_is_divided(text, division):
    range_size, block, checkpoints = division
    options = ["--rejects", "rejects", "--blank-key", "keep", "--skip-footer", 0]
    divided = cut("k,v\n" + text, *options, "--range-size", range_size, block=block, checkpoints=checkpoints)
    assert divided == cut("k,v\n" + text, *options)
    assert divided[0] == 0


@pytest.mark.parametrize("block", [30, 65536])
def test_a_bad_quotes_fault_gives_its_own_byte(block):
    text = "id,v\n" + "A,1\n" * 40 + 'B,"2"x\nC,3\n'
    with in_small_steps(block, checkpoints=False) as folder:
        Path(folder, "in.csv").write_text(text)
        ran = run_job("partition", Path(folder, "in.csv"), Path(folder, "out"), "--by", "id")
        assert [fault["byte"] for fault in ran.manifest["findings"]["faults"]] == [text.index('"')]
