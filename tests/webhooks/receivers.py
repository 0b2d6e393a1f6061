"""A loopback receiver whose answers a test chooses."""

import base64
import contextlib
import json
import threading
from dataclasses import dataclass
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import load

SECRET = "whsec_" + base64.b64encode(b"0123456789abcdef01234567").decode()
HANG = "hang"


@dataclass
class Seen:
    path: str
    headers: dict
    content: bytes

    @property
    def body(self):
        return json.loads(self.content, parse_float=Decimal)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        seen = Seen(self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.seen.append(seen)
            server.open += 1
            server.peak = max(server.peak, server.open)
            tries = sum(each.headers["webhook-id"] == seen.headers["webhook-id"] for each in server.seen)
        status = server.answer(tries)
        with server.lock:
            server.open -= 1
        if status == HANG:
            server.closing.wait(60)
            return
        if status < 300:
            server.accepted.append(seen)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Retry-After", server.retry_after)
        self.end_headers()
        self.wfile.write(b"PRIVATE")

    def log_message(self, *arguments):
        pass


class Receiver(ThreadingHTTPServer):
    """`answer` takes how many times an event has come, and gives a status or HANG."""

    request_queue_size = 64

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.retry_after = answer, "0"
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.seen, self.accepted = [], []
        self.open = self.peak = 0
        self.lock, self.closing = threading.Lock(), threading.Event()

    def bodies(self, kind):
        return [each.body for each in self.accepted if each.body["event"]["detail-type"].startswith(kind + ".")]

    def keys(self):
        return {each.headers["webhook-id"] for each in self.accepted}


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def receivers():
    """Yields a function that starts one."""
    with contextlib.ExitStack() as stack:

        def start(answer=lambda tries: 200):
            server = stack.enter_context(serving(Receiver(answer)))
            stack.callback(server.closing.set)
            return server

        yield start


def unwell(tries):
    return {1: 500, 2: HANG, 3: 429}.get(tries, 200)


def settings(*webhooks, **more):
    return json.dumps({"webhooks": webhooks, **more}).encode()


_VARYING = {"id", "source", "account", "time", "region", "processedAt", "url", "sizeBytes", "guideId"}
_VARYING |= {"fileExecutionId", "transactionId", "transactionSettingId"}


def _steady(value):
    if isinstance(value, dict):
        kept = {key: inner for key, inner in value.items() if key != "idempotencyKey"}
        return {key: type(inner) if key in _VARYING else _steady(inner) for key, inner in kept.items()}
    return [_steady(inner) for inner in value] if isinstance(value, list) else value


def assert_golden(receiver, shared):
    golden = {kind: load(shared / f"golden/846/{kind}.webhook.json") for kind in ("fragment", "transaction")}
    # Stedi's two samples name different partners. The transaction's are the input's.
    for field in ("partnership", "x12"):
        golden["fragment"]["event"]["detail"][field] = golden["transaction"]["event"]["detail"][field]
    for kind, expected in golden.items():
        [body] = receiver.bodies(kind)
        assert body.keys() == expected.keys()
        assert body["artifact"] == expected["artifact"]
        assert body["event"].pop("resources") == [body["event"]["detail"]["artifacts"][-1]["url"]]
        del expected["event"]["resources"]
        expected["event"]["detail"] |= {"warningCount": 0, "rejectedItemCount": 0}  # ours, beside Stedi's fields
        assert _steady(body["event"]) == _steady(expected["event"])
