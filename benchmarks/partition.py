"""`bytesaw partition`, against Polars and DuckDB. Outputs are checked against Python's csv module."""

import csv
import io
import json
import random
import sys
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from xxhash import xxh3_128_intdigest

from benchmarks.measure import BYTESAW, MB, PEERS, Bench, Contender, expect

_HEADER = ("Order_ID", "Customer", "Placed", "SKU", "Description", "Quantity", "Price", "Ship_To")
_GOODS = ("Sheet Set", "Pillow, firm", 'Pipe 12"', "Mattress Topper", "Side Table", "Lamp", "Café Chair", "Rug")
_CITIES = ("Austin", "Boston", "Portland, OR", "Denver", "Miami", "Chicago", "Seattle", "Reno")
_WIDTHS = (9, 7, 10, 10, 15, 2, 6, 12)
_TYPES = ("string", "string", "date", "string", "string", "integer", "number", "string")
_DETAIL = slice(3, 7)  # of the columns, where there are record types. The others are the order's.

Rows = Iterable[Iterable[str]]
_CHECKED: set[tuple[Path, object, int]] = set()  # a source, how its pieces were read, and their digest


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


def _csv_rows(path: Path) -> Iterator[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        next(rows)
        yield from rows


def _json_rows(path: Path) -> Rows:
    """Every contender writes one object to a line, so a piece of any size can be read."""
    with path.open(encoding="utf-8") as file:
        while lines := file.readlines(MB):
            objects = ",".join(line.rstrip(",\n") for line in lines if line.startswith("{"))
            yield from map(dict.values, json.loads(f"[{objects}]", parse_int=str, parse_float=str))


def _order_rows(path: Path) -> Iterator[list[str]]:
    *order, ship_to, lines = json.loads(path.read_bytes(), parse_int=str, parse_float=str).values()
    return ([*order, *line.values(), ship_to] for line in lines)


def _checksum(rows: Rows) -> int:
    total, texts = 0, map("\0".join, rows)
    while some := "".join(islice(texts, 10_000)):
        total = zlib.crc32(some.encode(), total)
    return total


@cache
def _checksums(source: Path) -> dict[str, int]:
    """Of each key's values, in order, as the csv module reads them."""
    sums: dict[str, int] = defaultdict(int)
    for row in _csv_rows(source):
        sums[row[0]] = zlib.crc32("\0".join(row).encode(), sums[row[0]])
    return sums


def _digest(folder: Path) -> int:
    """Of the pieces' names and bytes."""
    return sum(xxh3_128_intdigest(path.name.encode() + path.read_bytes()) for path in _pieces(folder))


def _pieces(folder: Path) -> Iterator[Path]:
    return (path for path in folder.iterdir() if path.name.startswith("SO"))


def check(source: Path, folder: Path, read: Callable[[Path], Rows] = _json_rows) -> int:
    """Gives the pieces' digest. Parsing takes far longer than a run, so the same bytes are parsed only once."""
    digest = _digest(folder)
    if (source, read, digest) not in _CHECKED:
        expect({path.stem: _checksum(read(path)) for path in _pieces(folder)}, _checksums(source))
        _CHECKED.add((source, read, digest))
    return digest


def _command(bench: Bench, source: Path, *options: object) -> list[object]:
    few_files = ["sh", "-c", 'ulimit -n 64 && exec "$@"', "-"]
    return [*few_files, BYTESAW, "partition", source, bench.out, "--by", "Order_ID", *options]


def ours(bench: Bench, source: Path) -> Contender:
    return Contender("bytesaw", _command(bench, source), lambda _: check(source, bench.out))


def memory(bench: Bench) -> None:
    for megabytes, keys in ((600, 100_000), (600, 1), (60, 200_000)):
        title = f"CSV, {megabytes} MB, {keys:,} key(s), with 64 open files at most"
        [mine] = bench.race(title, ours(bench, source_of(bench, megabytes, keys)), repeats=1)
        bench.target("Largest process, MB", mine.peak_mb, at_most=200)


def _against_peers(bench: Bench, keys: int, times: float) -> None:
    source = source_of(bench, 200, keys)
    digests = set()

    def same_bytes(_: str) -> None:
        digests.add(check(source, bench.out))
        expect(len(digests), 1)

    def peer(name: str) -> Contender:
        return Contender(name, [sys.executable, PEERS / f"{name.lower()}_partition.py", source, bench.out], same_bytes)

    title, checked = f"CSV, 200 MB, {keys:,} keys", replace(ours(bench, source), check=same_bytes)
    mine, polars, _ = bench.race(title, checked, peer("Polars"), floor=True)
    bench.target("Times as fast as Polars", polars.cpu / mine.cpu, at_least=times)
    bench.target("Largest process, MB", mine.peak_mb, at_most=200)
    bench.race(f"{title}: the slower peer, once", peer("DuckDB"), repeats=1)


def speed(bench: Bench) -> None:
    _against_peers(bench, 2_000, 1.5)
    _against_peers(bench, 100_000, 1.2)


def _fixed(row: list[str], indexes: Iterable[int]) -> str:
    return "".join(row[index].ljust(_WIDTHS[index]) for index in indexes) + "\n"


def _typed_records(source: Path, of_order: list[int], of_detail: range) -> Iterator[bytes]:
    records: dict[str, bytearray] = {}
    for row in _csv_rows(source):
        if row[0] not in records:
            records[row[0]] = bytearray(f"H{_fixed(row, of_order)}".encode())
        records[row[0]] += f"D{_fixed(row, of_detail)}".encode()
    yield from (bytes(records[key]) for key in sorted(records))


def _recoded(source: Path, encoding: str) -> Iterator[bytes]:
    with source.open(encoding="utf-8", newline="") as file:
        while text := file.read(MB):
            yield text.encode(encoding)


def _shapes(bench: Bench, megabytes: int) -> list[Contender]:
    """The same rows in each format, plain JSON first."""
    source = source_of(bench, megabytes, 2_000)
    every = range(len(_HEADER))
    of_detail = every[_DETAIL]
    of_order = [index for index in every if index not in of_detail]

    def columns(indexes: Iterable[int], start: int) -> list[dict[str, object]]:
        first, *others = ({"name": _HEADER[at], "type": _TYPES[at], "length": _WIDTHS[at]} for at in indexes)
        return [first | {"start": start}, *others]

    def layout(name: str, **keys: object) -> tuple[str, Path]:
        return "--layout", bench.input(f"{name}.yaml", [json.dumps({"version": 1, **keys}).encode()])

    def shape(name: str, path: Path, *options: object, read: Callable[[Path], Rows] = _json_rows) -> Contender:
        return Contender(name, _command(bench, path, *options), lambda _: check(source, bench.out, read))

    typed = layout("typed", columns=[{"name": name, "type": kind} for name, kind in zip(_HEADER, _TYPES, strict=True)])
    fixed = bench.input(f"{source.stem}-fixed.txt", (_fixed(row, every).encode() for row in _csv_rows(source)))
    records = bench.input(f"{source.stem}-records.txt", _typed_records(source, of_order, of_detail))
    types = {"H": {"opens": True, "columns": columns(of_order, 2)}, "D": {"columns": columns(of_detail, 2)}}
    with_types = layout("records", type={"start": 1, "length": 1}, records=types)
    return [
        shape("plain JSON", source),
        shape("--to jsonl", source, "--to", "jsonl"),
        shape("--to csv", source, "--to", "csv", read=_csv_rows),
        shape("cp1252", bench.input(f"{source.stem}-cp1252.csv", _recoded(source, "cp1252")), "--encoding", "cp1252"),
        shape("a typed layout", source, *typed),
        shape("fixed width, typed", fixed, *layout("fixed", columns=columns(every, 1))),
        shape("record types, typed", records, *with_types, read=_order_rows),
    ]


def formats(bench: Bench) -> None:
    shapes = _shapes(bench, 200)
    plain, *others = bench.race("The rows of 200 MB of CSV in each format, 2,000 keys", *shapes)
    for shape, figures in zip(shapes[1:], others, strict=True):
        bench.target(f"{shape.name}: CPU time against plain JSON", figures.cpu / plain.cpu, at_most=2)
    bench.target("Largest process, MB", max(figures.peak_mb for figures in others), at_most=200)


def formats_scale(bench: Bench) -> None:
    for small, large in zip(_shapes(bench, 20), _shapes(bench, 200), strict=True):
        sizes = replace(small, name="20 MB"), replace(large, name="200 MB")
        less, more = bench.race(f"{small.name}, and ten times the input", *sizes)
        bench.target("CPU time, times", more.cpu / less.cpu, at_most=11)


def scale(bench: Bench) -> None:
    sizes = [replace(ours(bench, source_of(bench, size, 2_000)), name=f"{size} MB") for size in (60, 600)]
    small, large = bench.race("CSV, 2,000 keys, and ten times the input", *sizes)
    bench.target("CPU time, times", large.cpu / small.cpu, at_most=11)
    bench.target("Wall time, times", large.wall / small.wall, at_most=11)
    bench.target("Memory, times", large.peak_mb / small.peak_mb, at_most=1.2)


SUITES = {
    "partition-speed": speed,
    "partition-formats": formats,
    "partition-formats-scale": formats_scale,
    "partition-scale": scale,
    "partition-memory": memory,
}
