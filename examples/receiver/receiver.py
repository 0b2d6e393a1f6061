"""An example webhook receiver: checks the signature, and loads an 846's items into SQLite exactly once.

    WEBHOOK_SECRET=whsec_... python receiver.py stock.db [PORT]

Needs standardwebhooks. It listens on loopback; put it behind a server that ends TLS. To load artifacts that are too
large to be attached, also set BYTESAW_API_URL and BYTESAW_API_KEY.
"""

import json
import os
import sqlite3
import sys
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.request import Request, urlopen

from standardwebhooks import Webhook, WebhookVerificationError

Json = dict[str, Any]

LOOP = "item_identification_LIN_loop"
MAX_BODY = 1_000_000
SCHEMA = """
CREATE TABLE IF NOT EXISTS loaded (webhook_id TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS items (
    webhook_id TEXT, position INTEGER, partnership TEXT, transaction_id TEXT, product_id TEXT, item TEXT
);
"""


class Receiver(ThreadingHTTPServer):
    def __init__(self, database: str, secret: str, port: int = 0) -> None:
        self.database = database
        self.verifier = Webhook(secret)
        with closing(sqlite3.connect(database)) as db:
            db.executescript(SCHEMA)
        super().__init__(("127.0.0.1", port), Handler)


class Handler(BaseHTTPRequestHandler):
    server: Receiver
    timeout = 30

    def do_POST(self) -> None:
        self.send_response(self.take())
        self.send_header("Content-Length", "0")
        self.end_headers()

    def take(self) -> int:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_BODY:
            return 413
        content = self.rfile.read(int(length))
        try:
            self.server.verifier.verify(content, dict(self.headers))
        except (WebhookVerificationError, ValueError):
            return 401
        try:
            load(self.server.database, self.headers["webhook-id"], parse(content))
        except (OSError, sqlite3.Error) as error:
            self.log_error("Not loaded: %s", error)
            return 503  # bytesaw tries again, and then keeps it for a replay
        return 204


def parse(content: bytes) -> Any:
    # Decimals are kept as text, because a float would round them.
    return json.loads(content, parse_float=str)


def load(database: str, webhook_id: str, body: Json) -> None:
    detail = body["event"]["detail"]
    if "x12" not in detail or detail["x12"]["metadata"]["transaction"]["transactionSetIdentifier"] != "846":
        return
    output = body["artifact"]["detail"] if "detail" in body["artifact"] else fetch(detail)
    # A fragment has the items at its top. A transaction has them under `detail`, if it was not fragmented.
    items = output.get("detail", output).get(LOOP, [])
    place = detail["partnership"]["partnershipId"], detail["transactionId"]
    rows = [(webhook_id, n, *place, product_id(item), json.dumps(item)) for n, item in enumerate(items)]
    # The id and the items are committed together, so a repeat finds both or neither.
    with closing(sqlite3.connect(database, timeout=30)) as db, db:
        if db.execute("INSERT OR IGNORE INTO loaded VALUES (?)", [webhook_id]).rowcount:
            db.executemany("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?)", rows)


def product_id(item: Json) -> Any:
    return item.get("item_identification_LIN", {}).get("product_service_id_03")


def fetch(detail: Json) -> Any:
    url = next(artifact["url"] for artifact in detail["artifacts"] if artifact["usage"] == "output")
    api = os.environ.get("BYTESAW_API_URL", "").rstrip("/")
    if not api or not url.startswith(api + "/"):
        raise OSError("the artifact is not attached, and is not under BYTESAW_API_URL")
    # The -url route does not redirect, so the key goes nowhere else.
    request = Request(url + "-url", headers={"Authorization": os.environ.get("BYTESAW_API_KEY", "")})
    with urlopen(request, timeout=30) as link, urlopen(json.load(link)["documentDownloadUrl"], timeout=30) as document:
        return parse(document.read())


def main() -> None:
    if len(sys.argv) not in (2, 3) or not os.environ.get("WEBHOOK_SECRET"):
        sys.exit(__doc__)
    try:
        server = Receiver(sys.argv[1], os.environ["WEBHOOK_SECRET"], int(sys.argv[2]) if sys.argv[2:] else 8080)
    except (ValueError, OverflowError, OSError, sqlite3.Error) as error:
        sys.exit(f"Cannot start: {error}. Check the database's path, the port and WEBHOOK_SECRET.")
    with server, suppress(KeyboardInterrupt):
        print(f"Listening on http://127.0.0.1:{server.server_port}/", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
