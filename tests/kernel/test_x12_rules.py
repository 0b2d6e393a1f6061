"""Validation gives the same results with the kernel and without, and the kernel does vouch for what is sound."""

import csv
import json
import os
import re
import tempfile
from pathlib import Path
from random import Random
from unittest import mock

import pytest

from bytesaw import kernel, samples
from bytesaw.x12.grammar import packed_rules, tallies, vouching
from bytesaw.x12.grammar.rules import RuleChecker
from bytesaw.x12.syntax import values
from tests.support import CASES, interchange, run_job, transaction
from tests.x12.test_rules import GUIDE

pytestmark = pytest.mark.skipif(kernel.library() is None, reason="the kernel is not built")

SAMPLES = {
    make.__name__: b"".join(make(30_000))
    for make in (samples.inventory, samples.claims, samples.enrollment, samples.remittance)
}


def result(data, options, pure):
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, BYTESAW_PURE_PYTHON=str(int(pure))):
        Path(folder, "in.edi").write_bytes(data)
        ran = run_job("fragment", Path(folder, "in.edi"), Path(folder, "out"), *options)
        findings = ran.manifest["findings"]
        # An acknowledgment's envelope has the time of its run.
        files = {name: text.partition(b"ST*")[2] if "ack-" in name else text for name, text in ran.files.items()}
        return ran.status, files, findings["counts"], findings["faults"], findings["warnings"]


def agree(data, *options):
    """Gives the result, and the share of the segments that Python checked or added up in spite of the kernel."""
    expected = result(data, options, pure=True)
    with (
        mock.patch.object(RuleChecker, "segment", autospec=True, side_effect=RuleChecker.segment) as checked,
        mock.patch.object(tallies.Tally, "add", autospec=True, side_effect=tallies.Tally.add) as added,
    ):
        assert result(data, options, pure=False) == expected
    return expected, max(checked.call_count, added.call_count) / max(data.count(b"~"), 1)


def rejects(outcome):
    return [json.loads(line) for name, text in outcome[1].items() if "rejected-" in name for line in text.splitlines()]


def codes(outcome):
    return {error["code"] for line in rejects(outcome) for error in line["errors"]}


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("options", [["--batch-size", 50], ["--no-fragments"]])
def test_python_checks_little_of_a_sound_source(sample, options):
    data = SAMPLES[sample]
    wrapped = b"\r\n".join(data[start : start + 80] for start in range(0, len(data), 80))
    for framed in (data, wrapped):
        outcome, share = agree(framed, "--validate", *options)
        assert (outcome[0], share < 0.1) == (0, True)


@pytest.mark.parametrize(
    ("sample", "sound", "bad"),
    [
        ("inventory", b"~QTY*33*", b"~QTY*33*X"),
        ("claims", b"***11:B:1*Y", b"***11:B:1*Q"),
        ("enrollment", b"~REF*0F*", b"~REF*0F*" + b"9" * 60),
        ("remittance", b"~CAS*CO*45*", b"~CAS*CO*45*9"),
    ],
)
def test_python_checks_little_more_than_the_item_that_is_bad(sample, sound, bad):
    parts = SAMPLES[sample].split(sound)
    outcome, share = agree(sound.join(parts[:30]) + bad + sound.join(parts[30:]), "--validate")
    assert (len(rejects(outcome)), share < 0.2) == (1, True)


SOUND = [
    "VV*ÅÄÖÜ*-12.5*NO*WA**20240229*235959*A^BBBBBBBBB*AB:C:D",
    "VV*AB*.5~VV* B *1E2*A ***240229",
    "DTP**RD8*20240101-20240229",
    "DTP**DT*202401012359",
    "DTP** TM*0930",
    "DTP**CM*202401",
    "DTP**UN*WHENEVER",
    "SS***C",
    "SS*A*B",
    "LX*1~BB~LX*02~BB*3*3.000",
]
BROKEN = {
    "MISSING_ELEMENT": ["VV**1", "VV*  *1", "VV*AB********:B:C"],
    "TOO_SHORT": ["VV*A", "VV*Å", "VV*AB********A"],
    "TOO_LONG": ["VV*ABCDE", "VV*ÅÄÖÜÅ", "VV*AB*12.34"],
    "INVALID_CHARACTER": ["VV*A\tB", "SS***LONG ENOUGH TO FILL A BLOCK\x7f"],
    "TOO_MANY_COMPONENTS": ["VV*A:B", "SS***LONG ENOUGH TO FILL A BLOCK:"],
    "ELEMENT_OVER_LIMIT": ["VV*A^B", "VV*AB*******A^B^C", "VV*AB********AB:C^D:E"],
    "INVALID_VALUE": ["VV*AB*1,2", "VV*AB*+1", "VV*AB*.", "VV*AB*1..", "LX*1.~BB", "SS****1.5"],
    "INVALID_CODE": ["VV*AB**B", "VV*AB***QZ"],
    "ELEMENT_NOT_USED": ["VV*AB****X"],
    "INVALID_DATE": ["VV*AB*****20230229", "DTP**D8*240101", "DTP**RD8*20240101/20240102", "DTP**CM*202413"],
    "INVALID_TIME": ["VV*AB******2460", "DTP**TM*2500"],
    "CONDITIONAL_MISSING": ["VV*AB********AB:C", "SS*A", "SS*A* "],
    "EXCLUSION": ["SS*A*B*C"],
    "UNMAPPED_ELEMENT": ["VV*AB*********X", "VV*AB********AB:C:D:E"],
    "SEGMENT_NOT_USED": ["NO*A"],
    "UNMAPPED_SEGMENT": ["ZZZ*A"],
    "SEGMENT_OVER_LIMIT": ["VV*AB~VV*AB~VV*AB"],
    "LOOP_OVER_LIMIT": ["LX*1~BB~LX*2~BB~LX*3~BB"],
    "OUT_OF_SEQUENCE": ["LX*1~BB~LX*3~BB", "LX~BB"],
    "MISSING_SEGMENT": ["LX*1", "LX*1~LX*2~BB"],
    "UNBALANCED": [
        "LX*1~BB*.01",
        "LX*1~BB*.0000001",
        f"LX*1~BB*{2**58}",  # as millionths, this and the next are multiples of 2**64
        "LX*1~BB*9000000000000*-9000000000000~LX*2~BB*446744073709.551616",
    ],
}


