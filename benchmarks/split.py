"""`bytesaw split`, against `grep | split`."""

import hashlib
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks import flat_file
from benchmarks.measure import BYTESAW, Bench, Contender, expect

SUMMARY = ["Read: 1628565 record(s).", "Ignored: 812375 record(s).", "Wrote: 816190 record(s)."]
PIECES = 103


def digest(paths: Iterable[Path]) -> str:
    joined = hashlib.sha256()
    for path in paths:
        joined.update(path.read_bytes())
    return joined.hexdigest()


def speed(bench: Bench) -> None:
    source = bench.input("flat-852.txt", flat_file.generate())
    with subprocess.Popen(["grep", "^DTL", source], stdout=subprocess.PIPE) as grep:
        wanted = hashlib.file_digest(grep.stdout, "sha256").hexdigest()

    def check_ours(output: str) -> None:
        expect(output.splitlines()[:3], SUMMARY)
        pieces = [bench.out / f"{source.name}_{number}" for number in range(1, PIECES + 1)]
        expect(set(bench.out.iterdir()), {*pieces, bench.out / ".bytesaw"})
        expect({piece.read_bytes().count(b"\n") for piece in pieces[:-1]}, {8000})
        expect(digest(pieces), wanted)

    def check_peer(_: str) -> None:
        expect(digest(sorted(bench.out.iterdir())), wanted)

    ours = [
        Contender(f"bytesaw {flag}", [BYTESAW, "split", source, 8000, bench.out, flag], check_ours)
        for flag in ("-pDTL", f"-o{flat_file.OTHER_TYPES}")
    ]
    script = 'LC_ALL=C grep ^DTL "$0" | split -l 8000 - "$1/"'
    peer = Contender("grep, split", ["sh", "-c", script, source, bench.out], check_peer)
    pure = Contender("bytesaw -pDTL, pure Python", ["env", "BYTESAW_PURE_PYTHON=1", *ours[0].command], check_ours)
    preserve, omit, _, theirs, _ = bench.race("Flat file, 852 MB", *ours, pure, peer, floor=True)
    bench.target("Largest process, MB", max(preserve.peak_mb, omit.peak_mb), at_most=100)
    bench.target("CPU time against grep | split", preserve.cpu / theirs.cpu, at_most=1)


def _with_options(bench: Bench, records: int) -> list[Contender]:
    """Each keeps the DTL records. A plain filter comes first."""

    def form(name: str, change: Callable[[bytes], bytes]) -> tuple[Path, str]:
        """A source, and the digest of what is to be kept of it."""
        path = bench.input(f"flat-{records}-{name}", map(change, islice(flat_file.generate(), records)))
        kept = (change(record) for record in islice(flat_file.generate(), records) if record.startswith(b"DTL"))
        return path, hashlib.sha256(b"".join(kept)).hexdigest()

    def contender(source: Path, wanted: str, *options: object) -> Contender:
        def check(_: str) -> None:
            expect(digest(sorted(bench.out.glob("piece*"))), wanted)

        command = [BYTESAW, "split", source, 8000, bench.out, "-pDTL", "--name", "piece{number:04}", *options]
        return Contender(" ".join(map(str, ["-pDTL", *options])), command, check)

    plain = form("plain.txt", bytes)
    return [
        contender(*plain),
        contender(*plain, "--group", "HDR"),
        contender(*plain, "--max-bytes", "2MB"),
        contender(*form("numbered.txt", lambda record: record[3:10] + record[:3] + record[10:]), "--type-at", 8),
        contender(*form("rows.txt", _as_row), "--csv"),
        contender(*form("cr.txt", lambda record: record[:-1] + b"\r"), "--line-end", "cr"),
        contender(*form("fixed.txt", lambda record: record[:-1].ljust(522)[:522]), "--record-length", 522),
        contender(*form("ebcdic.txt", lambda record: record.decode().encode("cp037")), "--encoding", "cp037"),
    ]


def _as_row(record: bytes) -> bytes:
    """With two quoted fields, of which one has a line break in one row of ten."""
    inside = b"\n" if record[9:10] == b"0" else b","
    return b'%b,"%b%b%b",%b,"%b"\n' % (
        record[:10],
        record[10:50],
        inside,
        record[50:90],
        record[90:300],
        record[300:-1],
    )


def options(bench: Bench) -> None:
    contenders = _with_options(bench, flat_file.RECORDS // 4)
    plain, *others = bench.race("Flat file, 213 MB, with each option", *contenders)
    for contender, figures in zip(contenders[1:], others, strict=True):
        bench.target(f"{contender.name}: CPU time against a plain filter", figures.cpu / plain.cpu, at_most=2)


def options_scale(bench: Bench) -> None:
    for small, large in zip(*(_with_options(bench, flat_file.RECORDS // part) for part in (40, 4)), strict=True):
        sizes = replace(small, name="21 MB"), replace(large, name="213 MB")
        less, more = bench.race(f"{small.name}, and ten times the input", *sizes)
        bench.target("CPU time, times", more.cpu / less.cpu, at_most=11)


def scale(bench: Bench) -> None:
    def contender(name: str, records: int) -> Contender:
        source = bench.input(f"flat-{name}.txt", islice(flat_file.generate(), records))
        with source.open("rb") as file:
            kept = sum(record.startswith(b"DTL") for record in file)

        def check(_: str) -> None:
            expect(sum(piece.read_bytes().count(b"\n") for piece in bench.out.glob("flat-*")), kept)

        return Contender(f"{name} MB", [BYTESAW, "split", source, 8000, bench.out, "-pDTL"], check)

    both = contender("85", flat_file.RECORDS // 10), contender("852", flat_file.RECORDS)
    small, large = bench.race("Flat file, ten times the input", *both)
    bench.target("Times the wall time", large.wall / small.wall, at_most=11)
    bench.target("Times the memory", large.peak_mb / small.peak_mb, at_most=1.2)


def no_line_ends(bench: Bench) -> None:
    source = bench.out.with_name("one-record.txt")
    with source.open("wb") as file:
        file.truncate(2 * 10**9)

    def check(output: str) -> None:
        expect("longer than the limit" in output, True)

    script = '"$0" split "$1" 8000 "$2" 2>&1; test $? = 1'
    refused = Contender("bytesaw", ["sh", "-c", script, BYTESAW, source, bench.out], check)
    [mine] = bench.race("2 GB with no line end", refused, repeats=1)
    source.unlink()
    bench.target("Seconds to refuse it", mine.wall, at_most=5)
    bench.target("Largest process, MB", mine.peak_mb, at_most=100)


SUITES = {
    "split": speed,
    "split-options": options,
    "split-options-scale": options_scale,
    "split-scale": scale,
    "split-no-line-ends": no_line_ends,
}
