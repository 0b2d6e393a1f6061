"""Finding one piece, transaction or guide, and reading a piece as records."""

import pytest
from jsonschema import validate

from bytesaw.jobs.partition import scanner
from tests.api.support import Counted, fetch
from tests.support import bytesaw, interchange, inventory

RECORDS = ["HDR é one ", "LIN two   ", "LIN three ", "LIN four  "]
LINES = "".join(f"{record}\r\n" for record in RECORDS)


def run(folder, job, data, *options):
    """The store, and the run's path in the API."""
    (folder / "source.dat").write_bytes(data)
    places = [2, folder / "out"] if job == "split" else [folder / "out"]
    ran = bytesaw(job, folder / "source.dat", *places, "--workers", 1, *options)
    assert ran.status == 0, ran.err
    store = Counted(folder / "out")
    return store, "/executions/" + store.get("/executions")["items"][0]["executionId"]


@pytest.mark.parametrize("keys", [["A1"], ["a1", "A1", "Ünï", "a/b", *(f"K{n}" for n in range(40))]])
def test_every_piece_is_found_by_its_key_without_reading_every_bucket(tmp_path, monkeypatch, keys):
    monkeypatch.setattr(scanner, "_bucket_count", lambda *_: 23)
    rows = "".join(f"{key},{'x' * 50}\n" for key in keys) * (200 // len(keys))
    store, at = run(tmp_path, "partition", f"order,note\n{rows}".encode(), "--by", "order", "--range-size", "2KB")
    listed = store.all(f"{at}/pieces")
    assert len(listed) == len(keys)
    for key in keys:
        wanted = [piece for piece in listed if piece["key"].lower() == key.lower()]
        assert store.all(f"{at}/pieces", key=key, pageSize=1) == wanted
        assert len(store.sizes) < 12
    assert store.all(f"{at}/pieces", key="K") == []


def test_a_key_of_several_columns_is_joined_with_underscores(tmp_path):
    store, at = run(tmp_path, "partition", b"shop,order,n\nA,1,x\nA,2,y\n", "--by", "shop", "--by", "order")
    assert [piece["key"] for piece in store.all(f"{at}/pieces", key="a_2")] == [["A", "2"]]


def test_st02_is_searched_alone(tmp_path):
    store, _ = run(tmp_path, "fragment", interchange(inventory(1, "0006"), inventory(1, "0007"), control=7).encode())
    [found] = store.all("/transactions", transactionControlNumber="7")
    assert found["x12"]["metadata"]["transaction"]["controlNumber"] == "0007"
    assert len(store.all("/transactions", controlNumber="0007")) == 2


def test_a_guide_answers_to_its_nickname(tmp_path):
    guide = Counted(tmp_path).get("/guides/837p")
    assert (guide["id"], guide["nickname"]) == ("837-005010X222A1", "837P")


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("".join(RECORDS).encode("cp037"), "--encoding cp037 --record-length 10"),
        (b"".join(b"\0\x0e\0\0" + each.encode("cp037") for each in RECORDS), "--encoding cp037 --record-length rdw"),
        (LINES.replace("\r\n", "\x85").encode("cp037"), "--encoding cp037"),
        (LINES.replace("\n", "").encode(), ""),
        (f"\ufeff{LINES}".encode("utf-16-be"), "--encoding utf-16"),
        (f"\ufeff{LINES}".encode("utf-16-le"), "--encoding utf-16"),
        (f"\ufeffAUD\r\n{LINES}".encode("utf-16-be"), "--encoding utf-16 --omit AUD"),
    ],
    ids=["fixed", "rdw", "nel", "cr", "big-endian", "little-endian", "mark-left-out"],
)
def test_the_pieces_of_a_split_read_as_their_records(tmp_path, data, options):
    store, at = run(tmp_path, "split", data, *options.split())
    found = [record for index in (0, 1) for record in store.all(f"{at}/pieces/{index}/records", pageSize=1)]
    assert [(record["number"], record["text"]) for record in found] == list(zip([1, 2, 1, 2], RECORDS, strict=True))


def test_a_long_record_is_cut_and_a_foreign_token_is_refused(tmp_path, serve):
    store, at = run(tmp_path, "split", b"x" * 5_007 + b"\n")
    [record] = store.all(f"{at}/pieces/0/records")
    assert (record["text"], record["omittedCharacters"]) == ("x" * 5_000, 7)
    components = store.get("/openapi.json")["components"]
    validate(record, components["schemas"]["Record"])
    assert fetch(f"{serve(tmp_path / 'out')}{at}/pieces/0/records?pageToken=r.9999.2").status == 400
    assert store.all(f"{at}/pieces", key="x") == []
