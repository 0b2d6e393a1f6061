"""Coverage-guided fuzzing of the kernel under the sanitizers: `python -m tests.kernel.fuzz SECONDS`. Needs clang."""

import os
import subprocess
import sys
from array import array
from pathlib import Path

from bytesaw import kernel
from bytesaw.x12.grammar.packed_rules import PackedRules
from bytesaw.x12.grammar.packing import Packed
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import Walker, WalkerState
from bytesaw.x12.guides import catalog
from bytesaw.x12.syntax.isa import Delimiters
from tests.support import CASES

HERE = Path(__file__).parent
KERNEL = Path(kernel.__file__).parent
WORK = HERE.parents[1] / ".tools/fuzz"


def write_table(part, prefix, pack):
    """A whole table with every kind of record, and a seed for the transaction and each loop that opens."""
    guide = catalog.parse((HERE / "fuzz.yaml").read_text(), "fuzz.yaml")[0]
    table = Table(guide, guide.fragment_on)
    packed, walker = pack(table), Walker(table, WalkerState(), ":")
    segments = (HERE / "fuzz.edi").read_text().replace("\n", "").split("~")[:-1]
    starts = {}
    for index, segment in enumerate(segments):
        state = walker.state
        move = walker.step(segment.split("*"))
        if move.in_bulk or not index:
            start = packed.row(state), packed.member(move.loop) if move.loop else 0, move.depth
            starts.setdefault(start, "~".join([*segments[index:], ""]).encode())
    done = set()
    while rows := packed.states.keys() - done:
        for row in rows:
            for column in set(packed.columns) - {0}:
                packed.compile(row, column)
        done |= rows
    for name, data in (("words", packed.words), ("keys", packed.keys), ("columns", packed.columns)):
        (WORK / f"{prefix}{name}").write_bytes(data.tobytes())
    (WORK / f"{prefix}starts").write_bytes(
        array("q", [packed.leftovers, *(word for start in starts for word in start)]).tobytes()
    )
    return [bytes([part, number, 1, 0, 0, 0, 0, 0, 0]) + text for number, text in enumerate(starts.values())]


def main(seconds):
    (WORK / "corpus").mkdir(parents=True, exist_ok=True)
    seeds = write_table(0, "", Packed)
    seeds += write_table(3, "rules-", lambda table: PackedRules(table, Delimiters("*", ":", "~", "^"), "utf-8"))
    seeds += [bytes([part]) + path.read_bytes() for part in (1, 2) for path in CASES.glob("2*")]
    for number, seed in enumerate(seeds):
        (WORK / f"corpus/seed-{number}").write_bytes(seed)
    flags = ["-g", "-O1", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", f"-I{KERNEL}"]
    sources = [*KERNEL.glob("*.c"), *HERE.glob("*.c")]
    subprocess.run([os.environ.get("CC", "clang"), *flags, *sources, "-o", WORK / "fuzz"], check=True)
    arguments = [f"-max_total_time={seconds}", "-max_len=4096", "-print_final_stats=1"]
    return subprocess.run([WORK / "fuzz", "corpus", *arguments], cwd=WORK, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
