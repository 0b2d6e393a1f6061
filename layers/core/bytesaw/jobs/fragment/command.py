"""The command line of `bytesaw fragment`. The options that every job shares are added by the CLI."""

from pathlib import Path
from typing import Any, get_args

import click
from msgspec.structs import asdict, replace

from bytesaw import limits
from bytesaw.errors import UsageError
from bytesaw.jobs.fragment.options import DEFAULT_NAME, Format, Options, RouteOptions, check_loop
from bytesaw.x12.guides import catalog


@click.command("fragment", epilog="Example: bytesaw fragment inventory.edi out/ --batch-size 500")
@click.argument("source", nargs=-1, required=True)
@click.argument("dest")
@click.option("--loop", metavar="ID_OR_KEY", help="The repeating loop to cut on.  [default: the guide's]")
@click.option(
    "--batch-size",
    type=click.IntRange(1, limits.LINES_BATCH_SIZE),
    metavar="N",
    help="Items in a piece: at most 50000, but for jsonl.  [default: 800, or 250000 for jsonl]",
)
@click.option("--no-fragments", is_flag=True, help="Write each transaction whole.")
@click.option("--guide", metavar="FILE", help="A guide of your own, in place of the built-in one.")
@click.option("--flat", metavar="SET", multiple=True, help="Write this set as flat segments, with no built-in guide.")
@click.option("--release", metavar="RELEASE", help="The release of a source with no envelope, such as 004010.")
@click.option(
    "--to", type=click.Choice(get_args(Format)), default="json", show_default=True, help="The pieces' format."
)
@click.option(
    "--first-control-number",
    type=click.IntRange(1, limits.CONTROL_NUMBER),
    metavar="N",
    help="For X12 pieces: the first ISA13, if DEST has no counter for the partners yet.",
)
@click.option("--validate", is_flag=True, help="Apply all of the guide's rules, and reject the items that break them.")
@click.option("--ack", is_flag=True, help="Answer each interchange with a 999 or 997, and a TA1 where one is due.")
@click.option("--ack-deliver", metavar="URL", help="Send the acknowledgments to an sftp, ftps or ftp URL.")
@click.option("--lenient", is_flag=True, help="Make a trailer that disagrees a warning.")
@click.option("--strict", is_flag=True, help="Make every warning about the data a fault.")
@click.option(
    "--name",
    default=DEFAULT_NAME,
    show_default=True,
    metavar="TEMPLATE",
    help="Each transaction's folder. Also takes {sender}, {receiver}, {set}, {interchange}, {date} and {run}.",
)
def command(no_fragments: bool, guide: str | None, **values: Any) -> Options:
    """Cut X12 on a repeating loop, into JSON fragments, JSON Lines or smaller X12."""
    return resolve(RouteOptions(fragments=not no_fragments, **values), guide)


def resolve(given: RouteOptions, guide: str | None) -> Options:
    """Where a route names a guide by its id, the command and the Python API name its file."""
    if given.ack_deliver and not given.ack:
        raise UsageError("--ack-deliver needs --ack.")
    guides = {}
    if guide:
        file = Path(guide).as_posix()
        text = catalog.load(lambda path: Path(path).read_bytes(), file)
        check_loop(catalog.parse(text, file), given.loop)
        guides[Path(guide).stem] = text
    return Options(**asdict(replace(given, guide=next(iter(guides), None))), guides=guides, insist=True)
