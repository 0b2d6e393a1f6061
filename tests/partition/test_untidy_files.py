"""Delimited files as ERPs and spreadsheets write them give the clean result, or a fault with the line and a remedy."""

import json
from functools import partial

import pytest

from bytesaw.jobs.partition import rejects, scanner
from tests.support import CASES, bytesaw

FLAT = CASES / "flat"


@pytest.fixture(params=[(size, pure) for size in (1, 30, 10_000) for pure in "01"], ids=str)
def run(request, partition, monkeypatch):
    size, pure = request.param
    monkeypatch.setenv("BYTESAW_PURE_PYTHON", pure)
    monkeypatch.setattr(scanner, "_BUCKET_LINES", 2)
    return lambda content, *options, **more: partition(content, "--range-size", size, *options, **more)


def values(ran):
    assert ran.status == 0, ran.err
    return {key: [" ".join(row.values()) for row in rows] for key, rows in ran.orders.items()}


def assert_fault(ran, line, *words):
    assert (ran.status, ran.files) == (1, {})
    [first, *_] = (fault["message"] for fault in ran.manifest["findings"]["faults"])
    assert first.startswith(f"line {line}:")
    assert [word for word in words if word not in first] == []


LAMP_AND_STOOL = {"A1": ["A1 lamp 1"], "B2": ["B2 stool 2"]}
CLEAN_RESULTS = [
    ("footer.csv", ["--skip-footer", 1], {"A1": ["D A1 1"], "B2": ["D B2 2"]}),
    (
        "excel-total.csv",
        ["--encoding", "cp1252", "--skip-footer", 1],
        {"D44": ["D44 Café 1.000 1.250,50"], "E55": ["E55 104 2 3,00"]},
    ),
    (
        "key-on-first-row.csv",
        ["--blank-key", "carry"],
        {"A17": ["H A17  ", "D A17 007 2", "D A17 031 1"], "B22": ["H B22  ", "D B22 104 5"]},
    ),
    (
        "key-on-first-row.csv",
        ["--blank-key", "keep"],
        {"A17": ["H A17  "], "B22": ["H B22  "], "": ["D  007 2", "D  031 1", "D  104 5"]},
    ),
    ("key-spaces.csv", ["--blank-key", "keep"], {"A17": ["A17 1", "A17  2"], "": [" 3"]}),
    ("comma-space.csv", [], {"A1": ["lamp A1 1"], "B2": ["stool B2 2"]}),
    ("header-trailing-comma.csv", [], LAMP_AND_STOOL),
    (
        "bare-quotes.tsv",
        ["--quote", "none"],
        {"A1": ['A1 "Big Oak table 1'], "B2": ["B2 stool 2"], "C3": ['C3 shelf 36" 3'], "D4": ["D4 lamp 4"]},
    ),
    (
        "bare-quotes.tsv",
        ["--quote", '"'],
        {"A1": ["A1 Big Oak table\t1\nB2\tstool\t2\nC3\tshelf 36 3"], "D4": ["D4 lamp 4"]},
    ),
    ("backslash.csv", ["--escape", "\\"], {"A1": ['A1 shelf 36" wide \\N'], "B2": ["B2 stool ok"]}),
    ("long-separator.txt", ["--delimiter", "~|~"], LAMP_AND_STOOL),
]


@pytest.mark.parametrize(("name", "options", "expected"), CLEAN_RESULTS)
def test_a_case_gives_the_clean_result(run, name, options, expected):
    assert values(run(FLAT / name, *options)) == expected


