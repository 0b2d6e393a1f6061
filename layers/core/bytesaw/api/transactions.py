"""Transactions and their fragments. Each is described by the code that makes its event, so the two agree."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from msgspec import structs, to_builtins

from bytesaw import ids, jobs
from bytesaw.api import documents, executions, paging, results, search
from bytesaw.api.documents import Download
from bytesaw.api.links import with_api_urls
from bytesaw.api.paging import Candidate
from bytesaw.api.problems import bad_request, not_found
from bytesaw.api.request import Request
from bytesaw.errors import DamagedRecord
from bytesaw.events import Json
from bytesaw.jobs.base import Sealed
from bytesaw.jobs.fragment.plan import transactions_of
from bytesaw.pipeline import feed
from bytesaw.stored import Manifest, Piece
from bytesaw.stores.base import Store

# In the units of a page's budget, where describing one transaction is 1.
_RUN_COST = 15
_RECEIPT_COST = 4
_PIECES_PER_COST = 40


def listing(request: Request) -> Json:
    """The latest run first, and each run's in the order of its file."""
    latest = feed.latest(request.store)
    position, start = map(int, paging.token(request.query, "t", paging.NUMBER, paging.NUMBER) or (latest, 0))
    if position > latest:
        raise bad_request("pageToken is from another store. Start again without it.")
    return paging.page(_from_feed(request, position, start), request.query)


def _from_feed(request: Request, first: int, start: int) -> Iterator[Candidate]:
    for position, manifest in results.ahead(partial(run_in_feed, request.store), range(first, 0, -1)):
        skipped = start if position == first else 0
        yield Candidate(f"t.{position}.{skipped}", None, _RUN_COST)
        if manifest:
            # An --overwrite may delete the run while it is read. A damaged one must not hide the others.
            with suppress(FileNotFoundError, DamagedRecord):
                yield from candidates_of(request, manifest, skipped, f"t.{position}")


def run_in_feed(store: Store, position: int) -> tuple[int, Manifest | None]:
    try:
        run_id = feed.run_at(store, position)
        return position, results.committed(store, run_id) if run_id else None
    except DamagedRecord:
        return position, None


def of_execution(request: Request, execution_id: str) -> Json:
    manifest, start = executions.manifest_of(request, execution_id), paging.offset(request.query, "x")
    return paging.page(candidates_of(request, manifest, start, "x") if manifest else (), request.query)


def candidates_of(request: Request, manifest: Manifest, start: int, kind: str) -> Iterator[Candidate]:
    """The transactions from `start` on that pass the filters. No event is built for one that does not."""
    sought, total = search.sought(request.query), manifest.totals.transactions.announced
    ends = [*(entry.first_transaction for entry in manifest.receipts[1:]), total]
    entries = (
        entry for entry, end in zip(manifest.receipts, ends, strict=False) if max(start, entry.first_transaction) < end
    )
    each = results.ahead if sought else map  # only a search is likely to need the receipts that follow
    for sealed in each(partial(results.load, request.store, manifest), entries):
        first = sealed.entry.first_transaction
        units = [piece.unit for piece in sealed.pieces if piece.role == "transaction"]
        passing = set(search.units(sealed.receipt, sought))
        if numbers := {unit: at for at, unit in enumerate(units, first) if at >= start and unit in passing}:
            own = [piece for piece in sealed.pieces if piece.role != "piece" and piece.unit in numbers]
            for number, detail in zip(numbers.values(), _details(request, sealed, own), strict=True):
                yield Candidate(f"{kind}.{number}", _described(detail, manifest))
        cost = _RECEIPT_COST + len(sealed.receipt.pieces) // _PIECES_PER_COST
        yield Candidate(f"{kind}.{first + len(units)}", None, cost)


def _details(request: Request, sealed: Sealed, pieces: list[Piece]) -> Iterator[Json]:
    for event in jobs.get(sealed.manifest.run.task.job).events(replace(sealed, pieces=pieces)):
        yield with_api_urls(event.type, event.detail, request.base_url)


def _described(detail: Json, manifest: Manifest) -> Json:
    return detail | {"status": "succeeded", "source": {"name": manifest.run.source.name}}


