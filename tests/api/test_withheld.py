"""What was not sent: held back, duplicate or rejected."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from bytesaw import ids, limits
from bytesaw.jobs.partition import rejected_rows
from tests.api.support import Counted, download, fetch
from tests.support import interchange, inventory, run_job, transaction


def members(count, control="0001"):
    """An 834 in which every second member has lost its INS."""
    body = ["BGN*00*1*20240101*1200****2", "N1*P5*A*FI*1", "N1*IN*B*FI*2"]
    for n in range(count):
        for opener, name in ((["INS*Y*18*021*28*A"], f"KEPT{n}"), ([], f"LOST{n}")):
            body += [*opener, f"REF*0F*{name}", f"NM1*IL*1*{name}*A", "DMG*D8*19800101*F", "HD*021**HLT"]
    return interchange(transaction("834", body, control), release="005010X220A1")


def execution(ran):
    return f"/executions/{ran.outcome['detail']['fileExecutionId']}"


def conforms(store, name, items):
    components = store.get("/openapi.json")["components"]
    schema = {"type": "array", "items": {"$ref": f"#/components/schemas/{name}"}, "components": components}
    Draft202012Validator(schema).validate(items)


def miscounted(count):
    return interchange(*(inventory(1, f"{n:04}") for n in range(count)), inventory(1, "GOOD")).replace(
        "SE*6*0", "SE*9*0"
    )


def test_what_is_held_back_is_listed_and_found_past_the_first_hundred(fragment, monkeypatch):
    ran = fragment(miscounted(150), "--range-size", 1000)
    store, path = Counted(ran.dest), f"{execution(ran)}/withheld"
    rows = store.all(path, pageSize=7)
    assert [(row["kind"], row["controlNumber"]) for row in rows] == [("heldBack", f"{n:04}") for n in range(150)]
    conforms(store, "Withheld", rows)
    assert [row["controlNumber"] for row in store.all(path, search="119")] == ["0119"]
    [found] = store.all(path, search="0149")
    assert "SE01 says 9" in found["faults"][0]["faultMessage"]
    monkeypatch.setattr(limits, "PAGE_BUDGET", 60)
    assert store.cost(path, search="0149")[0] < 10 < len(list(store.pages(path, search="0149"))) * 3
    assert store.all(path, search="0149") == [found]


def without(segment, text):
    return re.sub(rf"\b{segment}\*[^~]*~\s*", "", text)


def with_odd_segments(count):
    odd = ["BIA*00*SI*R1*20240101", "ZZZ*1", "LIN*1*SK*A", "CTT*1"]
    return interchange(*(transaction("846", odd, f"{n:04}") for n in range(count)))


def sound(count):
    return interchange(*(inventory(1, f"{n:04}") for n in range(count)))


@pytest.mark.parametrize("options", [(), ("--range-size", 1000), ("--to", "jsonl")])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (miscounted(130), "transaction {}: SE01 says 9"),
        (with_odd_segments(130), "transaction {}: "),
        (without("SE", sound(130)), "transaction {}: "),
        (without("G[SE]", sound(130)).replace("IEA*1", "IEA*0"), "ST comes with no GS"),
        (sound(130).replace("GE*130", "GE*7"), "GE01 says 7"),
        (without("IEA", sound(130)), "with no IEA"),
    ],
    ids=["count", "strict", "no SE", "no GS", "group", "no IEA"],
)
def test_every_held_transaction_has_one_row_with_its_own_reason(fragment, text, reason, options):
    ran = fragment(text, "--strict", *options)
    store = Counted(ran.dest)
    rows = store.all(f"{execution(ran)}/withheld")
    assert [(row["kind"], row["set"], row["controlNumber"]) for row in rows] == [
        ("heldBack", "846", f"{n:04}") for n in range(130)
    ]
    assert all(len(row["faults"]) == 1 for row in rows)
    assert all(reason.format(row["controlNumber"]) in row["faults"][0]["faultMessage"] for row in rows)
    assert store.get(f"{execution(ran)}/location", byte=rows[120]["byte"])["controlNumber"] == "0120"
    conforms(store, "Withheld", rows)


def test_a_transaction_has_its_reason_from_an_earlier_range(fragment):
    long = inventory(40, "0002")
    long[long.index("QTY*33*3")] = "ZZZ*1"
    ran = fragment(interchange(inventory(1), long), "--strict", "--batch-size", 3, "--range-size", 100)
    [row] = Counted(ran.dest).all(f"{execution(ran)}/withheld")
    assert row["controlNumber"] == "0002" and "ZZZ" in row["faults"][0]["faultMessage"]


@pytest.mark.parametrize("to", ["json", "jsonl"])
@pytest.mark.parametrize("text", [without("G[SE]", sound(2100)), miscounted(2100)], ids=["no GS", "count"])
def test_broken_transactions_do_not_pile_up_in_one_receipt(fragment, text, to):
    ran = fragment(text, "--to", to)
    receipts = [json.loads(path.read_bytes()) for path in ran.dest.glob(".bytesaw/runs/*/receipts/*")]
    assert 0 < max(len(receipt["findings"]["broken"]) for receipt in receipts) <= 1000


def test_a_range_of_json_lines_has_only_so_many_reasons(fragment, monkeypatch):
    monkeypatch.setattr(limits, "LINES_TRANSACTIONS", 20)
    ran = fragment(with_odd_segments(70), "--to", "jsonl", "--strict")
    receipts = [json.loads(path.read_bytes()) for path in sorted(ran.dest.glob(".bytesaw/runs/*/receipts/*"))]
    assert [len(receipt["findings"]["reasons"]) for receipt in receipts] == [20, 20, 20, 10]


def test_other_faults_past_the_first_hundred_are_counted(fragment):
    ran = fragment(sound(1).replace("GE*", "SE*1*1~" * 130 + "GE*"))
    rows = Counted(ran.dest).all(f"{execution(ran)}/withheld")
    assert sum(row.get("unlistedFaultCount", 1) for row in rows) == 130


def test_duplicates_name_their_original_and_a_held_transaction_its_reason(tmp_path):
    def run(name, *transactions):
        (tmp_path / name).write_text(interchange(*transactions).replace("*T*", "*P*"))
        return run_job("fragment", tmp_path / name, tmp_path / "out", "--strict", "--ack")

    sound = [inventory(1, f"{n:04}") for n in range(105)]
    odd = transaction("846", ["BIA*00*SI*R1*20240101", "ZZZ*1", "LIN*1*SK*A", "CTT*1"], "ODD1")
    first, again = run("first.edi", *sound), run("again.edi", *sound, odd, inventory(1, "NEW1"))
    store, path = Counted(again.dest), f"{execution(again)}/withheld"
    assert store.all(f"{execution(first)}/withheld") == []
    duplicates = store.all(path, kind="duplicate")
    assert [row["transactionNumber"] for row in duplicates] == list(range(1, 106))
    assert {row["duplicateOf"] for row in duplicates} == {first.outcome["detail"]["fileExecutionId"]}
    [held] = store.all(path, kind="heldBack")
    assert (held["set"], held["controlNumber"]) == ("846", "ODD1") and "ZZZ" in held["faults"][0]["faultMessage"]
    text = (tmp_path / "again.edi").read_text()
    places = [store.get(f"{execution(again)}/location", byte=text.index(each)) for each in ("*0003~", "ZZZ", "NEW1")]
    assert [(place["kind"], "transactionId" in place) for place in places] == [
        ("duplicate", False),
        ("heldBack", False),
        ("sent", True),
    ]


@pytest.mark.parametrize("range_size", [100, 100_000])
def test_every_byte_of_a_transaction_leads_to_it(fragment, range_size):
    text = interchange(inventory(1, "0001"), inventory(20, "0002"), inventory(2, "0003"))
    ran = fragment(text, "--batch-size", 3, "--range-size", range_size, "--ack")
    store, path = Counted(ran.dest), f"{execution(ran)}/location"
    for detail in ran.details("transaction"):
        control = detail["x12"]["metadata"]["transaction"]["controlNumber"]
        start, end = text.index(f"ST*846*{control}"), text.rindex(f"*{control}~") + 5
        for byte in (*range(start, end, 23), end):
            assert store.get(path, byte=byte)["transactionId"] == detail["transactionId"]
    assert store.get(path, byte=0) == {"byte": 0}


@pytest.mark.parametrize("to", ["json", "jsonl"])
def test_rejected_items_are_listed_with_reasons_and_guarded_as_pieces_are(fragment, serve, to):
    ran = fragment(members(120), "--batch-size", 50, "--range-size", 4000, "--to", to)
    files = sorted(ran.dest.rglob("rejected-*.jsonl"))
    written = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    store, path, api = Counted(ran.dest), f"{execution(ran)}/rejected-items", serve(ran.dest)
    items = store.all(path, pageSize=17)
    assert len(written) >= 120 and [{name: item[name] for name in written[0]} for item in items] == written
    conforms(store, "RejectedItem", items)
    assert store.all(path, search="party_again") and not store.all(path, search="no such reason")
    assert not store.all(path, transactionId=ids.transaction_id("0" * 20, 0, 0))
    document = f"{api}{execution(ran)}/rejects/{items[0]['rejectsId']}/output"
    assert download(document).body == files[0].read_bytes()
    assert fetch(document, key=None).status == fetch(api + path, key=None).status == 401
    at = items[0]["rejectsId"].replace("-", ".")
    assert fetch(f"{api}{path}?pageToken=r.{at}.5").status == 400
    assert [fetch(f"{api}{execution(ran)}/rejects/{name}/output").status for name in ("x", "0-99")] == [400, 404]
    files[0].write_bytes(files[0].read_bytes().replace(b"LOST", b"ELSE"))
    assert fetch(document).status == fetch(api + path).status == 410


def test_rejected_rows_are_served_with_their_reasons(tmp_path, serve):
    (tmp_path / "in.csv").write_text("order,note\nA1,sound\nA2,sound\nA2,one,too many\n")
    ran = run_job("partition", tmp_path / "in.csv", tmp_path / "out", "--by", "order", "--rejects", "bad.csv")
    [file] = fetch(f"{serve(ran.dest)}{execution(ran)}/rejects").json["items"]
    conforms(Counted(ran.dest), "RejectedRows", [file])
    assert {reason["code"] for reason in file["reasons"]} == {"REJECTED_ROW", "REJECTED_KEY"}
    assert download(file["artifacts"][0]["url"]).body == b"order,note\nA2,sound\nA2,one,too many\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("range_size", [200, 100_000])
def test_each_rejected_row_has_its_line_and_its_reason(tmp_path, monkeypatch, ending, range_size):
    monkeypatch.setattr(rejected_rows, "PAGE_ROWS", 40)
    orders = [f'K{n},"PRIVATE{ending}note"{ending}S{n},PRIVATE{ending}K{n},PRIVATE,more{ending}' for n in range(120)]
    (tmp_path / "in.csv").write_bytes(source := "".join([f"order,note{ending}", *orders]).encode())
    options = "--by", "order", "--rejects", "bad.csv", "--range-size", range_size
    ran = run_job("partition", tmp_path / "in.csv", tmp_path / "out", *options)
    store, path = Counted(ran.dest), f"{execution(ran)}/rejected-rows"
    rows = store.all(path, pageSize=17)
    assert [(row["line"], row["key"], row["code"]) for row in rows] == [
        (4 * n + line, f"K{n}", code) for n in range(120) for line, code in ((2, "REJECTED_KEY"), (5, "REJECTED_ROW"))
    ]
    assert all(source.startswith(row["key"].encode() + b",", row["byte"]) for row in rows)
    assert [row["message"] for row in store.all(path, search="k119")] == [
        "it is sound, but another row of its key is bad",
        "it has 3 field(s) where 2 are expected",
    ]
    assert store.all(path, search="line 481") == rows[-1:]
    conforms(store, "RejectedRow", rows)
    assert not any(b"PRIVATE" in file.read_bytes() for file in ran.dest.glob(".bytesaw/runs/*/job/*/*"))
    monkeypatch.setattr(limits, "PAGE_BUDGET", 40)
    assert store.cost(path, search="no such key")[0] <= 5


def test_a_key_that_may_be_another_columns_value_is_not_listed(tmp_path):
    (tmp_path / "in.csv").write_text("note,order,n\na,A1,1\na,A2,1\na,A3,1\nDoe,PRIVATE,A2,1\na,A4,1\n")
    ran = run_job("partition", tmp_path / "in.csv", tmp_path / "out", "--by", "order", "--rejects", "bad.csv")
    rows = Counted(ran.dest).all(f"{execution(ran)}/rejected-rows")
    assert [(row["line"], row["key"]) for row in rows] == [(3, "A2"), (5, None)]


ORDERS = """
version: 1
type: {column: 1}
records:
  H: {opens: true, columns: [{name: order}]}
  D: {rows: lines, columns: [{name: quantity, type: integer}]}
"""


@pytest.mark.parametrize("range_size", [8, 100_000])
def test_each_record_of_a_rejected_order_has_its_line_and_its_reason(tmp_path, range_size):
    (tmp_path / "layout.yaml").write_text(ORDERS)
    (tmp_path / "in.csv").write_text("H,A1\nD,1\nH,A2\nD,2\n\nD,x\nH,A3\nD,3\n")
    options = "--layout", tmp_path / "layout.yaml", "--by", "order", "--rejects", "bad.csv", "--range-size", range_size
    ran = run_job("partition", tmp_path / "in.csv", tmp_path / "out", *options)
    assert ran.status == 0, ran.err
    rows = Counted(ran.dest).all(f"{execution(ran)}/rejected-rows")
    assert [(row["line"], row["byte"], row["key"], row["code"]) for row in rows] == [
        (3, 9, "A2", "REJECTED_KEY"),
        (4, 14, "A2", "REJECTED_KEY"),
        (6, 19, "A2", "REJECTED_ROW"),
    ]
    assert "quantity" in rows[2]["message"] and (ran.dest / "bad.csv").read_text() == "H,A2\nD,2\n\nD,x\n"
