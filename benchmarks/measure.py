"""Runs whole commands in turn, and reports medians."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

PEERS = Path(__file__).parent / "peers"
BYTESAW = Path(sys.executable).with_name("bytesaw")
MB = 10**6

Command = Sequence[object]


@dataclass(frozen=True)
class Figures:
    wall: float
    cpu: float  # of the process and all its children
    peak_mb: float  # of the largest one


@dataclass(frozen=True)
class Contender:
    """`check` gets the command's standard output, and raises if the result is wrong."""

    name: str
    command: Command
    check: Callable[[str], None]


@dataclass
class Bench:
    inputs: Path
    out: Path
    repeats: int
    seed: int = 1
    scale: float = 1  # of the X12 inputs' sizes
    missed: int = 0

    def input(self, name: str, chunks: Iterable[bytes]) -> Path:
        """A generated file, which is kept for the next run."""
        path = self.inputs / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(path.name + ".partial")
            with partial.open("wb") as file:
                file.writelines(chunks)
            partial.rename(path)
        return path

    def race(
        self, title: str, *contenders: Contender, repeats: int | None = None, floor: bool = False
    ) -> list[Figures]:
        """`floor` adds a last row, which only makes the folders and files that the first contender made."""
        if floor:
            contenders = self._with_floor(*contenders)
        rounds = [[self._once(contender) for contender in contenders] for _ in range(repeats or self.repeats)]
        medians = [_median(runs) for runs in zip(*rounds, strict=True)]
        print(f"\n### {title}\n\n| | wall s | CPU s | peak MB |\n|---|--:|--:|--:|")
        for contender, figures in zip(contenders, medians, strict=True):
            print(f"| {contender.name} | {figures.wall:.2f} | {figures.cpu:.2f} | {figures.peak_mb:.0f} |")
        print(flush=True)
        return medians

    def target(self, name: str, value: float, at_most: float | None = None, at_least: float | None = None) -> None:
        met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
        goal = f"at most {at_most:.3g}" if at_most else f"at least {at_least:.3g}"
        print(f"- {name}: {value:.3g} ({goal}: {'met' if met else 'MISSED'})", flush=True)
        self.missed += not met

    def _with_floor(self, first: Contender, *others: Contender) -> tuple[Contender, ...]:
        listing = self.out.with_name("sizes")

        def check_and_list(output: str) -> None:
            first.check(output)
            listing.write_text(_sizes(self.out))

        command = [sys.executable, "-S", "-c", _FLOOR, listing, self.out]
        floor = Contender("floor: only writing", command, lambda _: expect(_sizes(self.out), listing.read_text()))
        return replace(first, check=check_and_list), *others, floor

    def _once(self, contender: Contender) -> Figures:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir(parents=True)
        _warm(self.out)
        figures, output = run(contender.command)
        contender.check(output)
        shutil.rmtree(self.out)
        return figures


def run(command: Command) -> tuple[Figures, str]:
    # A child inherits its parent's peak memory, so a bare interpreter starts the command and reports on it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)], env=environment, text=True, capture_output=True
    )
    wall = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr[-2000:]}")
    output, _, usage = done.stdout.rpartition("\nusage ")
    cpu, peak = map(float, usage.split())
    return Figures(wall, cpu, peak * (1 if sys.platform == "darwin" else 1024) / MB), output


_LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\nusage", usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(bool(status))
"""


_FLOOR = """
import os, sys
block = memoryview(b"x" * 2**20)
os.chdir(sys.argv[2])
made = {""}
for line in open(sys.argv[1]):
    size, name = line[:-1].split(" ", 1)
    if (folder := name.rpartition("/")[0]) not in made:
        os.makedirs(folder, exist_ok=True)
        made.add(folder)
    file, left = os.open(name, os.O_WRONLY | os.O_CREAT), int(size)
    while left:
        left -= os.write(file, block[:left])
    os.close(file)
"""


def _sizes(folder: Path) -> str:
    pieces = (path for path in folder.rglob("*") if path.is_file() and not path.is_relative_to(folder / ".bytesaw"))
    return "".join(f"{path.stat().st_size} {path.relative_to(folder)}\n" for path in sorted(pieces, key=str))


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise AssertionError(f"The output is wrong: {str(found)[:200]} where {str(wanted)[:200]} was expected.")


def occurrences(paths: Iterable[Path], text: bytes) -> int:
    total = 0
    for path in paths:
        with path.open("rb") as file:
            carry = b""
            while block := file.read(2**22):
                total += (carry + block).count(text)
                carry = block[1 - len(text) :] if len(text) > 1 else b""
    return total


def _warm(folder: Path) -> None:
    """A virtual machine gives idle memory back to its host, and charges the next process that touches it."""
    block = bytes(MB)
    with (folder / "warm").open("wb", buffering=0) as file:
        for _ in range(min(3000, shutil.disk_usage(folder).free // (2 * MB))):
            file.write(block)
    (folder / "warm").unlink()


def _median(runs: Sequence[Figures]) -> Figures:
    return Figures(*(statistics.median(getattr(run, field) for run in runs) for field in ("wall", "cpu", "peak_mb")))
