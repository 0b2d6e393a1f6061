"""What the commands that run a job have in common: their shared options, and the run itself."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import click
from msgspec.structs import replace

from bytesaw import jobs, limits, settings, sizes
from bytesaw.batch import Batch
from bytesaw.cli import report, watching
from bytesaw.delivery.destination import checked
from bytesaw.errors import UsageError
from bytesaw.pipeline.local import workers
from bytesaw.stored import Destination, Duplicates, Task, encode_options
from bytesaw.webhooks.destination import Webhook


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
        click.Option(["--workers"], type=click.IntRange(1), metavar="N", help="Processes.  [default: one a core]"),
        click.Option(["--range-size"], type=_byte_count, metavar="BYTES", help="The size of a range, such as 16MB."),
        click.Option(["--stdin-name"], default="stdin", metavar="NAME", help="The name of the SOURCE that is -."),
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


@dataclass(frozen=True)
class Invocation:
    source: Sequence[str]
    dest: str
    encoding: str | None = None
    overwrite: bool = False
    duplicates: Duplicates | None = None
    events: str | None = None
    workers: int | None = None
    range_size: int | None = None
    deliver: str | None = None
    done_file: str | None = None
    direct: bool = False
    connections: int | None = None
    stdin_name: str = "stdin"

    def run(self, task_for: Callable[[str], Task], webhooks: Sequence[Webhook] = ()) -> None:
        # Wrong options are the command's fault, and must not be told once for each file.
        encoding = self.encoding and settings.encoding_name(self.encoding)
        if self.deliver:
            self.check_destination()

        def with_options(key: str) -> Task:
            task = task_for(key)
            return replace(
                task,
                encoding=encoding or settings.encoding_name(task.encoding),
                range_size=self.range_size or task.range_size,
                overwrite=self.overwrite,
                duplicates=self.duplicates or task.duplicates,
                deliver=self._destination(task.deliver),
            )

        workers.tune_memory()
        with watching.Terminal(self.dest) as terminal:
            batch = Batch(self.dest, with_options, webhooks, self.events, self.workers, self.stdin_name, terminal)
            summary = batch.run(self.source)
        report.show_webhooks(summary.sendings, self.dest)
        if summary.failed:
            raise click.exceptions.Exit(1)

    def check_destination(self) -> None:
        """For a command with no routes, whose only destination is that of its options."""
        self._destination(None)

    def _destination(self, routed: Destination | None) -> Destination | None:
        """--deliver replaces all of a route's destination, so that its secrets never go to another server."""
        destination = routed if self.deliver is None else Destination(url=self.deliver)
        given = {name: value for name in ("done_file", "direct", "connections") if (value := getattr(self, name))}
        if destination is None and given:
            raise UsageError(f"--{min(given).replace('_', '-')} needs --deliver.")
        return destination and checked(replace(destination, **given))


def job_command(job: str) -> click.Command:
    """A job's own command, whose callback gives the job's options, made into one that runs the job."""
    own: click.Command = importlib.import_module(f"bytesaw.jobs.{job}.command").command

    def run(**values: Any) -> None:
        invocation = Invocation(**{name: values.pop(name) for name in Invocation.__dataclass_fields__})
        assert own.callback is not None
        options = jobs.get(job).with_destinations(own.callback(**values), checked)
        task = Task(job=job, options=encode_options(options))
        invocation.check_destination()
        invocation.run(lambda key: task)

    return click.Command(job, callback=run, params=own.params + shared_options(), help=own.help, epilog=own.epilog)
