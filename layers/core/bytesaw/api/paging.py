"""Pages. A token names the next thing to look at by a place that never changes, so nothing shifts under a reader."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bytesaw import limits
from bytesaw.api.problems import bad_request
from bytesaw.events import Json

NUMBER = "0|[1-9][0-9]{0,11}"


@dataclass(frozen=True)
class Step:
    """One thing looked at: the token that leads to it, its item if it has one to give, and the work that it took."""

    token: str
    item: Json | None
    cost: int = 1


def page(steps: Iterable[Step], query: Mapping[str, str]) -> Json:
    size = number(query.get("pageSize") or str(limits.DEFAULT_PAGE_ITEMS), "pageSize")
    if not 1 <= size <= limits.PAGE_ITEMS:
        raise bad_request(f"pageSize must be from 1 to {limits.PAGE_ITEMS}.")
    items: list[Json] = []
    spent = 0
    for step in steps:
        if spent >= limits.PAGE_BUDGET or (len(items) == size and step.item is not None):
            return {"items": items, "nextPageToken": step.token}
        spent += step.cost
        if step.item is not None:
            items.append(step.item)
    return {"items": items}


def numbered(kind: str, items: Iterable[Json], first: int, query: Mapping[str, str]) -> Json:
    return page((Step(f"{kind}.{index}", item) for index, item in enumerate(items, first)), query)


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
