"""Asking a stack's start function for a retry. Only it may read the settings and start executions."""

import json
from functools import cache
from typing import Any

import boto3
import msgspec
from botocore.exceptions import BotoCoreError, ClientError

from bytesaw.api.problems import Problem, bad_request
from bytesaw.aws import stacks
from bytesaw.events import Json
from bytesaw.stored import encode


class Retry(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    execution_id: str
    current_settings: bool = False


@cache
def client() -> Any:
    return boto3.client("lambda")


def parse(body: str) -> Retry:
    try:
        return msgspec.json.decode(body, type=Retry)
    except msgspec.DecodeError:
        raise bad_request('Send {"executionId": "..."} as JSON, with "currentSettings": true if wanted.') from None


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
