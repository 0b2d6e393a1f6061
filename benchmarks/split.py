"""`bytesaw split`, against `grep | split`."""

import hashlib
import subprocess
from collections.abc import Iterable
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
    bench.target("Wall time against grep | split", preserve.wall / theirs.wall, at_most=2)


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


SUITES = {"split": speed, "split-scale": scale, "split-no-line-ends": no_line_ends}
