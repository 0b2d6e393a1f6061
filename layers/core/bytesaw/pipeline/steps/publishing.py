"""Announcing a sealed run: its pieces, and then the outcome of the attempt."""

from msgspec import Raw, to_builtins
from msgspec.structs import replace

from bytesaw import ids, jobs, limits
from bytesaw.events import Event, EventType, Send, artifact, now
from bytesaw.findings import Counts, Fault
from bytesaw.jobs.base import Sealed
from bytesaw.pipeline import duplicates, layout, runs
from bytesaw.pipeline.delivery_state import recipients
from bytesaw.stored import Delivery, Manifest, Outcome, Placement, Run, Source, Tally, Task, Totals, encode
from bytesaw.stores.base import Store

_MESSAGE_CHARACTERS = 1_000  # a hundred of these stay well under the smallest event limit, 256 KB


def publish(store: Store, run_id: str, range_number: int, send: Send) -> None:
    manifest = runs.load_manifest(store, run_id)
    [sealed] = runs.load_sealed(store, manifest, [manifest.receipts[range_number]])
    _publish(store, sealed, send)


def publish_all(store: Store, manifest: Manifest, send: Send) -> None:
    """`publish` for every range, in order."""
    for sealed in runs.load_sealed(store, manifest):
        _publish(store, sealed, send)


def _publish(store: Store, sealed: Sealed, send: Send) -> None:
    manifest = sealed.manifest
    if manifest.run.placement is Placement.IN_PLACE:
        # These were written in place before the seal could know that they are held back.
        for piece in set(sealed.receipt.pieces).difference(sealed.pieces):
            store.delete(sealed.key(piece))
    send(jobs.get(manifest.run.task.job).events(sealed))


def finish(store: Store, run_id: str, send: Send, attempt: int | None = None) -> Outcome:
    """End an attempt, the latest unless one is named, after everything has been published."""
    run = _at(store, run_id, attempt)
    if outcome := runs.load_outcome(store, run):
        store.sync()  # whoever recorded it may have been killed before it could
        send([_event(store, run, outcome)])
        return outcome
    manifest = runs.load_manifest(store, run_id)
    duplicates.mark_announced(store, run_id)
    faults, count = manifest.findings.faults, manifest.findings.fault_count
    if recipients(store, run):
        undelivered = runs.read(store, layout.delivery(run_id, run.attempt), Delivery).findings
        # Listed first: the input's faults are in the manifest too.
        faults, count = undelivered.faults + faults, count + undelivered.fault_count
    return _end(store, run, send, faults, count, manifest.totals, sealed=True, finished=manifest)


def fail(store: Store, run_id: str, message: str, send: Send, attempt: int | None = None) -> Outcome:
    """End an attempt that did not get as far as `finish`. It vouches for no piece."""
    run = _at(store, run_id, attempt)
    manifest = runs.find_sound(store, layout.manifest(run_id), Manifest)
    totals = _all_held_back(manifest.findings.counts if manifest else Counts())
    return _end(store, run, send, [Fault("UNKNOWN_ERROR", message)], 1, totals, sealed=manifest is not None)


def fail_to_place(store: Store, run: Run, manifest: Manifest, fault: Fault, send: Send) -> Outcome:
    """End an attempt whose pieces DEST could not take, and whose manifest is gone. The input's faults are told too."""
    findings = manifest.findings
    faults, count = [fault, *findings.faults], findings.fault_count + 1
    return _end(store, run, send, faults, count, _all_held_back(findings.counts), sealed=False)


def refuse(store: Store, source: Source, message: str, send: Send) -> Outcome:
    """Record and announce a drop that the settings could not turn into a task."""
    run = runs.start(store, source, Task(job="", options=Raw(encode(message))), own_prefix=True)
    return fail(store, run.id, message, send)


def _all_held_back(counts: Counts) -> Totals:
    return Totals(Tally(0, counts.transactions), Tally(0, counts.pieces))


def _at(store: Store, run_id: str, attempt: int | None) -> Run:
    """A caller that may be late names its attempt, so that it cannot end a newer one."""
    run = runs.load_run(store, run_id)
    return replace(run, attempt=attempt or run.attempt)


def _end(
    store: Store,
    run: Run,
    send: Send,
    faults: list[Fault],
    count: int,
    totals: Totals,
    sealed: bool,
    finished: Manifest | None = None,
) -> Outcome:
    outcome = Outcome(
        attempt=run.attempt,
        ended_at=now(),
        sealed=sealed,
        faults=faults[: limits.LISTED_FAULTS],
        fault_count=count,
        totals=totals,
        warning_count=finished.findings.warning_count if finished else 0,
        duplicate_of=finished.duplicate_of if finished else [],
    )
    # The first outcome recorded stands, so that an attempt never announces two different ones.
    key = layout.outcome(run.id, run.attempt)
    if not store.create(key, encode(outcome)):
        outcome = runs.read(store, key, Outcome)
    store.sync()
    send([_event(store, run, outcome)])
    return outcome


def _event(store: Store, run: Run, outcome: Outcome) -> Event:
    media_type = runs.source_media_type(run)
    detail = {
        "fileExecutionId": ids.execution_id(run.id),
        "processedAt": outcome.ended_at,
        "source": {"name": run.source.name},
        "artifacts": [artifact(media_type, "input", "execution", run.source.url, run.source.size)],
        "attempt": outcome.attempt,
        "totals": to_builtins(outcome.totals),
        "warningCount": outcome.warning_count,
        **({"duplicateOf": list(map(ids.execution_id, outcome.duplicate_of))} if outcome.duplicate_of else {}),
        "manifestUrl": store.url(layout.manifest(run.id)) if outcome.sealed else None,
        "idempotencyKey": ids.idempotency_key(run.id, "outcome", outcome.attempt),
    }
    if not outcome.failed:
        return Event(run.task.event_source, EventType.FILE_PROCESSED, detail, (run.source.url,))
    errors = [{"message": fault.message[:_MESSAGE_CHARACTERS], "faultCode": fault.code} for fault in outcome.faults]
    detail |= {"direction": "INBOUND", "errors": errors, "errorCount": outcome.fault_count}
    return Event(run.task.event_source, EventType.FILE_FAILED, detail, (run.source.url,))