@pytest.fixture
def guide(tmp_path):
    (tmp_path / "rules.yaml").write_text(GUIDE.replace("}, syntax: [SYNTAX]", ", 04: N0 D}, syntax: [P0102, E0103]"))
    return "--guide", tmp_path / "rules.yaml"


def items(bodies):
    segments = [segment for body in bodies for segment in ("AA*0", *body.split("~"))]
    return interchange(transaction("999", segments), release="005010").replace("*U*00401*", "*^*00501*").encode()


@pytest.mark.parametrize("code", BROKEN)
def test_each_rule_rejects_just_the_items_that_break_it(guide, code):
    chance = Random(code)
    bodies = [body for bad in BROKEN[code] for body in (*chance.sample(SOUND, len(SOUND)), bad)] + SOUND
    for batch in (1, 7, 800):
        outcome, _ = agree(items(bodies), *guide, "--validate", "--batch-size", batch)
        found = {line["index"]: {error["code"] for error in line["errors"]} for line in rejects(outcome)}
        assert sorted(found) == [index for index, body in enumerate(bodies) if body not in SOUND]
        assert all(code in each for each in found.values())


def test_the_kernel_vouches_for_every_kind_of_value(guide):
    outcome, share = agree(items([body for body in SOUND if "CM" not in body] * 10), *guide, "--validate")
    assert (outcome[0], share < 0.05) == (0, True)


def test_a_limit_that_is_too_large_for_the_kernel_is_no_limit(guide):
    guide[1].write_text(guide[1].read_text().replace("max: 2", f"max: {2**64}"))
    outcome, _ = agree(items(BROKEN["SEGMENT_OVER_LIMIT"] + BROKEN["LOOP_OVER_LIMIT"]), *guide, "--validate")
    assert outcome[0] == 0


def test_random_values_of_every_type(guide):
    chance, pieces = Random(1), ["A", "NO", "WA", "0", "1", "59", "2024", "0229", "-", ".", " ", ":", "^", "é", "\x01"]
    starts = [f"VV*AB{'*' * at}" for at in range(10)] + [f"DTP**{code}*" for code in values._FORMATS]
    starts += ["LX*1~BB*", "LX*1~BB*1*", "SS*A*", "VV*AB********AB"]
    bodies = [chance.choice(starts) + "".join(chance.choices(pieces, k=chance.randint(1, 4))) for _ in range(3000)]
    with mock.patch.object(packed_rules, "_VERDICTS", 64):
        outcome, _ = agree(items(bodies), *guide, "--validate", "--batch-size", 1000)
    vouching.packed_table.cache_clear()
    assert 300 < len(rejects(outcome)) < 2700


def test_no_format_has_a_qualifier_that_the_kernel_passes_over():
    assert max(map(len, values._FORMATS)) <= packed_rules.LONGEST_QUALIFIER


def damaged(data, chance, times):
    """Changes a value, or drops, repeats or moves a segment, anywhere but at the two ends."""
    segments = data.split(b"~")
    for _ in range(times):
        at, how = chance.randrange(14, len(segments) - 8), chance.randrange(8)
        row = segments[at].split(b"*")
        if how == 0:
            del segments[at]
        elif how < 3:
            segments.insert(at + chance.choice((0, 0, 2)), segments[at if how == 1 else chance.randrange(14, at + 1)])
        else:
            place = chance.randint(1, len(row))
            old = b"".join(row[place : place + 1])
            row[place : place + 1] = [chance.choice([b"", b" ", b"7", b"Q", old + b"1", old * 30, old[1:], old + b":"])]
            segments[at] = b"*".join(row)
    return re.sub(rb"~SE\*\d+", b"~SE*%d" % (len(segments) - 5), b"~".join(segments))


