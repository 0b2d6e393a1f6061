"""Guides, searches and records in headless Chromium."""

import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.console.test_console import document, follow, rows
from tests.support import bytesaw, interchange, inventory, run_job, transaction

SOURCE = "HL*1**20*1~NM1*PR*2*P~HL*2*1*21*1~NM1*41*2*R~HL*3*2*19*1~NM1*1P*2*D~"
INQUIRIES = f"BHT*0010*13*1*20240101*1200~{SOURCE}HL*4*3*22*1~NM1*IL*1*A~TRN*1*1~HL*5*4*23~NM1*QC*1*B~"
# Each has four items: one at one place in the guide, and three at another.
SETS = {
    "837-005010X222A1": "BHT*0019*00*1*20240101*1200*CH~HL*1**20*1~NM1*85*2*D~HL*2*1*22*1~SBR*P*18~NM1*IL*1*A~"
    "CLM*1*0~HL*3*2*23*0~PAT*19~NM1*QC*1*B~CLM*2*0~CLM*3*0~CLM*4*0",
    "276-005010X212": INQUIRIES + "TRN*1*2~TRN*1*3~TRN*1*4",
    "277-005010X212": INQUIRIES.replace("TRN*1", "TRN*2") + "TRN*2*2~TRN*2*3~TRN*2*4",
    "278-005010X217": "BHT*0007*13*1*20240101*1200~HL*1**20*1~NM1*X3*2*P~HL*2*1*21*1~NM1*1P*2*D~HL*3*2*22*1~"
    "NM1*IL*1*A~HL*4*3*EV*0~UM*HS~HL*5*3*23*1~NM1*QC*1*B~HL*6*5*EV*0~UM*HS~HL*7*5*EV*0~UM*HS~HL*8*5*EV*0~UM*HS",
    "856-004010": "BSN*00*1*20240101*1200~HL*1**S~HL*2*1*O~HL*3*2*I~LIN**SK*A~HL*4*2*P~"
    "HL*5*4*I~LIN**SK*B~HL*6*4*I~LIN**SK*C~HL*7*4*I~LIN**SK*D",
}
OWN_GUIDE = """
version: 1
transaction_set: 846
releases: [004010]
fragment_on: LIN
heading: [{segment: ST}, {segment: BIA}]
detail: [{loop: LIN, max: many, contains: [{segment: LIN}, {segment: QTY}]}]
summary: [{segment: CTT}, {segment: SE}]
"""


def x12(guide):
    set_id, release = guide.split("-")
    return interchange(transaction(set_id, SETS[guide]), release=release, control=7)