@pytest.mark.parametrize(
    ("name", "options", "line", "remedy"),
    [
        ("rows-above-header.csv", [], 1, "Move the header"),
        ("second-header.csv", [], 3, "same order"),
        ("second-header.csv", ["--rejects", "bad"], 3, "same order"),
        ("footer.csv", [], 5, "--skip-footer 1"),
        ("excel-total.csv", ["--encoding", "cp1252"], 5, "--skip-footer 1"),
        ("key-on-first-row.csv", [], 3, "--blank-key carry"),
        ("key-on-first-row.csv", ["--rejects", "bad"], 3, "--blank-key keep"),
        ("bare-quotes.tsv", [], 2, "--quote none"),
        ("backslash.csv", [], 2, "--escape '\\'"),
        ("long-separator.txt", [], 1, "--delimiter"),
    ],
)
def test_a_case_is_a_fault_that_names_the_remedy_and_no_cell(run, name, options, line, remedy):
    ran = run(FLAT / name, *options)
    assert_fault(ran, line, remedy)
    assert [word for word in ("lamp", "REPORT", "Oak", "shelf", "1.253", "9.50") if word in ran.err] == []


def test_a_record_that_holds_the_keys_name_is_not_the_header(run):
    assert values(run(FLAT / "unnamed-first-column.csv", by="Customer")) == {
        "C1": ["0 C1 Vendor 10", "3 C1 Vendor 40"],
        "C2": ["1 C2 Partner 20", "4 C2 Partner 50"],
        "C3": ["2 C3 Customer 30"],
    }


def test_a_last_row_may_be_declared_data(run):
    assert values(run(FLAT / "excel-total.csv", "--encoding", "cp1252", "--skip-footer", 0)).keys() == {
        "D44",
        "E55",
        "Total",
    }


TABLE = "Order_ID,Item,Qty\nA1,lamp,1\nB2,stool,2\nC3,rug,4\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Grand Total:,,7",
        "Summe,,",
        "Yhteensä,,7",
        ",Total,7",
        ",,7",
        "3 rows,,",
        "Record count,3,",
        "T,3,",
        "(3 rows affected)",
        "*** END OF FILE ***",
        "Subtotal,,7\n\nTotal,,7",
        "Total,,7\nPrinted on Monday,,",
    ],
)
@pytest.mark.parametrize("options", [(), ("--blank-key", "carry"), ("--rejects", "bad")])
def test_a_footer_is_a_fault_whose_remedy_gives_the_clean_result(partition, footer, options):
    count, content = len(footer.replace("\n\n", "\n").splitlines()), f"{TABLE}{footer}\n\n"
    assert_fault(partition(content, *options), 5, f"--skip-footer {count}")
    ran = partition(content, "--skip-footer", count, *options)
    assert ran.orders == partition(TABLE).orders
    assert f"Ignored: {footer.count(chr(10)) + 2} record" in ran.out


def test_the_total_of_a_long_table_is_found_in_any_word(partition):
    assert_fault(partition("Order_ID,Qty\n" + "A1,2\n" * 500 + "Yhteensä,1000\n"), 502, "--skip-footer 1")


@pytest.mark.parametrize(
    "row", ["MISC,lamp,5", "MISC,,5", "D4,Total,7", "D4,,7", "D4,,", "Total Wine,rug,3", 'D4,"a\nTotal,",7', "4,rug,3"]
)
def test_an_unusual_row_is_data_at_either_end(partition, row):
    for content in (TABLE + row, TABLE.replace("\n", f"\n{row}\n", 1)):
        assert len(values(partition(content))) == 4


def test_a_footer_cannot_be_longer_than_the_table(partition):
    assert_fault(partition(TABLE, "--skip-footer", 4), 2, "only 3 row(s)")


@pytest.mark.parametrize("units", [",,pcs", "-,-,[kg]", "text,text,(each)", "--------,----,---"])
def test_a_row_of_units_is_a_bad_row(run, units):
    content = TABLE.replace("\n", f"\n{units}\n", 1)
    assert_fault(run(content, "--blank-key", "keep"), 2, "units", "--rejects")
    ran = run(content, "--rejects", "bad")
    assert (values(ran).keys(), ran.files["bad"].decode()) == ({"A1", "B2", "C3"}, f"Order_ID,Item,Qty\n{units}\n")


