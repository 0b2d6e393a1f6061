"""What a survey leaves to the serial scan. The steps run in turn in this process, each timed by its CPU time."""

import random
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from benchmarks import flat_file, x12
from benchmarks.measure import MB, Bench
from bytesaw import jobs, kernel, limits, sources, stores
from bytesaw.jobs.fragment.options import Options as Fragment
from bytesaw.jobs.partition.options import Options as Partition
from bytesaw.jobs.split.options import Options as Split
from bytesaw.pipeline import runs, steps
from bytesaw.pipeline.steps.surveying import Surveyed
from bytesaw.stored import Task, encode_options

_ISA = b"ISA*00*          *00*          *ZZ*S              *ZZ*R              *240101*1200*U*00401*000000001*0*P*:~"


class _Cost(NamedTuple):
    scan: float
    survey: float
    rest: float
    read: int


def _purchase_orders(size: int) -> Iterator[bytes]:
    chance, count = random.Random(1), 0
    yield _ISA + b"GS*PO*S*R*20240101*1200*1*X*004010~"
    while size > 0:
        count, items = count + 1, chance.randint(1, 8)
        segments = [f"ST*850*{count:09}", f"BEG*00*SA*PO{count}**20240101", "REF*DP*038", "DTM*002*20240110"]
        segments += [f"N1*ST*Store*92*{count % 500}", "N3*1 Main St", "N4*Dayton*OH*45402"]
        for item in range(1, items + 1):
            segments += [
                f"PO1*{item}*{chance.randint(1, 99)}*EA*9.5**VN*A{chance.randrange(99_999)}",
                "PID*F****Widget",
            ]
        yield (data := "~".join([*segments, f"CTT*{items}", f"SE*{len(segments) + 2}*{count:09}~"]).encode())
        size -= len(data)
    yield b"GE*%d*1~IEA*1*000000001~" % count


def _table(size: int) -> Iterator[bytes]:
    chance, notes = random.Random(1), ["none", "leave at the door", '"ring, then wait"', '"two\nlines"']
    rows = (
        f"K{chance.randrange(200)},A{n},{n % 99},2024-01-01,1 Main St,{chance.choice(notes)}\n" for n in range(20_000)
    )
    data = "".join(rows).encode()
    yield b"store,sku,qty,date,street,note\n"
    yield from [data] * (size // len(data))


def _records(size: int) -> Iterator[bytes]:
    while size > 0:
        for record in flat_file.generate():
            if size <= 0:
                return
            size -= len(record)
            yield record


def _timed(step: Callable[[], object]) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start


def _run(bench: Bench, path: Path, task: Task, *, surveys: bool = True, whole: bool = True) -> _Cost:
    jobs.get(task.job), kernel.library()  # loading the code is not the scan's work
    shutil.rmtree(bench.out, ignore_errors=True)
    store = stores.open_store(str(bench.out))
    run_id = steps.start(store, sources.find_source(str(path)), task).id
    scan = _timed(lambda: steps.scan(store, run_id, may_survey=surveys))
    survey = _timed(lambda: [steps.survey(store, run_id, window) for window in steps.unsurveyed(store, run_id)])
    spans: list[tuple[int, int]] = []
    real_chunks, real_read = Surveyed.chunks, Surveyed._read

    def chunks(source: Surveyed, start: int, end: int) -> Iterator[bytes]:
        for chunk in real_chunks(source, start, end):
            spans.append((start, start := start + len(chunk)))
            yield chunk

    def summaries(source: Surveyed, numbers: list[int]) -> Iterator[object]:
        for summary in real_read(source, numbers):
            spans.extend((at, at + len(data)) for at, data in summary.seams)
            yield summary

    with mock.patch.object(Surveyed, "chunks", chunks), mock.patch.object(Surveyed, "_read", summaries):
        scan += _timed(lambda: steps.scan(store, run_id))
    plan, rest = runs.load_plan(store, run_id), 0.0
    if whole:
        rest += _timed(lambda: [steps.process(store, run_id, number) for number in range(plan.ranges)])
        rest += _timed(lambda: [steps.merge(store, run_id, plan.ranges + bucket) for bucket in range(plan.buckets)])
    return _Cost(scan, survey, rest, _covered(spans) if survey and spans else plan.source.size)


def _covered(spans: list[tuple[int, int]]) -> int:
    total = reached = 0
    for start, end in sorted(spans):
        total, reached = total + max(0, end - max(start, reached)), max(reached, end)
    return total


def _task(job: str, options: object) -> Task:
    return Task(job=job, options=encode_options(options))


def shares(bench: Bench, name: str, path: Path, task: Task) -> None:
    cost, size = _run(bench, path, task), path.stat().st_size
    read, cpu = cost.read / size, cost.scan / (cost.scan + cost.survey + cost.rest)
    is_met = read < 0.02 and cpu < 0.03
    bench.missed += not is_met
    print(
        f"{name}, {size // MB} MB: the scan reads {read:.2%} and takes {cpu:.2%} of the CPU time"
        f" (scan {cost.scan:.2f} s, survey {cost.survey:.2f} s, process and merge {cost.rest:.2f} s)"
        f"{'' if is_met else ': MISSED'}",
        flush=True,
    )


def defeated(bench: Bench, size: int) -> None:
    """Each row is nearly all one quoted field, and read from inside it the quotes pair off the other way."""
    row = b'K,"\n' + b"K,a line that looks like a row\n" * 2_000 + b'K,"\n'
    # Every window starts inside a field, as a row's length divides the window's.
    row = row[:4] + b"K" * (2**16 - len(row)) + row[4:]
    path = bench.input(f"defeating-{size // MB}.csv", [b"store,note\n", *[row] * (size // len(row))])
    for task in (_task("partition", Partition(by=["store"])), _task("split", Split(records=100))):
        plain, cost = (_run(bench, path, task, surveys=surveys, whole=False) for surveys in (False, True))
        bench.missed += cost.scan > 2 * plain.scan
        print(
            f"{task.job}, every guess wrong, {size // MB} MB: the scan reads {cost.read / path.stat().st_size:.0%} in"
            f" {cost.scan:.2f} s after a survey of {cost.survey:.2f} s. A plain scan takes {plain.scan:.2f} s",
            flush=True,
        )


def survey(bench: Bench, megabytes: int = 1_000, small: int = 1_000, small_window: int = limits.WINDOW_BYTES) -> None:
    size, fragment = megabytes * MB, _task("fragment", Fragment())
    records = bench.input(f"records-{megabytes}.txt", _records(size))
    shares(bench, "split", records, _task("split", Split(records=8_000, preserve="DTL")))
    shares(
        bench, "CSV", bench.input(f"stores-{megabytes}.csv", _table(size)), _task("partition", Partition(by=["store"]))
    )
    defeated(bench, size)
    with mock.patch.object(limits, "WINDOW_BYTES", small_window):
        shares(bench, "small transactions", bench.input(f"850-{small}.edi", _purchase_orders(small * MB)), fragment)
    shares(bench, "846", x12.inventory(bench, megabytes), fragment)
    shares(bench, "837P", x12.claims(bench, megabytes), fragment)


SUITES = {"survey": survey}
