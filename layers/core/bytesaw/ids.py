"""Identifiers. They derive from what they name, so repeating a step gives the same ones."""

import hashlib
import re
import uuid

from bytesaw.stored import Source, Task, encode

_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def digest(*parts: object) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()


def run_id(source: Source, task: Task) -> str:
    identity = (source.url, source.size, source.version, source.sequencer, *filter(None, [source.folder]))
    return digest(identity, task.job, task.options, task.encoding)[:20]


def execution_id(run: str) -> str:
    return str(uuid.UUID(run + "0" * 12))


def transaction_id(run: str, range_number: int, unit: int) -> str:
    """A UUID that spells out the run and the receipt, so that finding a transaction needs no index."""
    return str(uuid.UUID(f"{run}{range_number:05x}{unit + 1:07x}"))


def parse_execution_id(text: str) -> str | None:
    """The run, or None if the text is not such an id."""
    parts = _parts(text)
    return parts[0] if parts and parts[1:] == (0, 0) else None


def parse_transaction_id(text: str) -> tuple[str, int, int] | None:
    """The run, the range and the unit, or None if the text is not such an id."""
    parts = _parts(text)
    return (parts[0], parts[1], parts[2] - 1) if parts and parts[2] else None


def _parts(text: str) -> tuple[str, int, int] | None:
    if not _UUID.fullmatch(text):
        return None
    digits = uuid.UUID(text).hex
    return digits[:20], int(digits[20:25], 16), int(digits[25:], 16)


def idempotency_key(*parts: object) -> str:
    return digest(*parts)[:32]
