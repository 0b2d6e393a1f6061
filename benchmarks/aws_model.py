"""A model of time and dollars on AWS. Its counts are checked on an emulator; its speeds are assumptions."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from math import ceil
from pathlib import Path

from benchmarks import flat_file, partition
from benchmarks.measure import MB, Bench
from bytesaw import limits, samples
from bytesaw.sources import read_ahead
from bytesaw.stores import s3_parts

# Assumed. CPU speeds are bytes of source a second, on one vCPU.
SCAN_SPEED = {"fragment": 600 * MB, "partition": 1000 * MB, "split": 1000 * MB}
WORK_SPEED = {"fragment": 150 * MB, "partition": 120 * MB, "split": 1000 * MB}  # partition: half each in two steps
NETWORK = 78 * MB  # one function's, in and out together
COPY_SPEED = 50 * MB  # of one part, inside S3
READ_SECONDS, WRITE_SECONDS, EVENTS_SECONDS = 0.02, 0.04, 0.04  # the wait for one request
REQUEST_CPU_SECONDS = 0.002
PREFIX_READS, PREFIX_WRITES = 5_500, 3_500  # a second
COLD_START_SECONDS = 1.0  # once for each step
TASK_SECONDS, CHILD_SECONDS, MAP_SECONDS = 0.1, 0.3, 2.0  # that Step Functions adds
CHILD_TRANSITIONS = 3  # billed for a Map's child: its start, its state and its end
SCAN_CALL_SECONDS = 780
KEYS = 100_000

# List prices in us-east-1
GB_SECOND, MEMORY_GB = 0.0000133334, 1769 / 1024
PRICES = {"reads": 0.0004e-3, "writes": 0.005e-3, "events": 1e-6, "invocations": 0.2e-6, "states": 0.025e-3}
PRICES["children"] = CHILD_TRANSITIONS * PRICES["states"]

_STATES = json.loads((Path(__file__).parents[1] / "statemachine" / "pipeline.asl.json").read_text())["States"]
_BUCKET_BYTES, _BUCKETS = 16 * limits.MB, (256, 2048)  # as partition's scan chooses, for so many lines


@dataclass(frozen=True)
class Shape:
    """What a run's counts follow from."""

    job: str
    size: int
    ranges: int
    buckets: int
    pieces: int
    output: float  # bytes in those pieces


def counts(shape: Shape, scans: int = 1) -> Counter[str]:
    job, size, ranges, buckets, pieces = shape.job, shape.size, shape.ranges, shape.buckets, shape.pieces
    items = ranges + buckets
    announcing = min(buckets or ranges, pieces)
    blocks = ceil(size / read_ahead.BLOCK)
    # Each run; each work item; each one announced; the scan; process, where a range ends in a short block.
    reads = 10 + 8 * scans + 6 * items + 3 * announcing + blocks + (blocks + ranges // 2)
    writes = 7 + scans + ranges + items + pieces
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
        events=pieces + 1 + (job == "fragment"),
        invocations=3 + scans + items + announcing,
        states=6 + 2 * scans + bool(buckets),
        children=items + announcing,
    )


def _requests(size: float, part: int) -> int:
    return 1 if size <= part else 2 + ceil(size / part)


