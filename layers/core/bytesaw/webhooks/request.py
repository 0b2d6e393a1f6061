"""One signed POST. A failure is described in our own words, because the receiver's response may quote the body."""

import asyncio
import base64
import re
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache

import httpx
from standardwebhooks import Webhook as Signer

from bytesaw import __version__, limits, secrets
from bytesaw.webhooks.destination import Auth, Webhook
from bytesaw.webhooks.message import Undeliverable

_DRAINED_BYTES = 64 * limits.KB


@dataclass(frozen=True)
class Refusal:
    reason: str
    status: int | None = None  # None if the receiver did not answer
    retry_after: float = 0


@dataclass(frozen=True)
class Credentials:
    headers: dict[str, str] = field(repr=False)
    signer: Signer | None


def credentials(webhook: Webhook, fetch: Callable[[str], str] = secrets.fetch) -> Credentials:
    """Raises `SecretError` if a secret cannot be read, and `Undeliverable` if it has the wrong form."""
    return Credentials(
        _auth_header(webhook.auth, fetch(webhook.auth.secret)) if webhook.auth else {},
        _signer(webhook.signing_secret, fetch(webhook.signing_secret)) if webhook.signing_secret else None,
    )


def _auth_header(auth: Auth, value: str) -> dict[str, str]:
    if auth.username is not None:
        return {auth.header: "Basic " + base64.b64encode(f"{auth.username}:{value}".encode()).decode()}
    if not re.fullmatch(r"[ -~]+", value.strip()):
        raise Undeliverable(f"{auth.secret} cannot go in a header: it must be one line of ASCII")
    return {auth.header: value.strip()}


def _signer(reference: str, value: str) -> Signer:
    # The library skips what is not base64, and would sign with whatever was left of a passphrase.
    encoded = value.strip().removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if len(key) >= limits.SIGNING_KEY_MIN_BYTES:
            return Signer(key)
    raise Undeliverable(f"{reference} must be whsec_ and the base64 of {limits.SIGNING_KEY_MIN_BYTES} bytes or more")


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def client(webhook: Webhook) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        headers={"User-Agent": f"bytesaw/{__version__}", "Content-Type": "application/json"},
        verify=_tls(),
        follow_redirects=False,
        timeout=None,  # httpx times each read; `post` times the whole request
        trust_env=not webhook.on_loopback,  # a proxy would carry plain HTTP off this machine
    )


async def post(http: httpx.AsyncClient, webhook: Webhook, given: Credentials, key: str, body: bytes) -> Refusal | None:
    now = datetime.now(UTC)
    headers = given.headers | {"webhook-id": key, "webhook-timestamp": str(int(now.timestamp()))}
    if given.signer:
        headers["webhook-signature"] = given.signer.sign(key, now, body.decode())
    response = None
    try:
        async with (
            asyncio.timeout(webhook.timeout),
            http.stream("POST", webhook.url, content=body, headers=headers) as response,
        ):
            # Read only so that the connection can be used again.
            async for _ in response.aiter_raw():
                if response.num_bytes_downloaded > _DRAINED_BYTES:
                    break
    except (TimeoutError, httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
        if response is None:
            return Refusal(_in_words(error, webhook))
    if response.is_success:
        return None
    note = ", a redirect, which is not followed" if response.is_redirect else ""
    status = response.status_code
    return Refusal(f"the receiver answered {status}{note}", status, _seconds(response.headers.get("Retry-After", "")))


def _in_words(error: Exception, webhook: Webhook) -> str:
    if isinstance(error, TimeoutError):
        return f"the receiver did not answer within {webhook.timeout:g} s"
    if isinstance(error, httpx.InvalidURL | UnicodeError):
        return "the URL is not valid"
    if not isinstance(error, httpx.ConnectError):
        return f"the connection broke ({type(error).__name__})"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return "the receiver's certificate is not trusted"
    return "no connection could be made"


def _seconds(retry_after: str) -> float:
    if re.fullmatch(r"[0-9]{1,9}", retry_after):
        return int(retry_after)
    try:
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
