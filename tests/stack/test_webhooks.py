"""Webhooks and the API in the deployed stack, with the functions' roles enforced."""

import json
from collections import Counter
from urllib.request import urlopen

import pytest
from standardwebhooks import Webhook

from bytesaw.aws import queues
from scripts.emulator import wait_for
from tests.aws.cloud import sample_event
from tests.aws.inventory import inventory
from tests.support import bytesaw
from tests.webhooks.receivers import SECRET, assert_golden, receivers, settings, unwell

pytestmark = pytest.mark.stack


def counts(stack, url):
    names = [f"ApproximateNumberOfMessages{kind}" for kind in ("", "NotVisible", "Delayed")]
    found = stack.sqs.get_queue_attributes(QueueUrl=url, AttributeNames=names)["Attributes"]
    return sum(int(found[name]) for name in names)


def drain(stack):
    urls = [stack.resource("WebhookQueue"), stack.resource("WebhookLanes")]
    wait_for(lambda: not any(counts(stack, url) for url in urls * 2), "the webhook queues to empty", 60)


@pytest.fixture
def receiver(stack, monkeypatch):
    """Earlier tests' events are out of the way first, and the command line talks to the emulator."""
    drain(stack)
    if errors(stack):
        stack.sqs.purge_queue(QueueUrl=stack.outputs["WebhookErrors"])
    monkeypatch.setenv("AWS_ENDPOINT_URL", stack.endpoint)
    queues.client.cache_clear()
    with receivers() as start:
        yield start
    queues.client.cache_clear()


def errors(stack):
    return counts(stack, stack.outputs["WebhookErrors"])


def call_api(stack, path, key):
    functions, name = stack.client("lambda"), stack.resource("ApiFunction")
    event = sample_event("api")
    event["rawPath"] = event["requestContext"]["http"]["path"] = path
    del event["headers"]["authorization"]
    event["headers"] |= {"authorization": key} if key else {}
    return json.load(functions.invoke(FunctionName=name, Payload=json.dumps(event))["Payload"])


def ask(stack, path):
    key = stack.client("secretsmanager").get_secret_value(SecretId=stack.outputs["ApiKeySecret"])["SecretString"]
    return json.loads(call_api(stack, "/2023-08-01" + path, key)["body"])


def test_a_drop_gives_stedis_bodies_whose_urls_the_api_serves_only_with_its_key(stack, receiver, shared):
    secrets, server = stack.client("secretsmanager"), receiver()
    secrets.create_secret(Name="bytesaw/webhooks/erp", SecretString=SECRET)
    webhook = {"name": "erp", "url": server.url, "signing_secret": "secretsmanager:bytesaw/webhooks/erp"}
    stack.configure({"bytesaw.yaml": settings(webhook)})
    events = stack.run("input.edi", (shared / "golden/846/input.edi").read_bytes())
    wait_for(lambda: len(server.accepted) >= len(events), "the run's webhooks", 60)
    assert server.keys() == {event["detail"]["idempotencyKey"] for event in events}
    assert_golden(server, shared)
    assert all(Webhook(SECRET).verify(seen.content, seen.headers) for seen in server.seen)

    [body] = server.bodies("fragment")
    base, url = stack.outputs["ApiUrl"].rstrip("/"), body["event"]["detail"]["artifacts"][0]["url"]
    assert url.startswith(base + "/2023-08-01/transactions/")
    key = secrets.get_secret_value(SecretId=stack.outputs["ApiKeySecret"])["SecretString"]
    for wrong in (None, "wrong", key[:-1]):
        assert call_api(stack, url.removeprefix(base), wrong)["statusCode"] in (401, 403)
    answer = call_api(stack, url.removeprefix(base), key)
    assert answer["statusCode"] == 302
    download = json.loads(answer["body"])["documentDownloadUrl"]
    assert download.startswith((stack.endpoint, stack.endpoint.replace("127.0.0.1", "localhost")))
    with urlopen(download) as document:
        assert json.load(document) == body["artifact"]["detail"]


