"""Public X12 files, checked by a reading of them that shares no code with bytesaw's."""

import base64
import csv
import json
import re
from collections import Counter
from decimal import Decimal, InvalidOperation

import pytest

# A service level under another, and HLs with no level code
MISPLACED_LEVELS = ("request-for-non-emergency-transportation.edi", "sample837-HL-nested.edi")
SHARDS = 4
GUIDED = {"837P", "837I", "835", "834", "820", "277", "997", "999", "846", "832", "852", "850", "855", "856", "810"}


def index(shared):
    with (shared / "corpus/index.tsv").open(newline="") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["format"] == "x12"]


def inner_separators(file):
    """ISA11 and ISA16, where they are marks."""
    fields = [text.split(text[0]) for text in re.findall(r"ISA(\W.{1,130})", re.sub("[\r\n]", "", file))]
    marks = [field[index][:1] for index in (11, 16) for field in fields if len(field) > 16]
    return [mark for mark in marks if mark and not mark.isalnum()]


def input_values(data):
    """The element values from ST to SE, but for those that are only structure."""
    text = data.decode()
    separator, terminator = re.sub("[\r\n]", "", text)[2], text[-1]
    values = []
    for segment in text.split(terminator):
        segment_id, *elements = re.sub("[\r\n]", "", segment).lstrip().split(separator)
        values += elements if segment_id not in ("HL", "LS", "LE") else []
    return values


def spellings(text):
    """What X12 text may have become: itself, a number with an implied decimal, a date or a time."""
    yield text
    digits = text.strip()
    for full in (digits, "19" + digits, "20" + digits):
        yield f"{full[:4]}-{full[4:6]}-{full[6:]}"
    yield ":".join(filter(None, (digits[:2], digits[2:4], digits[4:6]))) + f".{digits[6:]}" * (len(digits) > 6)
    try:
        yield from (Decimal(text).scaleb(-places) for places in range(7))
    except InvalidOperation:
        return


def leaves(value):
    if isinstance(value, dict):
        value = [inner for key, inner in value.items() if key not in ("segment", "position")]
    return [leaf for inner in value for leaf in leaves(inner)] if isinstance(value, list) else [value]


def take(pool, text, separators):
    """Remove the value, or else each of its parts, from what the output holds."""
    for spelling in spellings(text):
        if pool[spelling] > 0:
            pool[spelling] -= 1
            return True
    separator = next((each for each in separators if each in text), None)
    return bool(separator) and all(take(pool, part, separators) for part in text.split(separator) if part)


def lost(data, whole, separators):
    pool = Counter(leaves(whole))
    if re.search(rb"BIN\W\w+\W", data):
        binary = [segment["02"] for segment in whole.get("segments", ()) if segment["segment"] == "BIN"]
        for blob in binary:
            data = data.replace(base64.b64decode(blob), blob.encode())
    return [text for text in input_values(data) if text and not take(pool, text, separators)]


def test_the_check_notices_a_lost_value():
    whole = {"a": "999", "b": [1, "X", {"c": Decimal("1.5")}], "d": [3, 1]}
    assert lost(b"ST*999*1~AB*X:150*Y~SE*3*1~", whole, ":") == ["Y"]


@pytest.mark.parametrize("shard", range(SHARDS))
def test_sound_files_go_through_whole_and_others_end_in_a_located_fault(fragment, shared, shard):
    for row in index(shared)[shard::SHARDS]:
        path = shared / "corpus" / row["file"]
        ran = fragment(path, "--no-fragments")
        if row["envelope_ok"] == "yes" and path.name.endswith(MISPLACED_LEVELS):
            assert (ran.status, "HL has a level that the guide lacks" in ran.err) == (1, True)
        elif row["envelope_ok"] == "yes":
            assert ran.status == 0, (row["file"], ran.err)
        else:
            assert ran.status == 1, row["file"]
            assert all(re.match(r"byte [\d,]+", error["message"]) for error in ran.outcome["detail"]["errors"])
            ran = fragment(path, "--no-fragments", "--lenient")
        wholes = ran.shells()
        inputs = [content for name, content in ran.files.items() if name.endswith("/input.edi")]
        for data, whole in zip(inputs, wholes, strict=True):
            assert data in path.read_bytes()
            assert lost(data, whole, inner_separators(path.read_text("latin-1"))) == [], row["file"]
        for batch_size in (1, 3):
            cut = fragment(path, "--lenient", "--batch-size", batch_size)
            has_rejects = any("/rejected-" in name for name in cut.files)  # uncut, those hold their transaction back
            assert ran.status == 1 if has_rejects else cut.joined() == wholes, row["file"]


def test_few_segments_of_the_guided_sets_are_unmapped(fragment, shared):
    segments = unmapped = 0
    for row in index(shared):
        # One inventory file has half of all the segments, and would hide the rest.
        if row["envelope_ok"] == "yes" and row["transaction_sets"] in GUIDED and int(row["bytes"]) < 100_000:
            ran = fragment(shared / "corpus" / row["file"], "--no-fragments")
            assert all(detail["x12"]["transactionSetting"]["guideId"] for detail in ran.details("transaction"))
            count = json.dumps(ran.shells(), default=str).count('"position":')
            segments += ran.manifest["findings"]["counts"]["written"]
            unmapped += count
    assert segments > 5_000
    assert unmapped / segments < 0.01
