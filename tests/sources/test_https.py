"""A web server's file is read whole and in one version, and its URL's secrets go nowhere else."""

import base64
import json
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from bytesaw import sources
from bytesaw.errors import SourceError, UsageError
from tests.support import bytesaw


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        self.send_response(self.server.status)
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"a\nb\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def web(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.asked, server.status, server.headers = [], 200, {"Content-Length": "4", "ETag": '"one"'}
        server.url = f"https://me:s3cret@127.0.0.1:{server.server_port}/in.txt?sig=s3cret"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_login_and_query_reach_only_the_server(web, tmp_path):
    out = tmp_path / "out"
    ran = bytesaw("partition", web.url, out, "--by", "a", "--events", tmp_path / "events")
    assert ran.status == 0, ran.err
    assert json.loads((out / "b.json").read_bytes()) == [{"a": "b"}]
    assert set(web.asked) == {("/in.txt?sig=s3cret", "Basic " + base64.b64encode(b"me:s3cret").decode())}
    assert "s3cret" not in ran.out + ran.err
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


@pytest.mark.parametrize(("header", "value"), [("ETag", '"two"'), ("Content-Length", "3")])
def test_a_file_that_changes_is_refused(web, header, value):
    source = sources.find_source(web.url)
    web.headers[header] = value
    with pytest.raises(SourceError, match="changed"):
        list(sources.stream(source))


def test_another_query_is_another_version(web):
    assert sources.find_source(web.url) == sources.find_source(web.url) != sources.find_source(web.url + "2")


@pytest.mark.parametrize(
    ("status", "headers", "words"),
    [
        (403, {}, "answered 403"),
        (206, {"Content-Length": "4"}, "answered 206"),
        (200, {}, "no size"),
        (200, {"Content-Length": "9"}, "broke"),
        (302, {"Location": "http://127.0.0.1:{port}/in.txt"}, "not https"),
    ],
)
def test_trouble_is_told_without_the_secrets(web, status, headers, words):
    web.status, web.headers = status, {name: value.format(port=web.server_port) for name, value in headers.items()}
    with pytest.raises((SourceError, UsageError), match=words) as caught:
        list(sources.stream(sources.find_source(web.url)))
    assert "s3cret" not in str(caught.value)


def test_an_unknown_authority_is_refused(web, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    with pytest.raises(SourceError, match="not trusted"):
        sources.find_source(web.url)


@pytest.mark.parametrize(
    ("scheme", "package", "extra"), [("gs", "google.api_core", "gcs"), ("azure", "azure", "azure")]
)
def test_a_missing_extra_is_named(scheme, package, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(UsageError, match=f"`{extra}` extra"):
        sources.find_source(f"{scheme}://bucket/key")
