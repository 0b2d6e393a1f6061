"""Finding the guide for a transaction set and release."""

from functools import cache, lru_cache

from bytesaw.document import Document
from bytesaw.jobs.fragment.guides import yaml_format
from bytesaw.jobs.fragment.guides.dictionary import BUILT_IN
from bytesaw.jobs.fragment.guides.model import Guide, release_number


@lru_cache(maxsize=64)
def parse(text: str, name: str) -> list[Guide]:
    """The guides in a file, one for each of its releases."""
    return yaml_format.read(Document.parse(text, name))


def built_in(transaction_set: str) -> list[Guide]:
    name = f"{transaction_set}.yaml"
    if not transaction_set.isdigit() or name not in _file_names():
        return []
    return parse((BUILT_IN / name).read_text("utf-8"), name)


def nearest(guides: list[Guide], release: str) -> Guide | None:
    wanted = release_number(release)
    return min(guides, key=lambda guide: abs(release_number(guide.release) - wanted), default=None)


@cache
def _file_names() -> frozenset[str]:
    return frozenset(file.name for file in BUILT_IN.iterdir())
