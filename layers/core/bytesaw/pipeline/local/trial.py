"""Finds out what a source holds by running its job, with the pieces thrown away."""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bytesaw import jobs, sources
from bytesaw.errors import SourceError
from bytesaw.flat import rdw
from bytesaw.jobs.base import Guess
from bytesaw.pipeline import layout, runs
from bytesaw.pipeline.local import runner
from bytesaw.pipeline.steps.unpacking import Unreadable, unpack
from bytesaw.stored import NOTHING, Manifest, Range, Run, Source, Task, decode, encode, encode_options
from bytesaw.stores.folder import FolderStore

PIECES = "pieces/"


@dataclass(frozen=True)
class Trial:
    manifest: Manifest
    lines: list[str]
    guess: Guess[Any] | None  # None if the task was given


class WithoutPieces(FolderStore):
    """Keeps nothing that was translated. To the seal, every piece is empty."""

    def write(self, key: str, data: bytes | Iterable[bytes]) -> None:
        if key.startswith(PIECES) or "/others/" in key:
            deque([] if isinstance(data, bytes) else data, maxlen=0)  # they are still made, and measured
        else:
            super().write(key, data)

    stage = write

    def chunks(self, key: str) -> Iterator[bytes]:
        return iter(()) if key.startswith(PIECES) else super().chunks(key)

    def sync(self) -> None:
        """Nothing here need outlast a power cut."""


def start(store: WithoutPieces, source: Source, task: Task) -> Run:
    """A run that writes its pieces in place, under the prefix where the store throws them away."""
    run = replace(runs.start(store, source, task), prefix=PIECES)
    store.write(layout.run(run.id), encode(run))
    return run


def try_out(source: Source, task: Task | None, encoding: str, progress: runner.Progress) -> Trial:
    with tempfile.TemporaryDirectory(prefix="bytesaw-") as folder:
        store, guess = WithoutPieces(Path(folder)), None
        if task is None:
            source, task, guess = _guess(store, source, encoding)
        run = start(store, source, task)
        manifest = runner.cut(store, run, None, progress)
        plan = runs.load_plan(store, run.id)
        stored = store.read_many(layout.range_record(run.id, range_number) for range_number in range(plan.ranges))
        ranges = (found for data in stored if (found := decode(data, Range)).detail != NOTHING)
        job, context = jobs.get(task.job), runs.context(store, run, plan.source, plan.encoding)
        lines = job.describe(context, (job.completed(context, found) for found in ranges))
        return Trial(manifest, list(lines), guess)


def _guess(store: FolderStore, source: Source, encoding: str) -> tuple[Source, Task, Guess[Any]]:
    """The likeliest job, and the source as plain text, so that it is fetched and unpacked only once."""
    try:
        plain, _ = unpack(store, "guess", source, encoding, decodes=False)
        decoded = plain, encoding
        # Decoding would spoil the lengths in RDWs.
        if not rdw.describes(sources.open_source(plain).read(0, rdw.LONGEST), encoding):
            decoded = unpack(store, "decoded", plain, encoding, decodes=True)
    except Unreadable as error:
        raise SourceError(f"{source.name}: {error.fault.message}") from None
    reader = sources.open_source(decoded[0])
    guesses = {name: guess for name in jobs.names() if (guess := jobs.get(name).guess(reader, decoded[1]))}
    name = max(guesses, key=lambda name: guesses[name].certainty)
    if jobs.get(name).decodes:
        plain, encoding = decoded
    task = Task(job=name, options=encode_options(guesses[name].options), encoding=encoding)
    return plain, task, guesses[name]