@pytest.mark.parametrize("sample", SAMPLES)
def test_damaged_samples(sample):
    chance, found = Random(sample), set()
    sound = re.sub(rb"CTT\*\d+~", b"", SAMPLES[sample])  # or a lost item would hold back all the others
    ways = [["--validate"]] * 3 + [
        ["--validate", "--ack"],
        ["--validate", "--to", "jsonl"],
        ["--validate", "--to", "x12"],
        [],
    ]
    for options in ways:
        data = damaged(sound, chance, chance.choice((5, 40)))
        with mock.patch.object(vouching, "_VIEW", chance.choice((300, 10**6))):
            outcome, _ = agree(data, *options, "--batch-size", chance.choice((3, 20, 800)))
        found |= codes(outcome)
        assert "--ack" not in options or any("ack-" in name for name in outcome[1])
    agree(data, "--validate", "--no-fragments")
    assert len(found) >= 4


def test_items_that_were_vouched_for_are_rejected_with_an_ancestor_that_ends_badly(guide):
    guide[1].write_text(
        guide[1].read_text().replace("summary:", "      - {segment: ZZ, define: {elements: {01: N0 N}}}\nsummary:")
    )
    bodies = [f"LX*1~BB~LX*2~BB~LX*3~BB~ZZ*{number}" for number in ("1", "X", "3")]
    outcome, _ = agree(items(bodies), *guide, "--validate", "--loop", "LX")
    assert [line["index"] for line in rejects(outcome)] == [3, 4, 5]


@pytest.mark.parametrize(
    ("change", "is_off"),
    [
        ((b"", b""), False),
        ((b"~PLB*", b"~PLB*1*20240101*WO*.0000001~PLB*"), True),
        ((b"~PLB*", b"~PLB*1*20240101*WO* +1*WO*-1.~PLB*"), False),
        ((b"~PLB*", b"~PLB*1*20240101*WO*1*WO*N/A~PLB*"), False),
        ((b"~PLB*", b"~PLB*1*20240101*WO*.01~PLB*"), True),
        ((b"~PLB*", b"~BIN*16*~CLP*A*1*10*7~AB~PLB*"), False),
        ((b"~NM1*QC", b"~ZZZ*1~NM1*QC"), False),
    ],
)
def test_the_kernel_adds_up_a_payment(change, is_off):
    outcome, share = agree(SAMPLES["remittance"].replace(*change), "--lenient")
    assert (any("BPR02" in message for message in outcome[4]), share < 0.05) == (is_off, True)


@pytest.mark.parametrize("is_off", [False, True])
def test_the_kernel_counts_the_lines_of_a_source_that_is_not_cut(is_off):
    outcome, share = agree(SAMPLES["inventory"].replace(b"~CTT*", b"~CTT*" + b"1" * is_off), "--no-fragments")
    assert (any("CTT01" in message for message in outcome[4]), share < 0.05) == (is_off, True)


@pytest.mark.parametrize("is_off", [False, True])
def test_the_kernel_adds_up_the_balances_of_ancestors(is_off):
    data = SAMPLES["claims"].replace(b"~CLM*A40*", b"~CLM*A40*" + b"1" * is_off)
    outcome, share = agree(data, "--validate", "--loop", "LX")
    assert (outcome[0], share < 0.15) == (int(is_off), True)


@pytest.mark.parametrize(("total", "status"), [(60_000, 0), (60_001, 1)])
def test_an_ancestor_gets_the_sums_of_the_runs_between_what_python_adds(guide, total, status):
    amounts = ["1.0000000" if number % 100 == 50 else "1" for number in range(600)]
    body = "~".join(f"LX*{number}~BB*{amount}" for number, amount in enumerate(amounts, 1))
    outcome, share = agree(items([body]).replace(b"AA*0", b"AA*%d" % total), *guide, "--validate", "--loop", "LX")
    assert (outcome[0], share < 0.1) == (status, True)


def test_the_cases():
    outcomes = [agree(path.read_bytes(), "--validate", "--batch-size", 2)[0] for path in sorted(CASES.glob("*.edi"))]
    assert any(map(rejects, outcomes))


def test_the_corpus(shared):
    with (shared / "corpus/index.tsv").open(newline="") as file:
        names = [row["file"] for row in csv.DictReader(file, delimiter="\t") if row["format"] == "x12"]
    outcomes = [agree((shared / "corpus" / name).read_bytes(), "--lenient", "--validate")[0] for name in names]
    assert sum(bool(rejects(each)) for each in outcomes) > 10 < sum(not each[0] for each in outcomes)
