"""Where things are in a store. Everything under `scratch` may go once its run has ended."""

import re
from collections.abc import Callable

from bytesaw import ids
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.stored import Placement, Run

RUNS = f"{HIDDEN_FOLDER}/runs/"
INDEX = f"{HIDDEN_FOLDER}/index/"
STARTED = f"{INDEX}started/"
FEED = f"{INDEX}feed/"
SCRATCH = f"{HIDDEN_FOLDER}/scratch/"
UNFINISHED = f"{HIDDEN_FOLDER}/unfinished/"  # an empty mark for each run, from before its first record to its end
UNSENT = f"{HIDDEN_FOLDER}/unsent/"  # an empty mark for each ended run whose events the command has yet to hand on
LAST_PLACED = f"{HIDDEN_FOLDER}/placed.json"
OWED = f"{HIDDEN_FOLDER}/owed/"  # a mark for each staged run that may owe a delivery, holding its destination
OWED_INDEXED = f"{OWED}indexed"  # present once the runs from before there were marks have been given theirs
# A record for each webhook that has failed, by run. The stack's only mirror its error queue, so they are kept apart.
FAILED_WEBHOOKS = {
    Placement.STAGED: f"{HIDDEN_FOLDER}/webhooks/kept/",
    Placement.IN_PLACE: f"{HIDDEN_FOLDER}/webhooks/queued/",
}
COLLECTED = f"{HIDDEN_FOLDER}/collected/"
COLLECTED_OBJECTS = "collected/"  # in the input bucket

_NINES_COMPLEMENT = str.maketrans("0123456789", "9876543210", "-:.TZ")


def run_folder(run_id: str) -> str:
    return f"{RUNS}{run_id}/"


def run(run_id: str) -> str:
    return f"{run_folder(run_id)}run.json"


def receipts(run_id: str) -> str:
    return f"{run_folder(run_id)}receipts/"


def receipt(run_id: str, range_number: int) -> str:
    return f"{receipts(run_id)}{range_number:06}.json"


def manifest(run_id: str) -> str:
    return f"{run_folder(run_id)}manifest.json"


def placed(run_id: str) -> str:
    return f"{run_folder(run_id)}placed"


def retired(run_id: str) -> str:
    """Lists of this run's pieces that later runs removed on request."""
    return f"{run_folder(run_id)}retired/"


def job_folder(run_id: str) -> str:
    return f"{run_folder(run_id)}job/"


def outcomes(run_id: str) -> str:
    return f"{run_folder(run_id)}attempts/"


def outcome(run_id: str, attempt: int) -> str:
    return f"{outcomes(run_id)}{attempt:04}.json"


def parse_outcome(key: str) -> int:
    return int(key.rpartition("/")[2].removesuffix(".json"))


def beginning(run_id: str, attempt: int) -> str:
    """The run as a retry began it. Of two retries at once, the one that creates this wins."""
    return f"{run_folder(run_id)}retries/{attempt:04}.json"


def drop(source_id: str) -> str:
    return f"{INDEX}drops/{source_id}.json"


def namesake(run_id: str) -> str:
    """An empty mark: a local file with other content would have had this id, and has a run of its own."""
    return f"{INDEX}namesakes/{run_id}"


def delivered(source_id: str) -> str:
    """A folder of empty marks, one for each command-line run that is to deliver that source."""
    return f"{INDEX}delivered/{source_id}/"


def ledgers(run_id: str) -> str:
    return f"{run_folder(run_id)}ledgers/"


def ledger(run_id: str, destination_id: str) -> str:
    return f"{ledgers(run_id)}{destination_id}/"


def still_owed(run_id: str, destination_id: str) -> str:
    return f"{ledger(run_id, destination_id)}owed.json"


def failed_webhooks(run_id: str, placement: Placement) -> str:
    return f"{FAILED_WEBHOOKS[placement]}{run_id}/"


def failed_webhook(run_id: str, placement: Placement, webhook: str, message_id: str) -> str:
    """Spread over folders, because a folder can only be listed whole."""
    return f"{failed_webhooks(run_id, placement)}{message_id[:2]}/{message_id}.{webhook}.json"


def changed_destinations(run_id: str) -> str:
    return f"{ledgers(run_id)}destinations.json"


def deliveries(run_id: str) -> str:
    return f"{run_folder(run_id)}deliveries/"


def delivery(run_id: str, attempt: int) -> str:
    return f"{deliveries(run_id)}{attempt:04}.json"


def owed(run_id: str) -> str:
    return OWED + run_id


def kept(run_id: str) -> str:
    """What a late delivery needs, and --overwrite would have removed."""
    return f"{run_folder(run_id)}kept/"


def kept_piece(run_id: str, name: str) -> str:
    return f"{kept(run_id)}pieces/{ids.digest(name)[:32]}"


