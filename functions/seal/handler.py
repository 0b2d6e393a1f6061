"""Checks a run's receipts and writes its manifest."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws.states import RunState, publishing, step
from bytesaw.events import Json
from bytesaw.pipeline import runs, steps
from bytesaw.pipeline.delivery_state import recipients
from bytesaw.stores.s3 import S3Store


@step(RunState)
def handler(store: S3Store, state: RunState, context: LambdaContext) -> Json:
    steps.seal(store, state.run_id)
    delivering = bool(recipients(store, runs.load_run(store, state.run_id)))
    return {"delivering": delivering, **publishing(store, state.run_id)}
