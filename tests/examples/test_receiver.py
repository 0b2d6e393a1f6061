import sqlite3
from contextlib import closing

import pytest

from examples.receiver.receiver import Receiver
from tests.support import bytesaw, interchange, inventory
from tests.webhooks.receivers import SECRET, serving, settings


@pytest.fixture
def push(tmp_path, monkeypatch):
    """Runs an 846 against the example, and gives the result and the products in its database."""
    monkeypatch.chdir(tmp_path)
    with serving(Receiver(str(tmp_path / "stock.db"), SECRET)) as server:

        def push(dest, items=25, secret=SECRET, **route):
            monkeypatch.setenv("SIGNING", secret)
            url = f"http://127.0.0.1:{server.server_port}/"
            webhooks = [{"name": name, "url": url, "signing_secret": "env:SIGNING", "retries": 0} for name in "ab"]
            routes = [{"match": "*", "job": "fragment", "batch_size": 10} | route]
            (tmp_path / "bytesaw.yaml").write_bytes(settings(*webhooks, routes=routes))
            (tmp_path / "in.edi").write_text(interchange(inventory(items)))
            ran = bytesaw("run", "in.edi", dest, "--workers", 1)
            with closing(sqlite3.connect("stock.db")) as db:
                return ran, sorted(product for (product,) in db.execute("SELECT product_id FROM items"))

        yield push


@pytest.mark.parametrize("fragments", [True, False])
def test_items_that_come_twice_at_once_and_again_later_are_loaded_once(push, fragments):
    for dest in ("first", "second"):
        ran, products = push(dest, fragments=fragments)
        assert (ran.status, products) == (0, sorted(f"A{n}" for n in range(1, 26)))


def test_a_wrong_signature_loads_nothing(push):
    ran, products = push("out", secret="whsec_" + "A" * 32)
    assert "answered 401" in ran.err
    assert products == []


def test_an_artifact_that_it_cannot_fetch_is_not_accepted(push):
    ran, products = push("out", items=9000, batch_size=9000)
    assert "1 event(s) failed: the receiver answered 503" in ran.err
    assert products == []
