"""Who may read: whoever has the key, and for one document, whoever has a link that the key's holder was given."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Callable, Mapping
from urllib.parse import urlencode

from bytesaw import limits
from bytesaw.api.problems import Problem


def new_key() -> str:
    return secrets.token_hex(24)


def check_key(authorization: str | None, key: Callable[[], str]) -> None:
    """Raise a `Problem` unless the header holds the key, which is not fetched for a request with no header."""
    if not (given := (authorization or "").strip()):
        raise Problem(401, "UNAUTHORIZED", "Send the API key in the Authorization header.")
    expected = key()
    if not any(_same(form, expected) for form in (given, given.removeprefix("Key "))):
        raise Problem(403, "ACCESS_DENIED", "The API key is not valid.")


class Signer:
    """Does for `bytesaw serve` what presigning does in the stack. Its secret is its own, so no link tells of a key."""

    def __init__(self) -> None:
        self._secret = secrets.token_bytes(32)

    def sign(self, path: str) -> str:
        expires = str(int(time.time()) + limits.DOWNLOAD_SECONDS)
        return f"{path}?{urlencode({'expires': expires, 'signature': self._signature(path, expires)})}"

    def is_valid(self, path: str, query: Mapping[str, str]) -> bool:
        expires = query.get("expires", "")
        return _same(query.get("signature", ""), self._signature(path, expires)) and time.time() < int(expires)

    def _signature(self, path: str, expires: str) -> str:
        return hmac.new(self._secret, _digest(path) + _digest(expires), "sha256").hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(_digest(given), _digest(expected))


def _digest(text: str) -> bytes:
    """Of one length, so that a comparison tells nothing of the key's."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
