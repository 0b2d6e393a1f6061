"""`bytesaw fragment`, against npm's x12-parser with its grouper."""

import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.measure import BYTESAW, MB, PEERS, Bench, Contender, expect, occurrences
from bytesaw import samples, settings, sources, stores
from bytesaw.pipeline import runs, steps
from bytesaw.pipeline.local import workers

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


def claims(bench: Bench, megabytes: int) -> Path:
    return bench.input(f"837-{megabytes}.edi", samples.claims(megabytes * MB))


def changed(bench: Bench, source: Path, name: str, old: bytes, new: bytes) -> Path:
    def chunks() -> Iterator[bytes]:
        yield source.read_bytes().replace(old, new)

    return bench.input(f"{name}-{source.name}", chunks())


def speed(bench: Bench) -> None:
    for title, source, loop in (("846", inventory(bench, 200), "LIN"), ("837P", claims(bench, 200), "CLM")):
        lines = changed(bench, source, "crlf", b"~", b"~\r\n")
        contenders = ours(bench, source, loop), peer(bench, source, loop)
        mine, theirs, _ = bench.race(f"{title}, 200 MB", *contenders, floor=True)
        bench.target("Times as fast as x12-parser, in CPU time", theirs.cpu / mine.cpu, at_least=12)
        mine, theirs = bench.race(
            f"{title}, a segment to a CRLF line", ours(bench, lines, loop), peer(bench, lines, loop), repeats=1
        )
        bench.target("Times as fast as x12-parser, in CPU time", theirs.cpu / mine.cpu, at_least=6)


def hard_cases(bench: Bench) -> None:
    """Files where the kernel can do little, and the same file with no kernel. These have no target."""
    plain = inventory(bench, 50)
    small = bench.input("846-small.edi", samples.inventory(50 * MB, transactions=100_000))
    warned = changed(bench, plain, "warned", b"QTY*33*", b"QTY*33*x")
    for title, source, prefix in (
        ("846, 100,000 small transactions", small, []),
        ("846, 50 MB, a warning on every item", warned, []),
        ("846, 50 MB, pure Python", plain, ["env", "BYTESAW_PURE_PYTHON=1"]),
    ):
        contender = ours(bench, source, "LIN")
        contender = replace(contender, command=[*prefix, *contender.command])
        mine, theirs = bench.race(title, contender, peer(bench, source, "LIN"), repeats=1)
        print(f"- Times as fast as x12-parser, in CPU time: {theirs.cpu / mine.cpu:.2f}")


def scale(bench: Bench) -> None:
    contenders = [ours(bench, inventory(bench, size), "LIN", name=f"{size} MB") for size in (100, 1000)]
    small, large = bench.race("846, ten times the input", *contenders)
    bench.target("Time", large.wall / small.wall, at_most=11)
    bench.target("Memory", large.peak_mb / small.peak_mb, at_most=1.2)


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


def to_x12(bench: Bench) -> None:
    source = claims(bench, 1000)
    count = occurrences([source], b"~CLM*")
    command = [BYTESAW, "fragment", source, bench.out, "--to", "x12"]
    x12 = Contender("to X12", command, lambda _: expect(occurrences(bench.out.rglob("fragment-*"), b"~CLM*"), count))
    mine, json = bench.race("837P, 1 GB", x12, ours(bench, source, "CLM", name="to JSON"))
    bench.target("Largest process, MB", mine.peak_mb, at_most=150)
    bench.target("Wall time against JSON", mine.wall / json.wall, at_most=1)


def parallel(bench: Bench) -> None:
    """Times the steps one by one, which the command line does not show."""
    source = sources.find_source(str(inventory(bench, 1000)))
    workers.tune_memory()
    seconds = {}
    for count in (2, 1, 2):  # the first only warms the memory up
        store = stores.open_store(str(bench.out))
        run_id = steps.start(store, source, settings.default().task_for("")).id
        started = time.perf_counter()
        steps.scan(store, run_id)
        scanned = time.perf_counter()
        plan = runs.load_plan(store, run_id)
        with workers.WorkerPool(count) as pool:
            list(pool.each(partial(steps.process, store, run_id), range(plan.ranges)))
        seconds[count] = scanned - started, time.perf_counter() - scanned
        expect(steps.seal(store, run_id).findings.fault_count, 0)
        shutil.rmtree(bench.out)
    print("\n### 846, 1 GB, by step\n\n| workers | scan s | process s | scan's share |\n|--:|--:|--:|--:|")
    for count, (scan, process) in sorted(seconds.items()):
        print(f"| {count} | {scan:.2f} | {process:.2f} | {scan / (scan + process):.0%} |")
    print()
    bench.target("Process step, two workers against one", seconds[1][1] / seconds[2][1], at_least=1.6)


SUITES = {
    "x12-speed": speed,
    "x12-hard-cases": hard_cases,
    "x12-scale": scale,
    "x12-output": to_x12,
    "x12-gigabyte": gigabyte,
    "x12-health-gigabyte": health_gigabyte,
    "x12-parallel": parallel,
}
