"""The API in the stack: a key on every request, and documents straight from S3."""

import logging
import os
from urllib.parse import urlsplit

from bytesaw import limits
from bytesaw.api import access, app
from bytesaw.api.documents import Download
from bytesaw.api.problems import Problem
from bytesaw.aws import queues, retry_request
from bytesaw.aws.secrets_manager import SecretsManager
from bytesaw.events import Json
from bytesaw.sources import s3 as s3_source
from bytesaw.stored import Source
from bytesaw.stores.s3 import S3Store

logger = logging.getLogger(__name__)


class Deployed:
    def __init__(self, store: S3Store, key_secret: str, start_function: str = "") -> None:
        self.store = store
        self._start_function = start_function
        errors = os.environ.get("WEBHOOK_ERRORS")
        self._error_queue = queues.ErrorQueue(errors, os.environ["WEBHOOK_QUEUE"]) if errors else None
        self._key_secret = key_secret
        self._secrets = SecretsManager(limits.API_KEY_SECONDS)

    def resolve(self, event: Json) -> Json:
        headers = event.get("headers") or {}
        name = headers.get("host") or event["requestContext"]["domainName"]
        scheme = "http" if headers.get("x-forwarded-proto") == "http" else "https"
        return app.resolve(self, event, f"{scheme}://{name}", retry=self._retry, error_queue=self._error_queue)

    def _retry(self, body: str) -> Json:
        return retry_request.answer(self._start_function, body)

    def admit(self, authorization: str | None) -> None:
        access.check_key(authorization, self._current_key)

    def _current_key(self) -> str:
        key = ""
        if self._key_secret:
            try:
                key = self._secrets.read(self._key_secret).strip()
            except LookupError as error:
                logger.error("%s", error)
        if not key:
            self._secrets.clear_cache()  # so that a corrected secret works at once
            raise Problem(503, "KEY_UNAVAILABLE", "The secret that holds the API's key is empty or cannot be read.")
        return key

    def download_url(self, document: Download, base_url: str, path: str) -> str:
        return s3_source.presign(document.source, document.media_type, app.disposition(document))

    def download_origins(self) -> list[str]:
        parts = urlsplit(s3_source.presign(Source(self.store.url("any"), "", 0, ""), "text/plain", "attachment"))
        return [f"{parts.scheme}://{parts.netloc}"]
