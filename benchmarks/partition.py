"""`bytesaw partition`, against DuckDB. Outputs are checked against Python's csv module."""

import csv
import io
import json
import random
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.measure import BYTESAW, MB, PEERS, Bench, Contender, expect

_HEADER = ("Order_ID", "Customer", "Placed", "SKU", "Description", "Quantity", "Price", "Ship_To")
_GOODS = ("Sheet Set", "Pillow, firm", 'Pipe 12"', "Mattress Topper", "Side Table", "Lamp", "Café Chair", "Rug")
_CITIES = ("Austin", "Boston", "Portland, OR", "Denver", "Miami", "Chicago", "Seattle", "Reno")


def orders(size: int, keys: int) -> Iterator[bytes]:
    """Shuffled order lines, about a third of them with a quoted field."""
    chance = random.Random(1)
    yield (",".join(_HEADER) + "\n").encode()
    while size > 0:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(_row(chance.getrandbits(90), keys) for _ in range(1000))
        size -= len(chunk := text.getvalue().encode())
        yield chunk


def _row(bits: int, keys: int) -> tuple[object, ...]:
    key = (bits >> 50) % keys
    placed, price = f"2026-01-{key % 28 + 1:02}", f"{bits >> 9 & 511}.{bits % 100:02}"
    sku = f"{(bits >> 10 & 2**40 - 1) >> bits % 17:X}"
    return (
        f"SO{key:07}",
        f"C{key * 7919 % 10**6:06}",
        placed,
        sku,
        _GOODS[bits & 7],
        bits >> 3 & 63,
        price,
        _CITIES[key & 7],
    )


def source_of(bench: Bench, megabytes: int, keys: int) -> Path:
    return bench.input(f"orders-{megabytes}-{keys}.csv", orders(megabytes * MB, keys))


@cache
def _checksums(source: Path) -> dict[str, int]:
    """Of each key's values, in order, as the csv module reads them."""
    sums: dict[str, int] = defaultdict(int)
    with source.open(newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        next(rows)
        for row in rows:
            sums[row[0]] = zlib.crc32("\0".join(row).encode(), sums[row[0]])
    return sums


def check(source: Path, folder: Path) -> None:
    """Both contenders write one object to a line, so a piece of any size can be read."""
    sums: dict[str, int] = defaultdict(int)
    for path in folder.glob("*.json"):
        with path.open("rb") as file:
            for line in file:
                if line.startswith(b"{"):
                    values = json.loads(line.rstrip(b",\n")).values()
                    sums[path.stem] = zlib.crc32("\0".join(values).encode(), sums[path.stem])
    expect(sums, _checksums(source))


def ours(bench: Bench, source: Path) -> Contender:
    command = [
        "sh",
        "-c",
        'ulimit -n 64 && exec "$@"',
        "-",
        BYTESAW,
        "partition",
        source,
        bench.out,
        "--by",
        "Order_ID",
    ]
    return Contender("bytesaw", command, lambda _: check(source, bench.out))


def memory(bench: Bench) -> None:
    for megabytes, keys in ((600, 100_000), (600, 1), (60, 200_000)):
        title = f"CSV, {megabytes} MB, {keys:,} key(s), with 64 open files at most"
        [mine] = bench.race(title, ours(bench, source_of(bench, megabytes, keys)), repeats=1)
        bench.target("Largest process, MB", mine.peak_mb, at_most=200)


def _against_duckdb(bench: Bench, keys: int, share: float) -> None:
    source = source_of(bench, 600, keys)
    command = [sys.executable, PEERS / "duckdb_partition.py", source, bench.out]
    peer = Contender("DuckDB", command, lambda _: check(source, bench.out))
    mine, theirs, _ = bench.race(f"CSV, 600 MB, {keys:,} keys", ours(bench, source), peer, floor=True)
    bench.target("CPU time against DuckDB", mine.cpu / theirs.cpu, at_most=share)
    bench.target("Largest process, MB", mine.peak_mb, at_most=200)


def speed(bench: Bench) -> None:
    _against_duckdb(bench, 2_000, 1 / 2)
    _against_duckdb(bench, 100_000, 2 / 3)


def scale(bench: Bench) -> None:
    sizes = [replace(ours(bench, source_of(bench, size, 2_000)), name=f"{size} MB") for size in (60, 600)]
    small, large = bench.race("CSV, 2,000 keys, and ten times the input", *sizes)
    bench.target("CPU time, times", large.cpu / small.cpu, at_most=11)
    bench.target("Wall time, times", large.wall / small.wall, at_most=11)
    bench.target("Memory, times", large.peak_mb / small.peak_mb, at_most=1.2)


SUITES = {"partition-speed": speed, "partition-scale": scale, "partition-memory": memory}
