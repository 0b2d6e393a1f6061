"""Sorts this stack's events into each webhook's lanes, and sends what is in the lanes."""

from functools import partial

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws import batches, webhooks
from bytesaw.aws.observability import observed
from bytesaw.events import Json


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    return batches.process(event, partial(webhooks.handle, webhooks=webhooks.settings_for(event)))
