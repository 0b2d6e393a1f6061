"""The console in headless Chromium, against `bytesaw serve`."""

import json
import re
import shlex
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.console.conftest import serving
from tests.console.samples import HELD_BACK, LAST, LONG_NUMBER, MARKUP, PARTNER
from tests.support import bytesaw, interchange, inventory

expect.set_options(timeout=15_000)


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).click()


def document(page, name):
    return page.get_by_role("region", name=name, exact=True)


def rows(page, name):
    return page.get_by_role("table", name=name).locator("tbody tr")


def tab_to(page, target):
    target.wait_for()
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {target}")


def test_from_the_list_to_a_fragment_by_mouse_and_back(page):
    rows(page, "Files").filter(has_text="stock.edi").get_by_text("Completed").click()
    follow(page, "846 · 0001")
    page.get_by_role("link", name="Fragment 3 ").click()
    expect(document(page, "Fragment 3")).to_contain_text('"product_service_id_03": "A4"')
    expect(page).to_have_title("Fragment 3 of 846 · 0001 · bytesaw")
    follow(page, "Show metadata")
    expect(document(page, "Fragment 3 metadata")).to_contain_text('"fragmentIndex": 3')
    for title in ("Fragment 3 of", "Fragment 0 of", "stock.edi", "Files"):
        page.go_back()
        expect(page).to_have_title(re.compile(title))


def test_from_the_list_to_a_fragment_by_keyboard(page):
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("main")).to_be_focused()
    for name in ("stock.edi", "846 · 0001"):
        tab_to(page, page.get_by_role("link", name=name))
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name=name)).to_be_focused()
    tab_to(page, page.get_by_label("Go to fragment"))
    page.keyboard.type("117\n")
    expect(document(page, "Fragment 117")).to_contain_text('"A118"')
    expect(page.get_by_label("Go to fragment")).to_be_focused()
    tab_to(page, page.get_by_role("link", name="Last fragment"))
    page.keyboard.press("Enter")
    expect(document(page, "Fragment 124")).to_contain_text('"A125"')
    tab_to(page, document(page, "Fragment 124"))


def test_the_pages_of_a_document_add_up_to_its_download(page):
    follow(page, "long.edi", "846 · 0002")
    lines = document(page, "Fragment 0").locator("> div")
    expect(lines).to_have_count(500)
    shown = lines.all_text_contents()
    while (turn := page.get_by_role("button", name="Next lines")).is_enabled():
        turn.click()
        shown += lines.all_text_contents()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert "\n".join(shown) == json.dumps(json.loads(download.value.path().read_bytes()), indent=2)


def test_awkward_json_is_laid_out_as_python_would(page):
    value = {"a": [], "b": {}, 'c":,{': ["\\", '"]}', "é\n", [[], [None, True]], {"d": -1.5e-7}], "e": ""}
    script = """async (text) => {
        const { jsonLayout, pageOf } = await import("./console/lines.js");
        return [...pageOf(jsonLayout(text), { at: 0, depth: 0 }, 500)]
            .map((line) => "  ".repeat(line.indent) + line.tokens.map((token) => token[1]).join("")).join("\\n");
    }"""
    for text in (json.dumps(value, separators=(",", ":")), json.dumps(value, indent=4)):
        assert page.evaluate(script, text) == json.dumps(value, indent=2)
    assert page.evaluate(script, '{"a":1}\n{"a":2}\n') == '{\n  "a": 1\n}\n{\n  "a": 2\n}'


def test_a_huge_document_is_previewed_by_range(page):
    def enlarge(route):
        body = route.fetch().json()
        body["items"][0]["artifacts"][0]["sizeBytes"] = 5_000_000_000
        route.fulfill(json=body)

    page.route(re.compile(r"/fragments\?"), enlarge)
    with page.expect_request(lambda request: request.headers.get("range") == "bytes=0-1999999"):
        follow(page, "long.edi", "846 · 0002")
    expect(page.get_by_text("the first 2.0 MB of 5.0 GB")).to_be_visible()


def test_markup_stays_text_and_numbers_keep_every_digit(page):
    def inert(text):
        expect(page.get_by_role("main")).to_contain_text(text)
        assert page.locator("main img").count() == 0

    inert(f"{MARKUP}.edi")
    follow(page, f"{MARKUP}.edi")
    inert(PARTNER)
    follow(page, "846 · 0666")
    inert(f'"{MARKUP}"')
    shown = json.loads(document(page, "Fragment 0").text_content(), parse_float=Decimal)
    assert repr(Decimal(LONG_NUMBER)) in repr(shown)
    follow(page, "X12")
    inert(f"LIN*1*SK*{MARKUP}~")
    expect(page.locator(".code > div").filter(has_text="CTT")).to_have_text("CTT*1~")
    follow(page, "Metadata")
    inert(f'"id": "{PARTNER}"')
    page.get_by_label("Sections").get_by_text("Files").click()
    follow(page, "orders.csv")
    inert(MARKUP)
    rows(page, "Pieces").filter(has_text=MARKUP).get_by_role("link").click()
    inert(f'"order": "{MARKUP}"')


def test_transactions_are_filtered(page):
    follow(page, "Transactions")
    expect(rows(page, "Transactions")).to_have_count(25)
    page.get_by_label("Partner").fill(PARTNER)
    page.keyboard.press("Enter")
    expect(rows(page, "Transactions")).to_have_text([re.compile("846 · 0666")])
    page.reload()
    expect(page.get_by_label("Partner")).to_have_value(PARTNER)
    page.get_by_label("Transaction set").fill("837")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No transaction matches")).to_be_visible()
    page.get_by_label("Partner").fill("")
    page.keyboard.press("Enter")
    expect(rows(page, "Transactions")).to_have_text([re.compile("837 · 0001")])


