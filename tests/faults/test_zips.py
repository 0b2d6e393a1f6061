"""Zips and unpacking, dropped and on the command line, with seeded kills."""

import gzip
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from bytesaw import limits
from tests.faults.inputs import CSV, LINES, route, zipped
from tests.faults.test_local_schedules import Killed, Storm
from tests.faults.test_schedules import SCHEDULES, Stormy
from tests.support import bytesaw, files

ROUTES = "routes: [{match: '*.csv', job: partition, by: id}, {match: '*.txt*', job: split, records: 12}]"
DAY = zipped(("a.csv", CSV), ("in/b.txt", LINES), ("c.txt.gz", gzip.compress(LINES + b"end\n", mtime=0)))
KILLS = range(max(SCHEDULES // 6, 1))


def endings(world):
    return {event["detail"]["source"]["name"]: event["detail-type"] for event in world.outcomes}


def test_kills_in_the_stack_lose_no_member(make):
    clean, struck = make(ROUTES), Counter()
    clean.drop("day.zip", DAY)
    assert endings(clean) == dict.fromkeys(["a.csv", "b.txt", "c.txt.gz"], "file.processed.v2")
    for number in KILLS:
        world = make(ROUTES, number, kind=Stormy)
        world.kinds = {"crash", "throttle", "short", "twice", "time"}
        world.drop("day.zip", DAY)
        world.calm = True
        for detail in {each["detail"]["fileExecutionId"]: each["detail"] for each in world.outcomes}.values():
            world.retry(executionId=detail["fileExecutionId"])  # one that has completed is refused
        world.settle()
        assert (world.pieces, world.announced, world.violations) == (clean.pieces, clean.announced, []), number
        struck += world.struck
    assert struck["crash"]


def test_kills_on_the_command_line_lose_no_member(tmp_path, monkeypatch):
    (tmp_path / "day.zip").write_bytes(DAY)
    (tmp_path / "routes.yaml").write_text(ROUTES)
    storm = Storm(monkeypatch)

    def run(dest):
        ran = bytesaw("run", tmp_path / "day.zip", dest, "--config", tmp_path / "routes.yaml", "--workers", 1)
        return ran.status, files(dest)

    storm.left, storm.strike = 0, storm.kill
    whole, changes = run(tmp_path / "clean"), -storm.left
    assert (whole[0], len(whole[1])) == (0, 16)
    for number in KILLS:
        storm.left = Random(number).randint(1, changes)
        with suppress(Killed):
            run(tmp_path / str(number))
        assert storm.dead
        storm.dead = False
        assert run(tmp_path / str(number)) == whole, number


def test_a_member_with_no_route_fails_alone_and_can_be_retried(make):
    world = make("routes: [{match: 'acme/*.txt', job: split, records: 12}]")
    world.drop("acme/day.zip", zipped(("a.csv", CSV), ("in/b.txt", LINES)))
    assert endings(world) == {"a.csv": "file.failed.v2", "b.txt": "file.processed.v2"}
    world.configure(ROUTES)
    assert world.retry()["started"]
    world.settle()
    assert (endings(world)["a.csv"], len(world.pieces)) == ("file.processed.v2", 10)


def test_a_dropped_zip_that_is_cut_short_fails_and_has_nothing_to_retry(make):
    world = make(ROUTES)
    world.drop("day.zip", DAY[:-30])
    assert (endings(world), "cut short" in str(world.outcome)) == ({"day.zip": "file.failed.v2"}, True)
    assert world.retry()["refusal"]["status"] == 409


@pytest.mark.parametrize(("most", "pieces"), [(10, 0), (len(LINES) - 1, 0), (len(LINES), 5)])
def test_the_stack_refuses_to_unpack_past_its_limit(make, monkeypatch, most, pieces):
    monkeypatch.setattr(limits, "STACK_UNPACKED_BYTES", most)
    world = make(route("split"))
    world.drop("in.gz", gzip.compress(LINES))
    assert (len(world.pieces), "past the limit" in str(world.outcome), world.raised) == (pieces, not pieces, [])