@pytest.mark.parametrize(
    "header", ["Qty,Order_ID,Item", "QTY,ITEM,ORDER_ID", "Order_ID,Item,Cost", "New,Order_ID,Item,Qty"]
)
def test_a_second_header_is_found_wherever_its_key_is(run, header):
    assert_fault(run(f"{TABLE}{header}\n5,D4,desk\n6,E5,bed\n", "--rejects", "bad"), 5, "second header")


@pytest.mark.parametrize(
    "content",
    [
        "Order_ID,Item,Qty\nA1,lamp,1,\nB2,stool,2,\n",
        "Order_ID,Item,Qty,,\nA1,lamp,1,\nB2,stool,2\nOrder_ID,Item,Qty\n",
        'Order_ID,Item,Qty\nA1, "lamp",1\nB2,stool,2\n',
        "Order_ID, Item, Qty\nA1, lamp, 1\nB2, stool, 2\n",
        "Sorted by,,Order_ID\nOrder_ID,Item,Qty\nA1,lamp,1\nB2,stool,2\n",
        "Orders,ACME,2026-03-01\nOrder_ID,Item,Qty\nA1,lamp,1\nB2,stool,2\n",
    ],
)
def test_trailing_separators_padding_and_wide_titles_change_nothing(run, content):
    assert values(run(content)) == LAMP_AND_STOOL


def test_a_separator_that_is_named_leaves_the_space_after_it(run):
    assert values(run("Order_ID, Item\nA1, lamp\n", "--delimiter", ",")) == {"A1": ["A1  lamp"]}


def test_one_row_with_a_field_too_many_is_not_taken_for_a_trailing_separator(run):
    assert_fault(run(TABLE + "D4,desk, oak,\nE5,bed,1\n"), 5, "4 field(s) where 3")


def test_a_line_break_in_a_quoted_field_of_a_tab_file_is_no_fault(run):
    assert values(run('Order_ID\tNote\tQty\nA1\t"two\nlines"\t1\n')) == {"A1": ["A1 two\nlines 1"]}


def test_spaces_do_not_count_around_any_part_of_a_key_or_a_lifted_value(run):
    layout = "columns: [{name: b, lift: true}, {name: n}]"
    ran = run("a,b,n\nX,Y,1\nX ,Y,2\nX, Y,3\n X,Y ,4\n", "--by", "b", by="a", layout=layout)
    assert json.loads(ran.files.pop("X_Y.json")) == {"b": "Y", "rows": [{"n": n} for n in "1234"]}
    assert len(ran.files) == 1


def test_the_blank_start_of_a_key_is_carried_down(run):
    ran = run("a,b,n\nX,Y,1\n,Z,2\n\n,,3\nW,,4\n", "--by", "b", "--blank-key", "carry", by="a")
    assert list(map(len, values(ran).values())).count(2) == 1
    assert ran.files.keys() == {"X_Y.json", "X_Z.json", "W_.json"}


def test_there_must_be_a_key_to_carry(run):
    assert_fault(run("Order_ID,n\n,1\nA,2\n", "--blank-key", "carry"), 2, "no row above")


def test_a_key_with_a_bad_row_is_rejected_whole(run):
    source = FLAT / "one-bad-row.csv"
    ran = run(source, "--rejects", "bad.csv", by="orderId", layout=(FLAT / "order.yaml").read_text())
    assert (ran.status, ran.files) == (0, {"bad.csv": source.read_bytes()})
    assert "Wrote: 0 record(s).\nRejected: 2 record(s).\n" in ran.out


@pytest.mark.parametrize("bad", ["x,y,A1,1", "A1,1", 'x,A1,"1'])
def test_a_row_that_is_out_of_shape_still_rejects_its_key(run, bad):
    ran = run(f'Item,Order_ID,n\nlamp,"A1",1\nrug,B2,2\n{bad}\ncap,A1 ,3\n', "--rejects", "bad")
    assert values(ran) == {"B2": ["rug B2 2"]}
    assert ran.files["bad"].decode() == f'Item,Order_ID,n\nlamp,"A1",1\n{bad}\ncap,A1 ,3\n'


