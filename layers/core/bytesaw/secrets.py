"""Secrets by reference. Settings and records hold only where a secret is, and it is fetched when it is used.

A reference is `env:NAME` or `secretsmanager:NAME`. `#field` after either picks one field of a JSON object.
"""

import os
import re
from typing import TYPE_CHECKING

import msgspec

from bytesaw.errors import UsageError

if TYPE_CHECKING:
    from bytesaw.aws.secrets_manager import SecretsManager

_REFERENCE = re.compile(r"(env|secretsmanager):([\w/+=.@:-]+)(?:#(.+))?")


class SecretError(Exception):
    """A secret could not be read. The message names the reference, never the value."""


def check(reference: str, setting: str) -> None:
    """The message does not quote `reference`, which may be the secret itself."""
    if not _REFERENCE.fullmatch(reference):
        raise UsageError(f"`{setting}` says where a secret is, not what it is. Write env:NAME or secretsmanager:NAME.")
    if reference.upper().startswith("ENV:AWS_"):
        raise UsageError(f"`{setting}` cannot name an AWS_ variable, because those hold bytesaw's own credentials.")


def fetch(reference: str, manager: "SecretsManager | None" = None) -> str:
    """Reads the secret afresh, unless it is in the cache of a `manager` that the caller keeps."""
    found = _REFERENCE.fullmatch(reference)
    assert found, "references are checked with the settings"
    scheme, name, field = found.groups()
    text = _from_environment(name) if scheme == "env" else _from_secrets_manager(name, manager)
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


def _from_secrets_manager(name: str, manager: "SecretsManager | None") -> str:
    # The only import of aws/ from below it: a reference may name Secrets Manager wherever bytesaw runs.
    from bytesaw.aws.secrets_manager import SecretsManager  # slow to import

    try:
        return (manager or SecretsManager()).read(name)
    except LookupError as error:
        raise SecretError(str(error)) from None
