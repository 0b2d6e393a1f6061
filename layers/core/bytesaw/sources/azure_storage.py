"""Sources in Azure Blob Storage. One is pinned by its ETag, before and after it is read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import smart_open.azure
from azure.core.exceptions import AzureError
from azure.storage.blob import BlobServiceClient

from bytesaw.errors import SourceError, UsageError
from bytesaw.sources import bucket_url, pinning
from bytesaw.stored import Source

CONNECTION_VARIABLE = "AZURE_STORAGE_CONNECTION_STRING"


def find(url: str) -> Source:
    container, blob = bucket_url.parse(url)
    with _client(url) as client:
        found = client.get_blob_client(container, blob).get_blob_properties()
    return Source(url, blob.rpartition("/")[2], found.size, found.etag.strip('"'))


def chunks(source: Source) -> Iterator[bytes]:
    container, blob = bucket_url.parse(source.url)
    _check_unchanged(source)
    with _client(source.url) as client, smart_open.azure.open(container, blob, "rb", client=client) as file:
        yield from pinning.exact_chunks(file.read, source)
    _check_unchanged(source)


def _check_unchanged(source: Source) -> None:
    if find(source.url).version != source.version:
        raise pinning.changed(source)


@contextmanager
def _client(url: str) -> Iterator[Any]:
    try:
        client = BlobServiceClient.from_connection_string(os.environ[CONNECTION_VARIABLE])
    except (KeyError, ValueError):
        raise UsageError(f"To read {url}, put the account's connection string in {CONNECTION_VARIABLE}.") from None
    try:
        with client:
            yield client
    except AzureError as error:  # its words may hold a signed URL
        raise SourceError(f"Cannot read {url}: {type(error).__name__}.") from None
