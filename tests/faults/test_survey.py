"""Whatever becomes of a survey's records, the same attempt ends as a clean run does."""

import gc
import json
import threading

import pytest

from bytesaw.pipeline import layout
from tests.faults import world as worlds
from tests.faults.inputs import CASES
from tests.faults.world import OUTPUT, World

SETTINGS, DATA = CASES["fragment"]


class Watched(World):
    def __init__(self, settings):
        super().__init__(settings)
        self.calls = []

    def call(self, name, event):
        self.calls.append(name)
        assert len(self.calls) < 100
        return super().call(name, event)


@pytest.mark.parametrize("harm", ["delete", "empty", "flip"])
@pytest.mark.parametrize("name", ["/summaries/1/000001", "/windows.json"])
@pytest.mark.parametrize("moment", ["after", "read"])
def test_a_damaged_or_expired_record_is_made_again(make, harm, name, moment):
    clean = make(SETTINGS)
    clean.drop("in", DATA)
    world, harmed = make(SETTINGS, kind=Watched), []

    def trouble(now, key):
        if now == moment and key.endswith(name) and (OUTPUT, key) in world.objects and not harmed:
            harmed.append(data := world.objects.pop((OUTPUT, key)))
            if harm != "delete":
                world.objects[OUTPUT, key] = b"" if harm == "empty" else data[:-1] + bytes([data[-1] ^ 1])

    world.trouble = trouble
    world.drop("in", DATA)
    assert harmed and not world.raised
    assert (world.pieces, world.announced) == (clean.pieces, clean.announced)
    assert [event["detail-type"] for event in world.outcomes] == ["file.processed.v2"]


def test_an_execution_whose_definition_has_no_survey_is_scanned_straight_through(make, monkeypatch):
    clean = make(SETTINGS, kind=Watched)
    clean.drop("in", DATA)
    assert "survey" in clean.calls

    earlier = json.loads(worlds.DEFINITION)
    states = earlier["States"]
    del states["Scan"]["Parameters"]["Payload"]
    for name in ("Scanned", "Merging", "Delivering"):
        choices = states[name]["Choices"]
        choices[:] = [each for each in choices if each["Variable"][2:] in ("sealed", "done", "merging", "delivering")]
    states["Seal"]["Next"], states["Delivering"]["Default"], states["Publish"]["Next"] = (
        "Delivering",
        "Publish",
        "Finish",
    )
    monkeypatch.setattr(worlds, "MACHINE", earlier)
    world = make(SETTINGS, kind=Watched)
    world.drop("in", DATA)
    assert not [key for _, key in world.objects if key.startswith(layout.SCRATCH) and "windows" in key]
    assert (world.pieces, world.announced) == (clean.pieces, clean.announced)


def test_a_scan_that_stops_early_leaves_no_reads_to_the_garbage_collector(make):
    world = make(SETTINGS)
    world.milliseconds = 1000
    before = set(threading.enumerate())
    gc.disable()
    try:
        world.drop("in", DATA)
        assert set(threading.enumerate()) <= before
    finally:
        gc.enable()
    assert world.outcome["detail-type"] == "file.processed.v2"
