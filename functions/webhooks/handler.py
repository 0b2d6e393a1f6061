"""Sorts this stack's events into each webhook's lanes, and sends what is in the lanes."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws import drops, queues, webhooks
from bytesaw.aws.failures import redact
from bytesaw.aws.observability import logger, observed
from bytesaw.events import Json
from bytesaw.webhooks.message import UNHANDLED

# After this many errors of our own, a message leaves its lane so that those behind it can go.
MOST_RECEIVES = 10


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    destinations, failures = drops.current_webhooks(), []
    for message in event["Records"]:
        try:
            parcel = queues.unpack(message["body"])
            if not message["eventSourceARN"].endswith(".fifo"):
                webhooks.dispatch(parcel, message["messageId"], destinations)
            elif int(message["attributes"]["ApproximateReceiveCount"]) > MOST_RECEIVES:
                webhooks.give_up(parcel, UNHANDLED)
            else:
                webhooks.send(parcel, destinations)
        except Exception as error:
            logger.error(str(redact(error)), messageId=message["messageId"])
            failures.append({"itemIdentifier": message["messageId"]})
    return {"batchItemFailures": failures}
