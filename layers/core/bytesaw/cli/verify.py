from pathlib import Path

import click

from bytesaw import sizes, stores
from bytesaw.cli import report
from bytesaw.errors import UsageError
from bytesaw.pipeline.local.verify import Checked, verify


@click.command("verify", epilog="Example: bytesaw verify out/")
@click.argument("dest")
def command(dest: str) -> None:
    """Check every piece in DEST against its run's sizes, checksums and counts, and name what is missing or changed."""
    store, checked, problems = stores.open_store(dest), Checked(), 0
    if "://" not in dest and not Path(dest).is_dir():
        raise UsageError(f"{report.printable(dest)} is not a folder. Give the DEST that a run wrote to.")
    for problem in verify(store, checked):
        click.secho(report.printable(problem), fg="red", err=True)
        problems += 1
    with report.unless_unread():
        for _, line in sorted(checked.withheld)[-report.SHOWN :]:
            click.echo(report.printable(line))
    if not problems and not checked.runs:
        click.echo(f"{report.printable(dest)} holds no completed run, so nothing was verified.", err=True)
        raise click.exceptions.Exit(1)
    verdict = f"{problems:,} problem(s)" if problems else "nothing is missing or changed"
    with report.unless_unread():
        size = sizes.show(checked.size)
        click.echo(f"Checked {checked.files:,} file(s), {size}, of {checked.runs:,} run(s): {verdict}.")
        for count, note in (
            (checked.replaced, "file(s) of earlier runs were replaced or removed by later ones"),
            (
                max(len(checked.withheld) - report.SHOWN, 0),
                "older run(s) failed or had duplicates. `bytesaw serve` lists them",
            ),
            (checked.running, "run(s) have not ended yet"),
        ):
            if count:
                click.echo(f"{count:,} {note}.")
    if problems:
        raise click.exceptions.Exit(1)
