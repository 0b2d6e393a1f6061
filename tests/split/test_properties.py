"""However the work is divided, the pieces are those of a plain loop over the records."""

import dataclasses
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.effort import scaled
from tests.support import in_small_steps, run_job

TYPES = st.lists(st.sampled_from(["H", "D", "DD", "é"]), min_size=1, max_size=2)


@dataclasses.dataclass
class Case:
    texts: list  # each record without its line end
    encoded: list
    records: int
    options: dict


@st.composite
def cases(draw):
    codec = draw(st.sampled_from(["utf-8", "utf-8", "utf-16-le", "utf-16-be", "utf-32-be", "cp037"]))
    # In UTF-16, the last two side by side hold the bytes of a line end.
    alphabet = "HHDDDé" if codec == "cp037" else "HHDDDé\u0a41\u4100"
    options = {"encoding": codec}
    framing = draw(st.sampled_from(["lf", "lf", "cr", "any", "fixed"]))
    count = draw(st.integers(1, 25))
    if framing == "fixed":
        texts = [draw(st.text("HD", min_size=3, max_size=3)) for _ in range(count)]
        ends = [""] * (count - 1) + [draw(st.sampled_from(["", "\r\n"]))]
        options["record-length"] = len("abc".encode(codec))
    else:
        choices = {"lf": ["\n", "\r\n"], "cr": ["\r"], "any": ["\n", "\r\n", "\r"]}[framing]
        texts = [draw(st.text(alphabet, min_size=framing == "any", max_size=7)) for _ in range(count)] + ["D"]
        ends = [draw(st.sampled_from(choices)) for _ in range(count)] + [draw(st.sampled_from(["", *choices]))]
        options["line-end"] = framing
    encoded = [(text + end).encode(codec) for text, end in zip(texts, ends, strict=True)]
    if codec != "cp037" and draw(st.booleans()):
        encoded[0] = "\ufeff".encode(codec) + encoded[0]
    for name in draw(st.sampled_from([[], ["preserve"], ["omit"]])) + draw(st.sampled_from([[], ["group"]])):
        options[name] = ",".join(draw(TYPES))
        options["type-at"] = draw(st.sampled_from([1, 1, 2, 3]))
    options["header"] = draw(st.sampled_from([0, 0, 1, 2]))
    if draw(st.booleans()):
        options["max-bytes"] = draw(st.integers(10, 60)) * len("a".encode(codec))
    return Case(texts, encoded, draw(st.integers(1, 8)), options)


def oracle(case):
    """The pieces as lists of records, or None if one cannot fit."""
    options, skip = case.options, case.options["header"]
    header, cap = case.encoded[:skip], options.get("max-bytes", float("inf"))

    def has(text, name):
        return name in options and text.startswith(tuple(options[name].split(",")), options["type-at"] - 1)

    units, pieces = [[]], []
    for text, record in zip(case.texts[skip:], case.encoded[skip:], strict=True):
        if "group" not in options or has(text, "group"):
            units.append([])
        if has(text, "preserve") if "preserve" in options else not has(text, "omit"):
            units[-1].append(record)
    for unit in filter(None, units):
        if len(b"".join(header + unit)) > cap:
            return None
        if pieces and len(pieces[-1] + unit) <= case.records and len(b"".join(header + pieces[-1] + unit)) <= cap:
            pieces[-1] += unit
        else:
            pieces.append(unit)
    return pieces


def check(case, *options, block=65536, checkpoints=False):
    with in_small_steps(block, checkpoints) as folder:
        source = Path(folder, "in")
        source.write_bytes(b"".join(case.encoded))
        flags = [f"--{name}={value}" for name, value in case.options.items()]
        ran = run_job("split", source, Path(folder, "out"), *flags, *options, records=case.records)
        pieces, header = oracle(case), case.encoded[: case.options["header"]]
        assert ran.status == (pieces is None), ran.err
        assert ran.files == {f"in_{n}": b"".join(header + piece) for n, piece in enumerate(pieces or [], 1)}
        if pieces is not None:
            assert [detail["recordCount"] for detail in ran.details("piece")] == list(map(len, pieces))
            read, wrote = len(case.encoded) - len(header), sum(map(len, pieces))
            assert [int(line.split()[1]) for line in ran.out.splitlines()[:3]] == [read, read - wrote, wrote]


@settings(max_examples=scaled(400))
@given(cases(), st.integers(1, 100), st.sampled_from([1, 2, 3, 5, 11, 65536]), st.booleans())
def test_range_size_block_size_and_checkpoints_change_nothing(case, range_size, block, checkpoints):
    check(case, "--range-size", range_size, block=block, checkpoints=checkpoints)


def test_workers_change_nothing():
    texts = [f"{'HDDXD'[n % 5]}{n}" for n in range(500)]
    options = {"omit": "X", "group": "H", "type-at": 1, "header": 1, "max-bytes": 60}
    check(Case(texts, [f"{text}\n".encode() for text in texts], 13, options), "--range-size", 200, "--workers", 3)


@pytest.mark.parametrize("options", [["-pD"], ["--group", "H"]])
def test_one_huge_piece_or_group_is_not_held_in_memory(tmp_path, options):
    source = tmp_path / "in.txt"
    source.write_bytes(b"H\n" + (b"D" * 999 + b"\n") * 40_000)
    tracemalloc.start()
    try:
        ran = run_job("split", source, tmp_path / "out", *options, records=10**9)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [detail["recordCount"] >= 40_000 for detail in ran.details("piece")] == [True]
    assert peak < 25_000_000
