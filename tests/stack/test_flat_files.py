"""Flat files dropped in the deployed stack, and delivered to an SFTP server on loopback."""

import json
import re

import pytest
import yaml

from scripts import emulator
from tests.aws.inventory import kinds
from tests.delivery.servers import PASSWORD, serving
from tests.support import CASES, run_job

pytestmark = pytest.mark.stack


@pytest.fixture(scope="module")
def secrets(deployment):
    for name in ("bytesaw/sftp/warehouse", "payroll"):
        deployment.client("secretsmanager").create_secret(Name=name, SecretString=PASSWORD)


@pytest.fixture
def partner(tmp_path, secrets):
    with serving(tmp_path / "server") as partner:
        yield partner


def example(partner):
    text = (emulator.ROOT / "examples" / "bytesaw.yaml").read_text()
    text = re.sub("host_key: .*", f"host_key: {partner.host_key}", text)
    return text.replace("sftp.example.com", f"127.0.0.1:{partner.port}").encode()


def pieces(stack, events):
    urls = [event["detail"]["artifacts"][0]["url"] for event in events if event["detail-type"] == "piece.processed.v1"]
    return {url.rpartition("/")[2]: stack.read(url) for url in urls}


def delivered(partner, events):
    """All that is in the one folder that a run delivered to."""
    urls = [event["detail"]["delivery"]["url"] for event in events if event["detail-type"] == "file.delivered.v2"]
    [folder] = {url.removeprefix(partner.url("/")).rpartition("/")[0] for url in urls}
    return partner.files(folder)


def test_two_days_of_orders_arrive_as_one_file_per_order(stack, partner):
    stack.configure({"bytesaw.yaml": example(partner)})
    monday = stack.run("orders.csv", b"Order_ID,sku\nA,1\nB,2\nA,3\n")
    tuesday = stack.run("orders.csv", b"Order_ID,sku\nA,4\n")
    assert kinds(monday) == {"file.delivered": 2, "piece.processed": 2, "file.processed": 1}
    for events, orders in ((monday, {"A.json": ["1", "3"], "B.json": ["2"]}), (tuesday, {"A.json": ["4"]})):
        stored = pieces(stack, events)
        assert {name: [row["sku"] for row in json.loads(body)] for name, body in stored.items()} == orders
        assert delivered(partner, events) == stored | {"done": b""}
    assert partner.peak <= 2
    manifest = stack.read(monday[-1]["detail"]["manifestUrl"]).decode()
    assert PASSWORD not in json.dumps(monday) + manifest + stack.logs()


def test_two_days_of_a_flat_file_give_the_clis_pieces(stack, partner, tmp_path):
    stack.configure({"bytesaw.yaml": example(partner)})
    days = [b"".join(b"HDR\r\nDTL%d\r\n" % number for number in range(count)) for count in (16_001, 5)]
    runs = [stack.run("in.txt", body) for body in days]
    for number, (body, events, count) in enumerate(zip(days, runs, (3, 1), strict=True)):
        (tmp_path / "in.txt").write_bytes(body)
        local = run_job("split", tmp_path / "in.txt", tmp_path / f"out{number}", "-pDTL", records=8000).files
        assert len(local) == count
        assert pieces(stack, events) == local
        assert delivered(partner, events) == local | {"done": b""}


def test_a_secret_that_is_not_the_stacks_cannot_be_read(stack, partner):
    stack.configure({"bytesaw.yaml": example(partner).replace(b"bytesaw/sftp/warehouse", b"payroll")})
    events = stack.run("in.txt", b"DTL\n")
    assert kinds(events) == {"piece.processed": 1, "file.failed": 1}
    [error] = events[-1]["detail"]["errors"]
    assert error["faultCode"] == "DELIVERY_FAILURE" and "AccessDenied" in error["message"]
    assert partner.logins == 0


def test_x12_pieces_are_delivered_alone_and_numbered_on_from_drop_to_drop(stack, partner):
    settings = example(partner)
    deliver = yaml.safe_load(settings)["routes"][0]["deliver"]
    del deliver["done_file"]
    route = {"match": "*", "job": "fragment", "to": "x12", "batch_size": 2, "first_control_number": 500}
    stack.configure(
        {
            "bytesaw.yaml": yaml.safe_dump(
                {"routes": [route | {"deliver": deliver, "name": "{run}/{transaction}"}]}
            ).encode()
        }
    )
    for numbers in ([500, 501], [502, 503]):
        events = stack.run("in.edi", (CASES / "01.edi").read_bytes())
        assert kinds(events)["file.delivered"] == 2
        assert [int(body.split(b"*")[13]) for _, body in sorted(delivered(partner, events).items())] == numbers
