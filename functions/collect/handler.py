"""Fetches new files from partners' servers into the input bucket. A schedule calls it every minute."""

import os

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws import collecting
from bytesaw.aws.observability import observed
from bytesaw.events import Json
from bytesaw.stores.s3 import S3Store


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    input_bucket = S3Store(os.environ["INPUT_BUCKET"], os.environ.get("INPUT_PREFIX", ""))
    return {"collected": collecting.collect(input_bucket, lambda: context.get_remaining_time_in_millis() / 1000)}
