"""`make local`: deploys the template on an emulator, drops one file, and prints a subscriber's events."""

import json
import posixpath
import signal
import sys
from pathlib import Path

import click

from bytesaw.aws.drops import IGNORED_ENDINGS, SETTINGS_KEY
from bytesaw.errors import UsageError
from bytesaw.settings import parse
from scripts import emulator, stack

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=FILE, default=emulator.ROOT / "tests" / "data" / "inventory.edi")
@click.option("--settings", type=FILE, help="A bytesaw.yaml. The guides that it names are uploaded with it.")
def main(file: Path, settings: Path | None) -> None:
    if file.name.lower().endswith(IGNORED_ENDINGS):
        raise click.UsageError(f"The stack ignores {file.name}, as a temporary upload. Rename it.")
    # Unwind on a plain `kill` as on Ctrl-C, so that the emulator stops too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        files = settings_files(settings) if settings else {}
        click.echo("Building the template and deploying it on an emulator...", err=True)
        with stack.deployed() as local:
            local.configure(files)
            click.echo(f"Dropping {file.name} in s3://{local.outputs['InputBucket']}/", err=True)
            events = local.run(file.name, file.read_bytes(), seconds=1800)
    except (emulator.EmulatorError, UsageError) as error:
        raise click.ClickException(str(error)) from None
    for event in events:
        click.echo(json.dumps(event))
    outcome = events[-1]["detail-type"]
    click.echo(f"The subscriber received {len(events)} event(s), ending in {outcome}.", err=True)
    sys.exit(outcome == "file.failed.v2")


def settings_files(path: Path) -> dict[str, bytes]:
    """The settings and whatever they refer to, by key in the settings bucket."""
    files = {SETTINGS_KEY: path.read_bytes()}

    def read(name: str) -> bytes:
        return files.setdefault(posixpath.normpath(name), (path.parent / name).read_bytes())

    parse(files[SETTINGS_KEY], path.name, read)
    return files


if __name__ == "__main__":
    main()
