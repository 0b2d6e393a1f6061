"""The console once something has gone wrong."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from bytesaw.delivery import connections
from tests.api import troubled
from tests.delivery.servers import PASSWORD, serving
from tests.support import bytesaw
from tests.webhooks.receivers import receivers


@pytest.fixture(scope="module")
def store(browser, tmp_path_factory):
    with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
        return pool.submit(fill_store, tmp_path_factory.mktemp("troubled")).result()


def fill_store(folder):
    troubled.clean(folder, "clean.edi", 1)
    with receivers() as start:
        troubled.with_webhook(folder, "refused.edi", 2, start(lambda tries: 500).url)
    with pytest.MonkeyPatch.context() as patch, serving(folder / "server") as partner:
        (folder / ".ssh").mkdir()
        (folder / ".ssh" / "known_hosts").write_text(f"[127.0.0.1]:{partner.port} {partner.host_key}\n")
        patch.setenv("HOME", str(folder))
        patch.delenv("SSH_AUTH_SOCK", raising=False)
        patch.setattr(connections, "PAUSES", (0, 0))
        for name, password in (("sent.txt", PASSWORD), ("owed.txt", "wrong")):
            patch.setenv("BYTESAW_SFTP_PASSWORD", password)
            (folder / name).write_text(f"{name}\n" * 2)
            bytesaw("split", folder / name, 1, folder / "out", "--workers", 1, "--deliver", partner.url())
    troubled.killed(folder, "killed.edi", 3)
    return folder / "out"


def rows(page, name):
    return page.get_by_role("table", name=name).locator("tbody tr")


def open_file(page, name):
    page.get_by_role("link", name="Files", exact=True).first.click()
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    return page.get_by_role("main")


def test_a_file_says_what_it_still_owes(page):
    expect(rows(page, "Files").filter(has_text="refused.edi")).to_contain_text("3 failed webhooks")
    expect(open_file(page, "refused.edi")).to_contain_text("Partly completed")
    expect(rows(page, "Failed webhooks")).to_contain_text(["500"] * 3)
    expect(open_file(page, "owed.txt")).to_contain_text("bytesaw deliver DEST")
    expect(rows(page, "Deliveries")).to_contain_text("Owed2 files: owed")
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    open_file(page, "sent.txt")
    expect(rows(page, "Deliveries")).to_contain_text("Delivered")


def test_a_killed_run_is_stopped_and_a_clean_one_filtered_nothing(page):
    expect(open_file(page, "killed.edi")).to_contain_text("Stopped before it ended")
    expect(page.get_by_text("Still running")).to_have_count(0)
    expect(open_file(page, "clean.edi")).to_contain_text("Envelope segments4")
    expect(page.get_by_text("Filtered")).to_have_count(0)


def test_a_count_that_is_only_a_bound_says_so(page):
    def changed(change):
        return lambda route: route.fulfill(json=change(route.fetch().json()))

    nameless = changed(lambda body: {"items": [each | {"owedNames": []} for each in body["items"]]})
    page.route(re.compile(r"/deliveries\b"), nameless)
    page.route(re.compile(r"/executions/[0-9a-f-]+\??$"), changed(lambda body: body | {"failedWebhookCount": 1000}))
    expect(open_file(page, "owed.txt")).to_contain_text("Up to 2 files")
    expect(open_file(page, "refused.edi")).to_contain_text("1,000 or more still owed")
