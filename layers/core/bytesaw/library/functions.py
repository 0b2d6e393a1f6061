"""The jobs as functions. They take the commands' own path, `Invocation.run_job`, with no terminal to watch it."""

import csv
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Unpack

from bytesaw import settings
from bytesaw.batch import Handled, Status, Watcher
from bytesaw.errors import UsageError
from bytesaw.invocation import Invocation
from bytesaw.jobs.fragment import command as fragment_command
from bytesaw.jobs.fragment import options as fragment_options
from bytesaw.jobs.partition import options as partition_options
from bytesaw.jobs.split import options as split_options
from bytesaw.library import keywords
from bytesaw.library.keywords import Location, convert
from bytesaw.library.results import Result, RunFailed, RunResult
from bytesaw.pipeline.local import workers

Sources = Location | Sequence[Location]


def fragment(source: Sources, dest: Location, **options: Unpack[keywords.Fragment]) -> Result:
    """Cut X12 on a repeating loop, into JSON fragments, JSON Lines or smaller X12. A fault raises `RunFailed`."""
    invocation, own = _divided(source, dest, keywords.given(options, keywords.Fragment))
    return _run(invocation, "fragment", _fragment_options(own))


def partition(source: Sources, dest: Location, **options: Unpack[keywords.Partition]) -> Result:
    """Write one file for each key of a CSV or fixed-width file. A fault raises `RunFailed`."""
    invocation, own = _divided(source, dest, keywords.given(options, keywords.Partition))
    route = convert(own, partition_options.RouteOptions)
    return _run(invocation, "partition", partition_options.resolve(route, lambda path: Path(path).read_bytes()))


def split(source: Sources, dest: Location, **options: Unpack[keywords.Split]) -> Result:
    """Cut a flat file into pieces of `records` kept records, copied byte for byte. A fault raises `RunFailed`."""
    invocation, own = _divided(source, dest, keywords.given(options, keywords.Split))
    for name in own.keys() & {"preserve", "omit", "group"}:  # as the command gives them, so that it is the same run
        own[name] = split_options.listed(own[name])
    return _run(invocation, "split", convert(own, split_options.Options))


def items(source: Location, loop: str | None = None, **options: Unpack[keywords.Items]) -> Iterator[dict[str, Any]]:
    """The items' lines of `to="jsonl"`, with Decimal numbers. A fault raises `RunFailed` after the sound items."""
    from bytesaw.library import item_stream  # slow to import

    invocation, own = _divided(source, "", keywords.given(options, keywords.Items))
    location = convert(keywords.plain(source), str, "source")
    lines = _fragment_options(own | {"loop": loop, "to": "jsonl", "batch_size": item_stream.BATCH_SIZE})
    encoding = settings.encoding_name(invocation.encoding or "utf-8")
    task = item_stream.task(lines, encoding, invocation.duplicates or "hold")
    return item_stream.read(location, task, invocation.workers)


def _fragment_options(own: dict[str, Any]) -> fragment_options.Options:
    guide = convert(own.pop("guide", ""), str, "guide")
    return fragment_command.resolve(convert(own, fragment_options.RouteOptions), guide)


def _divided(source: Sources, dest: Location, values: dict[str, Any]) -> tuple[Invocation, dict[str, Any]]:
    """What every job shares, and the job's own keywords."""
    sources = keywords.plain(source)
    if sources == []:
        raise UsageError("`source` is an empty list. Give at least one.")
    places = {"source": sources if isinstance(sources, list) else [sources], "dest": keywords.plain(dest)}
    own = {name: value for name, value in values.items() if name not in keywords.Shared.__annotations__}
    return convert(values | places, Invocation), own


def _run(invocation: Invocation, job: str, options: object) -> Result:
    # The pieces are listed later, perhaps from another working folder.
    dest = invocation.dest if "://" in invocation.dest else str(Path(invocation.dest).resolve())
    collector = _Collector(dest)
    workers.keep_freed_blocks()  # the rest of `tune_memory` is the program's own business
    with _CSV_LIMIT:
        summary = invocation.run_job(job, options, collector)
    if summary.only:
        status = next(status for status in Status if summary.counts[status])
        collector.handled(Handled(summary.only.run.source.name, status, summary.only))
    result = Result(tuple(collector.runs))
    if summary.failed:
        raise RunFailed(result)
    return result


class _Collector(Watcher):
    def __init__(self, dest: str) -> None:
        self._dest = dest
        self.runs: list[RunResult] = []

    def handled(self, file: Handled) -> None:
        self.runs.append(RunResult.of(file, self._dest))


class _CsvLimit:
    """Reading CSV raises the csv module's one limit on a field. The last call to end puts the program's own back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = self._before = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                self._before = csv.field_size_limit()
            self._calls += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls:
                csv.field_size_limit(self._before)


_CSV_LIMIT = _CsvLimit()