def scaled(sample: Shape, size: int) -> Shape:
    ranges = ceil(size / min(max(size // 32, limits.MIN_RANGE_BYTES), limits.MAX_RANGE_BYTES))
    factor = size / sample.size
    if sample.job == "partition":
        buckets = min(max(size // _BUCKET_BYTES, _BUCKETS[0]), _BUCKETS[1])
        return Shape(sample.job, size, ranges, buckets, KEYS, sample.output * factor)
    ranges += 2 * (sample.job == "fragment")  # the transaction's artifacts, and the trailers
    return Shape(sample.job, size, ranges, 0, round(sample.pieces * factor), sample.output * factor)


@dataclass(frozen=True)
class Step:
    name: str
    seconds: float
    billed: float  # seconds in Lambda
    cause: str


def _task(name: str, needs: dict[str, float], records: int) -> Step:
    """Overlapped needs cost the greatest of them. The run's records are read one by one."""
    busy = max(needs.values()) + records * READ_SECONDS + COLD_START_SECONDS
    return Step(name, busy + TASK_SECONDS, busy, max(needs, key=needs.__getitem__))


def _map(name: str, items: int, needs: dict[str, float], floors: dict[str, float]) -> Step:
    """`needs` are seconds for all items together. No number of functions gets below `floors`."""
    width = _STATES[name.title()]["MaxConcurrency"]
    each = max(needs.values()) / items + 5 * READ_SECONDS + WRITE_SECONDS
    cause = max(needs, key=needs.__getitem__) if each > 2 * CHILD_SECONDS else "starting children"
    bounds = {f"{cause}, {width} at a time": ceil(items / width) * (each + CHILD_SECONDS), **floors}
    seconds = max(bounds.values())
    billed = max(items * each, (seconds - ceil(items / width) * CHILD_SECONDS) * min(items, width))
    return Step(name, seconds + MAP_SECONDS + COLD_START_SECONDS, billed, max(bounds, key=bounds.__getitem__))


def _work(name: str, items: int, cpu: float, moved: float, reads: int, writes: int, **floors: float) -> Step:
    from bytesaw.stores.s3 import S3Store

    needs = {
        "CPU": cpu + (reads + writes) * REQUEST_CPU_SECONDS,
        "network": moved / NETWORK,
        "waiting for S3": (reads * READ_SECONDS + writes * WRITE_SECONDS) / S3Store.in_flight,
    }
    return _map(name, items, needs, {"S3's request rate": max(reads / PREFIX_READS, writes / PREFIX_WRITES), **floors})


def steps(shape: Shape) -> list[Step]:
    from bytesaw.aws import bus
    from bytesaw.stores.s3 import S3Store

    job, size, ranges, buckets, pieces = shape.job, shape.size, shape.ranges, shape.buckets, shape.pieces
    blocks, cpu = ceil(size / read_ahead.BLOCK), size / WORK_SPEED[job]
    found = [
        _task("start", {"requests": 0}, 8),
        _task("scan", {"one function's network": size / NETWORK, "CPU": size / SCAN_SPEED[job]}, 12),
    ]
    if buckets:
        found.append(_work("process", ranges, cpu / 2, 2 * size, blocks, ranges))
        found.append(_work("merge", buckets, cpu / 2, size + shape.output, 2 * ranges * buckets, pieces))
    else:
        # The copy of input.edi is the last work item, so little else overlaps with it.
        copy = (job == "fragment") * ceil(size / s3_parts.COPY_PART / s3_parts.COPIES) * s3_parts.COPY_PART / COPY_SPEED
        work = _work("process", ranges, cpu, size + shape.output, blocks, pieces)
        found.append(Step("process", work.seconds + copy, work.billed + copy, work.cause))
    batches = pieces / limits.PUT_EVENTS_ENTRIES
    return [
        *found,
        _task("seal", {"waiting for S3": (ranges + buckets) * READ_SECONDS / S3Store.in_flight}, 10),
        _map("publish", min(buckets or ranges, pieces), {"PutEvents": batches * EVENTS_SECONDS / bus.IN_FLIGHT}, {}),
        _task("finish", {"requests": 0}, 8),
    ]


def _row(shape: Shape) -> str:
    found = steps(shape)
    billed = counts(shape, scans=ceil(found[1].seconds / SCAN_CALL_SECONDS))
    cost = {name: billed[name] * price for name, price in PRICES.items()}
    dollars = [
        sum(step.billed for step in found) * MEMORY_GB * GB_SECOND + cost["invocations"],
        cost["reads"] + cost["writes"],
        cost["states"] + cost["children"],
        cost["events"],
    ]
    slowest = max(found, key=lambda step: step.seconds)
    cells = [
        f"{shape.job} | {shape.size // 10**9} | {shape.pieces:,} | {sum(step.seconds for step in found):,.0f}",
        f"{slowest.name}, {slowest.seconds:,.0f} s: {slowest.cause}",
        *(f"{amount:.3f}" for amount in (*dollars, sum(dollars))),
    ]
    return f"| {' | '.join(cells)} |"


def model(bench: Bench) -> None:
    from benchmarks.aws_counts import count  # starts moto

    inputs = {
        "fragment": ({}, samples.inventory, (2, 13)),
        "partition": ({"by": ["Order_ID"]}, lambda size: partition.orders(size, 500), (1, 7)),
        "split": (
            {"records": 8000, "preserve": ["DTL"]},
            lambda size: islice(flat_file.generate(), size // 522),
            (4, 25),
        ),
    }
    print("\n### Counted on an emulator / given by the formulas\n")
    print(f"| job | MB | ranges | buckets | pieces | {' | '.join(PRICES)} |\n|---|{'--:|' * (4 + len(PRICES))}")
    largest, worst = {}, 0.0
    for job, (route, generate, sizes) in inputs.items():
        for megabytes in sizes:
            facts, counted = count(job, route, b"".join(generate(megabytes * MB)))
            shape = largest[job] = Shape(job, *facts)
            wanted = counts(shape)
            worst = max(worst, *(abs(wanted[name] / counted[name] - 1) for name in PRICES))
            cells = " | ".join(f"{counted[name]} / {wanted[name]}" for name in PRICES)
            print(f"| {job} | {megabytes} | {shape.ranges} | {shape.buckets} | {shape.pieces} | {cells} |")
    print()
    bench.target("Largest error of a formula, %", 100 * worst, at_most=10)
    print("\n### A model of AWS, not a measurement\n")
    print("| job | GB | pieces | seconds | limited by | Lambda $ | S3 $ | Step Functions $ | events $ | total $ |")
    print("|---|--:|--:|--:|---|--:|--:|--:|--:|--:|")
    for sample in largest.values():
        for gigabytes in (1, 10, 100):
            print(_row(scaled(sample, gigabytes * 10**9)))


SUITES = {"aws-model": model}
