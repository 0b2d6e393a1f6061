"""The API on loopback. The key keeps out other users of the machine, and the headers keep out other sites' pages."""

import base64
import re
import socketserver
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from bytesaw import sources
from bytesaw.api import access, app
from bytesaw.api.documents import Download
from bytesaw.api.endpoints import RETRY_RULE
from bytesaw.api.links import PREFIX
from bytesaw.errors import SourceError
from bytesaw.events import Json, to_json
from bytesaw.stores.base import Store

_DOWNLOADS = "/downloads"
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::[0-9]{1,5})?", re.IGNORECASE)  # any port, as through a tunnel
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there, it would let two servers share a port
    request_queue_size = 128

    def __init__(self, store: Store, port: int, key: str | None) -> None:
        """With no key, anyone on this machine may read."""
        self.store, self.key, self.signer = store, key, access.Signer()
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/"

    def admit(self, authorization: str | None) -> None:
        if (key := self.key) is not None:
            access.check_key(authorization, lambda: key)

    def download_url(self, document: Download, base_url: str, path: str) -> str:
        link = _DOWNLOADS + path
        return base_url + (link if self.key is None else self.signer.sign(link))

    def download_origins(self) -> list[str]:
        return []


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 300

    def handle(self) -> None:
        with suppress(ConnectionError, TimeoutError):  # the client went away
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, because a request's query may name partners."""

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == 501:
            self._refuse(405, "METHOD_NOT_ALLOWED", app.USE_GET)
        else:
            self._refuse(code, "BAD_REQUEST", "The request is malformed or too long.")

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if not self._is_own(path):
            self._refuse(403, "ACCESS_DENIED", f"This server answers only its own pages. Open {self.server.url}")
            return
        if "Content-Length" in self.headers or "Transfer-Encoding" in self.headers:
            self.close_connection = True  # the unread body must not pass for the next request
        documents: list[Download] = []
        is_download = path.startswith(_DOWNLOADS + "/")
        authorization, parameters = self.headers.get("Authorization"), dict(parse_qsl(query))
        if is_download and "signature" in parameters:
            if not self.server.signer.is_valid(path, parameters):
                self._refuse(403, "ACCESS_DENIED", "This link has expired or is not valid. Ask the API for a new one.")
                return
            authorization = self.server.key
        event = _event(PREFIX + path.removeprefix(_DOWNLOADS) if is_download else path, parameters, authorization)
        base_url = f"http://{self.headers['Host']}"
        response = app.resolve(self.server, event, base_url, documents.append if is_download else None)
        if documents:
            self._stream(documents[0])
        else:
            body = base64.b64decode(response["body"]) if response["isBase64Encoded"] else response["body"].encode()
            self._send(response["statusCode"], response["headers"], body)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        if self.path.partition("?")[0] == PREFIX + RETRY_RULE:
            self._refuse(409, "CONFLICT", "Only a stack retries. Run the same command again: it skips finished work.")
        else:
            self.send_error(501)

    def _is_own(self, path: str) -> bool:
        hosts = self.headers.get_all("Host", [])
        # Another name that leads here is DNS rebinding.
        if len(hosts) != 1 or not _OWN_HOST.fullmatch(hosts[0]):
            return False
        if self.headers.get("Origin", f"http://{hosts[0]}") != f"http://{hosts[0]}":
            return False
        followed_link = path == "/" and self.headers.get("Sec-Fetch-Dest") == "document"
        return followed_link or self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")

    def _stream(self, document: Download) -> None:
        size = document.source.size
        span = _span(self.headers.get("Range", ""), size)
        start, end = span or (0, size)
        if span and start >= end:
            message = f"The document has {size:,} bytes."
            self._refuse(416, "RANGE_NOT_SATISFIABLE", message, {"Content-Range": f"bytes */{size}"})
            return
        headers = app.HEADERS | {
            "Content-Type": document.media_type,
            "Content-Disposition": app.disposition(document),
            "Accept-Ranges": "bytes",
        }
        if span:
            headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        self._begin(206 if span else 200, headers, end - start)
        try:
            for chunk in sources.open_source(document.source).chunks(start, end) if self.command == "GET" else ():
                self.wfile.write(chunk)
        except SourceError:
            self.close_connection = True  # the file changed while it was sent; a short body tells the client

    def _refuse(self, status: int, code: str, message: str, more: dict[str, str] | None = None) -> None:
        headers = app.HEADERS | {"Content-Type": "application/json", "Connection": "close"} | (more or {})
        self._send(status, headers, to_json({"message": message, "code": code}))

    def _send(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self._begin(status, headers, len(body))
        if self.command != "HEAD":
            self.wfile.write(body)

    def _begin(self, status: int, headers: dict[str, str], length: int) -> None:
        self.send_response(status)
        for name, value in (*headers.items(), ("Content-Length", str(length))):
            self.send_header(name, value)
        self.end_headers()


def _event(path: str, query: dict[str, str], authorization: str | None) -> Json:
    return {
        "version": "2.0",
        "rawPath": path,
        "headers": {"authorization": authorization} if authorization else {},
        "queryStringParameters": query,
        "requestContext": {"stage": "$default", "http": {"method": "GET", "path": path}},
    }


def _span(header: str, size: int) -> tuple[int, int] | None:
    """The one range that a Range header asks for. HTTP lets a server ignore any other kind."""
    found = _RANGE.fullmatch(header)
    if not found or not any(found.groups()):
        return None
    first, last = found.groups()
    if not first:
        return max(size - int(last), 0), size
    return int(first), min(int(last) + 1, size) if last else size
