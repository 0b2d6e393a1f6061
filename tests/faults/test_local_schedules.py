"""Seeded schedules for the command line: it is killed, and its scratch and records are deleted or emptied."""

import shutil
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from bytesaw import limits
from bytesaw.stores.folder import FolderStore
from tests.effort import scaled
from tests.faults.inputs import CASES
from tests.support import bytesaw, files

SCHEDULES = scaled(60)
PARTS = ("scratch", "scratch", "scratch/*/staged", "scratch/*/job", "runs", "runs/*/receipts", "index", "series", ".")
PARTS += ("scratch/*/summaries",)


class Killed(BaseException):
    pass


class Storm:
    """Strikes at one change to the store. After a kill, nothing more is written."""

    def __init__(self, patch):
        self.left, self.strike, self.dead = -1, None, False
        for name in ("write", "stage", "create", "move", "delete", "clear"):
            patch.setattr(FolderStore, name, self.wrap(getattr(FolderStore, name)))
        patch.setattr(FolderStore, "sync", lambda store: None)

    def wrap(self, real):
        def change(*arguments):
            self.left -= 1
            if self.left == 0:
                self.strike()
            if self.dead:
                raise Killed
            return real(*arguments)

        return change

    def kill(self):
        self.dead = True


def damage(hidden, chance, struck):
    part, how, odds = chance.choice(PARTS), chance.choice(["delete", "empty"]), chance.choice([0.2, 0.6, 1])
    for folder in sorted(hidden.glob(part)) if part != "." else [hidden]:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            if chance.random() < odds:
                struck[how, "scratch" if "scratch" in path.parts else "record"] += 1
                struck["summary"] += "summaries" in path.parts
                path.unlink() if how == "delete" else path.write_bytes(b"")


def weather(folder, storm, number, struck):
    chance, case = Random(number), list(CASES)[number % len(CASES)]
    dest, log = folder / "out", folder / "events"

    def run(dest):
        options = ["--config", folder / f"{case}.yaml", "--workers", 1, "--events", log]
        return bytesaw("run", folder / case, dest, *options)

    if not (folder / case).exists():
        (folder / f"{case}.yaml").write_text(CASES[case][0])
        (folder / case).write_bytes(CASES[case][1])
        (folder / f"{case}.status").write_text(str(run(folder / f"{case}.clean").status))
    status, whole = int((folder / f"{case}.status").read_text()), files(folder / f"{case}.clean")
    shutil.rmtree(dest, ignore_errors=True)

    for _ in range(chance.randint(1, 2)):
        storm.left, is_kill = chance.randint(1, 60), chance.random() < 0.7
        storm.strike = storm.kill if is_kill else lambda: damage(dest / ".bytesaw", chance, struck)
        with suppress(Killed):
            if run(dest).status == 0:
                assert (status, files(dest)) == (0, whole)
        struck["kill"] += storm.dead
        storm.left, storm.dead = -1, False
        damage(dest / ".bytesaw", chance, struck)
    ran = run(dest)
    assert (ran.status, files(dest)) == (status, whole), ran.err
    assert len(log.read_bytes().splitlines()) > len(whole) // 2


@pytest.mark.parametrize("surveying", [False, True])
def test_every_schedule_ends_whole_or_says_that_it_failed(tmp_path, surveying):
    struck = Counter()
    with pytest.MonkeyPatch.context() as patch:
        storm = Storm(patch)
        patch.setattr(limits, "SURVEY_WORKERS", 1 if surveying else 2)
        for number in range(SCHEDULES):
            try:
                weather(tmp_path, storm, number, struck)
            except Exception as error:
                error.add_note(f"in schedule {number}")
                raise
    assert bool(struck.pop("summary", 0)) == surveying
    assert len(+struck) == 5
