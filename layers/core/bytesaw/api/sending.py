"""What a run sends to others, and what it still owes them: deliveries and webhooks."""

from itertools import islice

from bytesaw import ids
from bytesaw.api import failed_webhooks, paging, results
from bytesaw.api.request import Request
from bytesaw.events import Json
from bytesaw.pipeline import delivery_state, layout, runs
from bytesaw.pipeline.delivery_state import Recipient
from bytesaw.webhooks.message import Message

_OWED_NAMES = 20


def deliveries(request: Request, execution_id: str) -> Json:
    store, start = request.store, paging.offset(request.query, "d")
    run = results.find_run(store, execution_id)
    if results.committed(store, run.id) is None:
        return {"items": []}
    outcome, owing = runs.load_outcome(store, run), delivery_state.with_owed_destination(store, run)
    succeeded = outcome is not None and not outcome.failed and owing == run
    found = delivery_state.recipients(store, owing)[start:]
    return paging.numbered("d", (_delivery(each, succeeded) for each in found), start, request.query)


def _delivery(recipient: Recipient, succeeded: bool) -> Json:
    """Only a run that may owe something has its receipts read."""
    is_owed = not (succeeded and recipient.ledger.complete) and recipient.is_owed()
    owed = recipient.undelivered() if is_owed else iter(())
    names = [piece.name for piece in islice(owed, _OWED_NAMES)]
    given_up = is_owed and recipient.store.size(layout.given_up(recipient.run.id)) is not None
    return {
        "url": recipient.target.url(),
        "takes": "pieces" if recipient.takes_pieces else "acknowledgments",
        "status": "GIVEN_UP" if given_up else "OWED" if is_owed else "DELIVERED",
        "owedCount": len(names) + sum(1 for _ in owed),
        "owedNames": names,
    }


def webhooks(request: Request, execution_id: str) -> Json:
    store, start = request.store, paging.offset(request.query, "h")
    keys = failed_webhooks.of_execution(store, ids.execution_id(results.find_run(store, execution_id).id))
    found = (failed_webhooks.load(store, key) for key in islice(keys, start, None))
    return paging.numbered("h", map(_webhook, filter(None, found)), start, request.query)


def all_webhooks(request: Request) -> Json:
    queue = request.error_queue
    return {"failedCount": queue.count() if queue else request.failed_webhook_counts.total(), "canReplay": bool(queue)}


def _webhook(message: Message) -> Json:
    return {
        "webhook": message.destination,
        "eventType": message.event["detail-type"],
        "idempotencyKey": message.key,
        "attempts": message.attempts,
        "reason": message.reason,
        "failedAt": message.failed_at,
    }
