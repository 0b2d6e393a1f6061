"""Input that could exhaust memory is refused quickly, under a cap on the address space."""

import resource
import shutil
import subprocess
import time
import zlib
from collections.abc import Iterator
from itertools import chain, repeat

from benchmarks.measure import BYTESAW, MB, Bench, expect

CAP = 500 * MB
ISA = b"ISA*00*          *00*          *ZZ*S              *ZZ*R              *240101*1200*^*00501*000000001*0*T*:~"


def two_gigabytes(start: bytes, filler: bytes) -> Iterator[bytes]:
    return chain([start], repeat(filler * (MB // len(filler)), 2000))


def bomb() -> Iterator[bytes]:
    packer = zlib.compressobj(9, wbits=31)
    yield from map(packer.compress, repeat(b"a\n" * (MB // 2), 2000))
    yield packer.flush()


def refusals(bench: Bench) -> None:
    print("\n### Refusals under a 500 MB cap\n")
    x12 = ISA + b"GS*IB*S*R*20240101*1200*1*X*004010~ST*846*0001~BIA*"
    for name, chunks, (job, *options), reason in (
        ("no-terminator.edi", two_gigabytes(x12, b"A"), ["fragment"], "terminator"),
        ("open-quote.csv", two_gigabytes(b'id,note\n1,"', b"2,abcdefg\n"), ["partition", "--by", "id"], "quote"),
        ("bomb.csv.gz", bomb(), ["partition", "--by", "a"], "expands"),
    ):
        source = bench.input(name, chunks)
        try:
            started = time.perf_counter()
            done = subprocess.run(
                [BYTESAW, job, source, bench.out, *options],
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            )
            seconds = time.perf_counter() - started
        finally:
            source.unlink()
        print(f"    {done.stderr.strip()}")
        expect((done.returncode, reason in done.stderr.replace(name, ""), "Traceback" in done.stderr), (1, True, False))
        expect([path.name for path in bench.out.iterdir()], [".bytesaw"])
        shutil.rmtree(bench.out)
        bench.target(f"{name}, seconds", seconds, at_most=10)


SUITES = {"refusals": refusals}
