"""The variables that the template gives every function."""

import os

import msgspec

from bytesaw.stores.s3 import S3Store


class Environment(msgspec.Struct, frozen=True, rename="upper"):
    stack_name: str
    output_bucket: str
    settings_bucket: str
    event_bus: str
    webhook_queue: str
    state_machine_arn: str


def environment() -> Environment:
    return msgspec.convert(dict(os.environ), Environment)


def output_store() -> S3Store:
    return S3Store(environment().output_bucket)
