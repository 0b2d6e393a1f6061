"""Pulls a transaction's fragments, a batch at a time, and prints the whole transaction.

    BYTESAW_API_KEY=... python pull.py < webhook-body.json > transaction.json

The input is the body of a transaction.processed.v2 webhook, or what GET /transactions/{id} gives.
A real consumer would load each of `batches` in turn, and never hold the whole.
"""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import msgspec

from bytesaw.jobs.fragment.join import join

Json = dict[str, Any]

BATCH = 8
# A float would lose digits of an amount.
DECODER = msgspec.json.Decoder(float_hook=Decimal)
ENCODER = msgspec.json.Encoder(decimal_format="number")


def get(url: str, key: str) -> Json:
    parts = urlsplit(url)
    if parts.scheme != "https" and (parts.scheme, parts.hostname) not in (("http", "127.0.0.1"), ("http", "localhost")):
        raise ValueError(f"{url} is not an HTTPS URL of the API. Get the transaction from the API first.")
    request = Request(url)
    # Unlike an ordinary header, this is left behind when the API redirects to the document.
    request.add_unredirected_header("Authorization", key)
    with urlopen(request, timeout=60) as response:
        document: Json = DECODER.decode(response.read())
    return document


def detail(body: Json) -> Json:
    found: Json = body["event"]["detail"] if "event" in body else body
    if "fragments" not in found:
        raise ValueError("Give one transaction from the API, or the body of a transaction.processed.v2 webhook.")
    return found


def output_url(body: Json) -> str:
    return next(str(each["url"]) for each in detail(body)["artifacts"] if each["usage"] == "output")


def batches(body: Json, key: str, size: int = BATCH) -> Iterator[list[Json]]:
    transaction = output_url(body).removesuffix("/output")
    count = (detail(body)["fragments"] or {}).get("fragmentCount", 0)
    with ThreadPoolExecutor(size) as pool:
        for first in range(0, count, size):
            urls = [f"{transaction}/fragments/{index}/output" for index in range(first, min(first + size, count))]
            yield list(pool.map(lambda url: get(url, key), urls))


def rebuild(body: Json, key: str, size: int = BATCH) -> Json:
    """The key goes where the body says, so check a webhook's signature before you call this."""
    fragments = (fragment for batch in batches(body, key, size) for fragment in batch)
    return join(get(output_url(body), key), fragments)


def main() -> None:
    try:
        whole = rebuild(DECODER.decode(sys.stdin.buffer.read()), os.environ.get("BYTESAW_API_KEY", ""))
    except HTTPError as error:
        sys.exit(f"The API answered {error.code}: {error.read(500).decode(errors='replace')}")
    except (URLError, ValueError, msgspec.DecodeError) as error:
        sys.exit(str(error))
    except KeyError as error:
        sys.exit(f"This is not a transaction: it has no {error}.")
    sys.stdout.buffer.write(ENCODER.encode(whole) + b"\n")


if __name__ == "__main__":
    main()
