"""Asks the API over loopback, or in this process with the store's reads counted."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from bytesaw import stores
from bytesaw.api import app
from bytesaw.api.links import PREFIX
from bytesaw.api.server import Server
from bytesaw.stores.folder import FolderStore

KEY = "a-test-key"


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def fetch(url, headers=None, method="GET", key=KEY):
    parts = urlsplit(url)
    sent = ({} if key is None else {"Authorization": key}) | (headers or {})
    connection = HTTPConnection(parts.netloc, timeout=30)
    try:
        connection.request(method, url.split(parts.netloc, 1)[1], headers=sent)
        response = connection.getresponse()
        return Answer(response.status, dict(response.headers), response.read())
    finally:
        connection.close()


def download(url, headers=None):
    answer = fetch(url)
    return fetch(answer.headers["Location"], headers, key=None) if answer.status == 302 else answer


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()
        server.server_close()


def serving(dest):
    return running(Server(stores.open_store(str(dest)), 0, KEY))


def event(path, query=None, headers=None, method="GET"):
    return {
        "version": "2.0",
        "rawPath": path,
        "rawQueryString": urlencode(query or {}),
        "queryStringParameters": {name: str(value) for name, value in (query or {}).items()} or None,
        "headers": headers or {},
        "requestContext": {"stage": "$default", "domainName": "api.example", "http": {"method": method, "path": path}},
    }


class Counted(FolderStore):
    """A folder that is its own host."""

    def __init__(self, root):
        super().__init__(root)
        self.store, self.sizes = self, []

    def read(self, key):
        self.sizes.append(len(data := super().read(key)))
        return data

    def size(self, key):
        self.sizes.append(0)
        return super().size(key)

    def keys(self, prefix, start=""):
        folder = self.root / prefix
        self.sizes.append(sum(len(path.name) for path in folder.iterdir()) if folder.is_dir() else 0)
        return super().keys(prefix, start)

    def admit(self, authorization):
        pass

    def get(self, path, **query):
        self.sizes = []
        response = app.resolve(self, event(PREFIX + path, query), "http://localhost")
        assert response["statusCode"] == 200, response["body"]
        return json.loads(response["body"])

    def cost(self, path, **query):
        """Reads, and bytes read."""
        self.get(path, **query)
        return len(self.sizes), sum(self.sizes)

    def pages(self, path, **query):
        while True:
            page = self.get(path, **query)
            yield page["items"]
            if "nextPageToken" not in page:
                return
            query["pageToken"] = page["nextPageToken"]

    def all(self, path, **query):
        return [item for page in self.pages(path, **query) for item in page]
