"""Executions, which are runs, with their faults, warnings, pieces and acknowledgments."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from msgspec import to_builtins

from bytesaw import ids, jobs
from bytesaw.api import documents, paging, results
from bytesaw.api.documents import Download
from bytesaw.api.links import with_api_urls
from bytesaw.api.problems import not_found
from bytesaw.api.request import Request
from bytesaw.errors import DamagedRecord
from bytesaw.events import EventType, Json, artifact
from bytesaw.pipeline import delivery_state, layout, runs
from bytesaw.stored import Manifest, Outcome, Run, Tally, Totals, decode

_NO_TOTALS = Totals(Tally(0, 0), Tally(0, 0))
_RUN_COST = 20


def listing(request: Request) -> Json:
    start = paging.token(request.query, "e", "[0-9]{17}", "[0-9a-f]{20}")
    keys = request.store.keys(layout.STARTED, layout.started(*start) if start else "")
    positions = filter(None, map(layout.parse_started, keys))
    return paging.page(results.ahead(partial(_listed, request), positions), request.query)


def _listed(request: Request, position: tuple[str, str]) -> paging.Candidate:
    result = None
    with suppress(DamagedRecord):  # the run's own endpoint says so
        run = runs.find(request.store, layout.run(position[1]), Run)
        if run and layout.listing(run) == layout.started(*position):
            result = _describe(request, run)
    return paging.Candidate("e.{}.{}".format(*position), result, _RUN_COST)


def one(request: Request, execution_id: str) -> Json:
    return _describe(request, results.find_run(request.store, execution_id))


def _describe(request: Request, run: Run) -> Json:
    outcome, manifest = runs.load_outcome(request.store, run), results.committed(request.store, run.id)
    served = manifest.totals if manifest else _NO_TOTALS
    source, execution_id = run.source, ids.execution_id(run.id)
    detail = {
        "executionId": execution_id,
        "fileExecutionId": execution_id,
        "status": _status(outcome),
        "job": run.task.job,
        "direction": "INBOUND",
        "createdAt": run.started_at,
        "updatedAt": outcome.ended_at if outcome else manifest.sealed_at if manifest else run.started_at,
        "durationMs": _milliseconds(run.started_at, outcome.ended_at) if outcome else None,
        "attempt": run.attempt,
        "source": {"name": source.name},
        "sizeBytes": source.size,
        "artifacts": [artifact(documents.source_media_type(run), "input", "execution", source.url, source.size)],
        "transactionCount": served.transactions.announced,
        "pieceCount": served.pieces.announced,
        "faultCount": outcome.fault_count if outcome else manifest.findings.fault_count if manifest else 0,
        "warningCount": sum(warning.count for warning in manifest.findings.warnings.values()) if manifest else 0,
        "totals": to_builtins(outcome.totals if outcome else served),
        "records": _records(manifest) if manifest else None,
        "duplicateOf": list(map(ids.execution_id, manifest.duplicate_of)) if manifest else [],
    }
    return with_api_urls(EventType.FILE_PROCESSED, detail, request.base_url)


def _status(outcome: Outcome | None) -> str:
    if outcome is None:
        return "IN_PROGRESS"
    if not outcome.failed:
        return "COMPLETED"
    totals = outcome.totals
    return "PARTIALLY_COMPLETED" if totals.transactions.announced or totals.pieces.announced else "FAILED"


def _milliseconds(start: str, end: str) -> int:
    return max((datetime.fromisoformat(end) - datetime.fromisoformat(start)) // timedelta(milliseconds=1), 0)


def _records(manifest: Manifest) -> Json:
    counts = manifest.findings.counts
    records = {name: getattr(counts, name) for name in ("read", "written", "filtered", "rejected")}
    return records | ({"duplicate": counts.duplicate} if counts.duplicate else {})


def faults(request: Request, execution_id: str) -> Json:
    run, start = results.find_run(request.store, execution_id), paging.offset(request.query, "f")
    if outcome := runs.load_outcome(request.store, run):
        found = outcome.faults
    else:
        manifest = results.committed(request.store, run.id)
        found = manifest.findings.faults if manifest else []
    listed = ({"faultCode": fault.code, "faultMessage": fault.message, "byte": fault.byte} for fault in found[start:])
    return paging.numbered("f", listed, start, request.query)


def warnings(request: Request, execution_id: str) -> Json:
    manifest, start = manifest_of(request, execution_id), paging.offset(request.query, "w")
    found = list(manifest.findings.warnings.values()) if manifest else []
    return paging.numbered("w", map(to_builtins, found[start:]), start, request.query)


def source(request: Request, execution_id: str) -> Download:
    return documents.of_source(request.store, results.find_run(request.store, execution_id))


def pieces(request: Request, execution_id: str) -> Json:
    manifest = manifest_of(request, execution_id)
    start = paging.offset(request.query, "p", paging.number(request.query.get("from") or "0", "from"))
    return paging.numbered("p", _pieces(request, manifest, start) if manifest else (), start, request.query)


def _pieces(request: Request, manifest: Manifest, start: int) -> Iterator[Json]:
    media_type = _piece_media_type(manifest.run)
    found = results.pieces(request.store, manifest, start, manifest.totals.pieces.announced)
    for index, piece in enumerate((piece for _, some in found for piece in some), start):
        detail = {
            "fileExecutionId": ids.execution_id(manifest.run.id),
            "pieceIndex": index,
            "name": piece.name,
            **({} if piece.key is None else {"key": piece.key}),
            "recordCount": piece.items or piece.records,
            "artifacts": [artifact(media_type, "output", "piece", "", piece.size)],
        }
        yield with_api_urls(EventType.PIECE_PROCESSED, detail, request.base_url)


def piece_output(request: Request, execution_id: str, index: str) -> Download:
    at = paging.number(index, "A piece's index")
    if manifest := manifest_of(request, execution_id):
        for sealed, [piece] in results.pieces(request.store, manifest, at, at + 1):
            return documents.of_piece(sealed, piece, _piece_media_type(manifest.run))
    raise not_found(f"The execution has no piece {at}. Pieces are numbered from 0, once the run is sealed.")


def acknowledgments(request: Request, execution_id: str) -> Json:
    manifest, start = manifest_of(request, execution_id), paging.offset(request.query, "a")
    return paging.numbered("a", _acknowledgments(request, manifest, start) if manifest else (), start, request.query)


def _acknowledgments(request: Request, manifest: Manifest, start: int) -> Iterator[Json]:
    media_type = jobs.get(manifest.run.task.job).media_type
    for piece in delivery_state.acknowledgments(request.store, manifest)[start:]:
        detail = {
            "fileExecutionId": ids.execution_id(manifest.run.id),
            "acknowledgmentIndex": piece.index,
            "name": piece.name,
            "artifacts": [artifact(media_type, "output", "acknowledgment", "", piece.size)],
        }
        yield with_api_urls(EventType.ACKNOWLEDGMENT_CREATED, detail, request.base_url)


def acknowledgment_output(request: Request, execution_id: str, index: str) -> Download:
    at = paging.number(index, "An acknowledgment's index")
    if manifest := manifest_of(request, execution_id):
        for piece in delivery_state.acknowledgments(request.store, manifest)[at : at + 1]:
            sealed = results.load(request.store, manifest, manifest.receipts[-1])
            return documents.of_piece(sealed, piece, jobs.get(manifest.run.task.job).media_type)
    raise not_found(f"The execution has no acknowledgment {at}. They are numbered from 0, once the run is sealed.")


def manifest_of(request: Request, execution_id: str) -> Manifest | None:
    return results.committed(request.store, results.find_run(request.store, execution_id).id)


def _piece_media_type(run: Run) -> str:
    job = jobs.get(run.task.job)
    return job.piece_media_type(decode(run.task.options, job.options))
