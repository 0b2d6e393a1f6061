"""The command line of `bytesaw split`. The options that every job shares are added by the CLI."""

import sys
from typing import Any, get_args

import click

from bytesaw import limits
from bytesaw.flat.dialect import LineEnd, RecordLength
from bytesaw.jobs.split.options import DEFAULT_NAME, Options, listed

_LENGTH = click.IntRange(1, limits.RECORD_BYTES)


def _types(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [each for value in values for each in listed(value)]


def parse_record_length(context: click.Context, parameter: click.Parameter, value: Any) -> RecordLength:
    if value is None:
        return None
    return "rdw" if value.lower() == "rdw" else int(_LENGTH.convert(value, parameter, context))


@click.command("split", epilog="Example: bytesaw split in.txt 8000 out/ -pDTL")
@click.argument("source", nargs=-1, required=True)
@click.argument("records", type=click.IntRange(1, sys.maxsize))
@click.argument("dest")
@click.option("-p", "--preserve", multiple=True, callback=_types, metavar="TYPES", help="Keep only these: DTL.")
@click.option("-o", "--omit", multiple=True, callback=_types, metavar="TYPES", help="Leave these out: AUD,HDR.")
@click.option(
    "--group", multiple=True, callback=_types, metavar="TYPES", help="These start a group, which stays in one piece."
)
@click.option("--type-at", type=_LENGTH, default=1, metavar="N", help="The character where the type starts.")
@click.option(
    "--record-length",
    callback=parse_record_length,
    metavar="BYTES|rdw",
    help="For records with no line ends: their length, or rdw if each starts with its own.",
)
@click.option("--csv/--no-csv", default=None, help="Cut only between CSV rows.  [default: for a source named .csv]")
@click.option("--delimiter", metavar="TEXT", help="What separates CSV fields.  [default: comma, semicolon, tab or |]")
@click.option("--quote", metavar="CHAR|none", help='What encloses a CSV field.  [default: "]')
@click.option("--escape", metavar="CHAR", help="What makes text of a quote, separator or line end after it.")
@click.option(
    "--line-end",
    type=click.Choice(get_args(LineEnd), case_sensitive=False),
    help="What ends a record; lf includes CRLF.  [default: the source's commonest]",
)
@click.option("--max-bytes", metavar="BYTES", help="The largest piece, such as 10MB.")
@click.option(
    "--header",
    type=click.IntRange(0, limits.TITLE_ROWS),
    default=0,
    metavar="N",
    help="Repeat the first N records at the top of every piece.",
)
@click.option(
    "--name",
    default=DEFAULT_NAME,
    show_default=True,
    metavar="TEMPLATE",
    help="Each piece's name. {number:04} pads with zeros. Also takes {date} and {run}.",
)
def command(**values: Any) -> Options:
    """Cut a flat file into pieces of RECORDS kept records, copied byte for byte.

    A record's type is the text that it starts with.
    """
    return Options(**values)
