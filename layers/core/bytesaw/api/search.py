"""The filters on transactions. They are tested on a receipt's columns, which is far quicker than on events."""

from collections.abc import Iterator, Mapping

from bytesaw.jobs.fragment.plan import Transaction, translated_in
from bytesaw.stored import Receipt

_TAKE_ST02 = frozenset({"transactionControlNumber", "controlNumber"})
_FILTERS = ("set", "partner", *_TAKE_ST02)


def sought(query: Mapping[str, str]) -> dict[str, str]:
    """The filters that the query has, each with its value as it is compared."""
    return {name: _plain(query[name], name) for name in _FILTERS if query.get(name, "").strip()}


def units(receipt: Receipt, filters: Mapping[str, str]) -> Iterator[int]:
    """Those of the receipt's transactions that pass every filter."""
    for each in translated_in(receipt):
        first = each.transaction
        unmet = {name: value for name, value in filters.items() if value not in _shared(first, name)}
        if unmet.keys() <= _TAKE_ST02:
            controls = list(enumerate(each.bundle.controls if each.bundle else [first.control], first.unit))
            for name, value in unmet.items():
                controls = [(unit, control) for unit, control in controls if _plain(control, name) == value]
            yield from (unit for unit, _ in controls)


def _shared(transaction: Transaction, name: str) -> list[str]:
    """The values that a filter matches and that all of a bundle share, which is all but ST02."""
    setup, envelope = transaction.setup, transaction.envelope
    values = {
        "set": [transaction.set],
        "partner": [setup.partnership_id, setup.sender_id, setup.receiver_id, envelope.sender.id, envelope.receiver.id],
        "controlNumber": [envelope.group_control, envelope.interchange_control],
    }
    return [_plain(value, name) for value in values.get(name, ())]


def _plain(value: str, name: str) -> str:
    text = value.strip().casefold()
    return (text.lstrip("0") or "0") if name in _TAKE_ST02 and text.isdigit() else text
