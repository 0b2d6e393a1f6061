"""From a partner's server to a receiver's, with nothing done by hand once the settings are uploaded."""

import json
import time

import pytest

from scripts.emulator import wait_for
from tests.delivery.servers import PASSWORD, serving
from tests.sources.partners import partner_server

pytestmark = pytest.mark.stack

SETTINGS = """
collect:
  - {{url: '{outbox.url}', pattern: '*.csv', every: 1s, quiet: 3s, after: {after}, {login}}}
routes:
  - match: out/*.csv
    job: partition
    by: Order_ID
    name: '{{run}}-{{key}}.json'
    deliver: {{url: '{url}', host_key: {receiver.host_key}, password: 'secretsmanager:bytesaw/sftp/collecting'}}
"""


@pytest.fixture(scope="module")
def secret(deployment):
    deployment.client("secretsmanager").create_secret(Name="bytesaw/sftp/collecting", SecretString=PASSWORD)
    return "password: 'secretsmanager:bytesaw/sftp/collecting'"


def configure(stack, outbox, receiver, login, after):
    login += f", host_key: {outbox.host_key}" if outbox.host_key else ""
    text = SETTINGS.format(outbox=outbox, receiver=receiver, url=receiver.url(), login=login, after=after)
    stack.configure({"bytesaw.yaml": text.encode()})


def rows(*orders):
    return "".join(f"{order},{sku}\n" for sku in ("007", "031") for order in orders).encode()


def arrived(receiver):
    return sorted((json.loads(data)[0]["Order_ID"], len(json.loads(data))) for _, data in receiver.arrivals)


def test_three_days_files_of_one_name_give_each_order_once(stack, secret, tmp_path, monkeypatch):
    header, since = b"Order_ID,SKU\n", len(stack.receive())
    with partner_server("sftp", tmp_path, monkeypatch) as outbox, serving(tmp_path / "receiver") as receiver:

        def visits(count):
            wanted = outbox.logins() + count
            return lambda: outbox.logins() >= wanted

        def day_ends():
            nonlocal since
            assert stack.collect("orders.csv", since, 60)[-1]["detail-type"] == "file.processed.v2"
            since = len(stack.receive())

        configure(stack, outbox, receiver, secret, "leave")
        with stack.faster_schedule(0.5):
            outbox.put("orders.csv", header + rows("A1", "A2"))
            day_ends()

            with (outbox.folder / "orders.csv").open("wb", buffering=0) as file:
                file.write(header + b"B1,007\n")
                seen_twice, more = visits(3), 0
                while not seen_twice():
                    more += 1
                    assert more < 600, "The folder was not visited."
                    file.write(b"B2,007\n")
                    time.sleep(0.1)
                file.write(b"B1,031\n")
            day_ends()

            outbox.put("orders.csv", header + rows("C1", "C2"))
            day_ends()
            wait_for(visits(3), "more visits")
        stack.configure({})

    assert arrived(receiver) == [("A1", 2), ("A2", 2), ("B1", 2), ("B2", more), ("C1", 2), ("C2", 2)]
    assert len(stack.s3.list_objects_v2(Bucket=stack.outputs["InputBucket"], Prefix="collected/")["Contents"]) == 3
    assert (outbox.folder / "orders.csv").exists()


def test_the_emulators_own_schedule_starts_a_large_files_journey(stack, secret, tmp_path, monkeypatch):
    with partner_server("ftp", tmp_path, monkeypatch) as outbox, serving(tmp_path / "receiver") as receiver:
        outbox.put("large.csv", b"Order_ID,SKU\n" + (b"D1," + b"7" * 9000 + b"\n") * 1000)
        configure(stack, outbox, receiver, secret, "delete")
        wait_for(outbox.logins, "the schedule to fire", 120)
        with stack.faster_schedule(0.5):
            wait_for(lambda: not (outbox.folder / "large.csv").exists(), "the file to be run and deleted", 60)
        stack.configure({})
    assert arrived(receiver) == [("D1", 1000)]
