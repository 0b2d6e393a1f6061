"""`bytesaw serve` gives nothing of a store to a caller with neither the key nor a link."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest import mock

import pytest

from bytesaw.api import access
from bytesaw.api.endpoints import DOWNLOAD_ENDPOINTS, ENDPOINTS
from bytesaw.api.links import PREFIX
from tests.api.support import fetch
from tests.support import bytesaw, interchange, inventory

CONTENT = interchange(inventory(5))


@pytest.fixture
def ran(fragment):
    return fragment(CONTENT, "--batch-size", 2, "--ack")


@contextmanager
def command(dest, *options, key=""):
    """Gives the address that it prints."""
    words = [sys.executable, "-m", "bytesaw", "serve", dest, "--port", "0", *options]
    environment = os.environ | {"BYTESAW_API_KEY": key}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.kill()


def source_route(ran):
    return f"{PREFIX}/executions/{ran.outcome['detail']['fileExecutionId']}/input"


def test_every_route_needs_the_key_that_the_address_holds(ran):
    detail = ran.details("transaction")[0]
    values = {"execution_id": detail["fileExecutionId"], "transaction_id": detail["transactionId"]}
    values |= {"index": "0", "guide_id": "846-004010", "rejects_id": "0-0"}
    rules = [each.rule for each in (*ENDPOINTS, *DOWNLOAD_ENDPOINTS)]
    rules += [f"{each.rule}-url" for each in DOWNLOAD_ENDPOINTS]
    paths = [re.sub(r"<(\w+)>", lambda name: values[name[1]], rule) for rule in (*rules, "/openapi.json")]
    with command(ran.dest) as address, command(ran.dest) as another:
        base, _, key = address.partition("/#key=")
        for url in (base.rstrip("/") + prefix + path for prefix in (PREFIX, "/downloads") for path in paths):
            wrong = (None, "", "Key ", "é", key[:-1], another.partition("#key=")[2])
            assert [fetch(url, key=each).status for each in wrong] == [401, 401, 403, 403, 403, 403], url
            assert fetch(url, method="HEAD", key=None).status == 401
            # This run has nothing for the other routes, or they need a query.
            admitted = {400, 404, 200} if re.search("/rejects/|/records|/location|/polling/", url) else {200, 302}
            assert {fetch(url, key=each).status for each in (key, f"Key {key}")} <= admitted, url
        assert fetch(f"{base}/", key=None).status == 200


def test_a_key_from_the_environment_is_used_and_not_printed(ran):
    with command(ran.dest, key="my own key\n") as address:
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", address)
        url = address.rstrip("/") + source_route(ran)
        assert [fetch(url, key=key).status for key in (None, "other", "my own key")] == [401, 403, 302]


def test_on_request_there_is_no_key(ran):
    with command(ran.dest, "--no-key", key="unused") as address:
        link = fetch(address.rstrip("/") + source_route(ran), key=None).headers["Location"]
        assert fetch(link, key=None).body == CONTENT.encode()


def test_a_link_opens_one_document_on_one_server_for_an_hour(ran, serve):
    base, other = (serve(ran.dest).removesuffix(PREFIX) for _ in range(2))
    link = fetch(base + source_route(ran)).headers["Location"]
    assert fetch(link, key=None).body == CONTENT.encode()
    changed = [link.replace("/input?", f"/{rest}?") for rest in ("pieces/0/output", "input-url", "faults")]
    changed += [link.replace("expires=", "expires=9"), link.replace("expires=", "expires=x"), link[:-1]]
    assert {fetch(url, key=None).status for url in (*changed, link.replace(base, other))} == {403}
    assert fetch(link.replace("/downloads", PREFIX), key=None).status == 401
    for later, status in (3500, 200), (3601, 403):
        with mock.patch.object(access, "time", mock.Mock(time=mock.Mock(return_value=time.time() + later))):
            assert fetch(link, key=None).status == status


def test_usage_errors(ran, serve, tmp_path, monkeypatch):
    taken = bytesaw("serve", ran.dest, "--port", serve(ran.dest).removesuffix(PREFIX).rpartition(":")[2])
    assert (taken.status, "--port" in taken.err) == (2, True)
    assert bytesaw("serve", tmp_path / "typo").status == 2
    monkeypatch.setenv("BYTESAW_API_KEY", "clé")
    odd = bytesaw("serve", tmp_path / "typo")
    assert (odd.status, "ASCII" in odd.err, "clé" in odd.err) == (2, True, False)
