"""The command line of `bytesaw partition`. The options that every job shares are added by the CLI."""

from pathlib import Path
from typing import Any

import click

from bytesaw.jobs.partition.options import Options, RouteOptions, resolve


@click.command("partition", epilog="Example: bytesaw partition orders.csv out/ --by Order_ID")
@click.argument("source")
@click.argument("dest")
@click.option("--by", required=True, multiple=True, metavar="COLUMN", help="The key. Repeat it for several columns.")
@click.option("--to", type=click.Choice(["json", "jsonl", "csv"]), default="json", help="The pieces' format.")
@click.option("--layout", metavar="FILE", help="Columns to name, select, type or cut by width: YAML or csvkit.")
@click.option("--name", metavar="TEMPLATE", help="Also takes {source}, {date} and {run}.  [default: {key}.json]")
@click.option("--delimiter", metavar="CHAR", help="The separator.  [default: comma, semicolon, tab or pipe]")
@click.option("--rejects", metavar="NAME", help="Put bad rows in a file of this name in DEST, and go on.")
def command(by: tuple[str, ...], **values: Any) -> Options:
    """Write one file for each key of a CSV or fixed-width file."""
    return resolve(RouteOptions(by=list(by), **values), lambda path: Path(path).read_bytes())
