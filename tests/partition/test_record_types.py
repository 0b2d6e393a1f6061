import json
import random
from decimal import Decimal
from pathlib import Path

import pytest

from bytesaw.jobs.partition import groups, spill
from tests.support import CASES, in_small_steps, run_job

FLAT = CASES / "flat"
ACH = (Path(__file__).parents[2] / "examples/ach.yaml").read_text()
PLAIN = (FLAT / "record-types.yaml").read_text()
ORDERS = {
    "A17": {"order": "A17", "customer": "Mara Holt", "lines": [{"sku": "007", "qty": 2}, {"sku": "031", "qty": 1}]},
    "B22": {"order": "B22", "customer": "Ivo Brandt", "lines": [{"sku": "104", "qty": 5}]},
}
CHECKED = """
type: {column: 1}
records:
  F: {omit: true}
  H: {opens: true, columns: [{name: order}, {name: who}]}
  D: {rows: lines, columns: [{name: sku}, {name: price, type: number}]}
  N: {rows: notes, columns: [{name: text}]}
  T:
    closes: order
    omit: true
    columns: [{name: lines, type: integer}, {name: total, type: number}]
    checks: [{column: lines, of: [D]}, {column: total, sum: price, of: [D]}]
  Z:
    closes: file
    columns: [{name: orders, type: integer}, {name: total, type: number}]
    checks: [{column: orders, of: [H]}, {column: total, sum: price, of: [D]}]
"""
A = 'H,A,Zoë\nD,1,0.10\nN,"two\nH,X,""lines"""\nD,2,0.20\nT,2,0.3\n'
B = "H,B,Ann\nD,3,5\nT,1,5.00\n"
TEXT = f"F,today\n{A}\n{B}Z,2,5.30\n"
CHECKED_ORDERS = {
    "A": {
        "order": "A",
        "who": "Zoë",
        "lines": [{"sku": "1", "price": Decimal("0.10")}, {"sku": "2", "price": Decimal("0.20")}],
        "notes": [{"text": 'two\nH,X,"lines"'}],
    },
    "B": {"order": "B", "who": "Ann", "lines": [{"sku": "3", "price": 5}], "notes": []},
}


@pytest.fixture(params=[(1, "0"), (30, "1"), (10_000, "0"), (10_000, "1")], ids=str)
def cut(request, partition, monkeypatch):
    range_size, pure = request.param
    monkeypatch.setenv("BYTESAW_PURE_PYTHON", pure)
    return lambda content, layout, *more: partition(
        content, "--range-size", range_size, *more, by="order", layout=layout
    )


def test_each_order_has_its_header_above_its_details(cut):
    ran = cut(FLAT / "record-types.txt", PLAIN)
    assert (ran.status, ran.orders, list(ran.files)) == (0, ORDERS, ["A17.json", "B22.json"])
    assert "Read: 7 record(s).\nIgnored: 2 record(s).\nWrote: 5 record(s).\n" in ran.out
    [line] = cut(FLAT / "record-types.txt", PLAIN, "--to", "jsonl").files["A17.jsonl"].splitlines()
    assert json.loads(line) == ORDERS["A17"]


@pytest.mark.parametrize("encoding", ["cp1252", "cp037"])
def test_records_may_have_a_length_and_no_line_ends(cut, encoding):
    text = "".join(line.ljust(20) for line in (FLAT / "record-types.txt").read_text().splitlines())
    content = text.replace("Mara", "Märä").encode(encoding)
    assert "`record_length`" in cut(content, PLAIN, "--encoding", encoding).err
    ran = cut(content, PLAIN + "record_length: 20", "--encoding", encoding)
    assert ran.orders == ORDERS | {"A17": ORDERS["A17"] | {"customer": "Märä Holt"}}
    ran = cut(text.replace("Mara", "Märä")[:50].encode(encoding), PLAIN + "record_length: 20", "--encoding", encoding)
    assert (ran.status, ran.files, "record 3: the file ends inside this record" in ran.err) == (1, {}, True)


