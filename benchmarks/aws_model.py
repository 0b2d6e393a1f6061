"""A model of time and dollars on AWS. Counts are checked on an emulator, CPU is measured, and the rest is assumed."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from math import ceil

from benchmarks import flat_file, partition
from benchmarks.measure import MB, Bench
from bytesaw import limits, samples
from bytesaw.jobs.partition import spill
from bytesaw.sources import read_ahead
from bytesaw.stores import s3_parts

# Assumed
NETWORK = 78 * MB  # one function's, in and out together
COPY_SPEED = 50 * MB  # of one part, inside S3
READ_SECONDS, WRITE_SECONDS, EVENTS_SECONDS = 0.02, 0.04, 0.04  # the wait for one request
REQUEST_CPU_SECONDS = 0.002
PREFIX_READS, PREFIX_WRITES = 5_500, 3_500  # a second
COLD_START_SECONDS = 1.0  # once for each step
TASK_SECONDS, CHILD_SECONDS, MAP_SECONDS = 0.1, 0.3, 2.0  # that Step Functions adds
CHILD_TRANSITIONS = 3  # billed for a Map's child: its start, its state and its end
CHILDREN_STARTED, EVENT_REQUESTS = 100, 10_000  # a second, in us-east-1
KEYS = 100_000

# List prices in us-east-1
GB_SECOND, MEMORY_GB = 0.0000133334, 1769 / 1024
PRICES = {"reads": 0.0004e-3, "writes": 0.005e-3, "events": 1e-6, "invocations": 0.2e-6, "states": 0.025e-3}
PRICES["children"] = CHILD_TRANSITIONS * PRICES["states"]

# One event to one webhook: SQS in tens and then singly, likewise invocations of 0.2 s at 512 MB, and one read
WEBHOOK = 3.3 * 0.5e-6 + 1.1 * (PRICES["invocations"] + 0.2 * 0.5 * GB_SECOND) + PRICES["reads"]

_BUCKET_BYTES, _BUCKETS_FOR_LINES = 16 * limits.MB, 256  # as partition's scan chooses
_SAMPLES = 400 * MB, 800 * MB  # three windows and six
TARGETS = {10: 60, 100: 300}  # seconds, by GB


@dataclass(frozen=True)
class Settings:
    name: str
    concurrency: int
    publish_concurrency: int
    batch_size: int | None = None


DEFAULTS, RAISED = Settings("defaults", 20, 4), Settings("raised", 500, 50, 10_000)


@dataclass(frozen=True)
class Shape:
    """What a run's counts follow from."""

    job: str
    size: int
    windows: int
    ranges: int
    buckets: int
    pieces: int

    @property
    def announcing(self) -> int:
        return min(self.buckets or self.ranges - (self.job == "fragment" and self.ranges > 1), self.pieces)


