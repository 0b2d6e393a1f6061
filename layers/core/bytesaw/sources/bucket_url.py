"""gs://bucket/key and azure://container/blob. Their credentials come from the environment, never from the URL."""

import re

from bytesaw.errors import UsageError


def parse(url: str) -> tuple[str, str]:
    """The bucket, and the key as it stands."""
    scheme, _, rest = url.partition("://")
    found = re.fullmatch(r"([\w.$-]+)/([^?]*[^?/])", rest)
    if not found:
        raise UsageError(f"SOURCE must look like {scheme}://bucket/folder/file, with no login or query.")
    return found[1], found[2]
