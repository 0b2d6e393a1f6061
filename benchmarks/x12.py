"""`bytesaw fragment`, against npm's x12-parser with its grouper."""

import os
import shutil
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import x12_shapes as shapes
from benchmarks.measure import BYTESAW, MB, PEERS, Bench, Contender, Figures, expect, occurrences
from bytesaw import samples, settings, sources, stores
from bytesaw.pipeline import runs, steps
from bytesaw.pipeline.local import workers

ITEM_KEYS = {
    "LIN": b'"item_identification_LIN":',
    "CLM": b'"claim_information_CLM":',
    "INS": b'"member_level_detail_INS":',
    "PO1": b'"baseline_item_data_PO1":',
}
JSONL, X12 = ("--to", "jsonl"), ("--to", "x12")
LARGEST_PROCESS_MB = 200


def ours(
    bench: Bench, source: Path, loop: str, *options: object, name: str = "bytesaw", has_guide: bool = True
) -> Contender:
    opener = f"~{loop}*".encode()
    items = occurrences([source], opener)
    mark = opener if options == X12 else ITEM_KEYS[loop] if has_guide else f'"{loop}"'.encode()

    def check(_: str) -> None:
        expect(occurrences(bench.out.rglob("items-*" if options == JSONL else "fragment-*"), mark), items)

    return Contender(name, [BYTESAW, "fragment", source, bench.out, *options], check)


def peer(bench: Bench, source: Path, loop: str) -> Contender:
    items = occurrences([source], f"~{loop}*".encode())

    def check(_: str) -> None:
        expect(occurrences(bench.out.iterdir(), f'"name":"{loop}"'.encode()), items)

    return Contender("x12-parser", ["node", PEERS / "x12-parser.mjs", source, bench.out, loop], check)


def inventory(bench: Bench, megabytes: int) -> Path:
    return bench.input(f"846-{megabytes}.edi", samples.inventory(megabytes * MB))


def claims(bench: Bench, megabytes: int) -> Path:
    return bench.input(f"837-{megabytes}.edi", samples.claims(megabytes * MB))


def _against_peer(bench: Bench, name: str, mine: Figures, theirs: Figures, times: float) -> None:
    bench.target(f"{name}: times as fast as x12-parser", theirs.cpu / mine.cpu, at_least=times)
    bench.target(f"{name}: largest process, MB", mine.peak_mb, at_most=LARGEST_PROCESS_MB)


def speed(bench: Bench, megabytes: int = 200) -> None:
    for shape in shapes.CLEAN:
        given = bench, shape.file(bench, megabytes), shape.loop
        contenders = ours(*given), ours(*given, *JSONL, name="to JSON Lines"), peer(*given)
        mine, lines, theirs = bench.race(shape.label(bench, megabytes), *contenders)
        _against_peer(bench, "JSON", mine, theirs, 15)
        bench.target("JSON Lines against JSON", lines.cpu / mine.cpu, at_most=1.5)


def validation(bench: Bench, megabytes: int = 200) -> None:
    for shape in shapes.CLEAN:
        given = bench, shape.file(bench, megabytes), shape.loop
        contenders = ours(*given), ours(*given, "--validate", name="--validate")
        plain, validated = bench.race(shape.label(bench, megabytes), *contenders)
        bench.target("With --validate against without", validated.cpu / plain.cpu, at_most=1.5)


def odd(bench: Bench, megabytes: int = 100) -> None:
    """The peer checks nothing, so it is timed once, on the clean file that the odd ones are made from."""
    for base in shapes.CLEAN:
        contenders = [
            ours(bench, shape.file(bench, megabytes), shape.loop, name=shape.title, has_guide=shape.has_guide)
            for shape in shapes.ODD
            if shape.base is base
        ]
        clean = peer(bench, base.file(bench, megabytes), base.loop)
        *mine, theirs = bench.race(f"Odd shapes of an {base.label(bench, megabytes)}", *contenders, clean)
        for contender, figures in zip(contenders, mine, strict=True):
            _against_peer(bench, contender.name, figures, theirs, 8)


