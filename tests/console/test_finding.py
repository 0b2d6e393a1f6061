"""Searches and records in headless Chromium."""

import re

from playwright.sync_api import expect

from tests.console.samples import LAST
from tests.console.test_console import document, follow, rows


def test_837p_finds_its_guide(page):
    follow(page, "Guides")
    page.get_by_label("Find a guide").fill("837p")
    expect(rows(page, "Guides")).to_have_text([re.compile("837-005010X222A1")])


def test_st02_alone_is_searched_through_the_whole_store_in_one_request(page):
    follow(page, "Transactions")
    expect(rows(page, "Transactions")).to_have_count(25)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    for control in (str(LAST), "0007"):  # two other files have 7 as their ISA13
        page.get_by_label("Control number").fill(control)
        page.keyboard.press("Enter")
        expect(rows(page, "Transactions")).to_have_text([re.compile(f"850 · {control}")])
    assert len([url for url in asked if "/transactions?" in url]) == 2


def test_a_piece_is_found_by_page_key_index_or_neighbour(page):
    follow(page, "keyed.csv", "Next")
    expect(page.get_by_text("Page 2 of 200")).to_be_visible()
    follow(page, "Previous")
    expect(page.get_by_text("Page 1 of 200")).to_be_visible()
    page.get_by_label("Key").fill("PO")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No piece has this key")).to_be_visible()
    page.get_by_label("Key").fill("po4100")
    page.keyboard.press("Enter")
    expect(rows(page, "Pieces")).to_have_text([re.compile("PO4100.json")])
    page.get_by_label("Index").fill("4998")
    page.keyboard.press("Enter")
    expect(document(page, "Contents")).to_contain_text("PO4998")
    follow(page, "Next piece")
    expect(document(page, "Contents")).to_contain_text("PO4999")
    expect(page.get_by_role("link", name="Next piece")).to_be_disabled()
    follow(page, "Previous piece")
    expect(document(page, "Contents")).to_contain_text("PO4998")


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


def test_polling_goes_through_the_store_oldest_first(page):
    script = """async ([kind, query]) => {
        const { get } = await import("./console/api.js");
        return get(["polling", kind], query);
    }"""
    first = page.evaluate(script, ["transactions", {"startDateTime": "2020-01-01", "pageSize": 500}])
    [following] = page.evaluate(script, ["transactions", {"pageToken": first["nextPageToken"], "pageSize": 1}])["items"]
    controls = [each["x12"]["metadata"]["transaction"]["controlNumber"] for each in (*first["items"], following)]
    assert controls == [f"{number:04}" for number in range(1, 502)]
    runs = page.evaluate(script, ["executions", {"startDateTime": "2020-01-01", "pageSize": 2}])["items"]
    assert [run["source"]["name"].rpartition("/")[2] for run in runs] == ["large.edi", "keyed.csv"]
