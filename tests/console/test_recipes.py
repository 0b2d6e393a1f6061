"""The commands and settings that a guide's page offers, copied from Chromium and run."""

import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.outline import Outline
from tests.console.loops import items_in, source_with
from tests.console.samples import OWN_GUIDE
from tests.console.test_console import follow
from tests.support import run_job

# A guide whose default loop stands in several places, and a name for the user's file
DEFAULTS = {
    "837-005010X222A1": "it's [1].837",
    "276-005010X212": "a.TXT",
    "277-005010X212": "NOENDING",
    "278-005010X217": "b.x[1]",
    "856-004010": "",
}
# One of each kind of name. tests/api/test_guides.py holds every other name to its loop.
NAMES = {
    "846-004010": ["QTY", "heading/N1", "LIN/N1"],
    "810-005010": ["summary/SAC/TXI"],
    "834-005010X220A1": ["2700"],
    "277-005010": ["patient_level_HL_loop"],
    "856-004010": ["O/I/O"],
}


def open_guide(page, guide_id, query=""):
    page.goto(f"{page.url.partition('#')[0]}#/guides/{guide_id}{query}")
    page.get_by_text(f"{guide_id} · built in").wait_for()


def offered(page, name):
    return page.get_by_role("figure", name=name).locator("pre").inner_text()


def choose_the_default(page):
    expect(page.get_by_text("Default", exact=True)).to_have_count(1)
    page.get_by_role("button", name="Choose the default").click()
    expect(page.get_by_text("Default", exact=True)).to_be_in_viewport()


def batches(page, name):
    """For each fragment, how many it holds of the loop that the page says it holds. Command and settings must agree."""
    page.get_by_label("Batch size").fill("2")
    key = page.get_by_text("Each fragment holds a batch of").locator("code").inner_text()
    Path("bytesaw.yaml").write_text(offered(page, "bytesaw.yaml"))
    _, job, source, dest, *options = shlex.split(offered(page, "Command"))
    assert source == name
    direct = run_job(job, source, Path(dest).absolute(), *options)
    routed = run_job("run", name, Path("routed").absolute(), "--config", "bytesaw.yaml")
    assert (direct.status, routed.status) == (0, 0), direct.err + routed.err
    assert direct.fragments() == routed.fragments()
    return [items_in(fragment, key) for fragment in direct.fragments()]


def check_the_chosen_loop(page, guide_id, file):
    """The source has the loop where the tree highlights it, so it owes nothing to how `--loop` reads a name."""
    page.get_by_label("Show segments").uncheck()
    guide = catalog.by_id(guide_id)
    loops = [node for node in Outline(guide, None).nodes[1:] if node.children]
    marks = page.locator("li.loop").evaluate_all("loops => loops.map((loop) => loop.ariaSelected === 'true')")
    places = [node for node, is_marked in zip(loops, marks, strict=True) if is_marked]
    text, count = source_with(guide, places)
    page.get_by_label("Your file's name").fill(file)
    Path(file or "input.edi").write_text(text)
    assert batches(page, file or "input.edi") == [2] * (count // 2) + [1] * (count % 2), offered(page, "Command")
    return len(places)


def test_a_default_loop_means_that_loop_wherever_it_occurs(page, tmp_path_factory, monkeypatch):
    for guide_id, file in DEFAULTS.items():
        monkeypatch.chdir(tmp_path_factory.mktemp("default"))
        open_guide(page, guide_id)
        choose_the_default(page)
        assert check_the_chosen_loop(page, guide_id, file) > 1


def test_each_kind_of_name_cuts_on_the_loop_that_is_highlighted(page, tmp_path_factory, monkeypatch):
    for guide_id, names in NAMES.items():
        for name in names:
            monkeypatch.chdir(tmp_path_factory.mktemp("named"))
            open_guide(page, guide_id, f"?loop={name}")
            expect(page.get_by_role("heading", name=f"Fragment on {name}", exact=True)).to_be_visible()
            check_the_chosen_loop(page, guide_id, "")


@pytest.mark.parametrize(("name", "first", "count"), [("claims.837", "837 · 0001", 2), ("stock.txt", "846 · 0005", 4)])
def test_a_transactions_guide_gives_settings_for_its_file(page, store, name, first, count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes((store.parent / name).read_bytes())
    Path("guide.yaml").write_text(OWN_GUIDE)
    follow(page, name, first)
    page.locator("dt:text-is('Guide') + dd a").click()
    choose_the_default(page)
    assert ("convention: X222" in offered(page, "bytesaw.yaml")) == (name == "claims.837")
    assert batches(page, name) == [2] * count
