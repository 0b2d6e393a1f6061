"""`bytesaw fragment`, against npm's x12-parser with its grouper."""

import shutil
import time
from functools import partial
from pathlib import Path

from benchmarks.measure import BYTESAW, MB, PEERS, Bench, Contender, expect, occurrences
from bytesaw import samples, settings, storage
from bytesaw.pipeline import runs, steps, workers

ITEM_KEYS = {
    "LIN": b'"item_identification_LIN":',
    "CLM": b'"claim_information_CLM":',
    "INS": b'"member_level_detail_INS":',
}


def ours(bench: Bench, source: Path, loop: str, *options: object, name: str = "bytesaw") -> Contender:
    items = occurrences([source], f"{loop}*".encode())

    def check(_: str) -> None:
        expect(occurrences(bench.out.rglob("fragment-*"), ITEM_KEYS[loop]), items)

    return Contender(name, [BYTESAW, "fragment", source, bench.out, *options], check)


def peer(bench: Bench, source: Path, loop: str) -> Contender:
    items = occurrences([source], f"{loop}*".encode())

    def check(_: str) -> None:
        expect(occurrences(bench.out.iterdir(), f'"name":"{loop}"'.encode()), items)

    return Contender("x12-parser", ["node", PEERS / "x12-parser.mjs", source, bench.out, loop], check)


def inventory(bench: Bench, megabytes: int) -> Path:
    return bench.input(f"846-{megabytes}.edi", samples.inventory(megabytes * MB))


def speed(bench: Bench) -> None:
    source = inventory(bench, 100)
    mine, theirs = bench.race("846, 100 MB", ours(bench, source, "LIN"), peer(bench, source, "LIN"))
    bench.target("CPU time against x12-parser", mine.cpu / theirs.cpu, at_most=1)


def gigabyte(bench: Bench) -> None:
    [mine] = bench.race("846, 1 GB, one transaction", ours(bench, inventory(bench, 1000), "LIN"), repeats=1)
    bench.target("Largest process, MB", mine.peak_mb, at_most=150)


def health_gigabyte(bench: Bench) -> None:
    for title, name, sample, loop in (
        ("837P, 1 GB, one provider", "837-1000.edi", samples.claims, "CLM"),
        ("834, 1 GB, one transaction", "834-1000.edi", samples.enrollment, "INS"),
    ):
        [mine] = bench.race(title, ours(bench, bench.input(name, sample(1000 * MB)), loop), repeats=1)
        bench.target("Largest process, MB", mine.peak_mb, at_most=150)


def parallel(bench: Bench) -> None:
    """Times the steps one by one, which the command line does not show."""
    source = storage.find_source(str(inventory(bench, 200)))
    workers.collect_garbage_rarely()
    seconds = {}
    for count in (1, 2):
        store = storage.open_store(str(bench.out))
        run = steps.start(store, source, settings.default().task_for(""))
        started = time.perf_counter()
        steps.scan(store, run.id)
        scanned = time.perf_counter()
        plan = runs.load_plan(store, run.id)
        list(workers.each(partial(steps.process, store, run.id), range(plan.ranges), count))
        seconds[count] = scanned - started, time.perf_counter() - scanned
        expect(steps.seal(store, run.id).findings.fault_count, 0)
        shutil.rmtree(bench.out)
    print("\n### 846, 200 MB, by step\n\n| workers | scan s | process s | scan's share |\n|--:|--:|--:|--:|")
    for count, (scan, process) in seconds.items():
        print(f"| {count} | {scan:.2f} | {process:.2f} | {scan / (scan + process):.0%} |")
    print()
    bench.target("Process step, two workers against one", seconds[1][1] / seconds[2][1], at_least=1.6)


SUITES = {
    "x12-speed": speed,
    "x12-gigabyte": gigabyte,
    "x12-health-gigabyte": health_gigabyte,
    "x12-parallel": parallel,
}