@dataclass(frozen=True)
class _Found:
    sealed: Sealed  # the receipt that has the transaction's own artifacts
    own: list[Piece]
    detail: Json

    @property
    def fragment_count(self) -> int:
        return int(self.detail["fragments"]["fragmentCount"]) if self.detail["fragments"] else 0

    def fragments(self, start: int, end: int) -> Iterator[tuple[Sealed, list[Piece]]]:
        """A transaction's fragments are the run's last pieces before its own artifacts, so counting finds them."""
        sealed, unit = self.sealed, self.own[0].unit
        after = sealed.entry.first_piece + sum(piece.role == "piece" and piece.unit <= unit for piece in sealed.pieces)
        first = after - self.fragment_count
        # An X12 fragment whose items were all rejected has no piece, so the others may stand later than their index.
        slack = min(sealed.manifest.totals.pieces.held_back, self.fragment_count)
        window = max(first + start, 0), min(first + end + slack, after)
        for receipt, some in results.pieces(sealed.store, sealed.manifest, *window):
            if own := [piece for piece in some if piece.unit == unit and start <= piece.index < end]:
                yield receipt, own


def _find(request: Request, transaction_id: str) -> _Found:
    parsed = ids.parse_transaction_id(transaction_id)
    if parsed is None:
        raise bad_request("That is not a transaction id. Use an event's transactionId.")
    run_id, range_number, unit = parsed
    manifest = results.committed(request.store, run_id)
    if manifest and range_number < len(manifest.receipts):
        sealed = results.load(request.store, manifest, manifest.receipts[range_number])
        if own := [piece for piece in sealed.pieces if piece.unit == unit and piece.role in ("transaction", "input")]:
            return _Found(sealed, own, next(_details(request, sealed, own)))
    raise not_found("There is no such transaction. A later run with --overwrite may have replaced it.")


def one(request: Request, transaction_id: str) -> Json:
    found = _find(request, transaction_id)
    return _described(found.detail, found.sealed.manifest)


def warnings(request: Request, transaction_id: str) -> Json:
    """The run's warnings, narrowed to the places that it kept in this transaction."""
    found, start = _find(request, transaction_id), paging.offset(request.query, "w")
    transactions = transactions_of(found.sealed.receipt)
    number = next(each.number for each in transactions if each.unit == found.own[0].unit)
    own = [
        structs.replace(warning, count=len(places), bytes=tuple(place.byte for place in places), locations=places)
        for warning in found.sealed.manifest.findings.warnings.values()
        if (places := tuple(place for place in warning.locations if place.transaction == number))
    ]
    return paging.numbered("w", map(to_builtins, own[start:]), start, request.query)


def source(request: Request, transaction_id: str) -> Download:
    return _own_document(_find(request, transaction_id), "input", "input")


def output(request: Request, transaction_id: str) -> Download:
    return _own_document(_find(request, transaction_id), "transaction", "output")


def _own_document(found: _Found, role: str, usage: str) -> Download:
    [piece] = (piece for piece in found.own if piece.role == role)
    [media_type] = (each["artifactType"] for each in found.detail["artifacts"] if each["usage"] == usage)
    return documents.of_piece(found.sealed, piece, media_type)


def fragments(request: Request, transaction_id: str) -> Json:
    found = _find(request, transaction_id)
    start = paging.first_index(request.query, "g")
    parts = found.fragments(start, found.fragment_count)
    details = (detail for sealed, some in parts for detail in _details(request, sealed, some))
    # By its own index and not by counting, since a fragment may have no piece.
    return paging.page((Candidate(f"g.{detail['fragmentIndex']}", detail) for detail in details), request.query)


def fragment(request: Request, transaction_id: str, index: str) -> Json:
    return _fragment(request, transaction_id, index)[2]


def fragment_output(request: Request, transaction_id: str, index: str) -> Download:
    sealed, piece, detail = _fragment(request, transaction_id, index)
    return documents.of_piece(sealed, piece, detail["artifacts"][0]["artifactType"])


def _fragment(request: Request, transaction_id: str, index: str) -> tuple[Sealed, Piece, Json]:
    at, found = paging.number(index, "A fragment's index"), _find(request, transaction_id)
    for sealed, [piece] in found.fragments(at, at + 1):
        return sealed, piece, next(_details(request, sealed, [piece]))
    raise not_found(f"There is no fragment {at}. The transaction has {found.fragment_count:,}, numbered from 0.")
