"""What the stack spends on each webhook."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bytesaw import ids
from bytesaw.aws import bus, queues, webhooks
from bytesaw.aws.environment import environment, output_store
from bytesaw.events import Event
from bytesaw.servers import s3
from bytesaw.webhooks.message import Message
from scripts import seed
from tests.aws.cloud import sample_event
from tests.aws.test_overlap import Gate
from tests.stack.test_template import RESOURCES
from tests.webhooks.receivers import serving


class _KeepAlive(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, self.client_address))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver():
    webhooks.sender.cache_clear()
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), _KeepAlive)) as server:
        server.seen = []
        yield server
    webhooks.sender().runner.close()
    webhooks.sender.cache_clear()


def point_at(cloud, receiver, path):
    webhook = {"name": "erp", "url": f"http://127.0.0.1:{receiver.server_port}{path}"}
    cloud.configure("bytesaw.yaml", json.dumps({"webhooks": [webhook]}))


def send_from_lane(cloud, queued_at):
    batch = sample_event("webhooks")
    [record] = batch["Records"]
    event = {"detail-type": "file.processed.v2", "resources": [], "detail": {"idempotencyKey": "k", "artifacts": []}}
    record["eventSourceARN"] += ".fifo"
    record["attributes"] |= {"SentTimestamp": str(int(queued_at * 1000)), "MessageGroupId": "erp/0"}
    record["body"] = queues.pack(Message(destination="erp", event=event))
    assert cloud.invoke("webhooks", batch) == {"batchItemFailures": []}


def test_a_backlog_shares_one_connection_and_one_read_of_the_settings(cloud, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "_SETTINGS_SECONDS", 3600)
    point_at(cloud, receiver, "/hook")
    reads = Gate(monkeypatch, s3.client(), "get_object")
    for _ in range(10):
        send_from_lane(cloud, queued_at=0)
    assert (len(receiver.seen), len(set(receiver.seen)), len(reads.calls)) == (10, 1, 1)


@pytest.mark.parametrize(("kept_for", "is_newer"), [(3600, True), (0, False)])
def test_settings_that_are_old_or_older_than_the_event_are_read_again(cloud, receiver, monkeypatch, kept_for, is_newer):
    monkeypatch.setattr(webhooks, "_SETTINGS_SECONDS", kept_for)
    for path in ("/old", "/new"):
        point_at(cloud, receiver, path)
        send_from_lane(cloud, time.time() + 1 if is_newer else 0)
    assert [path for path, _ in receiver.seen] == ["/old", "/new"]


def test_an_event_that_invalid_settings_send_to_the_error_queue_is_marked_until_it_is_replayed(cloud, receiver):
    def receive(count, **fields):
        batch = sample_event("webhooks")
        detail = {"idempotencyKey": "k", "fileExecutionId": ids.execution_id("a" * 20)}
        event = {"detail-type": "file.processed.v2", "resources": [environment().state_machine_arn], "detail": detail}
        batch["Records"][0]["attributes"]["ApproximateReceiveCount"] = str(count)
        batch["Records"][0]["body"] = queues.pack(Message(event=event, **fields))
        return cloud.invoke("webhooks", batch)

    def marks():
        return len(list(output_store().keys(f".bytesaw/webhooks/queued/{'a' * 20}/")))

    last = RESOURCES["WebhookQueue"]["Properties"]["RedrivePolicy"]["maxReceiveCount"]
    cloud.configure("bytesaw.yaml", "webhooks: [")
    for count, marked in ((last - 1, 0), (last, 1)):
        with pytest.raises(Exception, match=r"bytesaw\.yaml"):
            receive(count)
        assert marks() == marked
    cloud.configure("bytesaw.yaml", "webhooks: []")
    assert (receive(1, replay="a replay"), marks()) == ({"batchItemFailures": []}, 0)


@pytest.mark.parametrize(
    ("settings", "batches"),
    [("routes: []", 0), ("webhooks: [{name: erp, url: 'http://127.0.0.1/hook'}]", 2), ("webhooks: [", 2)],
)
def test_events_are_queued_as_the_bus_has_them_unless_there_is_no_webhook(cloud, monkeypatch, settings, batches):
    url = queues.client().get_queue_url(QueueName=seed.VARIABLES["WEBHOOK_QUEUE"].rpartition("/")[2])["QueueUrl"]
    monkeypatch.setenv("WEBHOOK_QUEUE", url)
    monkeypatch.setattr(bus, "IN_FLIGHT", 1)
    cloud.configure("bytesaw.yaml", settings)
    reads, sends = (
        Gate(monkeypatch, s3.client(), "get_object"),
        Gate(monkeypatch, queues.client(), "send_message_batch"),
    )
    bus.send(Event("bytesaw", "test", {"number": number}) for number in range(12))
    assert (len(reads.calls), len(sends.calls)) == (1, batches)
    queued = [queues.unpack(entry["MessageBody"]).event for call in sends.calls for entry in call["Entries"]]
    carried = sorted(cloud.events(), key=lambda event: event["detail"]["number"])
    assert len(carried) == 12
    unseen = {"time": "", "account": "123456789012"}  # moto leaves the account out
    assert [event | {"time": ""} for event in queued] == [event | unseen for event in carried if batches]
