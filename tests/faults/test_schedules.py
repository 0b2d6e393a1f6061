"""Seeded schedules of faults."""

import contextlib
import re
from collections import Counter
from random import Random

import pytest

from bytesaw.aws import bus
from bytesaw.pipeline import layout
from bytesaw.pipeline.steps import processing
from scripts import seed
from tests.effort import scaled
from tests.faults.inputs import CASES
from tests.faults.world import Failed, Killed, World, refusal

SCHEDULES = scaled(60)
SOURCE = (seed.INPUT_BUCKET, "in")
KINDS = (
    "crash",
    "throttle",
    "short",
    "entries",
    "no bus",
    "twice",
    "at once",
    "late",
    "time",
    "source",
    "outage",
    "scratch",
)


class Stormy(World):
    """A seed picks a few kinds of fault. The storm lasts for two attempts at most."""

    def __init__(self, settings, number):
        super().__init__(settings)
        self.number, self.chance = number, Random(number)
        self.kinds = {KINDS[number % len(KINDS)], *self.chance.sample(KINDS, self.chance.randint(0, 4))}
        self.calls, self.history, self.struck = 0, [], Counter()
        self.turn = self.chance.randint(2, 14)
        self.current, self.nested, self.down, self.calm = None, False, None, False

    def strikes(self, kind, odds, *where):
        # By place and not in sequence, since receipts are read on several threads.
        hit = (
            not self.calm and kind in self.kinds and Random(str((self.number, self.calls, kind, where))).random() < odds
        )
        self.struck[kind] += hit
        self.struck["in a survey"] += hit and bool(self.current) and self.current[0] == "survey"
        return hit

    def trouble(self, moment, key):
        writing = moment in ("before", "after")
        if writing and not self.nested and self.strikes("at once", 0.2, moment, key):
            self.aside(*self.current)
        if writing and self.strikes("crash", 0.08, moment, key):
            raise Killed
        if moment in ("read", "before") and self.strikes("throttle", 0.04, moment, key):
            raise refusal("SlowDown")
        if self.current and self.current[0] == self.down and self.strikes("outage", 1):
            raise Killed
        if moment == "entry":
            return self.strikes("entries", 0.4, key, len(self.events), self.chance.random())
        return moment == "body" and self.strikes("short", 0.06, key)

    def aside(self, name, event):
        """A second invocation, whose result nobody reads."""
        current, self.nested = self.current, True
        with contextlib.suppress(Failed):
            self.attempt(name, event, 1)
        self.current, self.nested = current, False

    def call(self, name, event):
        self.calls += 1
        if self.calls == self.turn:
            self.turn_for_the_worse(name)
        if not self.nested:
            if self.history and self.strikes("late", 0.4):
                self.aside(*self.chance.choice(self.history))
            if self.strikes("twice", 0.5):
                self.aside(name, event)
            if "retry" not in event:
                self.history.append((name, event))
        self.current = name, event
        self.milliseconds = 1000 if name == "scan" and self.strikes("time", 0.9) else 900_000
        result = super().call(name, event)
        if self.strikes("time", 0.15, "at the very end"):
            raise Killed
        return result

    def turn_for_the_worse(self, name):
        self.down = self.chance.choice([name, "seal", "publish", "finish"])
        self.has_bus = not self.strikes("no bus", 1)
        if self.strikes("scratch", 1):
            self.damage()
        if self.strikes("source", 1):
            data = self.objects.pop(SOURCE)
            if self.chance.random() < 0.5:
                self.objects[SOURCE] = data.replace(b"1", b"2") + b"\n"

    def damage(self):
        """Deletes or empties scratch objects and, until the seal has vouched for them, receipts."""
        sealed = any(key.endswith("/manifest.json") for _, key in self.objects)
        for place in sorted(self.objects):
            exposed = place[1].startswith(layout.SCRATCH) or ("/receipts/" in place[1] and not sealed)
            if exposed and self.chance.random() < 0.4:
                self.objects[place] = b""
                if self.chance.random() < 0.5:
                    del self.objects[place]

    def order(self, items):
        return self.chance.sample(items, len(items))

    def replay(self, name, event):
        calm, self.calm = self.calm, True
        super().replay(name, event)
        self.calm = calm