def counts(shape: Shape) -> Counter[str]:
    job, size, windows, ranges, buckets = shape.job, shape.size, shape.windows, shape.ranges, shape.buckets
    items, announcing, surveyed = ranges + buckets, shape.announcing, bool(windows)
    blocks = ceil(size / read_ahead.BLOCK)
    # Each run; each range or bucket; each one announced; the survey or scan; process, which ends on a short block.
    reads = 22 + 6 * items + 6 * announcing + blocks + (blocks + ranges // 2)
    writes = 9 + ranges + items + shape.pieces
    reads += 14 * surveyed + 7 * windows  # a second scan, and each window's records, head, last seam and summary
    reads += surveyed * (job != "fragment") * blocks  # a flat file's windows are read again, for its digest
    writes += 4 * surveyed + windows
    if job == "fragment":  # one transaction: its note and ancestors for each range, its artifacts, the feed
        copied = size >= s3_parts.COPY_PART
        reads += 1 + (ranges > 1) * (2 * ranges - 4 + (0 if copied else blocks))
        writes += 4 + (ranges > 1) + _requests(size, s3_parts.COPY_PART if copied else s3_parts.PART)
    if job == "partition":  # a spill for each range, in which each bucket reads an offset and a slot
        reads += ranges + 2 * ranges * buckets
        writes += 2 + ranges * _requests(size / ranges, s3_parts.PART)
    return Counter(
        reads=reads,
        writes=writes,
        events=shape.pieces + 1 + (job == "fragment"),
        invocations=4 + surveyed + windows + items + announcing,
        states=9 + 3 * surveyed + bool(buckets),
        children=sum(count for count in (windows, ranges, buckets, announcing) if count > 1),
    )


def _requests(size: float, part: int) -> int:
    return 1 if size <= part else 2 + ceil(size / part)


@dataclass(frozen=True)
class Measured:
    """A whole run of the smaller sample, and the larger one up to the end of its scan."""

    sizes: tuple[int, int]
    whole: dict[str, Counter[str]]
    scanned: dict[str, Counter[str]]

    def at(self, size: int, step: str, what: str) -> float:
        small, large = self.sizes
        if step != "scan":
            return self.whole[step][what] * size / small
        if not what.startswith("source"):
            return self.scanned[step][what] * size / large
        # A scan reads the head and the tail once, whatever the size.
        slope = max(0, self.scanned[step][what] - self.whole[step][what]) / (large - small)
        return self.scanned[step][what] + slope * (size - large)

    def moved(self, size: int, step: str) -> float:
        return self.at(size, step, "source bytes") + self.at(size, step, "moved")


def scaled(job: str, measured: Measured, size: int) -> Shape:
    windows = ceil(size / limits.WINDOW_BYTES) * bool(measured.whole["survey"]["calls"])
    ranges = ceil(size / limits.MAX_RANGE_BYTES)
    if job == "partition":
        buckets = spill.bucket_count(max(size // _BUCKET_BYTES, _BUCKETS_FOR_LINES), size)
        return Shape(job, size, windows, ranges, buckets, KEYS)
    ranges += 2 * (job == "fragment")  # the transaction's artifacts, and the trailers
    return Shape(job, size, windows, ranges, 0, round(measured.at(size, "process", "pieces")))


@dataclass(frozen=True)
class Step:
    name: str
    seconds: float
    billed: float  # seconds in Lambda
    cause: str


def _task(name: str, needs: dict[str, float], records: int) -> Step:
    """Its needs are added up, as if none overlapped. The run's records are read one by one."""
    busy = sum(needs.values()) + records * READ_SECONDS + COLD_START_SECONDS
    return Step(name, busy + TASK_SECONDS, busy, max(needs, key=needs.__getitem__))


def _map(name: str, items: int, width: int, needs: dict[str, float], floors: dict[str, float]) -> Step:
    """`needs` are seconds for all items together, and overlap. No number of functions gets below `floors`."""
    each = max(needs.values()) / items + 5 * READ_SECONDS + WRITE_SECONDS
    cause = max(needs, key=needs.__getitem__) if each > 2 * CHILD_SECONDS else "starting children"
    waves = ceil(items / width)
    bounds = {
        f"{cause}, {width} at a time": waves * (each + CHILD_SECONDS) + min(items, width) / CHILDREN_STARTED,
        "100 children a second": items / CHILDREN_STARTED + each + CHILD_SECONDS,
        **floors,
    }
    seconds = max(bounds.values())
    billed = max(items * each, *(floor * min(items, width) for floor in (0, *floors.values())))
    return Step(name, seconds + MAP_SECONDS + COLD_START_SECONDS, billed, max(bounds, key=bounds.__getitem__))


def steps(shape: Shape, measured: Measured, settings: Settings) -> list[Step]:
    from bytesaw.aws import bus
    from bytesaw.stores.s3 import S3Store

    size, windows, ranges, buckets, pieces = shape.size, shape.windows, shape.ranges, shape.buckets, shape.pieces

    def needs(step: str, reads: float, writes: float) -> dict[str, float]:
        return {
            "CPU": measured.at(size, step, "cpu") + (reads + writes) * REQUEST_CPU_SECONDS,
            "network": measured.moved(size, step) / NETWORK,
            "waiting for S3": (reads * READ_SECONDS + writes * WRITE_SECONDS) / S3Store.in_flight,
        }

    def work(step: str, items: int, writes: int, reads: float = 0) -> Step:
        reads += measured.at(size, step, "source reads")
        floor = {"S3's request rate": max(reads / PREFIX_READS, writes / PREFIX_WRITES)}
        return _map(step, items, settings.concurrency, needs(step, reads, writes), floor)

    found = [_task("start", {"requests": 0}, 8)]
    if windows:
        found += [_task("scan", {"requests": 0}, 12), work("survey", windows, windows)]
    off_seams = {"reading past the seams": measured.at(size, "scan", "source reads") * READ_SECONDS}
    found.append(_task("scan", needs("scan", windows, ranges) | off_seams, 12))
    found.append(work("process", ranges, ranges if buckets else ranges + pieces))
    if buckets:
        found.append(work("merge", buckets, pieces, 2 * ranges * buckets))
    if shape.job == "fragment":  # input.edi is in the last range, so little else overlaps with it
        copy = ceil(size / s3_parts.COPY_PART / s3_parts.COPIES) * s3_parts.COPY_PART / COPY_SPEED
        found.append(Step("copy", copy, copy, f"{s3_parts.COPIES} parts at a time"))
    batches = pieces / limits.PUT_EVENTS_ENTRIES
    sending = {
        "PutEvents": batches * EVENTS_SECONDS / bus.IN_FLIGHT,
        "CPU": measured.at(size, "publish", "cpu") + batches * REQUEST_CPU_SECONDS,
    }
    quota = {"the PutEvents quota": batches / EVENT_REQUESTS}
    return [
        *found,
        _task("seal", needs("seal", ranges + buckets, 0), 10),
        _map("publish", shape.announcing, settings.publish_concurrency, sending, quota),
        _task("finish", {"CPU": measured.at(size, "finish", "cpu")}, 8),
    ]


def _table(heads: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    heads = list(heads)
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def _dollars(shape: Shape, found: list[Step]) -> list[float]:
    billed = counts(shape)
    cost = {name: billed[name] * price for name, price in PRICES.items()}
    dollars = [
        sum(step.billed for step in found) * MEMORY_GB * GB_SECOND + cost["invocations"],
        cost["reads"] + cost["writes"],
        cost["states"] + cost["children"],
        cost["events"],
        billed["events"] * WEBHOOK,
    ]
    return [*dollars, sum(dollars)]


def _orders(size: int) -> list[bytes]:
    """One megabyte of rows, again and again, as making them is slow."""
    header, *rows = partition.orders(MB, 400)
    return [header, *rows * round(size / sum(map(len, rows)))]


def _lines(size: int) -> list[bytes]:
    return [b"".join(islice(flat_file.generate(), MB // 522))] * (size // MB)


_INPUTS: dict[str, tuple[dict[str, object], Callable[[int], Iterable[bytes]], tuple[int, int]]] = {
    "fragment": ({}, samples.inventory, (2, 13)),
    "partition": ({"by": ["Order_ID"]}, _orders, (1, 13)),
    "split": ({"records": 8000, "preserve": ["DTL"]}, _lines, (4, 25)),
}


def check_counts(bench: Bench) -> None:
    from benchmarks.aws_counts import count  # starts moto

    rows, worst = [], 0.0
    for job, (route, generate, sizes) in _INPUTS.items():
        for megabytes in sizes:
            # The range size also sets the window, so the larger source is surveyed.
            facts, counted = count(job, route | {"range_size": 4 * limits.MB}, b"".join(generate(megabytes * MB)))
            wanted = counts(Shape(job, *facts))
            worst = max(worst, *(abs(wanted[name] - counted[name]) / max(counted[name], 1) for name in PRICES))
            rows.append([job, megabytes, *facts[1:], *(f"{counted[name]} / {wanted[name]}" for name in PRICES)])
    print("\n### Counted on an emulator / given by the formulas\n")
    _table(["job", "MB", "windows", "ranges", "buckets", "pieces", *PRICES], rows)
    bench.target("Largest error of a formula, %", 100 * worst, at_most=10)


def measure_all(bench: Bench) -> dict[tuple[str, Settings], Measured]:
    from benchmarks.aws_speeds import measure

    found = {}
    for job, (route, generate, _) in _INPUTS.items():
        small, large = (bench.input(f"aws-{job}-{size // MB}", generate(size)).read_bytes() for size in _SAMPLES)
        for settings in (DEFAULTS, RAISED):
            if job == "fragment" or not settings.batch_size:
                own = route | ({"batch_size": settings.batch_size} if settings.batch_size else {})
                used = measure(job, own, small), measure(job, own, large, until="process")
            found[job, settings] = Measured((len(small), len(large)), *used)
    return found


def report(bench: Bench, measured: dict[tuple[str, Settings], Measured]) -> None:
    print("\n### Measured here: CPU seconds / MB moved, for each GB of 100\n")
    names = ["survey", "scan", "process", "merge", "seal", "publish"]

    def rates(each: Measured) -> list[str]:
        return [f"{each.at(10**11, n, 'cpu') / 100:.3f} / {each.moved(10**11, n) / 100 / MB:,.1f}" for n in names]

    distinct = [key for key in measured if key[0] == "fragment" or key[1] is DEFAULTS]
    _table(["job", "settings", *names], ([job, each.name, *rates(measured[job, each])] for job, each in distinct))

    names = ["survey", "scan", "process", "copy", "merge", "seal", "publish"]
    times, costs, totals = [], [], {}
    for (job, settings), each in measured.items():
        for gigabytes in TARGETS:
            shape = scaled(job, each, gigabytes * 10**9)
            found, row = steps(shape, each, settings), [job, settings.name, gigabytes]
            total, slowest = sum(step.seconds for step in found), max(found, key=lambda step: step.seconds)
            parts = (f"{sum(step.seconds for step in found if step.name == name):,.0f}" for name in names)
            times.append([*row, f"{total:,.0f}", *parts, f"{slowest.name}: {slowest.cause}"])
            costs.append([*row, f"{shape.pieces:,}", *(f"{amount:.2f}" for amount in _dollars(shape, found))])
            if settings is RAISED:
                totals[job, gigabytes] = total
    print("### Seconds: a model of AWS, not a measurement\n")
    _table(["job", "settings", "GB", "total", *names, "longest step"], times)
    print("### Dollars\n")
    _table(["job", "settings", "GB", "pieces", "Lambda", "S3", "Step Functions", "events", "a webhook", "total"], costs)
    for (job, gigabytes), total in totals.items():
        bench.target(f"{job}, {gigabytes} GB, raised settings, seconds", total, at_most=TARGETS[gigabytes])


def model(bench: Bench) -> None:
    check_counts(bench)
    report(bench, measure_all(bench))


SUITES = {"aws-model": model}
