"""Sources on a web server. A URL's login and query may be secret, so no record or message repeats them."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
import smart_open
import urllib3

from bytesaw.errors import SourceError, UsageError
from bytesaw.servers.credentials import typed_credentials
from bytesaw.sources import pinning
from bytesaw.stored import Source

_TIMEOUT_SECONDS = 60


class _Session(requests.Session):
    """Stays on TLS through redirects, and trusts SSL_CERT_FILE, as FTPS does."""

    def __init__(self) -> None:
        super().__init__()
        del self.adapters["http://"]

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        options["verify"] = os.environ.get("SSL_CERT_FILE") or True
        return super().request(*arguments, **options)


def find(url: str) -> Source:
    public, name = _parse(url)
    typed_credentials.keep(public, url)
    with _opened(public) as file:
        size, version = _status(file, public)
    if size < 0:
        raise SourceError(f"The server gives no size for {public}, so a read cannot be checked. Download it.")
    return Source(public, name, size, version or pinning.undated_version())


def chunks(source: Source) -> Iterator[bytes]:
    with _opened(source.url) as file:
        if _status(file, source.url) != (source.size, pinning.known_version(source)):
            raise pinning.changed(source)
        yield from pinning.exact_chunks(file.read, source)


def _parse(url: str) -> tuple[str, str]:
    """The public URL, and the file's name."""
    malformed = UsageError(
        "SOURCE must look like https://host/folder/file. Write @ as %40, except after a login;"
        " in a password, write / as %2F, ? as %3F and # as %23."
    )
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port  # reading the port checks it
    except ValueError:
        raise malformed from None
    name = unquote(parts.path).rpartition("/")[2]
    # In user:12/34@host, what looks like a port and a path is a password.
    if not host or not name or "@" in parts.path + parts.query + parts.fragment:
        raise malformed
    return f"https://{parts.netloc.rpartition('@')[2]}{parts.path}", name


def _typed_url(public: str) -> str:
    return typed_credentials.get(public) or public


def _status(file: Any, public: str) -> tuple[int, str | None]:
    """The size, which is negative if the server gives none, and the version."""
    headers = file.response.headers
    version = headers.get("ETag", "").replace('"', "") or headers.get("Last-Modified")
    typed = urlsplit(_typed_url(public))
    if version and (typed.query or typed.username):
        # A query or a user may choose the file, so it is part of the version. A slow hash keeps it from being guessed.
        choice = f"{typed.username}?{typed.query}".encode(errors="replace")
        salt = public.encode(errors="replace")
        version += "-" + hashlib.scrypt(choice, salt=salt, n=2**14, r=8, p=1, dklen=8).hex()
    return file.content_length, version


@contextmanager
def _opened(public: str) -> Iterator[Any]:
    """The libraries' own messages hold the whole URL, so none is passed on."""
    try:
        with _Session() as session:
            options = {"session": session, "timeout": _TIMEOUT_SECONDS}
            file: Any = smart_open.open(_typed_url(public), "rb", compression="disable", transport_params=options)
            with file:
                if file.response.status_code != requests.codes.ok:
                    raise requests.HTTPError(response=file.response)
                yield file
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", None)
        kind = UsageError if status in (401, 403, 404) else SourceError
        raise kind(f"Cannot read {public}: the server answered {status}.") from None
    except requests.exceptions.SSLError:
        raise SourceError(
            f"Cannot read {public}: TLS failed, or the certificate is not trusted."
            " For a private authority, name its certificate in SSL_CERT_FILE."
        ) from None
    except requests.exceptions.InvalidSchema:
        raise SourceError(f"Cannot read {public}: it redirects to a URL that is not https.") from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError):
        raise SourceError(f"Cannot read {public}: the connection failed, timed out or broke.") from None
