"""Turns one bucket of what the ranges spilled into pieces and a receipt."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws.states import RangeState, step
from bytesaw.events import Json
from bytesaw.pipeline import steps
from bytesaw.stores.s3 import S3Store


@step(RangeState)
def handler(store: S3Store, state: RangeState, context: LambdaContext) -> Json:
    steps.merge(store, state.run_id, state.range_number, in_stack=True)
    return {}
