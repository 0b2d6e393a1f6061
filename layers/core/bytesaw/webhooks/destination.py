"""The `webhooks` section of the settings. It is never copied into a run, so a retry uses what is in force then."""

import ipaddress
import re
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from bytesaw import limits, secrets
from bytesaw.document import Document, suggestion
from bytesaw.errors import UsageError
from bytesaw.events import EventType

EVENT_TYPES = tuple(each.value for each in EventType)
_OWN_HEADERS = re.compile(r"host|connection|transfer-encoding|user-agent|(content|webhook)-.*", re.IGNORECASE)


class Auth(Struct, frozen=True, forbid_unknown_fields=True):
    """`secret` says where a header's value is or, with a `username`, where the password for Basic is."""

    secret: str
    header: str = "Authorization"
    username: str | None = None


class Webhook(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    url: str
    events: Annotated[tuple[str, ...], Meta(min_length=1)] = EVENT_TYPES
    auth: Auth | None = None
    signing_secret: str | None = None
    concurrency: Annotated[int, Meta(ge=1, le=limits.WEBHOOK_CONCURRENCY)] = 4
    timeout: Annotated[float, Meta(gt=0, le=limits.WEBHOOK_TIMEOUT_SECONDS)] = 5
    retries: Annotated[int, Meta(ge=0, le=limits.WEBHOOK_RETRIES)] = 4
    retry_delay: Annotated[float, Meta(ge=0, le=limits.WEBHOOK_DELAY_SECONDS)] | None = None

    @property
    def on_loopback(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def parse_section(section: Document) -> tuple[Webhook, ...]:
    webhooks: dict[str, Webhook] = {}
    for entry in map(section.at, range(len(section.value or ()))):
        webhook = entry.convert(Webhook)
        # One letter case, because a name is also a folder's.
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", webhook.name):
            raise entry.at("name").error("a webhook's name is up to 64 lower-case letters, digits, `-` and `_`.")
        if webhook.name in webhooks:
            raise entry.at("name").error(f"there is already a webhook called `{webhook.name}`.")
        for kind in set(webhook.events).difference(EVENT_TYPES):
            hint = suggestion(kind, list(EVENT_TYPES)) or f" Use any of: {', '.join(EVENT_TYPES)}."
            raise entry.at("events").error(f"there is no event `{kind}`.{hint}")
        with entry.at("url").blamed():
            _check_url(webhook)
        if webhook.auth:
            with entry.at("auth").blamed():
                _check_auth(webhook.auth)
        if webhook.signing_secret is not None:
            with entry.at("signing_secret").blamed():
                secrets.check(webhook.signing_secret, "signing_secret")
        webhooks[webhook.name] = webhook
    return tuple(webhooks.values())


def _check_url(webhook: Webhook) -> None:
    """No message quotes the URL, which may hold a token."""
    try:
        parts = urlsplit(webhook.url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or re.search(r"[\x00-\x20\x7f\\]", webhook.url):
        raise UsageError("`url` must be a whole URL with no spaces, such as https://example.com/hooks/edi.")
    if "@" in parts.netloc:
        raise UsageError("settings hold no password. Take the user out of `url`, and give it under `auth`.")
    if parts.scheme == "http" and not webhook.on_loopback:
        raise UsageError("`url` must use https://. Plain http:// is only for localhost, 127.0.0.1 and [::1].")


def _check_auth(auth: Auth) -> None:
    secrets.check(auth.secret, "secret")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", auth.header) or _OWN_HEADERS.fullmatch(auth.header):
        raise UsageError("`header` must be the name of a header that bytesaw does not set, such as X-API-Key.")
    if ":" in (auth.username or ""):
        raise UsageError("Basic authentication allows no `:` in `username`.")
