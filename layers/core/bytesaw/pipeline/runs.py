"""Starting a run, and reading its records back."""

from collections.abc import Iterator
from typing import Any, TypeVar

from bytesaw import ids, jobs, limits, sources
from bytesaw.errors import DamagedRecord
from bytesaw.events import now
from bytesaw.jobs.base import Context, Sealed
from bytesaw.pipeline import layout
from bytesaw.pipeline.holds import announced
from bytesaw.stored import (
    Entry,
    Manifest,
    Outcome,
    Placement,
    Plan,
    Receipt,
    Run,
    Source,
    Task,
    decode,
    decode_stored,
    encode,
)
from bytesaw.stores.base import Store

T = TypeVar("T")


def start(store: Store, source: Source, task: Task, own_prefix: bool = False) -> Run:
    """Record the run, with its settings and guides. Starting it again gives the run that is there.

    This is where the run's placement is chosen: in place with `own_prefix`, and otherwise staged.
    """
    run_id = ids.run_id(source, task)
    prefix = f"runs/{run_id}/" if own_prefix else None
    run = Run(id=run_id, source=source, task=task, started_at=now(), prefix=prefix)
    if not store.create(layout.run(run_id), encode(run)):
        run = load_run(store, run_id)
    store.create(layout.listing(run), b"")
    return run


def listed(store: Store) -> Iterator[str]:
    """The id of every run in the index, newest first."""
    return (parsed[1] for key in store.keys(layout.STARTED) if (parsed := layout.parse_started(key)))


def listing_of(store: Store, run_id: str) -> str | None:
    """The run's key in the index. Without the run's own record, the whole index is searched."""
    if run := find_sound(store, layout.run(run_id), Run):
        return layout.listing(run)
    return next((key for key in store.keys(layout.STARTED) if key.endswith(f"-{run_id}")), None)


def read(store: Store, key: str, kind: type[T]) -> T:
    return decode_stored(key, store.read(key), kind)


def find(store: Store, key: str, kind: type[T]) -> T | None:
    try:
        return read(store, key, kind)
    except FileNotFoundError:
        return None


def find_sound(store: Store, key: str, kind: type[T]) -> T | None:
    """For a record that can be made again, so that a damaged one is as good as none."""
    try:
        return find(store, key, kind)
    except DamagedRecord:
        return None


def load_run(store: Store, run_id: str) -> Run:
    return read(store, layout.run(run_id), Run)


def load_plan(store: Store, run_id: str) -> Plan:
    return read(store, layout.plan(run_id), Plan)


def load_manifest(store: Store, run_id: str) -> Manifest:
    return read(store, layout.manifest(run_id), Manifest)


def load_outcome(store: Store, run: Run) -> Outcome | None:
    return find(store, layout.outcome(run.id, run.attempt), Outcome)


def load_sealed(store: Store, manifest: Manifest, entries: list[Entry] | None = None) -> Iterator[Sealed]:
    entries = manifest.receipts if entries is None else entries
    withheld = manifest.withheld
    keys = [layout.receipt(manifest.run.id, entry.range_number) for entry in entries]
    for entry, key, data in zip(entries, keys, store.read_many(keys), strict=True):
        receipt = decode_stored(key, data, Receipt)
        yield Sealed(manifest, entry, receipt, announced(receipt, withheld), store)


def concludes(run: Run) -> bool:
    """Whether its job writes files about the whole source, such as acknowledgments."""
    job = jobs.get(run.task.job)
    return job.concludes(decode(run.task.options, job.options))


def source_media_type(run: Run) -> str:
    return jobs.get(run.task.job).media_type if run.task.job else "application/octet-stream"


def context(store: Store, run: Run, source: Source, encoding: str) -> Context[Any]:
    if source.url == run.source.url:
        source = run.source  # the plan's copy has the stamp that the file had then
    # Enough ranges to keep workers evenly busy, but never more than a Map can take.
    even = min(max(source.size // 32, limits.MIN_RANGE_BYTES), limits.MAX_RANGE_BYTES)
    range_size = run.task.range_size or even
    if run.placement is Placement.IN_PLACE or run.task.range_size is None:
        range_size = max(range_size, source.size // limits.RANGES)
    options = decode(run.task.options, jobs.get(run.task.job).options)
    scratch, job_folder = layout.job_scratch(run.id), layout.job_folder(run.id)
    return Context(run, options, sources.open_source(source), encoding, range_size, store, scratch, job_folder)
