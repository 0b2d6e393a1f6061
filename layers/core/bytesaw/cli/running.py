"""What the commands that run a job have in common: their shared options, and the run itself."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

import click

from bytesaw import limits, settings, sizes
from bytesaw.batch import Summary
from bytesaw.cli import report, watching
from bytesaw.errors import UsageError
from bytesaw.invocation import Invocation
from bytesaw.pipeline.local import workers
from bytesaw.stored import Duplicates


def _byte_count(text: str) -> int:
    try:
        return sizes.parse(text)
    except UsageError as error:
        raise click.BadParameter(str(error)) from None


def shared_options() -> list[click.Parameter]:
    return [
        click.Option(["--encoding"], metavar="NAME", help="The source's encoding.  [default: utf-8]"),
        click.Option(["--overwrite"], is_flag=True, help="Replace an earlier run's pieces, on a server too."),
        click.Option(
            ["--duplicates"],
            type=click.Choice(get_args(Duplicates)),
            help="Whether to send what has gone out from DEST before.  [default: hold]",
        ),
        click.Option(["--events"], type=click.Path(dir_okay=False), help="Write the run's events here, one a line."),
        click.Option(
            ["--workers"], type=click.IntRange(1), metavar="N", help="Processes.  [default: up to one a core]"
        ),
        click.Option(["--range-size"], type=_byte_count, metavar="BYTES", help="The size of a range, such as 16MB."),
        click.Option(["--stdin-name"], default="stdin", metavar="NAME", help="The name of the SOURCE that is -."),
        click.Option(
            ["--settle"],
            type=click.IntRange(0, limits.SETTLE_SECONDS),
            metavar="SECONDS",
            help="How long a file in a folder or glob must stay the same.  [default: 5 to 120]",
        ),
        click.Option(["--deliver"], metavar="URL", help="Also send the pieces to an sftp, ftps or ftp URL."),
        click.Option(["--done-file"], metavar="NAME", help="Deliver this empty file last, once every piece is there."),
        click.Option(["--direct"], is_flag=True, help="Deliver with no rename, for servers that allow none."),
        click.Option(
            ["--connections"],
            type=click.IntRange(1, limits.SFTP_CONNECTIONS),
            metavar="N",
            help="The most connections at once.  [default: 2]",
        ),
    ]


@contextmanager
def _terminal(dest: str) -> Iterator[watching.Terminal]:
    workers.tune_memory()
    with watching.Terminal(dest) as terminal:
        yield terminal


def _end(summary: Summary, dest: str) -> None:
    report.show_webhooks(summary.sendings, dest)
    if summary.failed:
        raise click.exceptions.Exit(1)


def run_routes(invocation: Invocation, routes: settings.Settings) -> None:
    with _terminal(invocation.dest) as terminal:
        summary = invocation.run(routes.task_for, terminal, routes.webhooks)
    _end(summary, invocation.dest)


def job_command(job: str) -> click.Command:
    """A job's own command, whose callback gives the job's options, made into one that runs the job."""
    own: click.Command = importlib.import_module(f"bytesaw.jobs.{job}.command").command

    def run(**values: Any) -> None:
        if isinstance(values["source"], str):  # a job may take one SOURCE, whose letters must not pass for many
            values["source"] = [values["source"]]
        invocation = Invocation(**{name: values.pop(name) for name in Invocation.__dataclass_fields__})
        assert own.callback is not None
        options = own.callback(**values)
        with _terminal(invocation.dest) as terminal:
            summary = invocation.run_job(job, options, terminal)
        _end(summary, invocation.dest)

    return click.Command(job, callback=run, params=own.params + shared_options(), help=own.help, epilog=own.epilog)
