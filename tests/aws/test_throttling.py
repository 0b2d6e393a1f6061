"""A throttled request holds up no other, and a write outlasts a burst of throttling."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from botocore.exceptions import ClientError

from bytesaw.overlap import InFlight, overlapped
from bytesaw.servers import s3
from bytesaw.stores.s3 import S3Store
from tests.webhooks.receivers import serving


def first_waits_for(others):
    """A request that gives its number. Number 0 does so only once the others are done."""
    done = threading.Semaphore(0)

    def request(number):
        if number:
            done.release()
        else:
            assert all(done.acquire(timeout=10) for _ in range(others))
        return number

    return request


def test_writes_go_on_past_one_that_is_held():
    request = first_waits_for(999)
    with InFlight(16) as writes:
        results = [result for n in range(1000) for result in writes.start(lambda n=n: request(n))]
        assert sorted([*results, *writes.rest()]) == list(range(1000))


def test_reads_go_on_past_one_that_is_held_and_keep_their_order():
    assert list(overlapped(first_waits_for(400), range(1000), 16, lambda number: 1)) == list(range(1000))


class _Throttling(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.puts += 1
        accepted = self.server.puts % self.server.every == 0
        body = b"" if accepted else b"<Error><Code>SlowDown</Code></Error>"
        self.send_response(200 if accepted else 503)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    with serving(HTTPServer(("127.0.0.1", 0), _Throttling)) as server:
        server.puts, server.pauses = 0, []
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("botocore.endpoint.time.sleep", server.pauses.append)
        s3.client.cache_clear()
        yield server
        s3.client.cache_clear()


def test_writes_outlast_more_throttling_than_botocore_allows(server):
    server.every = 12
    for number in range(12):
        S3Store("bucket").write(str(number), b"x")
    assert (server.puts, len(server.pauses)) == (144, 132)


def test_throttling_that_never_ends_is_an_error(server):
    server.every = 1000
    with pytest.raises(ClientError, match="SlowDown"):
        S3Store("bucket").write("key", b"x")
    assert server.puts == 16
