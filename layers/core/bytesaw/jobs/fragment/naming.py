"""Fills in `--name`."""

from functools import lru_cache

from bytesaw import names
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.x12.syntax.envelopes import Envelope

_UNKNOWN = "unknown"  # as events call the partners of a source with no envelope


def folder(context: Context[Options], transaction: Transaction) -> str:
    label = f"{transaction.number:06}-{transaction.set[:3]}-{transaction.control[:20]}"
    return name(context, label, transaction.set, transaction.envelope)


def name(context: Context[Options], label: str, set_id: str, envelope: Envelope | None) -> str:
    """`label` stands for `{transaction}`."""
    ids = (envelope.sender.id, envelope.receiver.id, envelope.interchange_control) if envelope else ("", "", "")
    return context.name(context.options.name, transaction=names.safe(label), **_fields(set_id, *ids))


@lru_cache(maxsize=64)
def _fields(*values: str) -> dict[str, str]:
    fields = zip(("set", "sender", "receiver", "interchange"), values, strict=True)
    return {field: names.safe(text or _UNKNOWN) for field, text in fields}