def test_carried_rows_are_rejected_with_their_key(run):
    ran = run("Order_ID,n\nA,1\n,2,2\nB,3\n,4\nC,5,5\n,6\n", "--blank-key", "carry", "--rejects", "bad")
    assert (values(ran), ran.files["bad"]) == ({"B": ["B 3", "B 4"]}, b"Order_ID,n\nA,1\n,2,2\nC,5,5\n,6\n")


def test_too_many_rejected_keys_are_a_fault(partition, monkeypatch):
    monkeypatch.setattr(rejects, "MOST_KEYS", 1)
    ran = partition("Order_ID,n\nA\nB\nC,1\n", "--rejects", "bad")
    assert (ran.status, ran.files, "more than 1 keys" in ran.err) == (1, {}, True)


def test_formulas_are_written_as_text_unless_verbatim(run):
    csv = partial(run, FLAT / "formulas.csv", "--to", "csv")
    source = (FLAT / "formulas.csv").read_bytes().replace(b"\n", b"\r\n")
    ran, kept = csv(), csv("--verbatim")
    assert ran.files == {"A1.csv": source.replace(b",=", b",'=").replace(b",@S", b",'@S")}
    assert (list(ran.warnings.values()), kept.files, kept.warnings) == ([2], {"A1.csv": source}, {})


def test_the_options_are_keys_of_a_route(tmp_path):
    (tmp_path / "in.txt").write_text("k::v\n'A'::=1\n::it^'s\nend::\n")
    keys = """delimiter: '::', quote: "'", escape: ^, skip_footer: 1, blank_key: carry, verbatim: true"""
    (tmp_path / "c.yaml").write_text(f"routes: [{{match: '*', job: partition, by: k, to: csv, {keys}}}]")
    ran = bytesaw("run", tmp_path / "in.txt", tmp_path / "out", "--config", tmp_path / "c.yaml")
    assert ran.status == 0, ran.err
    assert [path.read_bytes() for path in tmp_path.glob("out/**/A.csv")] == [b"k,v\r\nA,=1\r\nA,it's\r\n"]


@pytest.mark.parametrize("encoding", ["latin-1", "cp037"])
def test_records_with_no_line_ends_are_skipped_carried_and_rejected_like_lines(run, encoding):
    layout = "{record_length: 3, skip_lines: 1, columns: [{name: k, length: 2}, {name: n, length: 1, type: integer}]}"
    options = ["--encoding", encoding, "--blank-key", "carry", "--rejects", "bad"]
    ran = run("HDRAé1  2B23  x".encode(encoding), *options, by="k", layout=layout)
    assert (ran.orders, ran.files["bad"]) == ({"Aé": [{"k": "Aé", "n": 1}, {"k": "Aé", "n": 2}]}, b"B23  x")


def test_a_footer_with_no_line_end_is_skipped(run):
    layout = "{record_length: 2, columns: [{name: k, length: 2}]}"
    assert run("A1B2TT\n", "--skip-footer", 1, by="k", layout=layout).orders.keys() == {"A1", "B2"}


@pytest.mark.parametrize(
    ("label", "status"), [("A17 Total", 1), ("Total A17", 1), ("Subtotal", 1), ("Total Wine", 0), ("A17", 0)]
)
def test_a_subtotal_in_the_middle_is_no_order(job, label, status):
    text = f"Order_ID,Qty\nA17,1\nA17,2\n{label},3\nB22,4\nB23,4\n"
    ran = job("partition", text, "--by", "Order_ID")
    assert (ran.status, "subtotal" in ran.err, bool(ran.files)) == (status, bool(status), not status)
    assert job("partition", text, "--by", "Order_ID", "--skip-footer", 0).status == 0
