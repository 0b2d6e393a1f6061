"""What makes two transactions the same: for idempotency keys, and for holding back a duplicate."""

from collections.abc import Iterator

from bytesaw import ids
from bytesaw.jobs.base import Identity
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Transaction, transactions_of
from bytesaw.stored import Receipt


def for_keys(transaction: Transaction) -> object:
    """Nothing of the run is in it, so a resend repeats the keys of what is unchanged."""
    envelope = transaction.envelope
    controls = (envelope.interchange_control, envelope.group_control, transaction.control)
    identity = envelope.sender, envelope.receiver, controls, transaction.checksum, transaction.setup.fingerprint
    return identity if envelope.usage == "P" else (*identity, envelope.usage)


def for_duplicates(options: Options, receipt: Receipt) -> Iterator[Identity]:
    """Test data is never a duplicate, as partners send one file again and again until it passes."""
    group, envelope = "", None
    for transaction in transactions_of(receipt):
        if transaction.range != receipt.range_number or transaction.envelope.usage == "T":
            continue
        if transaction.envelope != envelope:
            envelope = transaction.envelope
            partners = [(party.qualifier, party.id) for party in (envelope.sender, envelope.receiver)]
            group = ids.digest(partners, envelope.usage, _number(envelope.interchange_control))[:32]
        codes = envelope.sender.application_code, envelope.receiver.application_code
        controls = _number(envelope.group_control), transaction.control
        content = ids.digest(codes, controls, transaction.checksum)[:20]
        settings = ids.digest(transaction.setup.fingerprint, options.name)[:8]
        # With no envelope, nothing groups transactions but their own content.
        yield Identity(
            transaction.unit, group if envelope.interchange_control else content, content, settings, transaction.start
        )


def _number(control: str) -> str:
    return control.lstrip("0")
