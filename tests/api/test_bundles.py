"""Transactions that share a bundle each meet their own fate, wherever that is shown."""

import json

import pytest

import bytesaw
from tests.api.support import Counted
from tests.support import interchange, inventory, run_job

SOUND = [inventory(2, f"{number:04}") for number in range(1, 7)]


def source(path, *transactions):
    text = interchange(*transactions).replace("*0*T*", "*0*P*")
    path.write_text(text.replace("CTT*2~SE*8*0004", "CTT*3~SE*8*0004"))  # which --strict holds back
    return path


@pytest.mark.parametrize("pure", ["0", "1"])
@pytest.mark.parametrize("to", ["json", "jsonl"])
def test_only_the_held_back_and_the_duplicate_are_left_out_of_a_resend(tmp_path, monkeypatch, to, pure):
    monkeypatch.setenv("BYTESAW_PURE_PYTHON", pure)
    dest, options = tmp_path / "out", ("--to", to, "--strict")
    run_job("fragment", source(tmp_path / "a.edi", SOUND[1], SOUND[4]), dest, *options)
    ran = run_job("fragment", source(tmp_path / "b.edi", *SOUND), dest, *options)
    store, execution = Counted(dest), ran.outcome["detail"]["fileExecutionId"]
    rows = store.all(f"/executions/{execution}/withheld")
    fates = [(row["controlNumber"], row["kind"]) for row in rows]
    assert fates == [("0002", "duplicate"), ("0004", "heldBack"), ("0005", "duplicate")]
    if to == "json":
        listed = store.all(f"/executions/{execution}/transactions")
        sent = [each["x12"]["metadata"]["transaction"]["controlNumber"] for each in listed]
    else:
        [items] = [text for name, text in ran.files.items() if name.startswith("b") and "items-" in name]
        sent = [json.loads(line)["transaction"]["controlNumber"] for line in items.splitlines()][::2]
    assert sent == ["0001", "0003", "0006"]


def test_items_leaves_out_the_held_back_and_a_second_copy(tmp_path):
    path, numbers = source(tmp_path / "a.edi", *SOUND[:2], *SOUND[1:]), []
    with pytest.raises(bytesaw.RunFailed):
        numbers.extend(line["transaction"]["number"] for line in bytesaw.items(str(path), strict=True))
    assert numbers == [1, 1, 2, 2, 4, 4, 6, 6, 7, 7]