def newer_names(run_id: str, target_id: str) -> str:
    """The names that newer runs have sent to a folder, which outlive those runs' records."""
    return f"{kept(run_id)}newer-{target_id}.json"


def given_up(run_id: str) -> str:
    return f"{run_folder(run_id)}delivery-given-up"


def listing(run: Run) -> str:
    """One empty object per run, named so that the newest sorts first."""
    return started(run.started_at.translate(_NINES_COMPLEMENT), run.id)


def started(time: str, run_id: str) -> str:
    """A folder a day and an hour, because a folder can only be listed whole."""
    return f"{STARTED}{time[:8]}/{time[8:10]}/{time[10:]}-{run_id}"


def parse_started(key: str) -> tuple[str, str] | None:
    found = re.fullmatch(r"([0-9]{8})/([0-9]{2})/([0-9]{7})-([0-9a-f]{20})", key.removeprefix(STARTED))
    return (found[1] + found[2] + found[3], found[4]) if found else None


def started_at(time: str) -> str:
    """The moment that the first part of `parse_started` stands for."""
    return re.sub(r"(....)(..)(..)(..)(..)(..)(...)", r"\1-\2-\3T\4:\5:\6.\7Z", time.translate(_NINES_COMPLEMENT))


def feed(position: int) -> str:
    """The highest position sorts first, and a folder has a hundred of them."""
    digits = f"{position:012}".translate(_NINES_COMPLEMENT)
    return f"{FEED}{digits[:8]}/{digits[8:10]}/{digits[10:]}.json"


def parse_feed(key: str) -> int | None:
    found = re.fullmatch(r"([0-9]{8})/([0-9]{2})/([0-9]{2})\.json", key.removeprefix(FEED))
    return int("".join(found.groups()).translate(_NINES_COMPLEMENT)) if found else None


def feed_claim(run_id: str) -> str:
    return f"{run_folder(run_id)}feed.json"


def claim(group: str, number: int) -> str:
    """Most groups have only claim 0, so that needs no folder of its own."""
    return f"{later_claims(group)}{number:09}" if number else f"{HIDDEN_FOLDER}/sent/{group[:2]}/{group[2:]}"


def later_claims(group: str) -> str:
    return f"{claim(group, 0)}.more/"


def announced(run_id: str) -> str:
    """An empty mark. It is outside the run's folder, since what went out stays out when the run is forgotten."""
    return f"{HIDDEN_FOLDER}/sent/runs/{run_id}"


def series(series_id: str) -> str:
    return f"{HIDDEN_FOLDER}/series/{series_id}/"


def collection(collection_id: str) -> str:
    return f"{COLLECTED}status/{collection_id}.json"


def collected(file_id: str) -> str:
    return f"{COLLECTED}files/{file_id}.json"


def collected_upload(file_id: str) -> str:
    return f"{COLLECTED}uploads/{file_id}.json"


def collected_run_succeeded(url: str) -> str:
    """An empty mark for the object at `url`."""
    return f"{COLLECTED}succeeded/{ids.digest(url)[:32]}"


def collected_object(file_id: str, path: str) -> str:
    """It ends as the file's URL does, so that the same routes take it."""
    return f"{COLLECTED_OBJECTS}{file_id}/" + "/".join(part for part in path.split("/") if part not in ("", ".."))


def scratch(run_id: str) -> str:
    return f"{SCRATCH}{run_id}/"


def job_scratch(run_id: str) -> str:
    return f"{scratch(run_id)}job/"


def checkpoint(run_id: str) -> str:
    return f"{scratch(run_id)}checkpoint.json"


def delivery_checkpoint(run_id: str, attempt: int) -> str:
    return f"{scratch(run_id)}delivery-{attempt:04}.json"


def last_error(run_id: str, attempt: int) -> str:
    return f"{scratch(run_id)}last-error-{attempt:04}"


def plain_copy(run_id: str) -> str:
    return f"{scratch(run_id)}source"


def plan(run_id: str) -> str:
    return f"{scratch(run_id)}plan.json"


def windows(run_id: str) -> str:
    return f"{scratch(run_id)}windows.json"


def summaries(run_id: str, attempt: int) -> str:
    return f"{scratch(run_id)}summaries/{attempt}/"


def summary(run_id: str, attempt: int, window: int) -> str:
    return f"{summaries(run_id, attempt)}{window:06}"


def range_record(run_id: str, range_number: int) -> str:
    return f"{scratch(run_id)}ranges/{range_number:06}.json"


def map_input(run_id: str, step: str) -> str:
    return f"{scratch(run_id)}items/{step}.json"


def piece_keys(run: Run, range_number: int) -> Callable[[int, str], str]:
    """Where a range writes a piece, given its number there and its name."""
    if run.placement is Placement.IN_PLACE:
        return lambda number, name: run.piece_key(name)
    folder = f"{scratch(run.id)}staged/{range_number}/"
    return lambda number, name: f"{folder}{number}"