@pytest.mark.parametrize(
    ("text", "place", "columns"),
    [
        ("HA\nDNUT\nDNUT\x1a", "{start: 1, length: 1}", ", start: 2, length: 5"),
        ("H,A\nD,NUT\nD,NUT\x1a", "{column: 1}", ""),
    ],
)
def test_a_ctrl_z_is_no_part_of_the_last_value(cut, text, place, columns):
    layout = (
        f"type: {place}\nrecords:\n  H: {{opens: true, columns: [{{name: order{columns}}}]}}\n"
        f"  D: {{rows: lines, columns: [{{name: sku{columns}}}]}}"
    )
    assert cut(text, layout).orders == {"A": {"order": "A", "lines": [{"sku": "NUT"}] * 2}}


def test_a_last_line_that_is_shorter_than_the_others_must_be_a_trailer(cut):
    text = "".join(line.ljust(20) + "\n" for line in (FLAT / "record-types.txt").read_text().splitlines())
    assert cut(text.rstrip(), PLAIN).orders == ORDERS
    for whole in (text, text.replace("TRL0002".ljust(20), "TRL0002")):
        ran = cut(whole[: whole.index("Ivo") + 3], PLAIN)
        assert (ran.status, ran.files, "may be cut off" in ran.err) == (1, {}, True)


def test_padding_may_end_inside_a_record(cut):
    text = "".join(line.ljust(20) for line in (FLAT / "record-types.txt").read_text().splitlines())
    assert cut(text + "9" * 25, PLAIN + 'record_length: 20\npadding: "9"').orders == ORDERS


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\nT", ",,\r\nT").rstrip()], ids=["clean", "saved"])
def test_a_delimited_file_whose_totals_agree_goes_through(cut, text):
    ran = cut(text, CHECKED)
    assert (ran.status, ran.err, ran.orders) == (0, "", CHECKED_ORDERS)


def test_a_space_after_every_separator_is_part_of_it(cut):
    assert cut(TEXT.replace(",", ", ").replace("H, X, ", "H,X,"), CHECKED).orders == CHECKED_ORDERS


def test_record_types_take_the_options_for_quotes_and_separators(cut):
    tail = "T,0,0\nZ,1,0\n"
    for text, options in [
        ('"H", "A", "x, ""y"\n' + tail, []),
        ('H,A,"x, \\"y"\n' + tail, ["--escape", "\\"]),
        ('H~|A~|x, "y\n' + tail.replace(",", "~|"), ["--delimiter", "~|", "--quote", "none"]),
    ]:
        assert cut(text, CHECKED, *options).orders == {"A": {"order": "A", "who": 'x, "y', "lines": [], "notes": []}}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("T,2,0.3", "T,3,0.3", "line 7: lines is not the count of the order's records of type D"),
        ("T,1,5.00", "T,1,5.01", "line 11: total is not the sum of price in the order's"),
        ("Z,2,5.30", "Z,2,5.31", "line 12: total is not the sum of price in the file's"),
        (B, "", "line 9: orders is not the count of the file's"),
        ("T,2,0.3\n", "", "line 2: the order that starts here has no closing record of type T"),
        ("T,1,5.00\nZ,2,5.30\n", "", "line 9: the order that starts here has no closing"),
        ("Z,2,5.30\n", "", "line 1: the file that starts here has no closing record of type Z"),
        ("H,B,Ann\n", "", "line 9: this record of type D is in no order"),
        ("D,3,5", "SECRET,3,5", "line 10: its type is none of F, H, D, N, T, Z"),
        ("D,3,5", "D,3,SECRET", "line 10: price is not a number"),
        ("D,3,5", "D,3,5,SECRET", "line 10: it has 4 field(s) where 3"),
        ("H,B,", "H, ,", "line 9: its key is blank"),
        ("H,B,", "H,A ,", "line 9: this order has the same key as the one at line 2"),
    ],
)
def test_damage_is_a_fault_that_names_the_line_and_leaves_no_piece(cut, old, new, message):
    ran = cut(TEXT.replace(old, new), CHECKED)
    assert (ran.status, ran.files, "SECRET" in ran.err) == (1, {}, False)
    assert message in ran.err


def test_fixed_width_records_that_were_joined_are_a_fault(cut):
    text = (FLAT / "record-types.txt").read_text().replace("0002\nDTL", "0002DTL")
    assert "line 2: it has 24 characters where 12" in cut(text, PLAIN).err


