"""Sources in Google Cloud Storage. Every read is pinned to one generation."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import smart_open.gcs
from google.api_core.exceptions import GoogleAPIError
from google.auth.exceptions import GoogleAuthError
from google.cloud.storage import Client

from bytesaw.errors import SourceError, UsageError
from bytesaw.sources import bucket_url, pinning
from bytesaw.stored import Source


def find(url: str) -> Source:
    bucket, key = bucket_url.parse(url)
    with _client(url) as client:
        blob = client.bucket(bucket).get_blob(key)
    if blob is None:
        raise UsageError(f"Cannot read {url}: there is no such object.")
    return Source(url, key.rpartition("/")[2], blob.size, str(blob.generation))


def chunks(source: Source) -> Iterator[bytes]:
    bucket, key = bucket_url.parse(source.url)
    pinned = {"generation": int(source.version)}
    as_stored = {"raw_download": True}  # or the service unpacks gzip itself, past the size that it gave
    with _client(source.url) as client:
        file: Any = smart_open.gcs.open(
            bucket, key, "rb", client=client, get_blob_kwargs=pinned, blob_open_kwargs=as_stored
        )
        with file:
            yield from pinning.exact_chunks(file.read, source)


@contextmanager
def _client(url: str) -> Iterator[Any]:
    try:
        yield Client()
    except GoogleAuthError:
        raise UsageError(f"Cannot read {url}: no login to Google. Set GOOGLE_APPLICATION_CREDENTIALS.") from None
    except (GoogleAPIError, OSError) as error:
        raise SourceError(f"Cannot read {url}: {type(error).__name__}.") from None
