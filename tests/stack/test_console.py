"""The deployed console in Chromium. A loopback server stands in for the function URL, and invokes the function."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from scripts.emulator import wait_for
from tests.api.support import event, running
from tests.aws.inventory import inventory
from tests.console.conftest import browser  # noqa: F401
from tests.stack.test_webhooks import drain, errors
from tests.webhooks.receivers import receivers, settings

pytestmark = pytest.mark.stack


def function_url(stack):
    functions, name = stack.client("lambda"), stack.resource("ApiFunction")
    one_at_a_time = threading.Lock()  # or the emulator starts a process for each of the console's files

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path, _, query = self.path.partition("?")
            headers = {key.lower(): value for key, value in self.headers.items()} | {"x-forwarded-proto": "http"}
            request = event(path, dict(parse_qsl(query)), headers, self.command)
            request["body"] = self.rfile.read(int(headers.get("content-length", 0))).decode()
            with one_at_a_time:
                answer = json.load(functions.invoke(FunctionName=name, Payload=json.dumps(request))["Payload"])
            self.send_response(answer["statusCode"])
            for header in answer["headers"].items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(base64.b64decode(answer["body"]) if answer["isBase64Encoded"] else answer["body"].encode())

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    return running(ThreadingHTTPServer(("127.0.0.1", 0), Handler))


def test_from_the_key_to_a_download_a_retry_and_a_replay(stack, browser):  # noqa: F811
    drain(stack)  # other tests' webhooks would be replayed too
    stack.sqs.purge_queue(QueueUrl=stack.outputs["WebhookErrors"])
    content = inventory(3).replace(b"WHSE", "ENTREPÔT".encode("latin-1"))
    stack.run("console.edi", content)
    key = stack.client("secretsmanager").get_secret_value(SecretId=stack.outputs["ApiKeySecret"])["SecretString"]
    with function_url(stack) as url, receivers() as start, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{url}/#/files?name=console.edi&status=FAILED")
        page.get_by_label("API key").fill(key)
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("link", name="console.edi").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download source").click()
        assert download.value.path().read_bytes() == content

        server, route = start(lambda tries: 500), {"match": "*", "job": "fragment", "encoding": "latin-1"}
        stack.configure({"bytesaw.yaml": settings({"name": "erp", "url": server.url, "retries": 0}, routes=[route])})
        since, failed = len(stack.receive()), page.url
        page.get_by_role("button", name="Retry with current settings").click()
        page.wait_for_url(lambda address: address != failed)
        outcome = stack.collect("console.edi", since, 60)[-1]
        assert outcome["detail-type"] == "file.processed.v2"
        assert page.url.endswith(outcome["detail"]["fileExecutionId"])
        wait_for(lambda: errors(stack) == 3, "the webhooks to fail", 60)
        page.reload()
        expect(page.get_by_text("Partly completed")).to_be_visible(timeout=30_000)
        expect(page.get_by_role("table", name="Failed webhooks").locator("tbody tr")).to_contain_text(["500"] * 3)
        expect(page.get_by_role("button", name="Retry")).to_have_count(0)
        server.answer = lambda tries: 200
        page.get_by_role("button", name="Replay all").click()
        expect(page.get_by_text("3 webhooks queued again")).to_be_visible(timeout=30_000)
        wait_for(lambda: len(server.accepted) == 3, "the replay", 60)
        drain(stack)
        page.reload()
        expect(page.get_by_text("Completed", exact=True)).to_be_visible(timeout=30_000)
        expect(page.get_by_text("Failed webhooks")).to_have_count(0)
