"""The API in the stack: a key on every request, and documents straight from S3."""

import logging
import time
from urllib.parse import urlsplit

from bytesaw import limits, secrets
from bytesaw.api import access, app, retries
from bytesaw.api.documents import Download
from bytesaw.api.problems import Problem
from bytesaw.events import Json
from bytesaw.sources import s3 as s3_source
from bytesaw.stored import Source
from bytesaw.stores.s3 import S3Store

logger = logging.getLogger(__name__)


class Deployed:
    def __init__(self, store: S3Store, key_secret: str, start_function: str = "") -> None:
        self.store = store
        self._start_function = start_function
        self._key_secret = key_secret
        self._key, self._expires = "", 0.0

    def resolve(self, event: Json) -> Json:
        headers = event.get("headers") or {}
        name = headers.get("host") or event["requestContext"]["domainName"]
        scheme = "http" if headers.get("x-forwarded-proto") == "http" else "https"
        return app.resolve(self, event, f"{scheme}://{name}", retry=self._retry)

    def _retry(self, body: str) -> Json:
        return retries.ask(self._start_function, retries.parse(body))

    def admit(self, authorization: str | None) -> None:
        access.check_key(authorization, self._current_key)

    def _current_key(self) -> str:
        if not self._key or time.monotonic() >= self._expires:
            self._key = ""
            try:
                self._key = secrets.fetch(f"secretsmanager:{self._key_secret}").strip() if self._key_secret else ""
            except secrets.SecretError as error:
                logger.error("%s", error)
            self._expires = time.monotonic() + limits.API_KEY_SECONDS
        if not self._key:
            raise Problem(503, "KEY_UNAVAILABLE", "The secret that holds the API's key is empty or cannot be read.")
        return self._key

    def download_url(self, document: Download, base_url: str, path: str) -> str:
        return s3_source.presign(document.source, document.media_type, app.disposition(document))

    def download_origins(self) -> list[str]:
        parts = urlsplit(s3_source.presign(Source(self.store.url("any"), "", 0, ""), "text/plain", "attachment"))
        return [f"{parts.scheme}://{parts.netloc}"]
