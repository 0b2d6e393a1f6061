"""From a warning to its line, and what a file did not send, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.api.test_withheld import members, miscounted, sound
from tests.console.samples import MARKUP
from tests.console.test_console import document, follow, rows
from tests.support import interchange, inventory, run_job


@pytest.fixture(scope="module")
def store(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("withheld")

    def run(job, name, text, *options):
        (folder / name).write_text(text.replace("*T*", "*P*"))  # test data is never a duplicate
        run_job(job, folder / name, folder / "out", *options)

    odd = inventory(400, "0002")
    odd[odd.index("QTY*33*310")], odd[odd.index("QTY*33*390")] = "YYY*1", "ZZZ*1"
    for name in ("odd.edi", "again.edi"):
        run("fragment", name, interchange(inventory(1), odd), "--batch-size", 200, "--ack")
    run("fragment", "miscounted.edi", miscounted(120))
    run("fragment", "group.edi", sound(3).replace("GE*3", "GE*7"))
    run("fragment", "members.edi", members(30).replace("LOST29", "<img src=x>"))
    run("partition", "orders.csv", f"order,note\nA1,a\nA2,b\nA2,{MARKUP},c\n", "--by", "order", "--rejects", "bad.csv")
    many = "".join(f"K{n},sound\nK{n},one,too many\nS{n},sound\n" for n in range(60))
    run("partition", "many.csv", f"order,note\n{many}<b>x</b>,a,b\n", "--by", "order", "--rejects", "many-bad.csv")
    return folder / "out"


def marked(page, name):
    return document(page, name).locator("[aria-current]")


def search(page, text):
    page.get_by_role("textbox", name="Search").fill(text)
    page.keyboard.press("Enter")


def test_a_warning_leads_to_its_fragment_and_its_line(page):
    follow(page, "odd.edi")
    warning = rows(page, "Warnings").filter(has_text="ZZZ")
    warning.get_by_role("link", name="fragment 1").click()
    expect(marked(page, "Fragment 1")).to_contain_text('"position": 782')
    expect(marked(page, "Fragment 1")).to_be_in_viewport()
    expect(page.get_by_text("keeps what the guide has no place for")).to_be_visible()
    page.get_by_role("button", name="Next x-unmapped").click()
    expect(marked(page, "Fragment 1")).to_contain_text('"x-unmapped"')
    expect(page.get_by_text("1 of 2, on line")).to_be_visible()
    warning.get_by_role("link", name="segment 782").click()
    expect(marked(page, "The transaction as it was sent")).to_have_text("ZZZ*1~")
    page.go_back()
    page.go_back()
    expect(page).to_have_title("odd.edi · bytesaw")


def test_duplicates_are_listed_and_an_acknowledgment_is_read_in_the_page(page):
    follow(page, "again.edi", "Duplicate transactions")
    expect(rows(page, "Not sent")).to_contain_text(["846 · 0001", "846 · 0002"])
    page.get_by_role("link", name="the file that had it first").first.click()
    expect(page).to_have_title("odd.edi · bytesaw")
    rows(page, "Acknowledgments").get_by_role("link").click()
    expect(document(page, "Acknowledgment").locator("> div").filter(has_text="AK2")).to_have_text(
        ["AK2*846*0001~", "AK2*846*0002~"]
    )


def test_what_was_held_back_is_paged_and_searched(page):
    follow(page, "miscounted.edi", "Held back", "Next")
    expect(rows(page, "Not sent").first).to_contain_text("0025")
    search(page, "0119")
    expect(rows(page, "Not sent")).to_have_count(1)
    expect(rows(page, "Not sent")).to_contain_text(["transaction 0119: SE01 says 9"])
    expect(rows(page, "Not sent")).to_contain_text(["846 · 0119"])


def test_a_fault_of_the_group_is_the_reason_of_each_of_its_transactions(page):
    follow(page, "group.edi", "Held back")
    expect(rows(page, "Not sent")).to_contain_text(["GE01 says 7"] * 3)


def test_rejected_rows_are_paged_and_searched(page):
    follow(page, "many.csv", "Rejected rows", "Next")
    expect(rows(page, "Rejected rows").first).to_contain_text("line 39K12")
    search(page, "k59")
    expect(rows(page, "Rejected rows")).to_contain_text(["K59", "K59"])
    expect(rows(page, "Rejected rows")).to_contain_text(["another row of its key is bad", "3 field(s) where 2"])
    search(page, "line 182")
    expect(rows(page, "Rejected rows")).to_contain_text(["<b>x</b>"])


def test_rejected_items_and_rows_show_their_reasons_and_their_text(page):
    follow(page, "members.edi", "Rejected items", "Next")
    item = rows(page, "Rejected items").filter(has_text="<img src=x>")
    expect(item).to_contain_text("PARTY_AGAIN")
    item.get_by_text("Its X12").click()
    expect(item.locator("pre")).to_be_visible()
    item.get_by_role("link", name="segment").first.click()
    expect(marked(page, "The transaction as it was sent")).to_contain_text("<img src=x>")
    page.get_by_role("banner").get_by_role("link", name="Files").click()
    follow(page, "orders.csv", "Rejected rows")
    expect(rows(page, "Reasons").filter(has_text="A row was rejected")).to_have_count(1)
    expect(document(page, "bad.csv")).to_contain_text(f"A2,{MARKUP},c")
