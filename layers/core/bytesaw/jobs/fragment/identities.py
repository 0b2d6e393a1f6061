"""What makes two transactions the same: for idempotency keys, and for holding back a duplicate."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from bytesaw import ids
from bytesaw.jobs.base import Identity
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Bundle, Transaction, translated_in
from bytesaw.stored import Receipt
from bytesaw.x12.syntax.envelopes import Envelope


def for_keys(transaction: Transaction) -> object:
    """Nothing of the run is in it, so a resend repeats the keys of what is unchanged."""
    envelope = transaction.envelope
    controls = (envelope.interchange_control, envelope.group_control, transaction.control)
    identity = envelope.sender, envelope.receiver, controls, transaction.checksum, transaction.setup.fingerprint
    return identity if envelope.usage == "P" else (*identity, envelope.usage)


def for_duplicates(options: Options, receipt: Receipt) -> Iterator[Identity]:
    """Test data is never a duplicate, as partners send one file again and again until it passes."""
    for each in translated_in(receipt):
        first, envelope = each.transaction, each.transaction.envelope
        if first.range != receipt.range_number or envelope.usage == "T":
            continue
        group, settings = _group(envelope), _settings(first.setup.fingerprint, options.name)
        codes = envelope.sender.application_code, envelope.receiver.application_code
        group_control = envelope.group_control.lstrip("0")
        rows = each.bundle or Bundle([first.control], [first.start], checksums=[first.checksum])
        for unit, control, start, checksum in zip(count(first.unit), rows.controls, rows.starts, rows.checksums):
            content = ids.digest(codes, (group_control, control), checksum)[:20]
            # With no envelope, nothing groups transactions but their own content.
            its_group = group if envelope.interchange_control else content
            yield Identity(unit, its_group, content, settings, start, f"{group_control} {control}")


@lru_cache(maxsize=16)
def _group(envelope: Envelope) -> str:
    partners = [(party.qualifier, party.id) for party in (envelope.sender, envelope.receiver)]
    return ids.digest(partners, envelope.usage, envelope.interchange_control.lstrip("0"))[:32]


@lru_cache(maxsize=16)
def _settings(fingerprint: str, name: str) -> str:
    return ids.digest(fingerprint, name)[:8]
