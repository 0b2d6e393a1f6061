"""A day of small files in one command."""

import os
from pathlib import Path

from benchmarks.measure import BYTESAW, Bench, Contender, expect
from bytesaw import samples


def _claims(number: int) -> list[bytes]:
    """Each has a control number of its own, as a partner's files do."""
    return [b"".join(samples.claims(2_000, seed=number)).replace(b"*000000001", b"*%09d" % (number + 1))]


def _folder(bench: Bench, count: int) -> Path:
    name = f"claims-{count}"
    for number in range(count):
        # An old file needs no wait to show that it has stopped changing.
        os.utime(bench.input(f"{name}/{number:05}.edi", _claims(number)), (1e9, 1e9))
    return bench.inputs / name


def _fragment(bench: Bench, source: Path, count: int) -> Contender:
    def check(output: str) -> None:
        expect(sum(1 for _ in bench.out.glob("*.pieces/*/transaction.json")), count)

    return Contender(f"{count:,} file(s)", [BYTESAW, "fragment", source, bench.out], check)


def cpu(bench: Bench) -> None:
    day = _folder(bench, 300)
    one, many = bench.race("Small 837s", _fragment(bench, day / "00000.edi", 1), _fragment(bench, day, 300))
    bench.target("CPU of 300 files over that of one", many.cpu / one.cpu, at_most=15)


def memory(bench: Bench) -> None:
    contenders = [_fragment(bench, _folder(bench, count), count) for count in (300, 20_000)]
    few, many = bench.race("Memory for small 837s", *contenders, repeats=1)
    # Peak memory varies a little from one command to the next.
    bench.target("Memory of 20,000 files over that of 300", many.peak_mb / few.peak_mb, at_most=1.05)


SUITES = {"many-files": cpu, "many-files-memory": memory}
