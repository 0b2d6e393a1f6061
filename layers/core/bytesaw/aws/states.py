"""What the state machine and its functions say to each other: pointers, never data."""

import contextlib
import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

import boto3
import msgspec
from aws_lambda_powertools.utilities.typing import LambdaContext
from botocore.exceptions import BotoCoreError, ClientError

from bytesaw import ids
from bytesaw.aws import failures
from bytesaw.aws.environment import environment, output_store
from bytesaw.aws.observability import Handler, logger, observed
from bytesaw.errors import UsageError
from bytesaw.events import Json
from bytesaw.pipeline import layout, runs
from bytesaw.stores.s3 import S3Store

if TYPE_CHECKING:
    from mypy_boto3_stepfunctions import SFNClient


class RunState(msgspec.Struct, frozen=True, rename="camel", kw_only=True):
    run_id: str
    attempt: int = 1


class ScanState(RunState, frozen=True):
    may_survey: bool = False  # an execution keeps the definition that it began with, which may have no Survey


class WindowState(RunState, frozen=True):
    window: int = msgspec.field(name="item")


class RangeState(RunState, frozen=True):
    """The input of one of a Map's children: a range, or a bucket, which is numbered on from the ranges."""

    range_number: int = msgspec.field(name="item")


def concurrency(variable: str) -> int:
    """One of the template's parameters, for a Map's MaxConcurrencyPath."""
    return int(os.environ[variable])


def publishing(store: S3Store, run_id: str) -> Json:
    """What a sealed run has to announce. A single range or bucket gets a Task, and no Map."""
    key = layout.map_input(run_id, "publish")
    items = runs.read(store, key, list[int])
    return {
        "publishing": bool(items),
        "itemsKey": key,
        "concurrency": concurrency("PUBLISH_CONCURRENCY"),
        "oneItem": len(items) == 1,
        "item": items[0] if items else None,
    }


@cache
def client() -> "SFNClient":
    return boto3.client("stepfunctions")


def start_execution(run_id: str, attempt: int) -> None:
    """Named after the attempt, so that a repeated notification starts nothing."""
    with contextlib.suppress(client().exceptions.ExecutionAlreadyExists):
        client().start_execution(
            stateMachineArn=environment().state_machine_arn,
            name=f"{run_id}-{attempt}",
            input=msgspec.json.encode(RunState(run_id=run_id, attempt=attempt)).decode(),
        )


State = TypeVar("State", bound=RunState)


def step(kind: type[State]) -> Callable[[Callable[[S3Store, State, LambdaContext], Json]], Handler]:
    """Makes a handler for one of the state machine's Tasks, whose input is a `kind`.

    A result that is not empty is the next state's input, so it gains the run and the attempt.
    """

    def decorate(work: Callable[[S3Store, State, LambdaContext], Json]) -> Handler:
        def handler(event: Json, context: LambdaContext) -> Json:
            state, store = msgspec.convert(event, kind), output_store()
            logger.append_keys(executionId=ids.execution_id(state.run_id), **msgspec.to_builtins(state))
            try:
                if runs.load_run(store, state.run_id).attempt > state.attempt:
                    raise UsageError(f"Attempt {state.attempt} has ended, and a later one has taken over.")
                result = work(store, state, context)
            except Exception as error:
                # The store may be what is broken. The first error matters more.
                with contextlib.suppress(BotoCoreError, ClientError, OSError):
                    failures.remember(store, state.run_id, state.attempt, error)
                raise
            logger.info("Step ended")
            return result and {"runId": state.run_id, "attempt": state.attempt, **result}

        return observed(handler)

    return decorate