def test_an_unwell_receiver_gets_everything_and_a_dead_one_does_after_a_replay(stack, receiver):
    flaky, down = receiver(unwell), receiver(lambda tries: 503)
    webhooks = [
        {"name": "flaky", "url": flaky.url, "timeout": 1, "retry_delay": 0},
        {"name": "down", "url": down.url, "retries": 1, "retry_delay": 1},
    ]
    stack.configure({"bytesaw.yaml": settings(*webhooks)})
    events = stack.run("stock.edi", inventory(2))
    keys = {event["detail"]["idempotencyKey"] for event in events}
    wait_for(lambda: flaky.keys() == keys and errors(stack) == 3, "the retries to end", 90)
    listing = bytesaw("webhooks", "list", "--stack", "bytesaw").out
    assert listing.count("2 attempt(s)  the receiver answered 503") == 3
    assert "PRIVATE" not in listing
    run = f"/executions/{events[-1]['detail']['fileExecutionId']}"
    assert (ask(stack, run)["status"], ask(stack, run)["failedWebhookCount"]) == ("PARTIALLY_COMPLETED", 3)
    owed = ask(stack, f"{run}/webhooks")["items"]
    assert {(each["webhook"], each["idempotencyKey"], each["reason"]) for each in owed} == {
        ("down", key, "the receiver answered 503") for key in keys
    }

    down.answer = lambda tries: 200
    assert bytesaw("webhooks", "replay", "--stack", "bytesaw", "--name", "flaky").out.startswith("0 event(s)")
    assert bytesaw("webhooks", "replay", "--stack", "bytesaw").out.startswith("3 event(s)")
    wait_for(lambda: down.keys() == keys, "the replay", 60)
    assert errors(stack) == 0
    wait_for(lambda: ask(stack, run)["status"] == "COMPLETED", "the run's marks to be cleared", 60)
    assert ask(stack, f"{run}/webhooks") == {"items": []}


def test_a_hanging_destination_keeps_to_its_cap_and_holds_up_no_other(stack, receiver):
    """The emulator gives a FIFO queue one invocation at a time, so this takes messages as Lambda would."""
    functions, server = stack.client("lambda"), receiver()
    lanes = {"QueueUrl": stack.resource("WebhookLanes")}
    mappings = functions.list_event_source_mappings()["EventSourceMappings"]
    [mapping] = [each for each in mappings if each["EventSourceArn"].endswith(lanes["QueueUrl"].rpartition("/")[2])]
    assert mapping["BatchSize"] == 1
    webhooks = {"name": "stuck", "url": server.url, "concurrency": 2}, {"name": "ok", "url": server.url}
    stack.configure({"bytesaw.yaml": settings(*webhooks, routes=[{"match": "*", "job": "fragment", "batch_size": 1}])})
    taken = Counter()
    functions.update_event_source_mapping(UUID=mapping["UUID"], Enabled=False)
    try:
        stack.run("stock.edi", inventory(12))
        wait_for(lambda: counts(stack, lanes["QueueUrl"]) == 28, "both destinations' events", 60)
        while messages := stack.sqs.receive_message(**lanes).get("Messages"):
            destination = queues.unpack(messages[0]["Body"]).destination
            taken[destination] += 1
            if destination == "ok":
                stack.sqs.delete_message(**lanes, ReceiptHandle=messages[0]["ReceiptHandle"])
    finally:
        stack.sqs.purge_queue(**lanes)
        functions.update_event_source_mapping(UUID=mapping["UUID"], Enabled=True)
    assert taken["ok"] == 14
    assert taken["stuck"] in (1, 2)  # the run's id decides whether both lanes are used


def test_a_mistake_in_a_route_still_reaches_the_webhook(stack, receiver):
    server = receiver()
    stack.configure({"bytesaw.yaml": settings({"name": "ops", "url": server.url}, routes=[{"match": "*", "job": "x"}])})
    stack.run("stock.edi", inventory(2))
    [body] = wait_for(lambda: server.bodies("file"), "the failure", 60)
    assert "no job `x`" in body["event"]["detail"]["errors"][0]["message"]


def test_neither_another_stacks_events_nor_another_buckets_objects_are_sent(stack, receiver):
    server, machine = receiver(), stack.outputs["StateMachine"]
    stack.configure({"bytesaw.yaml": settings({"name": "erp", "url": server.url})})
    url = f"s3://{stack.outputs['SettingsBucket']}/bytesaw.yaml"
    foreign = {"usage": "output", "model": "piece", "artifactType": "text/plain", "url": url, "sizeBytes": 1}
    for resource, artifacts in ((machine + "-other", []), (machine, [foreign])):
        detail = {"idempotencyKey": "k", "fileExecutionId": "f", "artifacts": artifacts}
        event = {"source": "bytesaw", "detail-type": "piece.processed.v1", "detail": detail, "resources": [resource]}
        stack.sqs.send_message(QueueUrl=stack.outputs["WebhookQueue"], MessageBody=json.dumps(event))
    wait_for(lambda: errors(stack), "the refusal", 60)
    drain(stack)
    assert server.seen == []
    assert "not in this store\n1 failed" in bytesaw("webhooks", "list", "--stack", "bytesaw").out
