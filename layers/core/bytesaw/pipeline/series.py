"""Series: the runs of one source name under one name template, into DEST or into one folder on a server.

Each run lists the pieces that it puts there. When a run of 3 pieces replaces a run of 5, the lists show that the
last 2 are stale. Nothing that is on no list is ever removed.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bytesaw import ids, jobs, names
from bytesaw.errors import DamagedRecord
from bytesaw.jobs.base import run_fields
from bytesaw.pipeline import layout
from bytesaw.pipeline.name_set import NameSet
from bytesaw.stored import Piece, Run, decode, decode_stored, encode_lines
from bytesaw.stores.base import Store, lines_of

_LIST_HEADER = b'{"version":1}'
_AT_ONCE = 1_000  # pieces


class Series:
    """The series of `run` in DEST or, with a `target_id`, in that folder on a server."""

    def __init__(self, store: Store, run: Run, target_id: str | None = None) -> None:
        self._store, self._run_id = store, run.id
        series_id = _series_id(run)
        self._folder = layout.series(series_id if target_id is None else ids.digest(series_id, target_id)[:20])

    def join(self, pieces: Iterable[Piece]) -> None:
        write_list(self._store, self._folder + self._run_id, pieces)

    def has_joined(self) -> bool:
        return self._store.size(self._folder + self._run_id) is not None

    def other_runs(self) -> list[str]:
        run_ids = (key.removeprefix(self._folder) for key in self._store.keys(self._folder))
        return [run_id for run_id in run_ids if run_id != self._run_id]

    def pieces_of(self, run_id: str) -> Iterator[Piece]:
        return read_list(self._store, self._folder + run_id)

    def stale(self, earlier: list[str], current: Iterable[Piece]) -> Iterator[Piece]:
        """The pieces of the `earlier` runs whose names no `current` piece has."""
        if not earlier:
            return
        with NameSet(piece.name for piece in current) as in_use:
            for run_id in earlier:
                yield from (piece for piece in self.pieces_of(run_id) if piece.name not in in_use)

    def drop(self, run_id: str) -> None:
        """Remove a run's list, once its stale pieces are gone."""
        self._store.delete(self._folder + run_id)


def _series_id(run: Run) -> str:
    job = jobs.get(run.task.job)
    template = job.name_template(decode(run.task.options, job.options))
    used = {field: value for field, value in run_fields(run).items() if field in names.fields(template)}
    return ids.digest(run.task.job, run_fields(run)["source"], template, used)[:20]


def write_list(store: Store, key: str, pieces: Iterable[Piece]) -> None:
    rest = iter(pieces)
    batches = iter(lambda: list(islice(rest, _AT_ONCE)), [])
    store.write(key, chain([_LIST_HEADER + b"\n"], map(encode_lines, batches)))


def read_list(store: Store, key: str) -> Iterator[Piece]:
    lines = lines_of(store, key)
    if next(lines, None) != _LIST_HEADER:
        raise DamagedRecord(key)
    for line in lines:
        yield decode_stored(key, line, Piece)
