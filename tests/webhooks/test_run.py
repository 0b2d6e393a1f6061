"""`bytesaw run` and `bytesaw webhooks`, against loopback receivers."""

import base64
import json
import ssl
import threading
import time

import pytest
import trustme
from standardwebhooks import Webhook

from bytesaw import limits
from bytesaw.stores.folder import FolderStore
from bytesaw.webhooks import body, local, request
from bytesaw.webhooks.message import Undeliverable
from tests.support import bytesaw, interchange, inventory, path_of, run_job, transaction
from tests.webhooks.receivers import HANG, SECRET, Receiver, assert_golden, serving, settings, unwell

ONE_EACH = [{"match": "*", "job": "fragment", "batch_size": 1}]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGNING", SECRET)
    monkeypatch.setenv("KEY", "hunter2")

    def run(*webhooks, content=None, options=(), **more):
        source = tmp_path / "in put é.edi"
        if not source.exists():
            source.write_bytes(content or interchange(inventory(2)).encode())
        (tmp_path / "bytesaw.yaml").write_bytes(settings(*webhooks, **more))
        return run_job("run", source, tmp_path / "out", *options)

    return run


def hook(server, **more):
    return {"name": "erp", "url": server.url, "retry_delay": 0} | more


def failed(*options):
    return [json.loads(line) for line in bytesaw("webhooks", "list", "out", "--json", *options).out.splitlines()]


def test_an_acknowledgment_arrives_as_text(run, receiver):
    server = receiver()
    ran = run(hook(server), routes=[{"match": "*", "job": "fragment", "ack": True}])
    [sent], [detail] = server.bodies("acknowledgment"), ran.details("acknowledgment")
    assert sent["artifact"]["detail"].encode() == path_of(detail["artifacts"][0]["url"]).read_bytes()


def test_the_846_arrives_in_stedis_bodies_signed_and_with_its_key(run, receiver, shared):
    server = receiver()
    webhook = hook(server, signing_secret="env:SIGNING", auth={"header": "X-API-Key", "secret": "env:KEY"})
    ran = run(webhook, content=(shared / "golden/846/input.edi").read_bytes())
    assert (ran.status, ran.err) == (0, "")
    assert_golden(server, shared)
    assert server.bodies("file") == [{"event": ran.outcome}]
    for seen in server.seen:
        verified = Webhook(SECRET).verify(seen.content, seen.headers)
        assert seen.headers["webhook-id"] == verified["event"]["detail"]["idempotencyKey"]
        assert seen.headers["X-API-Key"] == "hunter2"


def test_a_destination_gets_only_its_events_and_its_own_credentials(run, receiver):
    one, other = receiver(), receiver()
    basic = {"username": "edi", "secret": "env:KEY"}
    run(hook(one, events=["file.processed.v2"], auth=basic), hook(other, name="other"))
    assert [seen.headers["Authorization"] for seen in one.seen] == [
        "Basic " + base64.b64encode(b"edi:hunter2").decode()
    ]
    assert ["Authorization" in seen.headers for seen in other.seen] == [False] * 3


def test_numbers_keep_their_digits(run, receiver):
    server = receiver()
    content = interchange(transaction("846", "BIA*00*SI*R*20240101~LIN*1*SK*A~QTY*33*1234567890.123456789010"))
    ran = run(hook(server, events=["fragment.processed.v2"]), content=content.encode())
    assert b"1234567890.12345678901" in server.seen[0].content
    assert path_of(ran.details("fragment")[0]["artifacts"][0]["url"]).read_bytes().strip() in server.seen[0].content


def test_a_receiver_that_fails_hangs_and_throttles_still_gets_everything(run, receiver):
    server = receiver(unwell)
    ran = run(hook(server, timeout=0.5))
    assert ran.status == 0
    assert server.keys() == {event["detail"]["idempotencyKey"] for event in ran.events}


def test_the_delay_doubles_and_is_no_less_than_the_receiver_asks(run, receiver, monkeypatch):
    delays, back_off = [], local.back_off
    monkeypatch.setattr(local, "back_off", lambda *given: delays.append(back_off(*given)) or 0)
    server = receiver(lambda tries: 429)
    server.retry_after = "30"
    run(hook(server, events=["file.processed.v2"], retry_delay=10))
    assert [least <= delay <= least * 1.25 for least, delay in zip([30, 30, 40, 80], delays, strict=True)] == [True] * 4


def test_what_fails_is_kept_and_a_replay_sends_it_though_the_pieces_are_gone(run, receiver, tmp_path):
    server = receiver(lambda tries: 503)
    ran = run(hook(server, auth={"secret": "env:KEY"}))
    assert (ran.status, ran.err) == (1, "webhook erp: 3 event(s) failed: the receiver answered 503.\n")
    assert [(each["destination"], each["attempts"]) for each in failed()] == [("erp", 5)] * 3
    assert failed("--name", "other") == []
    kept = b"".join(path.read_bytes() for path in ran.dest.rglob("*") if path.is_file())
    assert b"hunter2" not in kept
    assert b"PRIVATE" not in kept
    assert bytesaw("webhooks", "replay", "out").status == 1
    assert "10 attempt(s)  the receiver answered 503" in bytesaw("webhooks", "list", "out").out

    for name in ran.files:
        (ran.dest / name).unlink()
    server.answer = lambda tries: 200
    assert bytesaw("webhooks", "replay", "out").status == 0
    assert {seen.content for seen in server.accepted} == {seen.content for seen in server.seen}
    assert failed() == []
    assert "3 of them earlier" in run(hook(server)).out
    assert len(server.accepted) == 3


