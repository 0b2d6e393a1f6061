"""Finds the units of a run that have gone out already, and claims the others.

Units come in groups: an interchange's transactions, or one whole flat file. Each group has a chain of claims in the
store, so a check reads only that chain, however much the store holds. A claim is made by a conditional write of the
chain's next link, so of two runs that race, one sees the other's. A partner who never changes ISA13 fills a chain, and
from then on each of its units has a chain of its own.

A claim counts once its run has announced its pieces. Until then it counts only while the attempt that made it is alive,
so a run that fails first blocks no resend, and its retry has to claim again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import groupby, islice
from typing import Literal, NamedTuple

from msgspec import Struct

from bytesaw import ids, limits
from bytesaw.jobs.base import Identity
from bytesaw.overlap import overlapped
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Duplicate, Placement, Run, encode
from bytesaw.stores.base import Store

_AT_ONCE = 256  # groups


class _Claim(Struct, frozen=True, kw_only=True):
    version: Literal[1] = 1
    run: str
    attempt: int
    in_place: bool
    first_unit: int  # tells apart two copies of a group in one source
    units: list[str]  # the content and settings of each, with a space between
    labels: list[str] = []  # of the same units

    def contents(self) -> Iterator[str]:
        return (key.partition(" ")[0] for key in self.units)


class Again(Enum):
    """Why some of a group may go out a second time, though it is no duplicate."""

    REUSED = auto()  # the group's name has gone out with other content
    CHANGED = auto()  # a unit's label has
    OTHER_SETTINGS = auto()  # a unit's content has gone out under other settings


class Checked(NamedTuple):
    duplicates: list[Duplicate]
    again: list[tuple[Again, int]]  # for each group, with the byte at which its first such unit starts


@dataclass
class _Seen:
    """What a chain says of some units. The sets hold only what those have."""

    had: dict[str, str] = field(default_factory=dict)  # the run that had each key
    own: set[str] = field(default_factory=set)  # the keys that this attempt has claimed already
    contents: set[str] = field(default_factory=set)
    labels: set[str] = field(default_factory=set)
    has_others: bool = False


def check(store: Store, run: Run, identities: Iterable[Identity]) -> Checked:
    """Repeating this gives the same answer. `identities` are of sound units, in order."""
    checked = Checked([], [])
    for wave in _waves(identities):
        for earlier, again in overlapped(_Chains(store, run).claim, wave, store.in_flight):
            checked.again.extend(again)
            _extend(checked.duplicates, earlier)
    return checked


def gone_out(store: Store, run: Run, identities: Iterable[Identity]) -> list[Duplicate]:
    """Those whose content has gone out, whole or in part, under any settings. It claims nothing."""
    found: list[Duplicate] = []
    for wave in _waves(identities):
        for earlier in overlapped(_Chains(store, run).find, wave, store.in_flight):
            _extend(found, earlier)
    return found


def mark_announced(store: Store, run_id: str) -> None:
    store.create(layout.announced(run_id), b"")


def is_announced(store: Store, run_id: str) -> bool:
    return store.size(layout.announced(run_id)) is not None


def _extend(found: list[Duplicate], earlier: list[tuple[int, str]]) -> None:
    for unit, other in earlier:
        if found and (found[-1].end, found[-1].run) == (unit, other):
            found[-1] = Duplicate(found[-1].first, unit + 1, other)
        else:
            found.append(Duplicate(unit, unit + 1, other))


def _waves(identities: Iterable[Identity]) -> Iterator[list[list[Identity]]]:
    """Groups that can be claimed side by side, as no two of them share a chain."""
    wave: dict[str, list[Identity]] = {}
    size = 0
    for group, members in groupby(identities, lambda identity: identity.group):
        while units := list(islice(members, limits.CLAIM_UNITS)):
            if group in wave or len(wave) == _AT_ONCE or size >= limits.CLAIM_UNITS:
                yield list(wave.values())
                wave, size = {}, 0
            wave[group] = units
            size += len(units)
    yield list(wave.values())


class _Chains:
    def __init__(self, store: Store, run: Run) -> None:
        self._store, self._run = store, run

    def claim(self, units: list[Identity]) -> tuple[list[tuple[int, str]], list[tuple[Again, int]]]:
        """Each duplicate unit with the run that had it, and this group's part of `Checked.again`."""
        keys = [f"{unit.content} {unit.settings}" for unit in units]
        seen = self._claim_fresh(units, keys)
        again = _again(units, keys, seen)
        earlier, had = [], seen.had
        for unit, key in zip(units, keys, strict=True):
            if key in had:
                earlier.append((unit.unit, had[key]))
            had.setdefault(key, self._run.id)  # for a second copy in this very group
        return earlier, again

    def _claim_fresh(self, units: list[Identity], keys: list[str]) -> _Seen:
        run, group, first = self._run, units[0].group, units[0].unit
        in_place = run.placement is Placement.IN_PLACE
        wanted: dict[str, Identity] = {}
        for key, unit in zip(keys, units, strict=True):
            wanted.setdefault(key, unit)
        links: list[str] = []  # the first try takes the chain to be empty, as it nearly always is
        while True:
            seen = self._seen(links, wanted, first) if links else _Seen()
            fresh = [key for key in wanted if key not in seen.had and key not in seen.own]
            if len(links) >= limits.CLAIMS_READ:
                answers = overlapped(self._claim_alone, [wanted[key] for key in fresh], self._store.in_flight)
                seen.had |= {key: other for key, other in zip(fresh, answers, strict=True) if other}
                seen.contents |= {wanted[key].content for key in seen.had}
                return seen
            labels = [wanted[key].label for key in fresh]
            new = _Claim(
                run=run.id, attempt=run.attempt, in_place=in_place, first_unit=first, units=fresh, labels=labels
            )
            if not fresh or self._store.create(layout.claim(group, _following(links)), encode(new)):
                return seen
            links = self._links(group)

    def _seen(self, links: list[str], wanted: dict[str, Identity], first: int) -> _Seen:
        run, seen = self._run, _Seen()
        contents, labels = {unit.content for unit in wanted.values()}, {unit.label for unit in wanted.values()}
        for claim in self._read(links):
            if claim.run == run.id and claim.first_unit >= first:
                seen.own.update(claim.units if claim.attempt == run.attempt else ())
            elif self._counts(claim):
                # A full claim of this run is an earlier part of the same long interchange.
                seen.has_others |= claim.run != run.id or len(claim.units) < limits.CLAIM_UNITS
                seen.contents |= contents.intersection(claim.contents())
                seen.labels |= labels.intersection(claim.labels)
                seen.had = {key: claim.run for key in claim.units if key in wanted} | seen.had
        return seen

    def _claim_alone(self, unit: Identity) -> str | None:
        """The run that had it, if one did."""
        earlier, _ = self.claim([_alone(unit)])
        return earlier[0][1] if earlier else None

    def find(self, units: list[Identity]) -> list[tuple[int, str]]:
        """Each unit whose content a run has had, with that run."""
        links, contents = self._links(units[0].group), {unit.content for unit in units}
        had: dict[str, str] = {}
        for claim in filter(self._counts, self._read(links)):
            had = dict.fromkeys(contents.intersection(claim.contents()), claim.run) | had
        if len(links) >= limits.CLAIMS_READ:
            had = {unit.content: other for unit in units for _, other in self.find([_alone(unit)])} | had
        return [(unit.unit, had[unit.content]) for unit in units if unit.content in had]

    def _links(self, group: str) -> list[str]:
        return [layout.claim(group, 0), *self._store.keys(layout.later_claims(group))]

    def _read(self, links: list[str]) -> Iterator[_Claim]:
        return filter(None, (runs.find_sound(self._store, link, _Claim) for link in links))

    def _counts(self, claim: _Claim) -> bool:
        if claim.run == self._run.id:
            return claim.attempt == self._run.attempt
        # Under DEST's lock every other run is dead. The mark comes before the outcome, so it is looked at after.
        is_alive = claim.in_place and self._store.size(layout.outcome(claim.run, claim.attempt)) is None
        return is_alive or is_announced(self._store, claim.run)


def _again(units: list[Identity], keys: list[str], seen: _Seen) -> list[tuple[Again, int]]:
    if seen.has_others and not seen.contents:
        return [(Again.REUSED, units[0].byte)]
    if not seen.contents and not seen.labels:
        return []
    found: dict[Again, int] = {}
    for unit, key in zip(units, keys, strict=True):
        if unit.content not in seen.contents:
            if unit.label in seen.labels:
                found.setdefault(Again.CHANGED, unit.byte)
        elif key not in seen.had:
            found.setdefault(Again.OTHER_SETTINGS, unit.byte)
    return list(found.items())


def _alone(unit: Identity) -> Identity:
    return unit._replace(group=ids.digest(unit.group, unit.content)[:32])


def _following(links: list[str]) -> int:
    return int(links[-1].rpartition("/")[2]) + 1 if len(links) > 1 else len(links)
