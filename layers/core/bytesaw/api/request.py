"""What an endpoint is given."""

from collections.abc import Mapping
from dataclasses import dataclass

from bytesaw.stores.base import Store


@dataclass(frozen=True)
class Request:
    store: Store
    base_url: str
    query: Mapping[str, str]
