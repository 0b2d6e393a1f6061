"""A source's items as dictionaries.

A fault at a transaction's end holds back its first item too. So a whole run, with its pieces thrown away, first finds
what is sound. Then each range is translated again, into memory.
"""

import json
import tempfile
from collections.abc import Generator, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from bytesaw import limits, sources
from bytesaw.batch import Status
from bytesaw.jobs.fragment import processing
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import RangeDetail, transactions_of
from bytesaw.jobs.output import GrowingPiece, Output
from bytesaw.library.results import Result, RunFailed, RunResult
from bytesaw.pipeline import holds, layout, runs
from bytesaw.pipeline.local import runner, trial
from bytesaw.pipeline.local.trial import PIECES, WithoutPieces
from bytesaw.sources import archives, local_file
from bytesaw.stored import NOTHING, Duplicates, Manifest, Range, Source, Task, decode, encode_options
from bytesaw.stores.base import Store

# A range's lines are in memory together, so pieces and ranges are small.
BATCH_SIZE = 500
_RANGE_BYTES = 256 * limits.KB
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal)


class _Kept(GrowingPiece):
    def __init__(self, store: Store, texts: list[bytes]) -> None:
        super().__init__(store, PIECES, 0)
        self._texts = texts

    def add_lines(self, text: bytes, count: int) -> None:
        self._texts.append(text)


class _ItemLines(Output):
    """Gathers the items' lines of every guide, in the source's order."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, 0, lambda number, name: PIECES)
        self.texts: list[bytes] = []

    def begin(self, name: str, **details: Any) -> GrowingPiece:
        return _Kept(self._store, self.texts if name.rpartition("/")[2].startswith("items-") else [])

    def finish(self, growing: GrowingPiece) -> None:
        pass


def task(options: Options, encoding: str, duplicates: Duplicates) -> Task:
    encoded = encode_options(options)
    return Task(job="fragment", options=encoded, encoding=encoding, range_size=_RANGE_BYTES, duplicates=duplicates)


def read(location: str, task: Task, worker_count: int | None) -> Iterator[dict[str, Any]]:
    ended = []
    with tempfile.TemporaryDirectory(prefix="bytesaw-") as folder:
        for source in archives.members(sources.find_source(location)):
            ended.append((yield from _read_one(WithoutPieces(Path(folder)), source, task, worker_count)))
    if (result := Result(tuple(ended))).failed:
        raise RunFailed(result)


def _read_one(
    store: WithoutPieces, source: Source, task: Task, workers: int | None
) -> Generator[dict[str, Any], None, RunResult]:
    run = trial.start(store, source, task)
    manifest = runner.cut(store, run, workers, lambda step, done, total: None)
    for line in _sound_lines(store, manifest):
        line["index"], line["opens"] = int(line["index"]), int(line["opens"])
        yield line
    store.clear(layout.scratch(run.id))
    found = manifest.findings
    status = Status.FAILED if found.fault_count else Status.DONE
    warnings, faults = tuple(found.warnings.values()), tuple(found.faults)
    return RunResult(source.name, status.value, None, found.counts, warnings, faults, found.fault_count)


def _sound_lines(store: Store, manifest: Manifest) -> Iterator[dict[str, Any]]:
    run, plan = manifest.run, runs.load_plan(store, manifest.run.id)
    for entry in manifest.receipts:
        work = runs.read(store, layout.range_record(run.id, entry.range_number), Range)
        if work.detail == NOTHING:
            continue
        context = runs.context(store, run, plan.source, plan.encoding)
        with _ItemLines(store) as output, context.source.expecting(work.start, work.end):
            processing.process(context, decode(work.detail, RangeDetail), output)
        if local_file.is_local(run.source):
            local_file.check_unchanged(run.source)  # the verdicts are on the bytes that were there before
        receipt = next(runs.load_sealed(store, manifest, [entry])).receipt
        is_held = holds.held_in(receipt, manifest.withheld)
        sound = {each.number for each in transactions_of(receipt) if not is_held(each.unit)}
        for text in output.texts:
            for raw in text.splitlines():
                line = _DECODER.decode(raw.decode())
                line["transaction"]["number"] = number = int(line["transaction"]["number"])
                if number in sound:
                    yield line
