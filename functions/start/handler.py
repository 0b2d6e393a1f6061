"""Starts a run for a dropped file or for each member of a dropped zip, or a new attempt on request."""

import msgspec
from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw import ids
from bytesaw.api.problems import Problem
from bytesaw.aws import bus, drops, retry_answer, retry_request, states
from bytesaw.aws.environment import output_store
from bytesaw.aws.observability import count_outcome, logger, observed
from bytesaw.events import Json
from bytesaw.pipeline import runs, steps
from bytesaw.stored import Source, Task
from bytesaw.stores.s3 import S3Store


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    return _retry(event["retry"]) if "retry" in event else _drop(event)


def _drop(event: Json) -> Json:
    source = drops.source_of(event)
    if source is None:
        logger.info("Ignored a folder marker or a temporary upload")
        return {}
    store = output_store()
    started = [_start(store, each, task) for each, task in drops.decisions(store, source)]
    return started[0] if len(started) == 1 else {}


def _start(store: S3Store, source: Source, task: Task | str) -> Json:
    if isinstance(task, str):
        count_outcome(steps.refuse(store, source, task, bus.send))
        logger.warning(task, source=source.url)
        return {}
    run = steps.start(store, source, task, own_prefix=True)
    # Step Functions forgets an execution's name after 90 days.
    if runs.load_outcome(store, run) is None:
        states.start_execution(run.id, run.attempt)
    logger.info(
        "Run started", executionId=ids.execution_id(run.id), runId=run.id, source=source.url, sizeBytes=source.size
    )
    return {"runId": run.id}


def _retry(request: Json) -> Json:
    try:
        answer = retry_answer.answer(output_store(), msgspec.convert(request, retry_request.Retry))
    except Problem as problem:
        return retry_request.refusal(problem)
    logger.info("Retry asked for", **answer)
    return answer
