"""Executions, which are runs, with their faults, warnings, pieces and acknowledgments."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile

from msgspec import to_builtins

from bytesaw import ids, jobs
from bytesaw.api import documents, failed_webhooks, paging, results, times
from bytesaw.api.documents import Download
from bytesaw.api.links import with_api_urls
from bytesaw.api.problems import bad_request, not_found
from bytesaw.api.request import Request
from bytesaw.errors import DamagedRecord
from bytesaw.events import EventType, Json, artifact
from bytesaw.findings import Fault
from bytesaw.pipeline import delivery_state, layout, runs
from bytesaw.stored import Manifest, Outcome, Placement, Run, Tally, Totals
from bytesaw.stores import lock_state
from bytesaw.stores.base import Store

_NO_TOTALS = Totals(Tally(0, 0), Tally(0, 0))
RUN_COST = 20
RUN_ID = "[0-9a-f]{20}"
_STATUSES = ("IN_PROGRESS", "COMPLETED", "PARTIALLY_COMPLETED", "FAILED", "STOPPED")


def listing(request: Request) -> Json:
    """The index is by start time, so dates cost nothing. A status or a name is looked for a run at a time."""
    query = request.query
    statuses = set(filter(None, query.get("status", "").upper().split(",")))
    if not statuses.issubset(_STATUSES):
        raise bad_request(f"status must be one or more of {', '.join(_STATUSES)}, with commas between them.")
    since, until = times.asked(query, "since") or times.EARLIEST, times.asked(query, "until")
    start = paging.token(query, "e", times.PLACE, RUN_ID) or (until and (until, "g"))  # "g" sorts after every id
    keys = request.store.keys(layout.STARTED, layout.started(*start) if start else "")
    positions = takewhile(lambda position: position[0] <= since, filter(None, map(layout.parse_started, keys)))
    return paging.page(results.ahead(partial(_listed, request, statuses), positions), query)


def _listed(request: Request, statuses: set[str], position: tuple[str, str]) -> paging.Candidate:
    result, name = None, request.query.get("name", "").strip().casefold()
    with suppress(DamagedRecord):  # the run's own endpoint says so
        if (run := run_at(request, position)) and name in run.source.name.casefold():
            result = describe(request, run)
    if result and statuses and result["status"] not in statuses:
        result = None
    return paging.Candidate("e.{}.{}".format(*position), result, RUN_COST)


def run_at(request: Request, position: tuple[str, str]) -> Run | None:
    run = runs.find(request.store, layout.run(position[1]), Run)
    return run if run and layout.listing(run) == layout.started(*position) else None


def one(request: Request, execution_id: str) -> Json:
    return describe(request, results.find_run(request.store, execution_id))


def describe(request: Request, run: Run) -> Json:
    store, is_local = request.store, run.placement is Placement.STAGED
    outcome, manifest = runs.load_outcome(store, run), results.committed(store, run.id)
    stopped = is_local and _is_abandoned(store, lambda: not (outcome or runs.load_outcome(store, run)))
    unsent = is_local and _is_abandoned(store, lambda: store.size(layout.UNSENT + run.id) is not None)
    refused = failed_webhooks.count(store, run, request.failed_webhook_counts)
    served = manifest.totals if manifest else _NO_TOTALS
    source, execution_id = run.source, ids.execution_id(run.id)
    detail = {
        "executionId": execution_id,
        "fileExecutionId": execution_id,
        "status": "STOPPED" if stopped else _status(outcome, owes_events=unsent or bool(refused)),
        "job": run.task.job,
        "direction": "INBOUND",
        "createdAt": run.started_at,
        "updatedAt": outcome.ended_at if outcome else manifest.sealed_at if manifest else run.started_at,
        "durationMs": _milliseconds(run.started_at, outcome.ended_at) if outcome else None,
        "attempt": run.attempt,
        "startedBy": "command" if is_local else "stack",
        "canRetry": request.can_retry and not is_local and outcome is not None and outcome.failed,
        "failedWebhookCount": refused,
        "eventsUnsent": unsent,
        "source": {"name": source.name},
        "sizeBytes": source.size,
        "artifacts": [artifact(runs.source_media_type(run), "input", "execution", source.url, source.size)],
        "transactionCount": served.transactions.announced,
        "pieceCount": served.pieces.announced,
        "faultCount": outcome.fault_count if outcome else manifest.findings.fault_count if manifest else 0,
        "warningCount": manifest.findings.warning_count if manifest else 0,
        "totals": to_builtins(outcome.totals if outcome else served),
        "records": _records(manifest) if manifest else None,
        "duplicateOf": list(map(ids.execution_id, manifest.duplicate_of)) if manifest else [],
    }
    return with_api_urls(EventType.FILE_PROCESSED, detail, request.base_url)


def _is_abandoned(store: Store, is_unfinished: Callable[[], bool]) -> bool:
    """Whether no command is there to finish it. The second look is for one that has only just done so."""
    return is_unfinished() and lock_state.is_free(store) and is_unfinished()


def _status(outcome: Outcome | None, owes_events: bool) -> str:
    if outcome is None:
        return "IN_PROGRESS"
    if not outcome.failed:
        return "PARTIALLY_COMPLETED" if owes_events else "COMPLETED"
    totals = outcome.totals
    return "PARTIALLY_COMPLETED" if totals.transactions.announced or totals.pieces.announced else "FAILED"


def _milliseconds(start: str, end: str) -> int:
    return max((datetime.fromisoformat(end) - datetime.fromisoformat(start)) // timedelta(milliseconds=1), 0)


def _records(manifest: Manifest) -> Json:
    counts = manifest.findings.counts
    records = {name: getattr(counts, name) for name in ("read", "written", "filtered", "rejected")}
    if manifest.run.task.job == "fragment":  # nothing filters X12: these are ISA, GS, GE and IEA
        records |= {"filtered": 0, "envelope": counts.filtered}
    return records | ({"duplicate": counts.duplicate} if counts.duplicate else {})


def faults(request: Request, execution_id: str) -> Json:
    run, start = results.find_run(request.store, execution_id), paging.offset(request.query, "f")
    if outcome := runs.load_outcome(request.store, run):
        found = outcome.faults
    else:
        manifest = results.committed(request.store, run.id)
        found = manifest.findings.faults if manifest else []
    return paging.numbered("f", map(describe_fault, found[start:]), start, request.query)


def describe_fault(fault: Fault) -> Json:
    return {"faultCode": fault.code, "faultMessage": fault.message, "byte": fault.byte}


def warnings(request: Request, execution_id: str) -> Json:
    manifest, start = manifest_of(request, execution_id), paging.offset(request.query, "w")
    found = list(manifest.findings.warnings.values()) if manifest else []
    return paging.numbered("w", map(to_builtins, found[start:]), start, request.query)


def source(request: Request, execution_id: str) -> Download:
    return documents.of_source(request.store, results.find_run(request.store, execution_id))


def acknowledgments(request: Request, execution_id: str) -> Json:
    manifest = manifest_of(request, execution_id)
    start = paging.first_index(request.query, "a")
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