def small(bench: Bench, transactions: int = 100_000) -> None:
    for shape in shapes.SMALL:
        given = bench, shape.file(bench, transactions), shape.loop
        contenders = ours(*given), ours(*given, *JSONL, name="to JSON Lines"), peer(*given)
        mine, lines, theirs, floor = bench.race(shape.label(bench, transactions), *contenders, floor=True)
        bench.target("Against only making the folders and files", mine.cpu / floor.cpu, at_most=3)
        _against_peer(bench, "JSON Lines", lines, theirs, 6)


def interchanges(bench: Bench, transactions: int = 20_000) -> None:
    shape = shapes.INTERCHANGES
    given = bench, shape.file(bench, transactions), shape.loop
    lines, theirs = bench.race(shape.label(bench, transactions), ours(*given, *JSONL), peer(*given))
    _against_peer(bench, "JSON Lines", lines, theirs, 6)


def corpus(bench: Bench, transactions: int = 20_000) -> None:
    if "BYTESAW_SHARED" not in os.environ:
        print("\nx12-corpus was left out, because BYTESAW_SHARED is not set.")
        return
    shape = shapes.from_corpus(Path(os.environ["BYTESAW_SHARED"], "corpus"))
    given = bench, shape.file(bench, transactions), shape.loop
    lines, theirs = bench.race(shape.label(bench, transactions), ours(*given, *JSONL), peer(*given))
    _against_peer(bench, "JSON Lines", lines, theirs, 6)


def entry_points(bench: Bench, megabytes: int = 200) -> None:
    """The handlers' time is that of their calls alone, with no start of a process."""
    from benchmarks import aws_speeds  # it sets fake credentials

    shape = shapes.INVENTORY
    source = shape.file(bench, megabytes)
    command = ours(bench, source, shape.loop, name="the command")
    program = [sys.executable, "-c", "import sys, bytesaw; bytesaw.fragment(*sys.argv[1:])", source, bench.out]
    contenders = command, replace(command, name="the Python API", command=program), peer(bench, source, shape.loop)
    _, api, theirs = bench.race(shape.label(bench, megabytes), *contenders)
    _against_peer(bench, "The Python API", api, theirs, 15)
    seconds = sum(step["cpu"] for step in aws_speeds.measure("fragment", {}, source.read_bytes()).values())
    bench.target(f"The handlers, in {seconds:.2f} s: times as fast as x12-parser", theirs.cpu / seconds, at_least=15)


def scale(bench: Bench, megabytes: int = 20, transactions: int = 10_000, members: int = 8_000) -> None:
    cases = [(shape, megabytes, ()) for shape in (*shapes.CLEAN, *shapes.ODD)]
    cases += [(shape, megabytes, options) for shape in shapes.CLEAN for options in (JSONL, ("--validate",))]
    cases += [(shape, transactions, options) for shape in shapes.SMALL for options in ((), JSONL)]
    for shape, size, options in [*cases, (shapes.FAMILY, members, X12)]:
        contenders = [
            ours(bench, shape.file(bench, each), shape.loop, *options, has_guide=shape.has_guide)
            for each in (size, 10 * size)
        ]
        title = " ".join([shape.label(bench, size), *options])
        once, tenfold = bench.race(f"{title}, then ten times that", *contenders)
        bench.target("CPU time", tenfold.cpu / once.cpu, at_most=11)
        bench.target("Largest process, MB", tenfold.peak_mb, at_most=LARGEST_PROCESS_MB)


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
    x12 = ours(bench, source, "CLM", *X12, name="to X12")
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
    "x12-validate": validation,
    "x12-odd": odd,
    "x12-small": small,
    "x12-interchanges": interchanges,
    "x12-corpus": corpus,
    "x12-entry-points": entry_points,
    "x12-scale": scale,
    "x12-output": to_x12,
    "x12-gigabyte": gigabyte,
    "x12-health-gigabyte": health_gigabyte,
    "x12-parallel": parallel,
}
