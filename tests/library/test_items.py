import gzip
import json
import tempfile
import zipfile
from decimal import Decimal

import pytest

import bytesaw
from bytesaw import samples
from tests.support import interchange, inventory


@pytest.mark.parametrize("sample", [samples.claims, samples.remittance, samples.inventory])
def test_items_are_the_lines_of_jsonl(sample, tmp_path):
    (source := tmp_path / "in.edi").write_bytes(b"".join(sample(700_000)))
    pieces = bytesaw.fragment(source, tmp_path / "out", to="jsonl", workers=1).pieces
    lines = [line for piece in pieces if "/items-" in piece.name for line in piece.path.read_bytes().splitlines()]
    assert len(lines) > 500
    assert list(bytesaw.items(source, workers=1)) == [json.loads(line, parse_float=Decimal) for line in lines]


def test_whole_numbers_are_decimals_too_and_places_are_not(tmp_path):
    (source := tmp_path / "in.edi").write_text(interchange(inventory(1)))
    (line,) = bytesaw.items(source, "LIN")
    assert "Decimal('1')" in repr(line["item"])
    assert {type(line["index"]), type(line["opens"]), type(line["transaction"]["number"])} == {int}


@pytest.mark.parametrize(("old", "new"), [("SE*30004*", "SE*5*"), ("CTT*15000~", "CTT*15000~ZZZ*1~")])
def test_a_late_fault_holds_back_its_whole_transaction_and_is_raised_last(old, new, tmp_path):
    text = interchange(inventory(2), inventory(15_000, "0002"), inventory(1, "0003"))
    if "ZZZ" in new:  # the trailer agrees, so the scan finds no fault
        text = text.replace("SE*30004*", "SE*30005*")
    (source := tmp_path / "in.edi").write_text(text.replace(old, new))
    seen = []
    with pytest.raises(bytesaw.RunFailed, match="0002"):
        seen.extend(line["transaction"]["number"] for line in bytesaw.items(source, strict="ZZZ" in new, workers=1))
    assert seen == [1, 1, 3]


def test_a_file_that_changes_midway_is_refused(tmp_path):
    (source := tmp_path / "in.edi").write_text(interchange(inventory(25_000)))
    lines = bytesaw.items(source, workers=1)
    next(lines)
    source.write_text(interchange(inventory(25_001)))
    with pytest.raises(bytesaw.SourceError):
        list(lines)


def test_packed_sources_are_read_and_nothing_is_left(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("a.edi", interchange(inventory(2)))
        archive.writestr("b.edi.gz", gzip.compress(interchange(inventory(3), control=2).encode()))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [line["index"] for line in bytesaw.items(tmp_path / "in.zip")] == [0, 1, 0, 1, 2]
    next(bytesaw.items(tmp_path / "in.zip"))
    assert [path.name for path in tmp_path.iterdir()] == ["in.zip"]
