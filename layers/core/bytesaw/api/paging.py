"""Pages. A token names a position that never changes, so new runs do not shift the pages under a reader."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bytesaw import limits
from bytesaw.api.problems import bad_request
from bytesaw.events import Json

NUMBER = "0|[1-9][0-9]{0,11}"


@dataclass(frozen=True)
class Candidate:
    """Something that may go on a page. `result` is None if it is left out, and `cost` is the work of reading it."""

    token: str
    result: Json | None
    cost: int = 1


def page(candidates: Iterable[Candidate], query: Mapping[str, str]) -> Json:
    size = number(query.get("pageSize") or str(limits.DEFAULT_PAGE_ITEMS), "pageSize")
    if not 1 <= size <= limits.PAGE_ITEMS:
        raise bad_request(f"pageSize must be from 1 to {limits.PAGE_ITEMS}.")
    listed: list[Json] = []
    spent = 0
    for candidate in candidates:
        if spent >= limits.PAGE_BUDGET or (len(listed) == size and candidate.result is not None):
            return {"items": listed, "nextPageToken": candidate.token}
        spent += candidate.cost
        if candidate.result is not None:
            listed.append(candidate.result)
    return {"items": listed}


def numbered(kind: str, listed: Iterable[Json], first: int, query: Mapping[str, str]) -> Json:
    return page((Candidate(f"{kind}.{index}", result) for index, result in enumerate(listed, first)), query)


def number(text: str, name: str) -> int:
    if not re.fullmatch(NUMBER, text):
        raise bad_request(f"{name} must be a whole number, 0 or more.")
    return int(text)


def token(query: Mapping[str, str], kind: str, *patterns: str) -> tuple[str, ...] | None:
    """The parts of the request's page token, if it has one."""
    if not (text := query.get("pageToken")):
        return None
    if found := re.fullmatch(r"\.".join([kind, *(f"({pattern})" for pattern in patterns)]), text):
        return found.groups()
    raise bad_request("pageToken is not one that this list gave. Pass nextPageToken as it came, or leave it out.")


def offset(query: Mapping[str, str], kind: str, default: int = 0) -> int:
    parts = token(query, kind, NUMBER)
    return int(parts[0]) if parts else default


def first_index(query: Mapping[str, str], kind: str) -> int:
    """For a list that takes `from`, which counts only if there is no token."""
    return offset(query, kind, number(query.get("from") or "0", "from"))