@pytest.fixture(scope="module")
def store(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding")

    def run(job, name, data, *options):
        (folder / name).write_bytes(data)
        places = [501, folder / "out"] if job == "split" else [folder / "out"]
        ran = bytesaw(job, folder / name, *places, "--workers", 1, *options)
        assert ran.status == 0, ran.err

    (folder / "mine.yaml").write_text(OWN_GUIDE)
    stock = interchange(inventory(4, "0006"), inventory(4, "0007"), control=7)
    run("fragment", "stock.txt", stock.encode(), "--guide", folder / "mine.yaml")
    run("fragment", "claims.837", x12("837-005010X222A1").encode())
    run("partition", "orders.csv", ("order,n\n" + "".join(f"PO{n},{n}\n" for n in range(60))).encode(), "--by", "order")
    fixed = "".join(f"R{n:04}<b>\x01" for n in range(503))
    run("split", "ebcdic.dat", fixed.encode("cp037"), "--encoding", "cp037", "--record-length", 9)
    run("split", "wide.txt", ("é one\rtwo\r" * 252).encode("utf-16"), "--encoding", "utf-16")
    return folder / "out"


def offered(page, name):
    return page.get_by_role("figure", name=name).locator("pre").inner_text()


def choose_the_default(page, batch_size):
    expect(page.get_by_text("Default", exact=True)).to_have_count(1)
    page.get_by_text("Default", exact=True).click()
    page.get_by_label("Batch size").fill(str(batch_size))


def fragment_counts(page, name):
    """What the command and the settings each make of the file."""
    Path("bytesaw.yaml").write_text(offered(page, "bytesaw.yaml"))
    _, job, source, dest, *options = shlex.split(offered(page, "Command"))
    assert source == name
    both = (
        run_job(job, source, Path(dest).absolute(), *options),
        run_job("run", name, Path("routed").absolute(), "--config", "bytesaw.yaml"),
    )
    assert [ran.status for ran in both] == [0, 0], [ran.err for ran in both]
    return [len(ran.fragments()) for ran in both]


def test_a_loop_means_that_loop_wherever_it_occurs(page, tmp_path_factory, monkeypatch):
    for guide, name in zip(SETS, ["it's [1].837", "a.TXT", "NOENDING", "b.x[1]", ""], strict=True):
        monkeypatch.chdir(tmp_path_factory.mktemp(guide))
        page.goto(f"{page.url.partition('#')[0]}#/guides/{guide}")
        page.get_by_text(f"{guide} · built in").wait_for()
        choose_the_default(page, batch_size=1)
        assert page.locator("[aria-selected=true]").count() > 1
        page.get_by_label("Your file's name").fill(name)
        Path(name or "input.edi").write_text(x12(guide))
        assert fragment_counts(page, name or "input.edi") == [4, 4], guide


@pytest.mark.parametrize(("name", "first", "count"), [("claims.837", "837 · 0001", 2), ("stock.txt", "846 · 0006", 4)])
def test_a_transactions_guide_gives_settings_for_its_file(page, store, name, first, count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes((store.parent / name).read_bytes())
    Path("guide.yaml").write_text(OWN_GUIDE)
    follow(page, name, first)
    page.locator("dt:text-is('Guide') + dd a").click()
    choose_the_default(page, batch_size=2)
    assert ("convention: X222" in offered(page, "bytesaw.yaml")) == (name == "claims.837")
    assert fragment_counts(page, name) == [count, count]


def test_837p_finds_its_guide_and_st02_its_transaction(page):
    follow(page, "Guides")
    page.get_by_label("Find a guide").fill("837p")
    expect(rows(page, "Guides")).to_have_text([re.compile("837-005010X222A1")])
    follow(page, "Transactions")
    expect(rows(page, "Transactions")).to_have_count(3)
    page.get_by_label("Control number").fill("0007")
    page.keyboard.press("Enter")
    expect(rows(page, "Transactions")).to_have_text([re.compile("846 · 0007")])


def test_a_piece_is_found_by_page_key_index_or_neighbour(page):
    follow(page, "orders.csv", "Next")
    expect(page.get_by_text("Page 2 of 3")).to_be_visible()
    follow(page, "Previous")
    expect(page.get_by_text("Page 1 of 3")).to_be_visible()
    page.get_by_label("Key").fill("PO")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No piece has this key")).to_be_visible()
    page.get_by_label("Key").fill("po41")
    page.keyboard.press("Enter")
    expect(rows(page, "Pieces")).to_have_text([re.compile("PO41.json")])
    page.get_by_label("Index").fill("58")
    page.keyboard.press("Enter")
    expect(document(page, "Contents")).to_contain_text("PO58")
    follow(page, "Next piece")
    expect(document(page, "Contents")).to_contain_text("PO59")
    expect(page.get_by_role("link", name="Next piece")).to_be_disabled()
    follow(page, "Previous piece")
    expect(document(page, "Contents")).to_contain_text("PO58")


def test_mainframe_and_utf16_pieces_are_shown_as_records(page):
    lines = document(page, "Contents").locator("> div")
    follow(page, "ebcdic.dat")
    rows(page, "Pieces").first.get_by_role("link").click()
    expect(lines).to_have_count(500)
    follow(page, "Next")
    expect(lines).to_have_text(["R0500<b>·"])
    page.get_by_label("Sections").get_by_text("Files").click()
    follow(page, "wide.txt")
    rows(page, "Pieces").nth(1).get_by_role("link").click()
    expect(lines).to_have_text(["two", "é one", "two"])
