"""Finds the units of a run that have gone out already, and claims the others.

Units come in groups: an interchange's transactions, or one whole flat file. Each group has a chain of claims in the
store, so a check reads only that chain, however much the store holds. A claim is made by a conditional write of the
chain's next link, so of two runs that race, one sees the other's. A partner who never changes ISA13 fills a chain, and
from then on each of its units has a chain of its own.

A claim counts once its run has announced its pieces. Until then it counts only while the attempt that made it is alive,
so a run that fails first blocks no resend, and its retry has to claim again.
"""

from collections.abc import Iterable, Iterator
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


class Checked(NamedTuple):
    duplicates: list[Duplicate]
    reused: list[int]  # where groups start whose name has gone out with other content
    changed: list[int]  # in each other group, where the first unit starts whose label has gone out with other content


def check(store: Store, run: Run, identities: Iterable[Identity]) -> Checked:
    """Repeating this gives the same answer. `identities` are of sound units, in order."""
    checked = Checked([], [], [])
    for wave in _waves(identities):
        for earlier, reused, changed in overlapped(_Chains(store, run).claim, wave, store.in_flight):
            checked.reused.extend(reused)
            checked.changed.extend(changed)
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

    def claim(self, units: list[Identity]) -> tuple[list[tuple[int, str]], list[int], list[int]]:
        """Each duplicate unit with the run that had it, and this group's part of `reused` and of `changed`."""
        run, group, first = self._run, units[0].group, units[0].unit
        keys = [f"{unit.content} {unit.settings}" for unit in units]
        wanted = {key: unit.label for key, unit in zip(keys, units, strict=True)}
        contents, own_labels = {unit.content for unit in units}, set(wanted.values())
        links: list[str] = []  # the first try takes the chain to be empty, as it nearly always is
        while True:
            had: dict[str, str] = {}
            own: set[str] = set()
            sent_contents: set[str] = set()  # these two hold only what this group has
            sent_labels: set[str] = set()
            others = False
            for claim in self._read(links):
                if claim.run == run.id and claim.first_unit >= first:
                    own.update(claim.units if claim.attempt == run.attempt else ())
                elif self._counts(claim):
                    # A full claim of this run is an earlier part of the same long interchange.
                    others |= claim.run != run.id or len(claim.units) < limits.CLAIM_UNITS
                    sent_contents |= contents.intersection(claim.contents())
                    sent_labels |= own_labels.intersection(claim.labels)
                    had = {key: claim.run for key in claim.units if key in wanted} | had
            fresh = [key for key in wanted if key not in had and key not in own]
            in_place = run.placement is Placement.IN_PLACE
            if len(links) >= limits.CLAIMS_READ:
                first_with = dict(zip(reversed(keys), reversed(units), strict=True))
                answers = overlapped(self._claim_alone, [first_with[key] for key in fresh], self._store.in_flight)
                had |= {key: other for key, other in zip(fresh, answers, strict=True) if other}
                sent_contents |= {first_with[key].content for key in had}
                break
            labels = [wanted[key] for key in fresh]
            new = _Claim(
                run=run.id, attempt=run.attempt, in_place=in_place, first_unit=first, units=fresh, labels=labels
            )
            if not fresh or self._store.create(layout.claim(group, _following(links)), encode(new)):
                break
            links = self._links(group)
        earlier = []
        for unit, key in zip(units, keys, strict=True):
            if key in had:
                earlier.append((unit.unit, had[key]))
            had.setdefault(key, run.id)  # for a second copy in this very group
        if others and not sent_contents:
            return earlier, [units[0].byte], []
        changed = (unit.byte for unit in units if unit.label in sent_labels and unit.content not in sent_contents)
        return earlier, [], list(islice(changed, 1))

    def _claim_alone(self, unit: Identity) -> str | None:
        """The run that had it, if one did."""
        earlier, _, _ = self.claim([_alone(unit)])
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


def _alone(unit: Identity) -> Identity:
    return unit._replace(group=ids.digest(unit.group, unit.content)[:32])


def _following(links: list[str]) -> int:
    return int(links[-1].rpartition("/")[2]) + 1 if len(links) > 1 else len(links)
