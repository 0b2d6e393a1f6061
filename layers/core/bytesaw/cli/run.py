from pathlib import Path
from typing import Any

import click

from bytesaw import settings
from bytesaw.cli.running import run_routes, shared_options
from bytesaw.invocation import Invocation


@click.command("run", epilog="Example: bytesaw run drops/inventory.edi out/ --config bytesaw.yaml")
@click.argument("source", nargs=-1, required=True)
@click.argument("dest")
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The settings.  [default: bytesaw.yaml if it is here, else every source is X12]",
)
def command(config: Path | None, **values: Any) -> None:
    """Run the job that the settings' routes give each source, and send its webhooks, as the stack would."""
    invocation = Invocation(**values)
    path = config or Path("bytesaw.yaml")
    loaded = settings.load(path) if config or path.exists() else settings.default()
    run_routes(invocation, loaded)


command.params += shared_options()
