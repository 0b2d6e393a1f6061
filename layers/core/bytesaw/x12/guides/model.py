"""A guide for one release, with every name resolved to its JSON key."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from bytesaw import limits

TYPES = ("AN", "ID", "R", "DT", "TM", "B", "CONTROL", *(f"N{decimals}" for decimals in range(10)))
COMPOSITE = "composite"
STRUCTURAL = frozenset({"HL", "LS", "LE"})  # these shape the JSON and are not in it
NUMBERED = ("837", "LX")  # the set and the opener of the loops that the standard numbers
CODE_SETS = (
    *("claim_status", "claim_status_cat", "country", "currency", "entity_id", "pos", "remark_code"),
    *("service_type", "states"),
)
SYNTAX_RULE = "[PRCLE](?:0[1-9]|[1-9][0-9]){2,}"
NOT_ST_TO_SE = "a guide must begin with the segment ST and end with SE."
TOO_DEEP = f"loops nest deeper than the limit of {limits.LOOP_DEPTH}."
TOO_MANY_NODES = f"the guide has more than the limit of {limits.GUIDE_NODES:,} segments and loops."

ElementPosition = tuple[int, int]  # element, and component or 0 for a whole element


class SyntaxRule(NamedTuple):
    """Which elements go together: Paired, Required, Conditional, List conditional or Exclusive."""

    kind: str
    positions: tuple[int, ...]

    def __str__(self) -> str:
        return self.kind + "".join(f"{position:02}" for position in self.positions)


@lru_cache(maxsize=1024)
def syntax_rule(text: str) -> SyntaxRule:
    """From text that matches SYNTAX_RULE, such as P0304."""
    return SyntaxRule(text[0], tuple(int(text[at : at + 2]) for at in range(1, len(text), 2)))


class ElementRules(NamedTuple):
    """What only validation asks of an element. A length or a limit of 0 is no rule."""

    used: bool = True
    shortest: int = 0
    longest: int = 0
    codes: frozenset[str] = frozenset()
    code_set: str = ""  # one of CODE_SETS, whose codes are allowed too
    limit: int = 0  # on its repetitions
    syntax: tuple[SyntaxRule, ...] = ()  # among its components


NO_RULES = ElementRules()


class Term(NamedTuple):
    """An element summed over every segment with this id. Element 0 counts the segments."""

    segment: str
    element: int = 0
    sign: int = 1


class Balance(NamedTuple):
    total: Term
    terms: tuple[Term, ...]


class Element(Struct, frozen=True):
    position: int
    key: str
    type: str
    required: bool = False
    repeats: bool = False
    components: tuple["Element", ...] = ()
    rules: ElementRules = NO_RULES


class Condition(Struct, frozen=True):
    """A qualifier that selects a variant. `component` is 0 for a whole element."""

    element: int
    component: int
    codes: frozenset[str]


class Segment(Struct, frozen=True):
    id: str
    key: str
    elements: tuple[Element, ...]
    required: bool = False
    repeats: bool = False
    when: tuple[Condition, ...] = ()
    used: bool = True
    limit: int = 0  # on its uses in one loop, if it repeats; 0 for none
    syntax: tuple[SyntaxRule, ...] = ()


class Loop(Struct, frozen=True):
    id: str
    key: str
    first: Segment
    rest: tuple["Segment | Loop", ...]
    required: bool = False
    repeats: bool = False
    numbered: bool = False  # its opener's first element counts from 1 in each parent
    used: bool = True
    limit: int = 0
    balances: tuple[Balance, ...] = ()


class Area(Struct, frozen=True):
    key: str
    entries: tuple[Segment | Loop, ...]


class Guide(Struct, frozen=True, eq=False):
    transaction_set: str
    release: str
    name: str
    areas: tuple[Area, ...]
    fragment_on: str | None = None
    balances: tuple[Balance, ...] = ()

    def loops(self) -> Iterator[Loop]:
        return (loop for area in self.areas for loop in _loops(area.entries))

    def segments(self) -> Iterator[Segment]:
        entries = [entry for area in self.areas for entry in area.entries]
        entries += [entry for loop in self.loops() for entry in (loop.first, *loop.rest)]
        return (entry for entry in entries if isinstance(entry, Segment))


def is_st_to_se(areas: Iterable[Area]) -> bool:
    """Whether the first entry is the segment ST, and the last the segment SE."""
    ids = [entry.id if isinstance(entry, Segment) else "" for area in areas for entry in area.entries]
    return ids[:1] == ["ST"] and ids[-1] == "SE"


def shared_key(entries: Iterable[Segment | Loop]) -> str | None:
    """A key that two of these have. LS and LE are not written, so theirs do not count."""
    keys = Counter(entry.key for entry in entries if isinstance(entry, Loop) or entry.id not in ("LS", "LE"))
    return next((key for key, count in keys.items() if count > 1), None)


def _loops(entries: tuple[Segment | Loop, ...]) -> Iterator[Loop]:
    for entry in entries:
        if isinstance(entry, Loop):
            yield entry
            yield from _loops(entry.rest)


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", re.sub(r"['\u2019.]", "", name.lower())).strip("_")


@lru_cache(maxsize=64)
def release_number(release: str) -> int:
    """4010 for 004010, 004010X098A1, 00401 and 4010 alike; 0 for anything else."""
    found = re.match(r"0*([1-9]\d{2,3})", release.strip())
    return int(found[1].ljust(4, "0")) if found else 0


def structure_length(segment_id: str) -> int:
    """How many elements the standard gives HL, LS or LE."""
    return 4 if segment_id == "HL" else 1
