import json

import pytest

from bytesaw.delivery import ledger
from tests.aws.inventory import inventory
from tests.delivery.servers import PASSWORD, serving
from tests.faults.inputs import CSV, route
from tests.faults.world import Killed


@pytest.fixture
def partner(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LOGIN", PASSWORD)
    monkeypatch.setenv("WRONG", "wrong")
    monkeypatch.setattr(ledger, "_PAGE_FILES", 2)
    with serving(tmp_path / "server") as partner:
        yield partner


def settings(partner, variable="LOGIN"):
    deliver = f"{{url: '{partner.url()}', host_key: {partner.host_key}, password: 'env:{variable}'}}"
    return route("partition", f"deliver: {deliver}")


def check(world, partner):
    assert world.outcome["detail-type"] == "file.processed.v2" and not world.violations
    assert sorted(partner.names) == [f"{key}.json" for key in range(5)]
    assert len({e["detail"]["idempotencyKey"] for e in world.events if e["detail-type"] == "file.delivered.v2"}) == 5


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("word", ["ledgers/", "deliveries/", "delivery-", "events"])
def test_a_delivery_survives_a_crash_at_each_kind_of_write(make, partner, when, word):
    world = make(settings(partner))
    world.milliseconds = 1000

    def crash(moment, key):
        if moment == when and word in key:
            del world.trouble
            raise Killed

    world.trouble = crash
    world.drop("in", CSV)
    assert len(world.raised) == 1
    check(world, partner)


def test_a_failed_delivery_succeeds_with_corrected_settings(make, partner):
    world = make(settings(partner, "WRONG"))
    world.drop("in", CSV)
    assert world.outcome["detail"]["errors"][0]["faultCode"] == "DELIVERY_FAILURE"
    world.configure(settings(partner))
    assert world.retry(currentSettings=True)["attempt"] == 2
    world.settle()
    check(world, partner)


def test_amended_json_lines_are_delivered_without_the_held_back_transaction(make, partner, tmp_path):
    deliver = f"{{url: '{partner.url()}', host_key: {partner.host_key}, password: 'env:LOGIN'}}"
    world = make(route("fragment", f"to: jsonl, ack: true, deliver: {deliver}"))
    world.drop("in", inventory(3, 9, 4, miscount=1))
    assert world.outcome["detail"]["totals"]["transactions"] == {"announced": 0, "heldBack": 1, "inLines": 2}
    sent = [path.read_bytes() for path in (tmp_path / "server").rglob("*.jsonl")]
    assert all(sent) and not world.violations
    controls = sorted(json.loads(line)["transaction"]["controlNumber"] for data in sent for line in data.splitlines())
    assert controls == ["0001"] * 4 + ["0003"] * 5
