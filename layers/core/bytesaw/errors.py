"""The errors that have a message fit for users, divided by whose fault they are.

Bad input is not here: it is a result, recorded as a `Fault`. Any other exception is infrastructure trouble.
"""

import errno


class Error(Exception):
    """The base of all of bytesaw's own exceptions."""


class UsageError(Error):
    """The command, the settings or a guide is wrong. Trying again will not help."""


class SourceError(Error):
    """The source changed, vanished or could not be fetched."""


class Unreachable(Error):
    """No more can be sent to a destination in this attempt."""


class DamagedRecord(Error):
    """A record in the store is not what bytesaw wrote, as after a power cut."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key

    def __str__(self) -> str:
        return f"The record {self.key} is damaged."


class LostWork(Error):
    """What a run's records vouch for is missing or does not add up. Cutting the source again mends it."""


def is_ordinary(error: Exception) -> bool:
    """Anything else is a defect, and its message may quote the data that it failed on."""
    from_aws = type(error).__module__.startswith(("botocore", "boto3"))
    return from_aws or isinstance(error, UsageError | SourceError | DamagedRecord | LostWork | OSError)


def is_out_of_room(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
