"""For split and partition, a survey in windows of any size gives what a plain scan gives."""

import random
from pathlib import Path
from unittest import mock

import pytest

from bytesaw.jobs.stretches import Ahead
from bytesaw.pipeline.steps import scanning
from tests.support import in_small_steps, run_job

TYPED = Path(__file__).parent / "data/cases/flat/record-types.yaml"
COLUMNS = "version: 1\ncolumns: [{name: a, start: 1, length: 3}, {name: b, length: 5}]\n"
LAYOUTS = {
    "typed": TYPED.read_text(),
    "fixed": COLUMNS,
    "lengths": COLUMNS + "record_length: 8\n",
}
NOTES = ["x", "yy", '5" nail', '"a,b"', '"one\r\nA,1,two\nB,2,three"', '"say ""x""\n"']


def table(chance, rows):
    return ["a,b,c"] + [f"{chance.choice('AB')},{chance.choice('123')},{chance.choice(NOTES)}" for _ in range(rows)]


def pivot(chance, rows):
    keys = ["A,1", "B,2", ",3", ",4", *[","] * 12]
    return ["a,b,c", "A,1,x"] + [f"{chance.choice(keys)},{chance.choice(NOTES)}" for _ in range(rows)]


def flat(chance, rows):
    return [f"{chance.choice(['DTL', 'DTL', 'AUD'])}{number:05}" for number in range(rows)]


def orders(chance, rows):
    return [
        record
        for order in range(3)
        for record in [f"HDR{order:<5}Somebody", *["DTL007  0002"] * chance.randint(1, rows // 2), "TRL0002"]
    ]


# The job, its options, the records, and what ends one.
SHAPES = {
    "split lines": ("split", ["-pDTL"], flat, None),
    "split with a header": ("split", ["-oDTL", "--header", 2, "--line-end", "any"], flat, None),
    "split lengths": ("split", ["-oAUD", "--record-length", 8], flat, ""),
    "split rows": ("split", ["--csv", "--header", 1], table, None),
    "split some rows": ("split", ["--csv", "-pA"], table, None),
    "rows": ("partition", ["--by", "a"], table, None),
    "rejects": ("partition", ["--by", "a", "--rejects", "rejects.csv", "--skip-footer", 1], table, None),
    "carried": ("partition", ["--by", "a", "--by", "b", "--blank-key", "carry"], pivot, None),
    "fixed": ("partition", ["--by", "a"], flat, None),
    "lengths": ("partition", ["--by", "a"], flat, ""),
    "typed": ("partition", ["--by", "order"], orders, None),
}
DAMAGE = ['A,1,"open', 'B,2,"x"y', "A,1,2,3,4", "", "DTL\rAUD", "Total: 3"]


def cut(shape, text, *more, window=None, block=8, checkpoints=False):
    """All that a run shows, and how many bytes its scan jumped over."""
    job, options, *_ = SHAPES[shape]
    jumped, first_from = [], Ahead.first_from

    def watched(ahead, offset):
        stretch = first_from(ahead, offset)
        jumped.append(stretch.end - offset if stretch and stretch.start == offset else 0)
        return stretch

    with (
        in_small_steps(block, checkpoints, window) as folder,
        mock.patch.object(Ahead, "first_from", watched),
        mock.patch.object(scanning, "_write_plan", side_effect=scanning._write_plan) as plans,
    ):
        Path(folder, "in.txt").write_bytes(text.encode())
        if shape in LAYOUTS:
            Path(folder, "layout.yaml").write_text(LAYOUTS[shape])
            more = [*more, "--layout", Path(folder, "layout.yaml")]
        ran = run_job(job, f"{folder}/in.txt", f"{folder}/out", *options, *more, records=7 if job == "split" else None)
        assert ran.status < 2 and "again" not in ran.err, ran.err
        findings, plan = ran.manifest["findings"], plans.call_args.args[2]
        assert plan.digest
        ranges = plan.ranges_crc32 if job == "partition" else None
        return (ran.status, ran.files, findings, ran.manifest["totals"], plan.digest, ranges), sum(jumped)


def source(shape, chance, rows, damage=0):
    *_, make, end = SHAPES[shape]
    records, end = make(chance, rows), chance.choice(["\n", "\r\n"]) if end is None else end
    for _ in range(damage):
        records.insert(chance.randint(len(records) // 2, len(records)), chance.choice(DAMAGE))
    return end.join(records) + chance.choice([end, ""])


@pytest.mark.parametrize("shape", SHAPES)
def test_the_scan_jumps_over_most_of_a_sound_source(shape):
    text = source(shape, random.Random(1), 150)
    found, jumped = cut(shape, text, window=len(text) // 3 + 1)
    assert (found, 0) == cut(shape, text)
    assert found[0] == 0 and len(found[1]) > 1
    assert jumped > 0.6 * len(text)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_windows_down_to_a_byte_change_nothing(shape, seed):
    chance = random.Random(f"{shape} {seed}")
    window = [1, 13][seed] if seed < 2 else chance.randint(30, 200)
    text = source(shape, chance, 12 if window == 1 else 60, damage=chance.choice([0, 1, 2]))
    options, block = ["--range-size", chance.choice([100, 250, 5000])], chance.choice([2, 8, 20])
    found, _ = cut(shape, text, *options, window=window, block=block, checkpoints=chance.random() < 0.3)
    assert found == cut(shape, text, *options, block=block)[0]


@pytest.mark.parametrize("range_size", [30, 100, 5000])
@pytest.mark.parametrize("block", [2, 20, 500])
@pytest.mark.parametrize(
    ("damage", "options"),
    [
        ("DTL\rAUD", []),
        ("DTL" + "9" * 200, ["--max-bytes", 100]),
        ("DTL" + "9" * 200, ["--max-bytes", 100, "--group", "DTL"]),
    ],
)
def test_a_refused_split_counts_what_came_before_the_fault(damage, options, block, range_size):
    text = "DTL1\nAUD2\nDTL3\n" * 10 + damage + "\nDTL4\nAUD5\n" * 10
    (status, files, findings, totals, *_), _ = cut(
        "split lines", text, "--range-size", range_size, *options, block=block
    )
    assert (status, files, findings["fault_count"]) == (1, {}, 1)
    assert [findings["counts"][name] for name in ("read", "filtered", "rejected")] == [30, 10, 20]
    assert totals["pieces"]["heldBack"] == (3 if options else 2)  # a record that is too large ends the open piece
