"""One call of a job, from the command line or from Python, with the options that every job shares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from bytesaw import jobs, limits, settings
from bytesaw.batch import Batch, Summary, Watcher
from bytesaw.delivery.destination import checked
from bytesaw.errors import UsageError
from bytesaw.stored import Destination, Duplicates, Task, encode_options
from bytesaw.webhooks.destination import Webhook

Positive = Annotated[int, Meta(ge=1)]


@dataclass(frozen=True)
class Invocation:
    source: Sequence[str]
    dest: str
    encoding: str | None = None
    overwrite: bool = False
    duplicates: Duplicates | None = None
    events: str | None = None
    workers: Positive | None = None
    range_size: Positive | None = None
    deliver: str | None = None
    done_file: str | None = None
    direct: bool = False
    connections: Annotated[int, Meta(ge=1, le=limits.SFTP_CONNECTIONS)] | None = None
    stdin_name: str = "stdin"
    settle: Annotated[int, Meta(ge=0, le=limits.SETTLE_SECONDS)] | None = None

    def run_job(self, job: str, options: object, watcher: Watcher) -> Summary:
        task = Task(job=job, options=encode_options(jobs.get(job).with_destinations(options, checked)))
        self._destination(None)  # with no routes, the only destination is that of the options
        return self.run(lambda key: task, watcher)

    def run(self, task_for: Callable[[str], Task], watcher: Watcher, webhooks: Sequence[Webhook] = ()) -> Summary:
        # Wrong options are the command's fault, and must not be told once for each file.
        encoding = self.encoding and settings.encoding_name(self.encoding)
        if self.deliver:
            self._destination(None)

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

        batch = Batch(
            self.dest, with_options, webhooks, self.events, self.workers, self.stdin_name, watcher, self.settle
        )
        return batch.run(self.source)

    def _destination(self, routed: Destination | None) -> Destination | None:
        """--deliver replaces all of a route's destination, so that its secrets never go to another server."""
        destination = routed if self.deliver is None else Destination(url=self.deliver)
        given = {name: value for name in ("done_file", "direct", "connections") if (value := getattr(self, name))}
        if destination is None and given:
            raise UsageError(f"--{min(given).replace('_', '-')} needs --deliver.")
        return destination and checked(replace(destination, **given))