def test_a_repeated_run_sends_only_what_is_missing_until_overwrite(run, receiver):
    up, down = receiver(), receiver(lambda tries: 500)
    first = run(hook(up))
    second = run(hook(up), hook(down, name="late"))
    assert (second.status, second.outcome) == (1, first.outcome)  # the same run and attempt
    down.answer = lambda tries: 200
    assert run(hook(up), hook(down, name="late")).status == 0
    assert (len(up.seen), len(down.accepted), failed()) == (3, 3, [])
    run(hook(up), options=["--overwrite"])
    assert len(up.seen) == 6


def test_a_hanging_destination_does_not_hold_up_another_and_the_cap_holds(run, receiver):
    done = threading.Event()

    def answer(tries):
        time.sleep(0.02)
        if len(quick.seen) == 22:
            done.set()
        return 200

    stuck, quick = receiver(lambda tries: 200 if done.wait(10) else 500), receiver(answer)
    webhooks = hook(stuck, name="stuck", timeout=20, retries=0, concurrency=2), hook(quick, concurrency=3)
    assert run(*webhooks, content=interchange(inventory(20)).encode(), routes=ONE_EACH).status == 0
    assert stuck.peak == 2
    assert quick.peak <= 3


def test_a_dead_destination_is_not_tried_for_every_event(run, receiver):
    server = receiver(lambda tries: HANG)
    webhook = hook(server, timeout=0.1, retries=1, concurrency=1)
    run(webhook, content=interchange(inventory(30)).encode(), routes=ONE_EACH)
    assert (len(failed()), sum(each["attempts"] for each in failed())) == (32, 4)


def test_a_redirect_is_a_failure(run, receiver):
    server = receiver(lambda tries: 307)
    assert "307, a redirect" in run(hook(server)).err
    assert {seen.path for seen in server.seen} == {"/hook"}


def test_a_certificate_must_be_trusted(run, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = Receiver(lambda tries: 200)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    webhook = hook(server, url=server.url.replace("http", "https"), retries=0)
    monkeypatch.setattr(request, "_tls", request._tls.__wrapped__)
    with serving(server):
        assert "certificate is not trusted" in run(webhook).err
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert run(webhook).status == 0


@pytest.mark.parametrize(("secret", "words"), [("env:UNSET", "UNSET is not set"), ("env:KEY", "must be whsec_")])
def test_nothing_is_sent_unsigned_for_want_of_a_secret(run, receiver, secret, words):
    server = receiver()
    ran = run(hook(server, signing_secret=secret))
    assert (ran.status, server.seen, len(failed())) == (1, [], 3)
    assert words in ran.err


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"url": "http://receiver.invalid/"}, "must use https://"),
        ({"url": "http://localhost.invalid/"}, "must use https://"),
        ({"url": "https://u:hunter2@receiver.invalid/"}, "settings hold no password"),
        ({"url": "https://receiver.invalid:x/"}, "whole URL"),
        ({"events": ["fragment.processed"]}, "Did you mean `fragment.processed.v2`?"),
        ({"signing_secret": "hunter2"}, "says where a secret is"),
        ({"auth": {"secret": "env:KEY", "header": "Host"}}, "`header` must"),
        ({"name": "../x"}, "a webhook's name"),
        ({"name": "erp"}, "already a webhook"),
        ({"concurency": 2}, "Did you mean `concurrency`?"),
    ],
)
def test_a_mistake_in_the_settings_is_located_before_any_work(run, receiver, change, words):
    server = receiver()
    ran = run(hook(server), hook(server, name="other") | change)
    assert (ran.status, ran.dest.exists()) == (2, False)
    assert words in ran.err
    assert "bytesaw.yaml, line 1" in ran.err
    assert "hunter2" not in ran.err


@pytest.mark.parametrize("arguments", [["list"], ["list", "nowhere"], ["replay", "out", "--stack", "s"]])
def test_the_commands_need_one_place_that_exists(run, arguments):
    assert bytesaw("webhooks", *arguments).status == 2


def attach(store, data, media_type="application/json", **change):
    store.write("piece", data)
    artifact = {"usage": "output", "artifactType": media_type, "url": store.url("piece"), "sizeBytes": len(data)}
    return body.build({"detail": {"artifacts": [artifact | change]}}, store)


def test_the_size_limit_counts_the_whole_body(tmp_path):
    store = FolderStore(tmp_path)
    room = limits.WEBHOOK_BODY_BYTES - 1 - (len(attach(store, b"1" * 100_000, "text/plain")) - 100_000)
    assert len(attach(store, b"1" * room, "text/plain")) == limits.WEBHOOK_BODY_BYTES - 1
    over = json.loads(attach(store, b"1" * (room + 1), "text/plain"))["artifact"]
    assert over == {"artifactType": "text/plain", "usage": "output", "attachedReason": "SIZE_LIMIT_EXCEEDED"}


def test_other_pieces_are_attached_as_text_or_not_at_all(tmp_path):
    store = FolderStore(tmp_path)
    assert json.loads(attach(store, "007,é\r\n".encode(), "text/csv"))["artifact"]["detail"] == "007,é\r\n"
    assert json.loads(attach(store, b"\xe9", "text/plain"))["artifact"]["attachedReason"] == "NOT_UTF8"


def test_only_the_stores_own_unchanged_artifacts_are_attached(tmp_path):
    store = FolderStore(tmp_path / "out")
    (tmp_path / "outside").write_bytes(b"{}")
    for url in ((tmp_path / "outside").as_uri(), store.url("") + "/%2E%2E/outside"):
        with pytest.raises(Undeliverable, match="not in this store"):
            attach(store, b"{}", url=url)
    with pytest.raises(Undeliverable, match="has changed"):
        attach(store, b"{}", sizeBytes=3)