def test_a_list_pages_both_ways(page):
    follow(page, "large.edi", "Next")
    expect(page.get_by_text("Page 2 of 4,000")).to_be_visible()
    expect(rows(page, "Transactions").first).to_contain_text("850 · 0026")
    follow(page, "Previous")
    expect(rows(page, "Transactions").last).to_contain_text("850 · 0025")


def test_faults_and_warnings_are_located(page, store):
    text = (store.parent / "large.edi").read_text()
    follow(page, "large.edi")
    expect(rows(page, "Faults").first).to_contain_text(f"byte {text.index('SE*99'):,}")
    expect(rows(page, "Warnings")).to_contain_text([f"byte {text.index('ZZZ'):,}"])
    expect(page.get_by_text(f"100,000 + {len(HELD_BACK)} held back").first).to_be_visible()
    follow(page, f"transaction {LAST:,} ({LAST})")
    expect(page).to_have_title(f"Fragment 0 of 850 · {LAST} · bytesaw")
    expect(rows(page, "Warnings")).to_contain_text([f"transaction {LAST:,} ({LAST}), fragment 0, segment 4"])


def test_the_tree_takes_the_keyboard(page):
    follow(page, "Guides", "846-004010")
    page.get_by_label("Show segments").uncheck()
    tab_to(page, page.get_by_role("treeitem", name="heading"))
    for key in ("ArrowLeft", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Fragment on LIN")).to_be_visible()
    page.reload()
    expect(page.get_by_role("figure", name="Command")).to_contain_text("--loop LIN")


def test_no_page_or_table_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("large.edi", "850 · 0001", "850-004010", "Transactions", "Files"):
        follow(page, name)
        expect(page).to_have_title(re.compile(name.split("-")[0] + (" Pur" if "-" in name else "")))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator(".scroll").evaluate_all("all => all.every((each) => each.scrollWidth <= each.clientWidth)")


def test_an_empty_store_gives_a_command_that_fills_it(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "inventory.edi").write_text(interchange(inventory(1)))
    with serving(tmp_path / "out") as url:
        page.goto(url)
        expect(page.get_by_text("No files yet")).to_be_visible()
        command = page.locator("code.command").inner_text()
        follow(page, "Transactions")
        expect(page.get_by_text("No transactions yet")).to_be_visible()
        assert bytesaw(*shlex.split(command)[1:]).status == 0
        page.reload()
        expect(rows(page, "Transactions")).to_have_text([re.compile("846 · 0001.*inventory.edi")])


def test_a_failure_can_be_retried(page, url, errors):
    page.route("**/2023-08-01/**", lambda route: route.abort(), times=1)
    follow(page, "Transactions")
    expect(page.get_by_role("alert")).to_contain_text("The API did not answer")
    page.get_by_role("button", name="Try again").click()
    expect(rows(page, "Transactions")).to_have_count(25)
    page.goto(f"{url.partition('#')[0]}#/files/nothing")
    expect(page).to_have_title("Not found · bytesaw")
    errors[:] = [error for error in errors if "Failed to load resource" not in error]


def test_the_printed_address_opens_the_console_and_its_key_leaves_the_address_bar(page, url):
    base, key = url.split("#key=")
    assert page.url == f"{base}#/files"
    page.reload()
    expect(page.get_by_role("table", name="Files")).to_be_visible()
    page.evaluate("sessionStorage.clear()")
    page.goto(url)  # pasted into a tab that is open, which loads nothing anew
    expect(page).to_have_url(f"{base}#/files")
    follow(page, "stock.edi")
    expect(page).to_have_title("stock.edi · bytesaw")
    assert key not in page.content()


def test_the_key_is_asked_for_and_goes_only_to_the_api(page, url, errors):
    page.evaluate("sessionStorage.clear()")
    follow(page, "stock.edi")
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The API refused that key.")
    page.keyboard.type(url.partition("#key=")[2] + "\n")
    with page.expect_response(re.compile("output-url")) as answer:
        requests = []
        page.on("request", lambda request: requests.append(request))
        follow(page, "846 · 0001")
    expect(document(page, "Fragment 0")).to_contain_text('"A1"')
    [download] = [each for each in requests if each.url.endswith(answer.value.json()["documentDownloadUrl"])]
    assert "authorization" not in download.headers
    errors[:] = [error for error in errors if not re.search("40[13]", error)]


def test_a_duplicate_leads_to_its_original_and_its_acknowledgment_downloads(page):
    expect(rows(page, "Files").filter(has_text="again.edi")).to_contain_text("Duplicates not sent")
    follow(page, "again.edi")
    expect(page.get_by_text("0 + 110 duplicate").first).to_be_visible()
    with page.expect_download() as download:
        rows(page, "Acknowledgments").get_by_role("button", name="Download").click()
    assert b"ST*997*" in download.value.path().read_bytes()
    rows(page, "Duplicates").get_by_role("link").click()
    expect(page.get_by_role("heading", name="first.edi")).to_be_visible()


def test_json_lines_are_counted_listed_shown_and_downloaded(page, store):
    expect(rows(page, "Files").filter(has_text="rows.edi").get_by_role("cell").nth(5)).to_have_text("3")
    follow(page, "rows.edi")
    expect(page.locator("dt:text-is('Transactions') + dd")).to_have_text("3")
    items = rows(page, "Pieces").filter(has_text="items-000000.jsonl")
    expect(items.get_by_role("cell").nth(2)).to_have_text("6")
    items.get_by_role("link").click()
    expect(document(page, "Contents")).to_contain_text('"product_service_id_03": "A2"')
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert download.value.path().read_bytes() == next(store.glob("rows*/*/items-*")).read_bytes()
