"""What was not sent: held back, duplicate or rejected."""

import json

import pytest
from jsonschema import Draft202012Validator

from bytesaw import ids, limits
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
    [found] = store.all(path, search="0149")
    assert "SE01 says 9" in found["faults"][0]["faultMessage"]
    monkeypatch.setattr(limits, "PAGE_BUDGET", 60)
    assert store.cost(path, search="0149")[0] < 10 < len(list(store.pages(path, search="0149"))) * 3
    assert store.all(path, search="0149") == [found]


def test_faults_that_a_range_did_not_record_are_counted(fragment):
    ran = fragment(miscounted(130))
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
    [file] = fetch(f"{serve(ran.dest)}{execution(ran)}/rejected-rows").json["items"]
    conforms(Counted(ran.dest), "RejectedRows", [file])
    assert {reason["code"] for reason in file["reasons"]} == {"REJECTED_ROW", "REJECTED_KEY"}
    assert download(file["artifacts"][0]["url"]).body == b"order,note\nA2,sound\nA2,one,too many\n"
