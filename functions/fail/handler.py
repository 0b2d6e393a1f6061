"""Announces an execution that failed, timed out or was stopped."""

import json

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw import ids
from bytesaw.aws import bus, failures
from bytesaw.aws.environment import output_store
from bytesaw.aws.observability import count_outcome, logger, observed
from bytesaw.events import Json
from bytesaw.pipeline import steps

ENDINGS = {"FAILED": "failed", "TIMED_OUT": "timed out", "ABORTED": "was stopped"}


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    execution = event["detail"]
    state = json.loads(execution["input"])
    if "item" in state:
        # A Map's child. Its parent fails next, and is announced once.
        return {}
    store, run_id, attempt = output_store(), state["runId"], state.get("attempt", 1)
    message = f"Execution {execution['name']} {ENDINGS[execution['status']]}."
    if reason := failures.recall(store, run_id, attempt) or execution.get("error"):
        message += f" Last error: {reason}"
    outcome = steps.fail(store, run_id, message, bus.send, attempt=attempt)
    logger.warning(message, executionId=ids.execution_id(run_id), runId=run_id)
    count_outcome(outcome)
    return {"runId": run_id}
