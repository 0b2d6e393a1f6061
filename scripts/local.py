"""`make local`: deploys the template on an emulator, drops one file, and prints a subscriber's events."""

import json
import posixpath
import shlex
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from bytesaw.aws.drops import IGNORED_ENDINGS, SETTINGS_KEY
from bytesaw.cli.report import printable
from bytesaw.errors import UsageError
from bytesaw.settings import parse
from scripts import emulator, stack

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=FILE, default=emulator.ROOT / "tests" / "data" / "inventory.edi")
@click.option("--settings", type=FILE, help="A bytesaw.yaml. The guides that it names are uploaded with it.")
@click.option("--keep", is_flag=True, envvar="KEEP", help="Keep the stack running until Ctrl-C.")
def main(file: Path, settings: Path | None, keep: bool) -> None:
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
            for event in events:
                click.echo(json.dumps(event))
            outcome = events[-1]
            click.echo(f"The subscriber received {len(events)} event(s), ending in {outcome['detail-type']}.", err=True)
            for fault in outcome["detail"].get("errors", ()):
                click.echo(printable(f"{file.name}: {fault['message']}"), err=True)
            if keep:
                follow(local)
    except (emulator.EmulatorError, UsageError) as error:
        raise click.ClickException(str(error)) from None
    sys.exit(not keep and outcome["detail-type"] == "file.failed.v2")


def follow(local: stack.Stack) -> None:
    """Says how to reach the stack, and prints its events until Ctrl-C."""
    variables = {
        "AWS_ENDPOINT_URL": local.endpoint,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_REGION": emulator.REGION,
        "AWS_DEFAULT_REGION": emulator.REGION,
        "INPUT_BUCKET": local.outputs["InputBucket"],
        "OUTPUT_BUCKET": local.outputs["OutputBucket"],
        "SETTINGS_BUCKET": local.outputs["SettingsBucket"],
        "LOG_GROUP": local.outputs["LogGroup"],
    }
    with suppress(KeyboardInterrupt):
        click.echo("\nTo reach the stack, which is named bytesaw, paste this into another terminal:\n", err=True)
        click.echo("unset AWS_PROFILE AWS_SESSION_TOKEN", err=True)
        for name, value in variables.items():
            click.echo(f"export {name}={shlex.quote(value)}", err=True)
        click.echo("\nPrinting events. Ctrl-C stops the emulator and removes its files.", err=True)
        while True:
            local.received.clear()
            for event in local.receive():
                click.echo(json.dumps(event))
            time.sleep(0.5)


def settings_files(path: Path) -> dict[str, bytes]:
    """The settings and whatever they refer to, by key in the settings bucket."""
    files = {SETTINGS_KEY: path.read_bytes()}

    def read(name: str) -> bytes:
        return files.setdefault(posixpath.normpath(name), (path.parent / name).read_bytes())

    parse(files[SETTINGS_KEY], path.name, read)
    return files


if __name__ == "__main__":
    main()
