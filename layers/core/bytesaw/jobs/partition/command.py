"""The command line of `bytesaw partition`. The options that every job shares are added by the CLI."""

from pathlib import Path
from typing import Any

import click

from bytesaw import limits
from bytesaw.jobs.partition.options import Options, RouteOptions, resolve


@click.command("partition", epilog="Example: bytesaw partition orders.csv out/ --by Order_ID")
@click.argument("source", nargs=-1, required=True)
@click.argument("dest")
@click.option("--by", required=True, multiple=True, metavar="COLUMN", help="The key. Repeat it for several columns.")
@click.option("--to", type=click.Choice(["json", "jsonl", "csv"]), default="json", help="The pieces' format.")
@click.option("--layout", metavar="FILE", help="Columns to name, select, type or cut by width: YAML or csvkit.")
@click.option("--name", metavar="TEMPLATE", help="Also takes {source}, {date} and {run}.  [default: {key}.json]")
@click.option("--delimiter", metavar="TEXT", help="The separator.  [default: comma, semicolon, tab or pipe]")
@click.option("--quote", metavar="CHAR|none", help='What encloses a field.  [default: "]')
@click.option("--escape", metavar="CHAR", help="What makes text of a quote or separator after it, such as a backslash.")
@click.option(
    "--skip-footer",
    type=click.IntRange(0, limits.TITLE_ROWS),
    metavar="N",
    help="Ignore the last N lines. With 0, the last row is data even if it looks like a total.",
)
@click.option(
    "--blank-key",
    type=click.Choice(["keep", "carry"]),
    help="Give rows with no key a piece of their own, or the key above them.  [default: a fault]",
)
@click.option("--verbatim", is_flag=True, help="In CSV pieces, leave values that a spreadsheet would run as they are.")
@click.option("--rejects", metavar="NAME", help="Put the keys that have bad rows in this file in DEST, and go on.")
def command(by: tuple[str, ...], **values: Any) -> Options:
    """Write one file for each key of a CSV or fixed-width file."""
    return resolve(RouteOptions(by=list(by), **values), lambda path: Path(path).read_bytes())
