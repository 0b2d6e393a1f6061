"""Sums up one window of a large source, for the scan."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws.states import WindowState, step
from bytesaw.events import Json
from bytesaw.pipeline import steps
from bytesaw.stores.s3 import S3Store


@step(WindowState)
def handler(store: S3Store, state: WindowState, context: LambdaContext) -> Json:
    steps.survey(store, state.run_id, state.window)
    return {}
