"""Fills in `--name`."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from bytesaw import names
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import UNKNOWN, Transaction
from bytesaw.x12.syntax.envelopes import Envelope


def folder(context: Context[Options], transaction: Transaction) -> str:
    return next(folders(context, transaction, transaction.number, [transaction.control]))


def folders(context: Context[Options], model: Transaction, first: int, controls: list[str]) -> Iterator[str]:
    """Of transactions in a row that are like `model`, numbered from `first`."""
    named = _namer(context, model.set, model.envelope)
    for number, control in enumerate(controls, first):
        yield named(transaction=names.safe(f"{number:06}-{model.set[:3]}-{control[:20]}"))


def name(context: Context[Options], label: str, set_id: str, envelope: Envelope | None) -> str:
    """`label` stands for `{transaction}`."""
    return _namer(context, set_id, envelope)(transaction=names.safe(label))


def _namer(context: Context[Options], set_id: str, envelope: Envelope | None) -> Callable[..., str]:
    ids = (envelope.sender.id, envelope.receiver.id, envelope.interchange_control) if envelope else ("", "", "")
    return partial(context.name, context.options.name, **_fields(set_id, *ids))


@lru_cache(maxsize=64)
def _fields(*values: str) -> dict[str, str]:
    fields = zip(("set", "sender", "receiver", "interchange"), values, strict=True)
    return {field: names.safe(text or UNKNOWN) for field, text in fields}
