"""`--to jsonl`: a line for each item and for each transaction, in pieces that fill up across transactions."""

import json
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import strategies as st

from bytesaw import limits, samples
from tests.fragment.schemas import check_lines
from tests.fragment.test_properties import GUIDE, loops, sources
from tests.fuzz.support import fuzz
from tests.support import CASES, bytesaw, in_small_steps, interchange, inventory, run_job, transaction


def lines(ran, kind):
    pieces = sorted((name[-12:], data) for name, data in ran.files.items() if f"/{kind}-" in name)
    found = [json.loads(line, parse_float=Decimal) for _, data in pieces for line in data.splitlines()]
    return sorted(found, key=lambda line: line["transaction"]["number"])


def names(ran):
    return [name.partition("/")[2] for name in ran.files]


def test_an_items_line_stands_alone_and_has_one_shape_at_any_depth(fragment):
    ran = fragment(b"".join(samples.claims(20_000)), "--to", "jsonl")
    assert names(ran) == ["837-005010X222A1/items-000000.jsonl", "837-005010X222A1/transactions-000000.jsonl"]
    items, [whole] = lines(ran, "items"), lines(ran, "transactions")
    assert {tuple(line) for line in items} == {("transaction", "index", "hash", "opens", "ancestors", "item")}
    assert {len(line["ancestors"]) for line in items} == {2, 3}
    assert [line["index"] for line in items] == list(range(whole["itemCount"]))
    assert len({line["hash"] for line in items}) == len(items)
    assert all("claim_information_CLM" in line["item"] and "CLM" not in str(line["ancestors"]) for line in items)
    assert items[0]["transaction"] == whole["transaction"]
    assert (whole["transaction"]["set"], "heading" in whole) == ("837", True)
    assert [(e["detail-type"], e["detail"].get("recordCount")) for e in ran.events] == [
        *(("piece.processed.v1", len(items)), ("piece.processed.v1", 1), ("file.processed.v2", None))
    ]
    assert ran.outcome["detail"]["totals"]["transactions"] == {"announced": 0, "heldBack": 0, "inLines": 1}


def test_pieces_fill_up_across_transactions_in_a_folder_for_each_guide(fragment):
    order = transaction("850", "BEG*00*SA*1**20240101~PO1*1*1*EA")
    text = interchange(inventory(3), inventory(4, "0002"), order, inventory(2, "0003"))
    ran = fragment(text, "--to", "jsonl", "--batch-size", 4)
    counts = {name.partition("/")[2][:-6]: data.count(b"\n") for name, data in ran.files.items()}
    assert counts == {
        "846-004010/items-000000": 4,
        "846-004010/items-000001": 3,
        "846-004010/items-000002": 2,
        "846-004010/transactions-000000": 1,
        "846-004010/transactions-000001": 1,
        "846-004010/transactions-000002": 1,
        "850-004010/items-000001": 1,
        "850-004010/transactions-000001": 1,
    }


def test_a_piece_ends_at_the_cap_on_bytes(fragment, monkeypatch):
    monkeypatch.setattr(limits, "LINES_SOURCE_BYTES", 1000)
    ran = fragment(interchange(*(inventory(1, f"{number:04}") for number in range(50))), "--to", "jsonl")
    assert (len(ran.files), len(lines(ran, "items"))) == (2 * 4, 50)


@pytest.mark.parametrize("options", [[], ["--batch-size", 1, "--range-size", 1], ["--batch-size", 3]])
def test_a_held_back_or_duplicate_transaction_is_in_no_piece_and_spoils_none(tmp_path, options):
    def run(name, *interchanges):
        (tmp_path / name).write_text("".join(interchanges).replace("*0*T*:", "*0*P*:"))
        ran = run_job("fragment", tmp_path / name, tmp_path / "out", "--to", "jsonl", "--strict", *options)
        own = [data for key, data in ran.files.items() if key.startswith(name)]
        assert all(own) and sorted(map(len, own)) == sorted(
            d["artifacts"][0]["sizeBytes"] for d in ran.details("piece")
        )
        found = [json.loads(line) for data in own for line in data.splitlines()]
        return ran, sorted(line["transaction"]["controlNumber"] for line in found)

    one, two, three, four = (inventory(2, f"000{number}") for number in (1, 2, 3, 4))
    odd = [segment.replace("QTY*33*2", "QTY*33*x") for segment in one]
    ran, sent = run("a", interchange(odd, two, three), interchange(four, control=2).replace("GE*1", "GE*9"))
    assert (ran.status, sent) == (1, ["0002"] * 3 + ["0003"] * 3)
    ran, sent = run("b", interchange(one, two, three), interchange(four, control=2))
    assert (ran.status, sent) == (0, ["0001"] * 3 + ["0004"] * 3)
    assert ran.outcome["detail"]["totals"]["transactions"] == {
        "announced": 0,
        "heldBack": 0,
        "duplicate": 2,
        "inLines": 2,
    }
    assert bytesaw("verify", ran.dest).status == 0


