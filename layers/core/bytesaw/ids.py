"""Identifiers. They derive from what they name, so repeating a step gives the same ones."""

import hashlib
import uuid

from bytesaw.records import Source, Task, encode


def digest(*parts: object) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()


def run_id(source: Source, task: Task) -> str:
    identity = (source.url, source.size, source.version, source.sequencer)
    return digest(identity, task.job, task.options, task.encoding)[:20]


def execution_id(run: str) -> str:
    return str(uuid.UUID(run + "0" * 12))


def transaction_id(run: str, item: int, unit: int) -> str:
    """A UUID that spells out the run and the receipt, so that finding a transaction needs no index."""
    return str(uuid.UUID(f"{run}{item:05x}{unit + 1:07x}"))


def idempotency_key(*parts: object) -> str:
    return digest(*parts)[:32]
