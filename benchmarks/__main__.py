import platform
import random
import tempfile
from pathlib import Path

import click

from benchmarks import aws_model, many_files, partition, refusals, sftp, split, survey, x12
from benchmarks.measure import Bench
from bytesaw.pipeline.local import workers

_MODULES = (x12, partition, split, survey, many_files, sftp, refusals, aws_model)
SUITES = {name: suite for module in _MODULES for name, suite in module.SUITES.items()}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--inputs", type=click.Path(path_type=Path), default=".tools/bench", help="Where inputs are kept.")
@click.option("--repeats", default=3, show_default=True)
@click.option("--seed", default=lambda: random.randrange(10**6), type=int, help="Of the X12 shapes. Fresh by default.")
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the sizes of the X12 shapes.")
def main(suites: tuple[str, ...], inputs: Path, repeats: int, seed: int, scale: float) -> None:
    """Run the named suites, or all of them. Exits 1 if a target is missed."""
    memory = Path("/dev/shm")  # so that the disk's speed is no part of the result
    with tempfile.TemporaryDirectory(dir=memory if memory.is_dir() else None) as folder:
        print(
            f"{platform.system()} {platform.machine()}, {workers.available()} cores, Python {platform.python_version()}"
        )
        print(f"Seed {seed}, scale {scale:g}")
        bench = Bench(inputs, Path(folder) / "out", repeats, seed, scale)
        for name in suites or SUITES:
            SUITES[name](bench)
    raise SystemExit(bool(bench.missed))


main()