@pytest.mark.parametrize("bad", [A.replace("0.20", "x"), A.replace("H,A,Zoë", "H,A")], ids=["detail", "header"])
def test_an_order_with_a_bad_record_is_rejected_whole(cut, bad):
    ran = cut(TEXT.replace(A, bad), CHECKED, "--rejects", "bad.txt")
    assert (ran.status, ran.orders, ran.files["bad.txt"].decode()) == (0, {"B": CHECKED_ORDERS["B"]}, bad)
    assert "Wrote: 2 record(s).\nRejected: 4 record(s).\n" in ran.out
    assert "totals were not checked" in ran.err


@pytest.mark.parametrize(("range_size", "block"), [(300, 16), (5_000, 500), (10**6, 10**5)])
def test_orders_larger_than_a_range_or_than_memory_come_out_whole(monkeypatch, range_size, block):
    monkeypatch.setattr(groups, "IN_MEMORY", 200)
    monkeypatch.setattr(spill, "IN_MEMORY", 200)
    monkeypatch.setattr("bytesaw.jobs.partition.orders.scanner._BUCKET_BYTES", 2_000)
    generator = random.Random(1)
    prices = {f"K{n}": [generator.randrange(10**30) for _ in range(generator.choice([0, 2, 150]))] for n in range(9)}
    text = "".join(
        f"H;{key};w\n" + "".join(f"D;s;{p}.5\nN;{p}\n" for p in each) + f"T;{len(each)};{sum(each) + len(each) // 2}\n"
        for key, each in prices.items()
    )
    text += f"Z;9;{sum(sum(each) + len(each) // 2 for each in prices.values())}\n"
    with in_small_steps(block, checkpoints=True) as name:
        folder = Path(name)
        (folder / "in.txt").write_text(text)
        (folder / "l.yaml").write_text(CHECKED)
        options = ["--by", "order", "--layout", folder / "l.yaml", "--range-size", range_size]
        ran = run_job("partition", folder / "in.txt", folder / "out", *options)
        assert ran.status == 0, ran.err
        found = [json.loads(content, parse_float=str) for content in ran.files.values()]
    assert {each["order"]: [line["price"] for line in each["lines"]] for each in found} == {
        key: [f"{price}.5" for price in each] for key, each in prices.items()
    }
    assert {each["order"]: [int(note["text"]) for note in each["notes"]] for each in found} == prices


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("opens: true, ", "", "exactly one record needs `opens: true`"),
        ("of: [H]", "of: [Q]", "there is no record `Q`"),
        ("sum: price", "sum: sku", "no column `sku` of the type integer or number"),
        ("    closes: order\n", "", "needs `closes: order`"),
        ("rows: notes", "rows: who", "`who` is given twice"),
        ("type: {column: 1}", "", "`type` and `records` go together"),
    ],
)
def test_a_mistake_in_record_types_is_a_usage_error(partition, old, new, message):
    ran = partition(TEXT, by="order", layout=CHECKED.replace(old, new))
    assert (ran.status, message in ran.err) == (2, True)


def test_record_types_cannot_be_written_as_csv(partition):
    ran = partition(TEXT, "--to", "csv", by="order", layout=CHECKED)
    assert (ran.status, "--to json" in ran.err) == (2, True)


@pytest.mark.parametrize("range_size", [200, 10_000])
def test_an_ach_file_gives_a_piece_for_each_batch_if_its_controls_agree(partition, shared, range_size):
    def run(content, more=""):
        return partition(content, "--range-size", range_size, by="batch", layout=ACH + more)

    folder = shared / "corpus/moov-io+ach"
    content = (folder / "web-debit.ach").read_bytes()
    amounts = {key: [str(entry["amount"]) for entry in batch["entries"]] for key, batch in run(content).orders.items()}
    assert amounts == {"0000001": ["35.21", "23.00", "24.99", "10.00"], "0000002": ["175.00"], "0000003": ["150.00"]}
    assert "line 7: credits is not the sum of amount" in run(content.replace(b"0000003521", b"0000003522")).err
    assert len(run(folder / "ppd-debit-fixedLength.ach", "record_length: 94").orders) == 1
