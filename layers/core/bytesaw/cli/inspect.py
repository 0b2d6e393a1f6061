import os
import posixpath
import shlex
import subprocess
from pathlib import Path
from typing import Any

import click
import yaml
from msgspec.structs import replace

from bytesaw import jobs, names, settings, sizes, sources
from bytesaw.cli import report
from bytesaw.errors import UsageError
from bytesaw.flat.dialect import RecordLength
from bytesaw.jobs.base import Guess
from bytesaw.jobs.split.command import parse_record_length
from bytesaw.jobs.split.describe import of_length
from bytesaw.pipeline.local import workers
from bytesaw.pipeline.local.trial import try_out
from bytesaw.sources import archives, expanding
from bytesaw.stored import Source, Task, encode_options

_LAST_RESORT = 1


@click.command("inspect", epilog="Example: bytesaw inspect inventory.edi")
@click.argument("source")
@click.option("--encoding", metavar="NAME", help="The source's encoding.  [default: utf-8]")
@click.option(
    "--record-length",
    callback=parse_record_length,
    metavar="BYTES|rdw",
    help="Read it as a flat file whose records have this length, and no line ends.",
)
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Try the route that these settings give the source, instead of suggesting one.",
)
def command(source: str, encoding: str | None, record_length: RecordLength, config: Path | None) -> None:
    """Say what a file holds, and print the command and the route that would process it. It writes nothing."""
    if record_length and config:
        raise UsageError("With --config, the route says how to read the source. Leave out --record-length.")
    name = settings.encoding_name(encoding or "utf-8")
    routes = settings.load(config) if config else None
    found, key = sources.find_source(source), expanding.key_of(source)
    if (members := list(archives.members(found))) != [found]:
        _list_members(found, members, routes, posixpath.dirname(key))
        return
    task = routes.task_for(key) if routes else None
    if guess := of_length(record_length) if record_length else None:
        task = Task(job="split", options=encode_options(guess.options))
    workers.tune_memory()
    with report.progress() as progress:
        result = try_out(found, replace(task, encoding=name) if task and encoding else task, name, progress)

    job, findings = result.manifest.run.task.job, result.manifest.findings
    guess = guess or result.guess
    kind = guess.kind if guess else f"routed to {job}"
    click.secho(report.printable(f"{found.name}: {kind}, {sizes.show(found.size)}"), bold=True)
    for line in result.lines:
        click.echo(report.printable(line))
    click.echo("\nA run would report:")
    for line in jobs.get(job).summary(result.manifest):
        click.echo(f"  {line}")
    click.echo(f"  {findings.fault_count:,} fault(s), {findings.warning_count:,} warning(s).")
    report.show_warnings(found.name, list(findings.warnings.values()))
    report.show_faults(found.name, findings.faults, findings.fault_count)
    # A source that is misread even as the last resort, a flat file, needs options that are not known yet.
    is_misread = findings.fault_count or any(each.code == "ONE_RECORD" for each in findings.warnings.values())
    if guess and not (is_misread and guess.certainty <= _LAST_RESORT):
        _suggest(job, guess, found, found.url if "://" in source else source, encoding)
    if findings.fault_count:
        raise click.exceptions.Exit(1)


def _list_members(archive: Source, members: list[Source], routes: settings.Settings | None, beside: str) -> None:
    title = f"{archive.name}: a zip of {len(members):,} file(s), {sizes.show(archive.size)}. Each is a run of its own."
    click.secho(report.printable(title), bold=True)
    failed = False
    for each in members:
        refusal, route = each.member and each.member.refusal, ""
        if routes and not refusal:
            try:
                route = f", routed to {routes.task_for(posixpath.join(beside, each.name)).job}"
            except UsageError as error:
                refusal = str(error)
        line = f"  {each.folder}/{each.name}, {sizes.show(each.size)}{route}"
        click.echo(report.printable(f"{line}: {refusal}" if refusal else line))
        failed = failed or bool(refusal)
    if failed:
        raise click.exceptions.Exit(1)


def _suggest(job: str, guess: Guess[Any], source: Source, location: str, encoding: str | None) -> None:
    words = ["bytesaw", job, location, *guess.before_dest, "out/", *guess.arguments]
    words += ["--encoding", encoding] if encoding else []
    line = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
    click.echo(f"\nTo process it:\n  {report.printable(line)}")

    stem = names.uncompressed(source.name)
    pattern = "*" + source.name[len(Path(stem).stem) :] if Path(stem).suffix else source.name
    route = {"match": pattern, "job": job, **guess.settings, **({"encoding": encoding} if encoding else {})}
    click.echo("\nOr as a route in bytesaw.yaml:")
    for line in yaml.safe_dump({"routes": [route]}, sort_keys=False, allow_unicode=True).splitlines():
        click.echo(f"  {line}")
