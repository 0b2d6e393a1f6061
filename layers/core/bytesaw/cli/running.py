"""What the commands that run a job have in common: their shared options, and the run itself."""

import importlib
import time
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, get_args

import click
from msgspec.structs import replace

from bytesaw import jobs, limits, settings, sizes, sources, stores
from bytesaw.cli import deliver, event_file, report
from bytesaw.delivery.destination import checked
from bytesaw.errors import UsageError
from bytesaw.events import Event, Send
from bytesaw.pipeline.local import runner, workers
from bytesaw.stored import Destination, Duplicates, Task, encode_options
from bytesaw.stores import lock
from bytesaw.stores.base import Store
from bytesaw.webhooks import waiting_events
from bytesaw.webhooks.destination import Webhook
from bytesaw.webhooks.outbox import Outbox


def _byte_count(text: str) -> int:
    try:
        return sizes.parse(text)
    except UsageError as error:
        raise click.BadParameter(str(error)) from None


def shared_options() -> list[click.Parameter]:
    return [
        click.Option(["--encoding"], metavar="NAME", help="The source's encoding.  [default: utf-8]"),
        click.Option(["--overwrite"], is_flag=True, help="Replace an earlier run's pieces, on SFTP too."),
        click.Option(
            ["--duplicates"],
            type=click.Choice(get_args(Duplicates)),
            help="Whether to send what has gone out from DEST before.  [default: hold]",
        ),
        click.Option(["--events"], type=click.Path(dir_okay=False), help="Write the run's events here, one a line."),
        click.Option(["--workers"], type=click.IntRange(1), metavar="N", help="Processes.  [default: one a core]"),
        click.Option(["--range-size"], type=_byte_count, metavar="BYTES", help="The size of a range, such as 16MB."),
        click.Option(["--deliver"], metavar="URL", help="Also send the pieces to sftp://user@host/folder/{run}."),
        click.Option(["--done-file"], metavar="NAME", help="Deliver this empty file last, once every piece is there."),
        click.Option(["--direct"], is_flag=True, help="Deliver with no rename, for servers that allow none."),
        click.Option(
            ["--connections"],
            type=click.IntRange(1, limits.SFTP_CONNECTIONS),
            metavar="N",
            help="The most SFTP connections at once.  [default: 2]",
        ),
    ]


@dataclass(frozen=True)
class Invocation:
    source: str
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

    def run(self, task: Task, webhooks: Sequence[Webhook] = ()) -> runner.Result:
        task = replace(
            task,
            encoding=settings.encoding_name(self.encoding or task.encoding),
            range_size=self.range_size or task.range_size,
            overwrite=self.overwrite,
            duplicates=self.duplicates or task.duplicates,
            deliver=self._destination(task.deliver),
        )
        source = sources.find_source(self.source)
        if self.events:
            event_file.check(self.events, source)
        store = stores.open_store(self.dest).as_private_as(source)
        workers.tune_memory()
        with (
            lock.exclusive(store, report.waiting),
            waiting_events.opened(webhooks) if webhooks else nullcontext() as waiting,
        ):
            started = time.monotonic()
            with event_file.opened(self.events, source.mode) as log, report.progress() as progress:
                send = _also_to(waiting, log) if waiting else log
                count = self.workers or workers.available()
                result = runner.Runner(store, send, count, progress, report.notice).run(source, task)
            deliver.show(list(result.earlier))
            report.show(result, self.dest, time.monotonic() - started)
            pushed = waiting is None or self._push(store, result.run.id, waiting)
        if result.outcome.failed or not pushed:
            raise click.exceptions.Exit(1)
        return result

    def _push(self, store: Store, run_id: str, waiting: waiting_events.WaitingEvents) -> bool:
        """Sends the webhooks, and says whether all were accepted."""
        from bytesaw.webhooks import local as webhooks  # slow to import

        outbox = Outbox(store)
        if self.overwrite:
            outbox.forget_accepted(run_id)
        with report.counter("Sending", waiting.count) as advance:
            sendings = webhooks.deliver(outbox, waiting.messages(), advance)
        report.show_webhooks(sendings, self.dest)
        return not any(sending.failed for sending in sendings)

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
        invocation.run(Task(job=job, options=encode_options(options)))

    return click.Command(job, callback=run, params=own.params + shared_options(), help=own.help, epilog=own.epilog)


def _also_to(waiting: waiting_events.WaitingEvents, log: Send | None) -> Send:
    def send(events: Iterable[Event]) -> None:
        for event in events:
            waiting.add(event)
            if log:
                log([event])

    return send
