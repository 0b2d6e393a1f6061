"""Asking a stack's start function for a retry. Only it may read the settings and start executions."""

import json
from functools import cache, partial
from typing import Annotated, Any

import boto3
import msgspec
from botocore.exceptions import BotoCoreError, ClientError

from bytesaw.api import results
from bytesaw.api.problems import Problem, bad_request
from bytesaw.aws import stacks
from bytesaw.events import Json
from bytesaw.stored import encode

_USAGE = (
    'Send {"executionId": "..."} or {"condition": {"executionIds": [...]}} as JSON, with up to 1,000 ids, '
    'and "currentSettings": true if wanted.'
)


class Retry(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    execution_id: str
    current_settings: bool = False


class _Condition(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    execution_ids: Annotated[list[str], msgspec.Meta(min_length=1, max_length=1000)]


class _Body(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    execution_id: str | None = None
    condition: _Condition | None = None
    current_settings: bool = False


@cache
def client() -> Any:
    return boto3.client("lambda")


def answer(function: str, body: str) -> Json:
    """To the API's request, which names one run or, in Stedi's form, many."""
    try:
        asked = msgspec.json.decode(body, type=_Body)
    except msgspec.DecodeError:
        raise bad_request(_USAGE) from None
    if asked.execution_id is not None and asked.condition is None:
        return ask(function, Retry(asked.execution_id, asked.current_settings))
    if asked.execution_id is not None or asked.condition is None:
        raise bad_request(_USAGE)
    retries = (Retry(each, asked.current_settings) for each in dict.fromkeys(asked.condition.execution_ids))
    return {"items": list(results.ahead(partial(_attempt_or_error, function), retries))}


def _attempt_or_error(function: str, retry: Retry) -> Json:
    try:
        return ask(function, retry)
    except Problem as problem:
        return {"executionId": retry.execution_id, "error": {"message": str(problem), "code": problem.code}}


def ask_stack(stack: str, retry: Retry) -> Json:
    [function] = stacks.outputs(stack, "StartFunction")
    return ask(function, retry)


def ask(function: str, retry: Retry) -> Json:
    """The attempt that is now under way. Raises a `Problem` if there is none."""
    try:
        response = client().invoke(FunctionName=function, Payload=encode({"retry": retry}))
        answer: Json = json.load(response["Payload"])
    except ClientError as error:
        raise _unavailable(f"Invoking the start function failed with {error.response['Error']['Code']}.") from None
    except BotoCoreError as error:
        raise _unavailable(f"Invoking the start function failed with {type(error).__name__}.") from None
    if "FunctionError" in response:
        raise _unavailable(answer.get("errorMessage", "The start function failed."))
    if refusal := answer.get("refusal"):
        raise Problem(refusal["status"], refusal["code"], refusal["message"])
    return answer


def refusal(problem: Problem) -> Json:
    """The start function's answer when it will not retry."""
    return {"refusal": {"status": problem.status, "code": problem.code, "message": str(problem)}}


def _unavailable(reason: str) -> Problem:
    return Problem(503, "RETRY_UNAVAILABLE", f"{reason} The retry may not have started. It is safe to ask again.")
