"""Says why a step failed without quoting its data.

An arbitrary exception's message may hold record contents, so only the messages that we wrote get out.
"""

from botocore.exceptions import ClientError

from bytesaw.errors import DamagedRecord, LostWork, SourceError, UsageError
from bytesaw.pipeline import layout
from bytesaw.stores.s3 import S3Store


class ServiceError(Exception):
    """Trouble that a retry may get past. Its message is safe to log and announce."""


def redact(error: Exception) -> Exception:
    """The exception that may leave the function. The state machine retries by its class name."""
    for kind in (UsageError, SourceError, ServiceError):
        if isinstance(error, kind):
            return kind(str(error))
    if isinstance(error, DamagedRecord | LostWork):
        return ServiceError(str(error))
    if isinstance(error, ClientError):
        return ServiceError(f"{error.operation_name} failed with {error.response.get('Error', {}).get('Code')}.")
    return ServiceError(f"Unexpected {type(error).__name__}.")


def remember(store: S3Store, run_id: str, attempt: int, error: Exception) -> None:
    """Keeps the reason for the fail function: a Distributed Map does not pass on its children's errors."""
    store.write(layout.last_error(run_id, attempt), str(redact(error)).encode())


def recall(store: S3Store, run_id: str, attempt: int) -> str | None:
    try:
        return store.read(layout.last_error(run_id, attempt)).decode()
    except FileNotFoundError:
        return None
