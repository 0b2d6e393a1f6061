"""Answers the pull API and serves the console, behind a function URL."""

import os
from functools import cache

from aws_lambda_powertools.utilities.typing import LambdaContext

from bytesaw.aws.api import Deployed
from bytesaw.aws.observability import observed
from bytesaw.events import Json
from bytesaw.stores.s3 import S3Store


@cache
def api(bucket: str, key_secret: str) -> Deployed:
    return Deployed(S3Store(bucket), key_secret, os.environ.get("START_FUNCTION", ""))


@observed
def handler(event: Json, context: LambdaContext) -> Json:
    return api(os.environ["OUTPUT_BUCKET"], os.environ.get("API_KEY_SECRET", "")).resolve(event)
