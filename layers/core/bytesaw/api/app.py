"""The resolver. A `Host` supplies what differs between the stack and `bytesaw serve`."""

import logging
import re
import traceback
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any, Protocol, cast
from urllib.parse import quote, unquote

from aws_lambda_powertools.event_handler import LambdaFunctionUrlResolver, Response
from aws_lambda_powertools.utilities.data_classes import LambdaFunctionUrlEvent
from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.api import openapi
from bytesaw.api.documents import Download
from bytesaw.api.endpoints import DOWNLOAD_ENDPOINTS, ENDPOINTS, REPLAY_RULE, RETRY_RULE, DownloadEndpoint
from bytesaw.api.links import PREFIX
from bytesaw.api.problems import Problem, not_found
from bytesaw.api.request import ErrorQueue, Request
from bytesaw.errors import DamagedRecord
from bytesaw.events import Json, to_json
from bytesaw.stores.base import Store

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
USE_GET = f"Use GET. Only a stack's {RETRY_RULE} and {REPLAY_RULE} take POST."
_CONSOLE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; connect-src "
)
_CONSOLE_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_CONSOLE_FILE = re.compile(rf"[A-Za-z0-9_-]+\.({'|'.join(_CONSOLE_TYPES)})")

logger = logging.getLogger(__name__)


class Host(Protocol):
    @property
    def store(self) -> Store: ...

    def admit(self, authorization: str | None) -> None:
        """Raise a `Problem` unless the caller may read the store."""

    def download_url(self, document: Download, base_url: str, path: str) -> str:
        """A URL that needs no key. `path` is the document's endpoint."""

    def download_origins(self) -> list[str]:
        """Where else than the API itself such URLs lead."""


def resolve(
    host: Host,
    event: Json,
    base_url: str,
    download: Callable[[Download], None] | None = None,
    retry: Callable[[str], Json] | None = None,
    error_queue: ErrorQueue | None = None,
) -> Json:
    """Answer a function URL's event. With `download`, a document's endpoint hands it over in place of a redirect.

    `retry` answers the body of a request for one.
    """
    app = LambdaFunctionUrlResolver()
    # Powertools keeps the event on its class, which threads would share. One on the instance comes first.
    app.current_event = current = LambdaFunctionUrlEvent(event)
    request = Request(host.store, base_url, current.query_string_parameters or {}, retry is not None, error_queue)

    def admitted(answer: Callable[..., Response[Any]]) -> Callable[..., Response[Any]]:
        def endpoint(**arguments: str) -> Response[Any]:
            host.admit(current.headers.get("authorization"))
            return answer(**{name: unquote(value) for name, value in arguments.items()})

        return endpoint

    def data(answer: Callable[..., Json], **arguments: str) -> Response[str]:
        return _json(200, answer(request, **arguments))

    def document(endpoint: DownloadEndpoint, status: int, **arguments: str) -> Response[str]:
        found = endpoint.find(request, **arguments)
        if download and status == 302:
            download(found)
            return _json(200, {})
        url = host.download_url(found, base_url, re.sub(r"<(\w+)>", lambda name: arguments[name[1]], endpoint.rule))
        return _json(status, {"documentDownloadUrl": url}, {"Location": url} if status == 302 else {})

    def unknown() -> Response[str]:
        if current.http_method != "GET":
            raise Problem(405, "METHOD_NOT_ALLOWED", USE_GET)
        raise not_found(f"There is no such route. {PREFIX}/openapi.json lists them.")

    for endpoint in ENDPOINTS:
        app.get(PREFIX + endpoint.rule)(_answering(admitted(partial(data, endpoint.answer))))
    for each in DOWNLOAD_ENDPOINTS:
        app.get(PREFIX + each.rule)(_answering(admitted(partial(document, each, 302))))
        app.get(f"{PREFIX}{each.rule}-url")(_answering(admitted(partial(document, each, 200))))
    app.get(f"{PREFIX}/openapi.json")(_answering(admitted(lambda: _json(200, openapi.document(base_url)))))
    if retry:
        app.post(PREFIX + RETRY_RULE)(_answering(admitted(lambda: _json(200, retry(current.decoded_body or "")))))
    if error_queue:
        app.post(PREFIX + REPLAY_RULE)(
            _answering(admitted(lambda: _json(200, {"replayedCount": error_queue.replay()})))
        )
    app.get("/")(_answering(partial(_console, host, "index.html")))
    app.get("/console/<name>")(_answering(partial(_console, host)))
    app.not_found(lambda error: _answering(admitted(unknown))())
    return app.resolve(event, cast(LambdaContext, None))


def _answering(answer: Callable[..., Response[Any]]) -> Callable[..., Response[Any]]:
    def endpoint(**arguments: str) -> Response[Any]:
        try:
            return answer(**arguments)
        except Problem as error:
            problem = error
        except DamagedRecord as error:
            problem = Problem(500, "DAMAGED_RECORD", str(error))
        except FileNotFoundError:
            problem = not_found("The run's records are gone. A later run with --overwrite may have replaced it.")
        except Exception as error:
            # Not its message, which may quote what it failed on.
            kind = type(error).__name__
            logger.error("%s\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
            problem = Problem(
                500, "INTERNAL_ERROR", f"The store could not be read ({kind}). Try again, or see the log."
            )
        return _json(problem.status, {"message": str(problem), "code": problem.code})

    return endpoint


def _json(status: int, body: Json, headers: dict[str, str] | None = None) -> Response[str]:
    return Response(status, "application/json", to_json(body).decode(), HEADERS | (headers or {}))


def _console(host: Host, name: str) -> Response[str]:
    found = _CONSOLE_FILE.fullmatch(name)
    if not found or not (file := files("bytesaw") / "console" / name).is_file():
        raise not_found("The console has no such file.")
    policy = _CONSOLE_POLICY + " ".join(["'self'", *host.download_origins()])
    headers = HEADERS | {"Content-Security-Policy": policy, "Cross-Origin-Opener-Policy": "same-origin"}
    return Response(200, f"{_CONSOLE_TYPES[found[1]]}; charset=utf-8", file.read_text("utf-8"), headers)


def disposition(document: Download) -> str:
    return f"attachment; filename*=UTF-8''{quote(document.source.name, safe='')}"
