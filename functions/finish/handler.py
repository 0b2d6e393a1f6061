"""Announces a run's outcome. Bad input is an outcome, so the execution still succeeds."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws import bus
from bytesaw.aws.observability import count_outcome
from bytesaw.aws.states import RunState, step
from bytesaw.collecting import outcomes
from bytesaw.events import Json
from bytesaw.pipeline import runs, steps
from bytesaw.stores.s3 import S3Store


@step(RunState)
def handler(store: S3Store, state: RunState, context: LambdaContext) -> Json:
    outcome = steps.finish(store, state.run_id, bus.send, state.attempt)
    outcomes.note(store, runs.load_run(store, state.run_id), outcome)
    count_outcome(outcome)
    return {"failed": outcome.failed}
