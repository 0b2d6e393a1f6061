"""Reads secrets from Secrets Manager. It imports nothing of bytesaw, so that bytesaw.secrets can call it."""

import boto3
from aws_lambda_powertools.utilities.parameters import GetParameterError, SecretsProvider
from botocore.exceptions import BotoCoreError, ClientError


class SecretsManager:
    """Keeps each secret that it has read for `cache_seconds`."""

    def __init__(self, cache_seconds: int = 0) -> None:
        self._cache_seconds = cache_seconds
        self._provider: SecretsProvider | None = None  # made on the first read, because a client is slow to make

    def read(self, name: str) -> str:
        """Raises `LookupError`, with a message that never holds the secret."""
        try:
            self._provider = self._provider or SecretsProvider(boto3_client=boto3.client("secretsmanager"))
            secret = self._provider.get(name, max_age=self._cache_seconds)
        except (BotoCoreError, GetParameterError) as error:
            cause = error.__context__ if isinstance(error, GetParameterError) else error
            code = cause.response.get("Error", {}).get("Code") if isinstance(cause, ClientError) else None
            reason = code or type(cause).__name__
            raise LookupError(
                f"Cannot read the secret {name}: {reason}. Check its name, and who may read it."
            ) from None
        if not isinstance(secret, str):
            raise LookupError(f"The secret {name} is binary. Store it as text.")
        return secret

    def clear_cache(self) -> None:
        if self._provider:
            self._provider.clear_cache()  # type: ignore[no-untyped-call]
