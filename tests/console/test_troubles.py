"""What went wrong, found in the large store, and mended by the commands that the console gives."""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import boto3
import pytest
from moto import mock_aws
from playwright.sync_api import expect

from bytesaw.aws import queues
from bytesaw.delivery import connections
from bytesaw.webhooks.message import Message
from tests.api import troubled
from tests.console.samples import HELD_BACK, LAST
from tests.console.test_console import document, follow, rows
from tests.delivery.servers import PASSWORD, serving
from tests.faults.conftest import make  # noqa: F401
from tests.faults.test_retry import invocable, succeeds  # noqa: F401
from tests.support import bytesaw
from tests.webhooks.receivers import receivers

DIES_AS_IT_READS = """
import os
from bytesaw.cli import cli
from bytesaw.pipeline.local import runner
runner.cut = lambda *arguments, **more: os._exit(9)
cli()
"""


def in_a_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
        return pool.submit(function, *arguments).result()


@pytest.fixture(scope="module")
def partners(store):
    """Adds three runs that need attention. The last test of this file mends them."""
    folder = store.parent
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        receiver = stack.enter_context(receivers())(lambda tries: 500)
        server = in_a_thread(stack.enter_context, serving(folder / "server"))
        (folder / ".ssh").mkdir()
        (folder / ".ssh" / "known_hosts").write_text(f"[127.0.0.1]:{server.port} {server.host_key}\n")
        patch.setenv("HOME", str(folder))
        patch.setenv("BYTESAW_SFTP_PASSWORD", "wrong")
        patch.delenv("SSH_AUTH_SOCK", raising=False)
        patch.setattr(connections, "PAUSES", (0, 0))
        (folder / "owed.txt").write_text("one\ntwo\n")
        killed = [sys.executable, "-c", DIES_AS_IT_READS, "fragment", troubled.x12(folder, "killed.edi", 3), store]
        assert subprocess.run(killed, check=False).returncode == 9
        in_a_thread(troubled.with_webhook, folder, "refused.edi", 2, receiver.url)
        in_a_thread(bytesaw, "split", folder / "owed.txt", 1, store, "--workers", 1, "--deliver", server.url())
        yield SimpleNamespace(receiver=receiver, server=server)


def open_file(page, name):
    page.get_by_label("Sections").get_by_text("Files").click()
    follow(page, name)
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    return page.get_by_role("main")


def search(page, text):
    page.get_by_role("textbox", name="Search").fill(text)
    page.keyboard.press("Enter")


def run_as_shown(page, start, **values):
    """Runs the command on the page, with the user's values in place of its capitals."""
    words = shlex.split(page.locator("code").filter(has_text=start).inner_text())
    ran = in_a_thread(bytesaw, *(values.get(word, word) for word in words[1:]))
    assert ran.status == 0, ran.err
    return ran


def test_a_warning_about_the_last_transaction_leads_to_its_fragment_and_its_line(page):
    follow(page, "large.edi")
    page.get_by_label("Control number").fill(str(LAST))
    page.get_by_role("button", name="Find").click()
    expect(rows(page, "Transactions")).to_have_text([re.compile(f"850 · {LAST}")])
    rows(page, "Warnings").get_by_role("link", name="segment 4").click()
    expect(document(page, "The transaction as it was sent").locator("[aria-current]")).to_have_text("ZZZ*1~")
    expect(page).to_have_title(f"850 · {LAST} · bytesaw")
    rows(page, "Warnings").get_by_role("link", name="fragment 0").click()
    expect(page.get_by_text("keeps what the guide has no place for")).to_be_visible()
    page.get_by_role("button", name="Next x-unmapped").click()
    expect(document(page, "Fragment 0").locator("[aria-current]")).to_contain_text('"x-unmapped"')


def test_what_was_not_sent_is_listed_and_found_past_the_first_hundred(page):
    follow(page, "large.edi", "Held back")
    expect(rows(page, "Not sent").first).to_contain_text(str(HELD_BACK[0]))
    search(page, str(HELD_BACK[-1]))
    expect(rows(page, "Not sent")).to_have_text([re.compile(f"{HELD_BACK[-1]}.*SE01 says 99")])
    open_file(page, "again.edi")
    expect(rows(page, "Duplicates")).to_contain_text(["first.edi"])
    follow(page, "Duplicate transactions")
    search(page, "D109")
    expect(rows(page, "Not sent")).to_have_text([re.compile("846 · D109.*Duplicate")])
    open_file(page, "members.edi")
    follow(page, "Rejected items")
    search(page, "KEPT109")
    expect(rows(page, "Rejected items")).to_have_text([re.compile("KEPT109.*PARTY_AGAIN", re.DOTALL)])
    open_file(page, "orders.csv")
    follow(page, "Rejected rows")
    expect(rows(page, "Reasons").filter(has_text="3 field(s) where 2")).to_have_count(1)
    expect(document(page, "bad.csv")).to_contain_text("A2,one,too many")


