"""Fills in `--name`."""

from bytesaw import names
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.x12.syntax.envelopes import Envelope

_UNKNOWN = "unknown"  # as events call the partners of a source with no envelope


def name(context: Context[Options], label: str, set_id: str, envelope: Envelope | None) -> str:
    """`label` stands for `{transaction}`."""
    sender, receiver, interchange = (
        (envelope.sender.id, envelope.receiver.id, envelope.interchange_control) if envelope else ("", "", "")
    )
    fields = {"transaction": label, "set": set_id, "sender": sender, "receiver": receiver, "interchange": interchange}
    return context.name(context.options.name, **{field: names.safe(text or _UNKNOWN) for field, text in fields.items()})
