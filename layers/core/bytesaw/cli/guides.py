import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from bytesaw.cli.report import printable
from bytesaw.errors import UsageError
from bytesaw.x12.grammar.no_guide import SEGMENTS_LOOP
from bytesaw.x12.guides import catalog, export, tree_view
from bytesaw.x12.guides.model import Guide, release_number
from bytesaw.x12.guides.tree_view import Branch
from bytesaw.x12.translation import duckdb_schema, json_schema, shapes

_CODES_SHOWN = 6
_SCHEMA_WRITERS = {"json-schema": json_schema.write, "duckdb": duckdb_schema.write}


@click.group("guides", invoke_without_command=True, epilog="Example: bytesaw guides show 837P")
@click.pass_context
def command(context: click.Context) -> None:
    """List the built-in X12 guides, or show one, export it or print its schema."""
    if context.invoked_subcommand:
        return
    nicknames = {guide_id: f" ({nickname})" for nickname, guide_id in catalog.NICKNAMES.items()}
    rows = [(each.id, each.fragment_on or "", each.name + nicknames.get(each.id, "")) for each in catalog.listing()]
    for guide_id, loop, name in [("ID", "CUT ON", "NAME"), *rows]:
        click.echo(f"{guide_id:<18}{loop:<8}{name}")
    click.echo("\nTo see a guide's loops: bytesaw guides show ID")


@command.command(epilog="Example: bytesaw guides show 837P --loops")
@click.argument("name", metavar="GUIDE")
@click.option("--loops", is_flag=True, help="Leave out the segments.")
def show(name: str, loops: bool) -> None:
    """Print a guide as a tree, with the --loop value of each loop that can be fragmented.

    GUIDE is an id from the list, a short name such as 846, 846-4010 or 837P, or a guide file.
    """
    guide = _find(name)
    areas = tree_view.tree(guide)
    click.secho(printable(f"{catalog.id_of(guide)}  {guide.name}".strip()), bold=True)
    cut = f"on {guide.fragment_on} unless another loop is named" if guide.fragment_on else "only when a loop is named"
    click.echo(printable(f"Cut {cut}. [] is an array, and * is required."))
    _print("".join(f"{line}\n" for area, branches in areas.items() for line in ("", area, *_lines(branches, 1, loops))))


@command.command("export", epilog="Example: bytesaw guides export 846 > acme-846.yaml")
@click.argument("name", metavar="GUIDE")
def export_command(name: str) -> None:
    """Print a guide as YAML, to edit and give to --guide.

    GUIDE is an id from the list, a short name such as 846, 846-4010 or 837P, or a guide file.
    """
    _print(export.as_yaml(_find(name)).encode())  # guides are UTF-8, whatever the console uses


@command.command(epilog="Example: bytesaw guides schema 837P --format duckdb > 837p.sql")
@click.argument("name", metavar="GUIDE")
@click.option("--format", "form", type=click.Choice(list(_SCHEMA_WRITERS)), default="json-schema", show_default=True)
@click.option("--loop", metavar="LOOP", help="The loop that fragment was given, if any.")
@click.option("--no-fragments", is_flag=True, help="For lines that were written with this option.")
def schema(name: str, form: str, loop: str | None, no_fragments: bool) -> None:
    """Print the types of the lines that fragment --to jsonl writes, for items and for transactions.

    GUIDE is an id from the list, a short name such as 846 or 837P, a guide file, or `segments` for sets with no guide.
    """
    if loop and (no_fragments or name == SEGMENTS_LOOP):
        raise UsageError("With --no-fragments or `segments` there is no loop to choose. Leave out --loop.")
    if name == SEGMENTS_LOOP:
        lines = shapes.of_flat_segments()
    else:
        guide = _find(name)
        name, lines = catalog.id_of(guide), shapes.of_guide(guide, None if no_fragments else loop or guide.fragment_on)
    _print(_SCHEMA_WRITERS[form](name, lines).encode())


def _print(text: str | bytes) -> None:
    with suppress(BrokenPipeError):  # as from `| head`
        click.echo(text, nl=False)


def _find(name: str) -> Guide:
    if guide := catalog.named(name):
        return guide
    if not Path(name).exists():
        raise UsageError(f"{printable(name)} is neither a built-in guide nor a file. `bytesaw guides` lists them.")
    file = Path(name).as_posix()
    guides = catalog.parse(catalog.load(lambda path: Path(path).read_bytes(), file), file)
    return max(guides, key=lambda each: release_number(each.release))


def _lines(branches: list[Branch], depth: int, only_loops: bool) -> Iterator[str]:
    for branch in branches:
        if only_loops and not branch.children:
            continue
        parts = [branch.key + "[]" * branch.repeats + "*" * branch.required]
        parts += [f"{place}={_codes(codes)}" for place, codes in branch.qualifiers.items()]
        line = printable("  " * depth + "  ".join(parts))
        if branch.loop:
            option = f"--loop {shlex.quote(branch.loop)}" + "  (default)" * branch.is_default
            line += "  " + click.style(printable(option), fg="green")
        yield line
        yield from _lines(branch.children, depth + 1, only_loops)


def _codes(codes: list[str]) -> str:
    return ",".join([code or "(none)" for code in codes[:_CODES_SHOWN]] + ["..."] * (len(codes) > _CODES_SHOWN))
