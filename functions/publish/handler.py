"""Announces the pieces of one work item."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws import bus
from bytesaw.aws.states import ItemState, step
from bytesaw.events import Json
from bytesaw.pipeline import steps
from bytesaw.stores.s3 import S3Store


@step(ItemState)
def handler(store: S3Store, state: ItemState, context: LambdaContext) -> Json:
    steps.publish(store, state.run_id, state.item, bus.send)
    return {}
