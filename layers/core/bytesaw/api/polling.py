"""Stedi's polling routes. They go oldest first, and always give a token from which to ask again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice, takewhile

from bytesaw import limits
from bytesaw.api import executions, paging, results, times, transactions
from bytesaw.api.paging import Candidate
from bytesaw.api.problems import bad_request
from bytesaw.api.request import Request
from bytesaw.errors import DamagedRecord
from bytesaw.events import Json
from bytesaw.pipeline import feed, layout
from bytesaw.stored import Placement, Run
from bytesaw.stores.base import Store

_NO_RUN = "0" * 20
# A stack's runs start side by side, so one may enter the index a little after one that started later.
_SETTLING = timedelta(seconds=15)


def new_transactions(request: Request) -> Json:
    """The token keeps `startDateTime`, because the feed is not strictly in the order of any clock."""
    latest = feed.latest(request.store)
    token = paging.token(request.query, "pt", times.PLACE, paging.NUMBER, paging.NUMBER)
    after, position, start = token or (_start(request), "1", "0")
    if not 1 <= int(position) <= latest + 1:
        raise bad_request("pageToken is from another store. Start again without it.")
    found = _transactions(replace(request, query={}), after, range(int(position), latest + 1), int(start))
    return {"nextPageToken": f"pt.{after}.{latest + 1}.0"} | paging.page(found, request.query)


def _transactions(request: Request, after: str, positions: range, start: int) -> Iterator[Candidate]:
    for position, manifest in results.ahead(partial(transactions.run_in_feed, request.store), positions):
        kind, skipped = f"pt.{after}.{position}", start if position == positions.start else 0
        yield Candidate(f"{kind}.{skipped}", None, executions.RUN_COST)
        if manifest and times.place_of(datetime.fromisoformat(manifest.sealed_at)) < after:
            with suppress(FileNotFoundError, DamagedRecord):
                yield from transactions.candidates_of(request, manifest, skipped, kind)


def ended_executions(request: Request) -> Json:
    """It stops before a run that is under way, so that the token never passes one that has yet to be given."""
    token = paging.token(request.query, "pe", times.PLACE, executions.RUN_ID)
    last = (token[0], token[1]) if token else (_start(request), _NO_RUN)
    oldest = _just_after(request.store, last, limits.PAGE_BUDGET // executions.RUN_COST)

    def candidates() -> Iterator[Candidate]:
        nonlocal last
        for position, result in results.ahead(partial(_execution, request), reversed(oldest)):
            if result is _WAIT:
                return
            yield Candidate("pe.{}.{}".format(*last), result)
            last = position

    page = paging.page(candidates(), request.query)
    return page | {"nextPageToken": "pe.{}.{}".format(*last)}


def _just_after(store: Store, last: tuple[str, str], most: int) -> list[tuple[str, str]]:
    """From one to `most` of the runs that started next after `last`, the newest first, unless there is none.

    The index can only be read from newer to older, so this bisects for a place to read from. The places are taken as
    numbers: reading from `crowded` gives too many runs, and from `empty` none.
    """
    place, empty = 0, _number(last)
    crowded = None
    while True:
        digits = f"{place:037x}"
        keys = store.keys(layout.STARTED, layout.started(digits[:17], digits[17:]))
        found = list(islice(takewhile(last.__gt__, filter(None, map(layout.parse_started, keys))), most + 1))
        if len(found) > most:
            crowded = _number(found[0])
        elif found or crowded is None or place == empty:
            return found
        else:
            empty = place
        place = (crowded + empty + 1) // 2


def _number(position: tuple[str, str]) -> int:
    return int("".join(position), 16)


_WAIT: Json = {}


def _execution(request: Request, position: tuple[str, str]) -> tuple[tuple[str, str], Json | None]:
    with suppress(DamagedRecord):
        if run := executions.run_at(request, position):
            result = executions.describe(request, run)
            return position, _WAIT if result["status"] == "IN_PROGRESS" or _is_settling(run) else result
    return position, None


def _is_settling(run: Run) -> bool:
    age = datetime.now(UTC) - datetime.fromisoformat(run.started_at)
    return run.placement is Placement.IN_PLACE and age < _SETTLING


def _start(request: Request) -> str:
    return times.asked(request.query, "startDateTime") or times.EARLIEST
