"""What makes two transactions the same: for idempotency keys, and for holding back a duplicate."""

from collections.abc import Callable, Iterator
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
        identify, settings = _identifier(envelope), _settings(first.setup.fingerprint, options.name)
        group_control = envelope.group_control.lstrip("0")
        rows = each.bundle or Bundle([first.control], [first.start], checksums=[first.checksum])
        for unit, control, start, checksum in zip(count(first.unit), rows.controls, rows.starts, rows.checksums):
            yield Identity(unit, *identify(control, checksum), settings, start, f"{group_control} {control}")


def of_broken(transaction: Transaction) -> tuple[str, str]:
    return _identifier(transaction.envelope)(transaction.control, transaction.checksum)


@lru_cache(maxsize=16)
def _identifier(envelope: Envelope) -> Callable[[str, int], tuple[str, str]]:
    """From a transaction's ST02 and checksum to its group and content."""
    partners = [(party.qualifier, party.id) for party in (envelope.sender, envelope.receiver)]
    group = ids.digest(partners, envelope.usage, envelope.interchange_control.lstrip("0"))[:32]
    codes = envelope.sender.application_code, envelope.receiver.application_code
    group_control = envelope.group_control.lstrip("0")

    def identify(control: str, checksum: int) -> tuple[str, str]:
        content = ids.digest(codes, (group_control, control), checksum)[:20]
        # With no envelope, nothing groups transactions but their own content.
        return group if envelope.interchange_control else content, content

    return identify


@lru_cache(maxsize=16)
def _settings(fingerprint: str, name: str) -> str:
    return ids.digest(fingerprint, name)[:8]
