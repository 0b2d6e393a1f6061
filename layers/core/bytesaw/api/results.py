"""Finding runs and their pieces. Only what is sealed, in place and not held back is ever found."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from bytesaw import ids
from bytesaw.api.problems import bad_request, not_found
from bytesaw.jobs.base import Sealed
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Entry, Manifest, Piece, Placement, Run
from bytesaw.stores.base import Store

T = TypeVar("T")
R = TypeVar("R")

_READ_AHEAD = 16


def find_run(store: Store, execution_id: str) -> Run:
    run_id = ids.parse_execution_id(execution_id)
    if run_id is None:
        raise bad_request("That is not an execution id. Use an event's fileExecutionId.")
    run = runs.find(store, layout.run(run_id), Run)
    if run is None:
        raise not_found("There is no such execution. A later run with --overwrite may have replaced it.")
    return run


def committed(store: Store, run_id: str) -> Manifest | None:
    """The run's manifest, once its pieces are in place."""
    manifest = runs.find(store, layout.manifest(run_id), Manifest)
    if manifest and manifest.run.placement is Placement.STAGED and store.size(layout.placed(run_id)) is None:
        return None
    return manifest


def load(store: Store, manifest: Manifest, entry: Entry) -> Sealed:
    [sealed] = runs.load_sealed(store, manifest, [entry])
    return sealed


def receipts_from(
    store: Store, manifest: Manifest, first_of: Callable[[Entry], int], start: int, total: int
) -> Iterator[Sealed]:
    """The receipts that hold things `start` to `total`, where `first_of` counts the things before a receipt."""
    while start < total:
        at = bisect_right(manifest.receipts, start, key=first_of) - 1
        yield load(store, manifest, manifest.receipts[at])
        start = first_of(manifest.receipts[at + 1]) if at + 1 < len(manifest.receipts) else total


def pieces(store: Store, manifest: Manifest, start: int, end: int) -> Iterator[tuple[Sealed, list[Piece]]]:
    """The run's announced pieces [start, end), a receipt at a time."""
    end = min(end, manifest.totals.pieces.announced)
    for sealed in receipts_from(store, manifest, lambda entry: entry.first_piece, start, end):
        first = sealed.entry.first_piece
        yield sealed, [piece for piece in sealed.pieces if piece.role == "piece"][max(start - first, 0) : end - first]


def ahead(fetch: Callable[[T], R], wanted: Iterable[T]) -> Iterator[R]:
    """`map`, on more threads the longer it goes on, because a page of small runs is many round trips to S3."""
    wanted, count = iter(wanted), 1
    with ThreadPoolExecutor(_READ_AHEAD) as pool:
        while batch := list(islice(wanted, count)):
            yield from pool.map(fetch, batch)
            count = min(2 * count, _READ_AHEAD)
