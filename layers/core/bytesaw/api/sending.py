"""What a run sends to others, and what it still owes them: deliveries and webhooks."""

from collections.abc import Iterator
from itertools import islice

from bytesaw import limits
from bytesaw.api import failed_webhooks, paging, receipts, results
from bytesaw.api.paging import Candidate
from bytesaw.api.request import Request
from bytesaw.events import Json
from bytesaw.pipeline import delivery_state, layout, runs
from bytesaw.pipeline.delivery_state import DONE_PAGE, Recipient, is_settled, page_or_empty
from bytesaw.pipeline.steps.delivering import OWED_NAMES, file_count
from bytesaw.stored import Manifest, Owed
from bytesaw.webhooks.message import Message

_NOTHING_OWED = {"status": "DELIVERED", "owedCount": 0, "owedNames": []}
_OUTPUT_BYTES_PER_COST = limits.MB  # since large files take more pages of the ledger
_PLACE = "[0-9a-z/._-]{1,200}"


def deliveries(request: Request, execution_id: str) -> Json:
    store, start = request.store, paging.offset(request.query, "d")
    run = results.find_run(store, execution_id)
    if (manifest := results.committed(store, run.id)) is None:
        return {"items": []}
    outcome, owing = runs.load_outcome(store, run), delivery_state.with_owed_destination(store, run)
    succeeded = outcome is not None and not outcome.failed and owing == run

    def candidates() -> Iterator[Candidate]:
        for number, recipient in enumerate(delivery_state.recipients(store, owing)[start:], start):
            cost = _ledger_cost(manifest, recipient)
            delivery = _delivery(recipient, succeeded, is_large=recipient.takes_pieces and cost > limits.PAGE_BUDGET)
            yield Candidate(f"d.{number}", delivery, receipts.cost(cost))

    return paging.page(candidates(), request.query)


def _ledger_cost(manifest: Manifest, recipient: Recipient) -> int:
    """Of setting every file against the ledger. Acknowledgments are all in the last receipt."""
    if not recipient.takes_pieces:
        return manifest.receipts[-1].files
    listing = sum(receipts.READ_COST + entry.files for entry in manifest.receipts)
    return listing + manifest.output_bytes // _OUTPUT_BYTES_PER_COST


def _delivery(recipient: Recipient, succeeded: bool, is_large: bool) -> Json:
    """Only a small run that may owe something has its receipts read."""
    owed = None if succeeded and recipient.ledger.complete else (_as_last_tried if is_large else _by_ledger)(recipient)
    where = {"url": recipient.target.url(), "takes": "pieces" if recipient.takes_pieces else "acknowledgments"}
    if owed is None:
        return where | _NOTHING_OWED
    given_up = recipient.store.size(layout.given_up(recipient.run.id)) is not None
    return where | {"status": "GIVEN_UP" if given_up else "OWED"} | owed


def _by_ledger(recipient: Recipient) -> Json | None:
    if not recipient.is_owed():
        return None
    owed = recipient.undelivered()
    names = [piece.name for piece in islice(owed, OWED_NAMES)]
    return {"owedCount": len(names) + sum(1 for _ in owed), "owedNames": names}


def _as_last_tried(recipient: Recipient) -> Json | None:
    if recipient.ledger.complete:
        done_file = recipient.done_file()
        is_done = not done_file or is_settled(page_or_empty(recipient.ledger, DONE_PAGE), [done_file])
        return None if is_done else {"owedCount": 0, "owedNames": []}
    if last := runs.find_sound(recipient.store, layout.still_owed(recipient.run.id, recipient.id), Owed):
        return {"owedCount": last.count, "owedNames": last.names}
    return {"owedCount": file_count(recipient), "owedNames": []}


def webhooks(request: Request, execution_id: str) -> Json:
    store, [start] = request.store, paging.token(request.query, "h", _PLACE) or [""]
    keys = failed_webhooks.of_run(store, results.find_run(store, execution_id), start)
    loaded = results.ahead(lambda found: (found[0], failed_webhooks.load(store, found[1])), keys)
    found = (Candidate(f"h.{place}", _webhook(each) if each else None, receipts.READ_COST) for place, each in loaded)
    return paging.page(found, request.query)


def all_webhooks(request: Request) -> Json:
    queue = request.error_queue
    return {"failedCount": queue.count() if queue else failed_webhooks.total(request.store), "canReplay": bool(queue)}


def _webhook(message: Message) -> Json:
    return {
        "webhook": message.destination or "all",
        "eventType": message.event["detail-type"],
        "idempotencyKey": message.key,
        "attempts": message.attempts,
        "reason": message.reason,
        "failedAt": message.failed_at,
    }
