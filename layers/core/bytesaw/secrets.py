"""Secrets by reference. Settings and records hold only where a secret is, and it is fetched when it is used.

A reference is `env:NAME` or `secretsmanager:NAME`. `#field` after either picks one field of a JSON object.
"""

import os
import re

import msgspec

from bytesaw.errors import UsageError

_REFERENCE = re.compile(r"(env|secretsmanager):([\w/+=.@:-]+)(?:#(.+))?")


class SecretError(Exception):
    """A secret could not be had. The message names the reference, never the value."""


def check(reference: str, setting: str) -> None:
    """The message does not quote `reference`, which may be the secret itself."""
    if not _REFERENCE.fullmatch(reference):
        raise UsageError(f"`{setting}` says where a secret is, not what it is. Write env:NAME or secretsmanager:NAME.")
    if reference.upper().startswith("ENV:AWS_"):
        raise UsageError(f"`{setting}` cannot name an AWS_ variable, because those hold bytesaw's own credentials.")


def fetch(reference: str) -> str:
    found = _REFERENCE.fullmatch(reference)
    assert found, "references are checked with the settings"
    place, name, field = found.groups()
    text = _from_environment(name) if place == "env" else _from_secrets_manager(name)
    if field is None:
        return text
    try:
        return msgspec.convert(msgspec.json.decode(text, type=dict)[field], str)
    except (msgspec.DecodeError, KeyError):
        raise SecretError(f"The secret {name} is not a JSON object with a text field `{field}`.") from None


def _from_environment(name: str) -> str:
    if not os.environ.get(name):
        raise SecretError(f"The environment variable {name} is not set.")
    return os.environ[name]


def _from_secrets_manager(name: str) -> str:
    import boto3  # slow to import
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        secret = boto3.client("secretsmanager").get_secret_value(SecretId=name)
    except (BotoCoreError, ClientError) as error:
        reason = error.response.get("Error", {}).get("Code") if isinstance(error, ClientError) else type(error).__name__
        raise SecretError(f"Cannot read the secret {name}: {reason}. Check its name, and who may read it.") from None
    if "SecretString" not in secret:
        raise SecretError(f"The secret {name} is binary. Store it as text.")
    return secret["SecretString"]