def test_a_rejected_item_has_no_line_and_keeps_its_index(fragment):
    ran = fragment(CASES / "x12/856-breadth-first.edi", "--to", "jsonl")
    assert (ran.status, [line["index"] for line in lines(ran, "items")]) == (1, [1])
    assert "000001-856-0001/rejected-000000.jsonl" in names(ran)


def rebuilt(whole, items, sample):
    """The whole translation, from a transaction's line and its items'. `sample` only says where the loops go."""
    own = {key: value for key, value in whole.items() if key not in ("transaction", "envelope", "itemCount", "others")}
    root, path = {}, []
    for line in sorted([*whole["others"], *items], key=lambda line: line["index"]):
        kept = len(line["ancestors"]) - line["opens"]
        if "item" not in line and not line["opens"]:  # late data, around which the inner ancestors may go on
            path[kept - 1] |= list(line["ancestors"].values())[-1]
            continue
        path = path[:kept]
        for key in list(line["ancestors"])[kept:]:
            (path[-1] if path else root).setdefault(key, []).append(opened := {})
            path.append(opened)
        for ancestor, data in zip(path, line["ancestors"].values(), strict=True):
            ancestor |= data
        if "item" in line:
            (path[-1] if path else root).setdefault(sample["itemKeyName" if path else "keyName"], []).append(
                line["item"]
            )
    return own, root


def holder(value):
    if isinstance(value, dict):
        return value if "x-stedi-fragment-detail" in value else next(filter(None, map(holder, value.values())), None)
    return None


def without(value, key):
    """The translation without the fragment loop, and that loop. Loops that hold only the loop are as good as absent."""
    if key in value:
        return {key: value.pop(key)}
    for inner in list(value.values()):
        if isinstance(inner, dict) and (found := without(inner, key)):
            return found
    return {}


def pruned(value):
    return {key: inner for key, inner in value.items() if inner != {}}


def cut(text, *options, block=65536, checkpoints=False):
    with in_small_steps(block, checkpoints) as folder:
        Path(folder, "in.edi").write_bytes(text.encode())
        ran = run_job("fragment", Path(folder, "in.edi"), Path(folder, "out"), "--guide", GUIDE, *options)
        if "jsonl" not in options:
            return ran.status, [holder(shell) for shell in ran.shells()], ran.joined()
        assert bytesaw("verify", ran.dest).status == 0
        return ran.status, ran.files, lines(ran, "transactions"), lines(ran, "items")


@fuzz(80, sources(), loops, st.integers(1, 5), st.integers(1, 400), st.booleans(), accepted=0.2)
def test_the_lines_give_the_whole_translation_whatever_the_ranges(text, loop, batch, range_size, checkpoints):
    options = ["--loop", loop, "--to", "jsonl", "--batch-size", batch]
    status, files, wholes, items = cut(text, *options)
    assert cut(text, *options, "--range-size", range_size, block=50, checkpoints=checkpoints)[:2] == (status, files)
    check_lines(files, lambda guide_id: GUIDE if guide_id == GUIDE.stem else guide_id, loop)
    json_status, holders, translations = cut(text, "--loop", loop)
    assert (status, len(wholes)) == (json_status, len(translations))
    if any("rejected" in name for name in files):
        return False
    for whole, held_in, translation in zip(wholes, holders, translations, strict=True):
        detail = held_in["x-stedi-fragment-detail"] if held_in else {"keyName": ""}
        own, loop = rebuilt(whole, [line for line in items if line["transaction"] == whole["transaction"]], detail)
        assert loop == without(translation, detail["keyName"])
        assert pruned(own) == pruned(translation)
    return wholes
