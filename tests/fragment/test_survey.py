"""A survey in windows of any size gives what one window gives, and leaves the scan little to read."""

import random
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import strategies as st

from bytesaw import limits, samples
from bytesaw.jobs.fragment.scan import jumps
from bytesaw.jobs.fragment.scan.scanner import X12Scanner
from tests.fragment.test_properties import GUIDE, loops, sources
from tests.fuzz.support import fuzz
from tests.support import bytesaw, in_small_steps, interchange, inventory, run_job, transaction

CLAIMS = b"".join(samples.claims(40_000)).decode()
LEVELS = interchange(
    transaction(
        "999",
        ["BIA*00*SI*A*20240101", "HL*1**S"]
        + [
            segment
            for order in range(2, 60, 9)
            for segment in [f"HL*{order}*1*O", f"REF*IA*{order}"]
            + [
                each
                for pack in range(1, 9)
                for each in (f"HL*{order + pack}*{order}*P", *[f"LIN*{pack}*SK*A"] * (pack % 4))
            ]
        ],
    )
)
SMALL = [inventory(number % 4, f"{number:04}") for number in range(40)]
SHAPES = {
    "items": interchange(inventory(300)),
    "claims": CLAIMS,
    "levels": LEVELS,
    "one group": interchange(*SMALL),
    "interchanges": "".join(interchange(*SMALL[at : at + 2], control=at + 1) for at in range(0, 40, 2)),
    "medium": interchange(*(inventory(70, f"{number:04}") for number in range(5))),
    "no guide": interchange(transaction("123", [f"AB*{number}" for number in range(300)])),
}
SHAPES["mixed"] = SHAPES["items"] + LEVELS.replace("*", "|") + SHAPES["interchanges"] + SHAPES["medium"]
DAMAGE = ["ZZZ*1", "BIN*13*~SE*3*0001~LIN", "BIN*9*x", "HL*900*899*23", "TA1*1", "SE*1*1", "GE*1*1", "LX*1", "N1*ST*X"]


def cut(text, *options, window=None, block=65536, checkpoints=False):
    """All that a run shows, and how many bytes its scan jumped over."""
    with (
        in_small_steps(block, checkpoints, window) as folder,
        mock.patch.object(X12Scanner, "_jump", autospec=True, side_effect=X12Scanner._jump) as jump,
    ):
        Path(folder, "in.edi").write_bytes(text.encode())
        guide = ["--guide", GUIDE] * ("ST*999" in text)
        ran = run_job("fragment", Path(folder, "in.edi"), Path(folder, "out"), *guide, *options)
        assert ran.status < 2 and "Cutting in.edi again" not in ran.err, ran.err
        keys = [detail["idempotencyKey"] for kind in ("fragment", "transaction") for detail in ran.details(kind)]
        findings = {key: ran.manifest["findings"][key] for key in ("counts", "faults", "warnings")}
        files = {name: data[106:].split(b"ST*", 1)[-1] if "/ack-" in name else data for name, data in ran.files.items()}
        jumped = sum(call.args[1].end - call.args[1].start for call in jump.call_args_list)
        return (ran.status, files, keys, findings, ran.manifest["totals"]), jumped


@pytest.mark.parametrize("shape", SHAPES)
def test_the_scan_jumps_over_much_of_a_sound_source(shape):
    text = SHAPES[shape]
    found, jumped = cut(text, "--batch-size", 2, window=len(text) // 3 + 1, block=60)
    assert (found, 0) == cut(text, "--batch-size", 2)
    assert jumped > 0.4 * len(text)


def test_a_stray_st_is_seen_wherever_a_window_starts():
    text = SHAPES["items"].replace("~QTY*33*69~", "~ST*846*0002~QTY*33*69~")
    expected, at = cut(text, "--batch-size", 5)[0], text.index("LIN*69*")
    for window in range(at - 20, at + 5, 4):
        assert cut(text, "--batch-size", 5, window=window, block=20)[0] == expected


def damaged(text, seed):
    chance = random.Random(seed)
    segments = text.split("~")
    for _ in range(chance.choice([0, 1, 1, 2, 4])):
        at = chance.randrange(3, len(segments))
        segments[at : at + chance.randrange(2)] = [chance.choice([*DAMAGE, *segments[2:8]])] * chance.randrange(2)
    text = "~".join(segments)
    wrapped = "\n".join(text[at : at + 80] for at in range(0, len(text), 80))
    return chance.choice([text, text, text.replace("~", "~\r\n"), wrapped])


@fuzz(
    50,
    st.sampled_from(list(SHAPES)),
    st.integers(0, 10**6),
    st.sampled_from([[], [], ["--strict"], ["--ack"], ["--lenient", "--range-size", 3000]]),
    accepted=0.5,
)
def test_windows_change_nothing_in_a_damaged_source(shape, seed, options):
    text, chance = damaged(SHAPES[shape], seed), random.Random(seed)
    options = [*options, "--batch-size", chance.randint(1, 5)]
    window, block = len(text) // chance.randint(3, 12), chance.choice([20, 100, 500])
    with mock.patch.object(limits, "FRAGMENT_BYTES", chance.choice([100, 400, 3000, 10**6, 10**6, 10**6])):
        found, jumped = cut(text, *options, window=window, block=block, checkpoints=chance.random() < 0.2)
        assert found == cut(text, *options)[0]
    return jumped


@fuzz(25, sources(), loops, st.integers(1, 2), st.sampled_from([1, 7, 60, 150, 250, 300, 400]), accepted=0.05)
def test_windows_down_to_a_byte_change_nothing(text, loop, batch, window):
    options = ["--loop", loop, "--batch-size", batch]
    found, jumped = cut(text, *options, window=window, block=20)
    assert found == cut(text, *options)[0]
    return jumped


def test_a_survey_that_miscounts_lets_nothing_out(tmp_path):
    (tmp_path / "in.edi").write_text(SHAPES["one group"])
    with in_small_steps(60, False, 900), mock.patch.object(jumps.Siblings, "apply"):
        ran = run_job("fragment", tmp_path / "in.edi", tmp_path / "out")
    assert (ran.status != 0, "differs from its survey" in ran.err, ran.files) == (True, True, {})


def test_inspect_says_the_same_of_a_surveyed_source(tmp_path):
    (tmp_path / "in.edi").write_text(SHAPES["one group"])
    with in_small_steps(60, False, 900):
        surveyed = bytesaw("inspect", tmp_path / "in.edi")
    assert (surveyed.status, surveyed.out) == (0, bytesaw("inspect", tmp_path / "in.edi").out)
