"""The function, on moto, and the example client against it."""

import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import boto3
import pytest
import requests
from moto import mock_aws

from bytesaw import limits, sources, stores
from bytesaw.api.endpoints import DOWNLOAD_ENDPOINTS, ENDPOINTS
from bytesaw.api.links import PREFIX, with_api_urls
from bytesaw.api.server import Server
from bytesaw.pipeline import steps
from bytesaw.pipeline.local import runner
from bytesaw.servers import s3
from bytesaw.settings import default
from bytesaw.stores.s3 import S3Store
from examples.client import pull
from functions.api import handler
from tests.api.support import KEY, download, event, fetch, running
from tests.aws.cloud import Context
from tests.support import bytesaw, interchange, inventory

CONTENT = interchange(inventory(25)).replace("QTY*33*7~", "QTY*33*1234567890.12345678901~").encode()


@pytest.fixture
def store(monkeypatch):
    with mock_aws():
        s3.client.cache_clear()
        handler.api.cache_clear()
        for bucket in ("input", "output"):
            s3.client().create_bucket(Bucket=bucket)
        S3Store("input").write("in.edi", CONTENT)
        secret = boto3.client("secretsmanager").create_secret(Name="key", SecretString=KEY + "\n")
        monkeypatch.setenv("API_KEY_SECRET", secret["ARN"])
        monkeypatch.setenv("OUTPUT_BUCKET", "output")
        yield S3Store("output")
    s3.client.cache_clear()


def call(path, key=KEY, **query):
    response = handler.handler(event(path, query, {} if key is None else {"authorization": key}), Context(1000))
    return response["statusCode"], response["body"], response["headers"]


def sealed(store):
    source = sources.find_source("s3://input/in.edi")
    run = steps.start(store, source, default().task_for("in.edi"), own_prefix=True)
    return runner.cut(store, run, 1, lambda *progress: None)


def test_every_route_needs_the_key(store):
    rules = [each.rule for each in (*ENDPOINTS, *DOWNLOAD_ENDPOINTS)]
    rules += [f"{each.rule}-url" for each in DOWNLOAD_ENDPOINTS]
    for rule in (*rules, "/openapi.json", "/unknown"):
        path = PREFIX + rule.replace("<", "").replace(">", "")
        statuses = [call(path, key)[0] for key in (None, "", "Key ", "wrong", KEY[:-1], KEY + "x", "é")]
        assert statuses == [401, 401, 403, 403, 403, 403, 403]
    assert call(f"{PREFIX}/executions")[0] == call(f"{PREFIX}/executions", f"Key {KEY}")[0] == 200
    status, _, headers = call("/", None)
    assert status == 200
    assert "connect-src 'self' https://output.s3." in headers["Content-Security-Policy"]


def test_a_changed_blank_or_missing_secret_admits_nobody(store, monkeypatch):
    monkeypatch.setattr(limits, "API_KEY_SECONDS", 0)
    secrets, path = boto3.client("secretsmanager"), f"{PREFIX}/executions"
    assert call(path)[0] == 200
    secrets.put_secret_value(SecretId="key", SecretString="another")
    assert call(path)[0] == 403
    secrets.put_secret_value(SecretId="key", SecretString=" ")
    assert [call(path, key)[0] for key in ("another", " ", "Key  ")] == [503, 401, 503]
    secrets.delete_secret(SecretId="key", ForceDeleteWithoutRecovery=True)
    assert call(path)[0] == 503
    monkeypatch.delenv("API_KEY_SECRET")
    assert call(path)[0] == 503


def test_documents_are_presigned(store):
    manifest = sealed(store)
    [transaction] = json.loads(call(f"{PREFIX}/transactions")[1])["items"]
    assert transaction["artifacts"][0]["url"].startswith(f"https://api.example{PREFIX}/")
    status, body, headers = call(f"{PREFIX}/transactions/{transaction['transactionId']}/fragments/0/output")
    assert (status, json.loads(body)) == (302, {"documentDownloadUrl": headers["Location"]})
    assert parse_qs(urlsplit(headers["Location"]).query)["X-Amz-Expires"] == ["3600"]
    stored = store.read(f"{manifest.run.prefix}in.edi.pieces/000001-846-0001/fragment-000000.json")
    assert requests.get(headers["Location"]).content == stored  # moto answers it

    source = f"{PREFIX}/executions/{transaction['fileExecutionId']}/input"
    assert requests.get(call(source)[2]["Location"]).content == CONTENT
    S3Store("input").write("in.edi", CONTENT.lower())
    assert call(source)[0] == 410


def test_serve_reads_a_bucket_but_no_local_file_that_it_names(store, serve, tmp_path):
    (tmp_path / "local.edi").write_bytes(CONTENT)
    for source in ("s3://input/in.edi", tmp_path / "local.edi"):
        assert bytesaw("fragment", source, "s3://output/out", "--workers", 1).status == 0
    api = serve("s3://output/out")
    first = fetch(f"{api}/executions?pageSize=1").json
    second = fetch(f"{api}/executions?pageToken={first['nextPageToken']}").json
    answers = [download(item["artifacts"][0]["url"]) for item in first["items"] + second["items"]]
    assert ([answer.status for answer in answers], answers[1].body) == ([404, 200], CONTENT)
    for item in fetch(f"{api}/transactions").json["items"]:
        assert download(item["artifacts"][0]["url"]).body in CONTENT


def webhook_body(ran, base_url):
    [found] = (each for each in ran.events if each["detail-type"] == "transaction.processed.v2")
    return {"event": found | {"detail": with_api_urls(found["detail-type"], found["detail"], base_url)}}


@pytest.mark.parametrize("options", [("--batch-size", 2), ("--no-fragments",)])
def test_the_example_client_rebuilds_the_transaction(fragment, serve, options):
    ran = fragment(CONTENT, *options, "--range-size", 100)
    body = json.dumps(webhook_body(ran, serve(ran.dest).removesuffix(PREFIX))).encode()
    keyed = os.environ | {"BYTESAW_API_KEY": KEY}
    done = subprocess.run([sys.executable, pull.__file__], input=body, capture_output=True, env=keyed, check=True)
    assert pull.DECODER.decode(done.stdout) == fragment(CONTENT, "--no-fragments").shells()[0]
    assert b"1234567890.12345678901" in done.stdout


def test_the_example_client_takes_a_listed_transaction(fragment, serve):
    listing = fetch(f"{serve(fragment(CONTENT, '--batch-size', 2).dest)}/transactions").json
    assert pull.rebuild(listing["items"][0], KEY) == fragment(CONTENT, "--no-fragments").shells()[0]
    with pytest.raises(ValueError, match="Give one transaction"):
        pull.rebuild(listing, "")


def test_the_example_clients_key_does_not_follow_a_redirect(fragment, serve):
    ran = fragment(CONTENT, "--batch-size", 2)
    keyless, keys = Server(stores.open_store(str(ran.dest)), 0, None), {"first": [], "second": []}

    def redirecting(name, target):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                keys[name].append(self.headers["Authorization"])
                self.send_response(302)
                self.send_header("Location", target + self.path)
                self.end_headers()

        return running(ThreadingHTTPServer(("127.0.0.1", 0), Handler))

    with running(keyless) as api, redirecting("second", api) as second, redirecting("first", second) as first:
        assert [len(batch) for batch in pull.batches(webhook_body(ran, first), KEY, 5)] == [5, 5, 3]
    assert keys == {"first": [KEY] * 13, "second": [None] * 13}
