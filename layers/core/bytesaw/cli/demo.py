from pathlib import Path

import click

from bytesaw import samples, settings
from bytesaw.cli.running import run_routes
from bytesaw.invocation import Invocation


@click.command("demo", epilog="Example: bytesaw demo --megabytes 10")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="bytesaw-demo")
@click.option("--megabytes", type=click.IntRange(1), default=100, show_default=True, help="The size of the file.")
def command(folder: Path, megabytes: int) -> None:
    """Generate a large 846 inventory file in FOLDER, and fragment it."""
    source, dest, events = folder / "demo-846.edi", folder / "out", folder / "events.jsonl"
    click.echo(f"Generating {source}: one 846 transaction of {megabytes} MB.")
    folder.mkdir(parents=True, exist_ok=True)
    with source.open("wb") as file:
        file.writelines(samples.inventory(megabytes * 10**6))

    click.secho(f"\n$ bytesaw fragment {source} {dest} --events {events} --overwrite", bold=True)
    run_routes(Invocation([str(source)], str(dest), overwrite=True, events=str(events)), settings.default())

    transaction = next((dest / f"{source.name}.pieces").iterdir())
    click.echo("\nWhere to look:")
    click.echo(f"  {transaction / 'fragment-000000.json'}   the first 800 items")
    click.echo(f"  {transaction / 'transaction.json'}       the heading and summary")
    click.echo(f"  {events}   the events that the stack would publish")