def weather(make, number):
    """Runs a schedule, and checks the promise."""
    settings, data = list(CASES.values())[number % len(CASES)]
    clean = make(settings)
    clean.drop("in", data)
    assert clean.announced

    def ending(world):
        detail = world.outcome["detail"]
        return world.outcome["detail-type"], detail["totals"], detail.get("errors")

    world = make(settings, number, kind=Stormy)
    world.drop("in", data)
    for calm in (False, True):
        if ending(world) == ending(clean):
            break
        assert world.outcome["detail-type"] == "file.failed.v2"
        world.struck["retried"] += 1
        world.calm, world.has_bus, world.turn = calm, True, None
        world.objects[SOURCE] = data
        odds = world.chance.choice([0, 0.5, 1])
        world.expire(lambda key, odds=odds: world.chance.random() < odds)
        world.notify("start", {"retry": {"executionId": world.outcome["detail"]["fileExecutionId"]}})
        world.settle()
    world.calm = True
    for name, event in world.chance.sample(world.history, 3):
        world.aside(name, event)

    assert not world.violations
    assert not [key for event in world.events if event not in world.outcomes for key in world.unsound(event)]
    assert ending(world) == ending(clean)
    assert world.pieces == clean.pieces
    assert world.announced == clean.announced
    outcomes = {(e["detail"]["attempt"], e["detail-type"], e["detail"]["idempotencyKey"]) for e in world.outcomes}
    assert sorted(attempt for attempt, *_ in outcomes) == list(range(1, len(world.executions) + 1))
    assert not world.waiting
    return world.struck


def test_every_schedule_ends_as_the_clean_run_does(make, record_property):
    struck = Counter()
    for number in range(SCHEDULES):
        try:
            struck += weather(make, number)
        except AssertionError as error:
            error.add_note(f"in schedule {number}")
            raise
    record_property("faults", dict(struck))
    assert struck.keys() == {*KINDS, "retried", "in a survey"}


@pytest.mark.parametrize("case", CASES)
def test_a_crash_on_either_side_of_every_kind_of_write_loses_nothing(make, case):
    settings, data = CASES[case]
    clean, places = make(settings), {}
    clean.trouble = lambda *place: places.setdefault(kind_of(*place), None)
    clean.drop("in", data)
    for place in (place for place in places if place[0] in ("before", "after")):
        world, left = make(settings), [place]

        def crash(*here, left=left):
            if kind_of(*here) in left:
                left.clear()
                raise Killed

        world.trouble = crash
        world.drop("in", data)
        assert not left and not world.violations, place
        assert (world.pieces, world.announced) == (clean.pieces, clean.announced), place
        assert world.outcome["detail"]["totals"] == clean.outcome["detail"]["totals"], place


def kind_of(moment, key):
    return moment, re.sub(r"[0-9]+", "", key)


def _forget_refused_events(patch):
    patch.setattr(bus, "_put", lambda entries: bus.client().put_events(Entries=entries))


def _trust_expired_scratch(patch):
    patch.setattr(processing, "is_intact", lambda *arguments: True)


@pytest.mark.parametrize("damage", [_forget_refused_events, _trust_expired_scratch])
def test_the_schedules_catch_a_broken_step(make, monkeypatch, damage):
    damage(monkeypatch)
    untroubled = make(CASES["split"][0])
    untroubled.drop("in", CASES["split"][1])
    assert untroubled.outcome["detail-type"] == "file.processed.v2"
    with pytest.raises(AssertionError):
        for number in range(200):
            weather(make, number)


class Racing(Stormy):
    """Two copies of one file, whose executions take turns at random."""

    def call(self, name, event):
        if self.waiting and not self.nested and not self.calm and self.chance.random() < 0.25:
            self.settle()
        return super().call(name, event)

    def trouble(self, moment, key):
        if "/sent/" in key and self.waiting and not self.nested and self.chance.random() < 0.5:
            self.settle()
        return super().trouble(moment, key)


def race(make, number):
    settings, data = CASES[["fragment", "partition", "split"][number % 3]]
    clean = make(settings)
    clean.drop("in", data)
    world = make(settings, number, kind=Racing)
    world.kinds -= {"source", "no bus", "scratch"}
    for key in ("in", "copy"):
        world.notify("start", world.upload(key, data))
    world.settle()

    def latest():
        ordered = sorted(world.outcomes, key=lambda event: event["detail"]["attempt"])
        return {event["detail"]["fileExecutionId"]: event for event in ordered}

    def senders():
        return [event for event in latest().values() if event["detail"]["totals"]["pieces"]["announced"]]

    # A run may fail in its last step, with every piece announced.
    world.calm, has_failed = True, not senders() and len(world.pieces) < len(clean.pieces)
    if has_failed:  # neither has announced, so a resend must go out
        world.drop("resend", data)
        assert len(senders()) == 1
    for execution, event in latest().items():
        if event["detail-type"] == "file.failed.v2":
            world.notify("start", {"retry": {"executionId": execution}})
            world.settle()
    assert {event["detail-type"] for event in latest().values()} == {"file.processed.v2"}
    [sender] = senders()
    assert sender["detail"]["totals"] == clean.outcome["detail"]["totals"]
    assert (len(world.pieces), world.violations) == (len(clean.pieces), [])
    return has_failed


def test_two_copies_that_race_go_out_once_between_them(make):
    failures = 0
    for number in range(SCHEDULES + 100):
        if number >= SCHEDULES and failures:  # it is rare for both to fail, and that must be among them
            break
        try:
            failures += race(make, number)
        except AssertionError as error:
            error.add_note(f"in schedule {number}")
            raise
    assert 0 < failures < SCHEDULES