def test_an_acknowledgment_is_read_in_the_page_and_a_clash_is_no_delivery_failure(page):
    follow(page, "clash.csv")
    expect(rows(page, "Faults")).to_have_text([re.compile("NAME_CONFLICT.*PO1.json")])
    open_file(page, "first.edi")
    rows(page, "Acknowledgments").get_by_role("link").click()
    expect(document(page, "Acknowledgment")).to_contain_text("AK2*846*D109~")


def test_files_are_found_by_status_name_and_date(partners, page):
    def found():
        page.get_by_role("button", name="Filter").click()
        return rows(page, "Files").get_by_role("link")

    page.get_by_label("Status").select_option(label="Needs attention")
    expect(found()).to_have_text(["owed.txt", "refused.edi", "killed.edi", "members.edi", "clash.csv", "large.edi"])
    started = page.locator("time").last.get_attribute("datetime")
    day = page.evaluate("time => new Date(time).toLocaleDateString('sv')", started)
    for label, value in (("Name", "LARGE"), ("From", day), ("To", day)):
        page.get_by_label(label, exact=True).fill(value)
    expect(found()).to_have_text(["large.edi"])
    page.get_by_label("To", exact=True).fill("2020-01-01")
    expect(found()).to_have_count(0)


def test_a_stacks_commands_retry_a_run_and_list_and_replay_webhooks(partners, page, invocable, monkeypatch):  # noqa: F811
    """The API's answers are made those of a stack, for which the console has other commands."""
    world, execution = invocable

    def changed(**fields):
        return lambda route: route.fulfill(json=route.fetch().json() | fields)

    page.route(re.compile(r"/executions/[\w-]+$"), changed(startedBy="stack", executionId=execution))
    page.route(of_webhooks := re.compile(r"-01/webhooks$"), changed(canReplay=True, failedCount=1))
    follow(page, "owed.txt")
    expect(rows(page, "Deliveries")).to_be_visible()
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    with mock_aws():
        sqs = boto3.client("sqs")
        queue, waiting = (sqs.create_queue(QueueName=name)["QueueUrl"] for name in ("errors", "waiting"))
        refused = Message(destination="erp", event=world.outcome | {"time": "2026-01-15"}, reason="answered 500")
        sqs.send_message(QueueUrl=queue, MessageBody=queues.pack(refused))
        outputs = {"StartFunction": "start", "WebhookErrors": queue, "WebhookQueue": waiting}
        template = {"Resources": {}, "Outputs": {name: {"Value": value} for name, value in outputs.items()}}
        boto3.client("cloudformation").create_stack(StackName="mine", TemplateBody=json.dumps(template))
        run_as_shown(page, "bytesaw retry", NAME="mine")
        assert succeeds(world)
        monkeypatch.setattr(queues, "client", lambda: sqs)
        assert "answered 500" in run_as_shown(page, "bytesaw webhooks list", NAME="mine").out
        page.unroute(of_webhooks)  # as under `bytesaw serve`, which has no button to replay
        open_file(page, "refused.edi")
        run_as_shown(page, "bytesaw webhooks replay", NAME="mine")
        assert len(sqs.receive_message(QueueUrl=waiting)["Messages"]) == 1


def test_what_a_file_still_owes_is_sent_by_the_command_on_its_page(partners, page, store, monkeypatch):
    def is_completed():
        page.reload()
        expect(page.get_by_text("Completed", exact=True)).to_be_visible()

    expect(open_file(page, "refused.edi")).to_contain_text("Partly completed")
    expect(rows(page, "Failed webhooks")).to_contain_text(["500"] * 3)
    partners.receiver.answer = lambda tries: 200
    run_as_shown(page, "bytesaw webhooks replay", DEST=store, SETTINGS=store.with_name("bytesaw.yaml"))
    assert len(partners.receiver.accepted) == 3
    is_completed()

    open_file(page, "owed.txt")
    expect(rows(page, "Deliveries")).to_contain_text("Owed2 files: owed")
    monkeypatch.setenv("BYTESAW_SFTP_PASSWORD", PASSWORD)
    run_as_shown(page, "bytesaw deliver", DEST=store)
    assert list(partners.server.files().values()) == [b"one\n", b"two\n"]
    is_completed()

    expect(open_file(page, "killed.edi")).to_contain_text("Stopped before it endedRun the same command again")
    assert bytesaw("fragment", store.parent / "killed.edi", store).status == 0
    is_completed()
    expect(page.get_by_role("main")).to_contain_text("Envelope segments4")
    expect(page.get_by_text("Filtered")).to_have_count(0)
