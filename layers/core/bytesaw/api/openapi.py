"""The OpenAPI document. Powertools can write one too, but only with pydantic, which nothing else here needs."""

import re
from functools import cache
from importlib.resources import files

import orjson
import yaml

from bytesaw import __version__
from bytesaw.api.endpoints import DOWNLOAD_ENDPOINTS, ENDPOINTS, REPLAY_RULE, RETRY_RULE
from bytesaw.api.links import PREFIX
from bytesaw.events import Json, to_json


def document(base_url: str) -> Json:
    paths: Json = {}
    for endpoint in ENDPOINTS:
        paths |= _path(endpoint.rule, endpoint.name, endpoint.summary, "200", endpoint.schema, endpoint.query)
    for each in DOWNLOAD_ENDPOINTS:
        paths |= _path(each.rule, each.name, f"{each.summary}, by redirect", "302", "Download")
        paths |= _path(f"{each.rule}-url", f"{each.name}Url", f"{each.summary}, as a URL", "200", "Download")
    paths[RETRY_RULE] = {"post": _retry()}
    paths[REPLAY_RULE] = {"post": _replay()}
    return {
        "openapi": "3.1.0",
        "info": {"title": "bytesaw", "version": __version__},
        "servers": [{"url": base_url + PREFIX}],
        "security": [{"key": []}],
        "paths": paths,
        "components": _components(),
    }


def _path(rule: str, name: str, summary: str, status: str, schema: str, query: tuple[str, ...] = ()) -> Json:
    operation = {
        "operationId": name,
        "summary": summary,
        "parameters": [{"$ref": f"#/components/parameters/{each}"} for each in (*re.findall(r"<(\w+)>", rule), *query)],
        "responses": {status: _response(summary, schema), "default": _response("What went wrong", "Error")},
    }
    return {rule.replace("<", "{").replace(">", "}"): {"get": operation}}


def _retry() -> Json:
    return {
        "operationId": "RetryExecution",
        "summary": "Start a new attempt at a failed run",
        "requestBody": _response("The run", "RetryRequest") | {"required": True},
        "responses": {"200": _response("The attempt", "Retry"), "default": _response("What went wrong", "Error")},
    }


def _replay() -> Json:
    return {
        "operationId": "ReplayWebhooks",
        "summary": "Send a stack's failed webhooks again",
        "responses": {"200": _response("How many", "Replay"), "default": _response("What went wrong", "Error")},
    }


def _response(description: str, name: str) -> Json:
    schema: Json = {"$ref": f"#/components/schemas/{name.strip('[]')}"}
    if name.startswith("["):
        properties = {"items": {"type": "array", "items": schema}, "nextPageToken": {"type": "string"}}
        schema = {"type": "object", "required": ["items"], "properties": properties}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


@cache
def _components() -> orjson.Fragment:
    components = yaml.safe_load((files("bytesaw.api") / "schemas.yaml").read_text("utf-8"))
    return orjson.Fragment(to_json(components))
