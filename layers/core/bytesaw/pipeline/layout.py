"""Where things are in a store. Everything under `scratch` may go once its run has ended."""

from bytesaw.names import HIDDEN_FOLDER
from bytesaw.records import Run

RUNS = f"{HIDDEN_FOLDER}/runs/"
INDEX = f"{HIDDEN_FOLDER}/index/"
SCRATCH = f"{HIDDEN_FOLDER}/scratch/"

_NINES_COMPLEMENT = str.maketrans("0123456789", "9876543210", "-:.TZ")


def records(run_id: str) -> str:
    return f"{RUNS}{run_id}/"


def run(run_id: str) -> str:
    return f"{records(run_id)}run.json"


def receipts(run_id: str) -> str:
    return f"{records(run_id)}receipts/"


def receipt(run_id: str, item: int) -> str:
    return f"{receipts(run_id)}{item:06}.json"


def manifest(run_id: str) -> str:
    return f"{records(run_id)}manifest.json"


def placed(run_id: str) -> str:
    return f"{records(run_id)}placed"


def outcome(run_id: str, attempt: int) -> str:
    return f"{records(run_id)}attempts/{attempt:04}.json"


def ledger(run_id: str, destination_id: str) -> str:
    return f"{records(run_id)}ledgers/{destination_id}/"


def delivery(run_id: str, attempt: int) -> str:
    return f"{records(run_id)}deliveries/{attempt:04}.json"


def listing(run: Run) -> str:
    """One empty object per run, named so that the newest sorts first."""
    return f"{INDEX}{run.started_at.translate(_NINES_COMPLEMENT)}-{run.id}"


def series(series_id: str) -> str:
    return f"{HIDDEN_FOLDER}/series/{series_id}/"


def scratch(run_id: str) -> str:
    return f"{SCRATCH}{run_id}/"


def checkpoint(run_id: str) -> str:
    return f"{scratch(run_id)}checkpoint.json"


def delivery_checkpoint(run_id: str, attempt: int) -> str:
    return f"{scratch(run_id)}delivery-{attempt:04}.json"


def plain_copy(run_id: str) -> str:
    return f"{scratch(run_id)}source"


def plan(run_id: str) -> str:
    return f"{scratch(run_id)}plan.json"


def work(run_id: str, item: int) -> str:
    return f"{scratch(run_id)}ranges/{item:06}.json"


def items(run_id: str, step: str) -> str:
    return f"{scratch(run_id)}items/{step}.json"


def piece(run: Run, item: int, number: int, name: str) -> str:
    """Where a work item's nth piece is written: in place if the run has a prefix, else staged."""
    if run.prefix is not None:
        return run.prefix + name
    return f"{scratch(run.id)}staged/{item}/{number}"
