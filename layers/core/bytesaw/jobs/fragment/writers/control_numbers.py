"""Control numbers. Receivers drop a repeated ISA13, so each pair of partners has a counter in the store.

A counter is a chain of blocks, each made by a conditional write, so two runs never get the same number.
"""

from typing import Literal, NamedTuple

from msgspec import Struct

from bytesaw import checksum, ids, limits
from bytesaw.errors import DamagedRecord, UsageError
from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Transaction
from bytesaw.names import HIDDEN_FOLDER
from bytesaw.stored import decode_stored, encode
from bytesaw.stores.base import Store
from bytesaw.x12.syntax.envelopes import Envelope

FOR_PIECES, FOR_ACKS = "control-numbers.json", "ack-numbers.json"  # a run's records of its blocks
_COUNTERS = f"{HIDDEN_FOLDER}/control-numbers/"
_FIRST_LINK = 10**12 - 1  # links count down, so that the latest is listed first
_DAMAGED_BLOCK = 10**7  # numbers passed over for a block that cannot be read: more than any source needs


class Need(Struct):
    """How many pieces a pair has in the source, and a checksum of their transactions."""

    count: int = 0
    checksum: int = 0


class Wanted(NamedTuple):
    size: int
    start: int  # if the counter is new


class _Reservation(Struct, frozen=True):
    first: int
    count: int
    run: str
    version: Literal[1] = 1


class _Reserved(Struct, frozen=True):
    first: dict[str, int]
    version: Literal[1] = 1


def pair_of(envelope: Envelope) -> str:
    sender, receiver = envelope.sender, envelope.receiver
    return ids.digest(sender.qualifier, sender.id, receiver.qualifier, receiver.id)[:20]


def add(needs: dict[str, Need], transaction: Transaction) -> int:
    """Count a transaction's pieces, and give the first one's place in its partners' block."""
    need = needs.setdefault(pair_of(transaction.envelope), Need())
    if len(needs) > limits.PARTNER_PAIRS:
        raise UsageError(f"X12 output is limited to {limits.PARTNER_PAIRS:,} pairs of partners in a source.")
    need.count += transaction.fragment_count
    need.checksum = checksum.crc32(b"%d" % transaction.checksum, need.checksum)
    return need.count - transaction.fragment_count


def nth(first: int, offset: int) -> int:
    return (first + offset - 1) % limits.CONTROL_NUMBER + 1


def far_start(seed: int) -> int:
    """Far from the low numbers that the partners have used, and unlike another file's in another store."""
    return 10**8 + seed % (8 * 10**8)


def reserve(context: Context[Options], needs: dict[str, Need]) -> None:
    given = context.options.first_control_number
    blocks = {pair: Wanted(need.count, given or far_start(need.checksum)) for pair, need in needs.items()}
    reserve_blocks(context, FOR_PIECES, blocks)


def reserve_blocks(context: Context[Options], record: str, blocks: dict[str, Wanted]) -> None:
    """Once for a run: a retry finds its blocks in the run's records. Blocks that a crash leaves unused stay unused."""
    key = context.job_folder + record
    if context.store.size(key) is None:
        first = {counter: _take(context, counter, wanted) for counter, wanted in blocks.items()}
        context.store.create(key, encode(_Reserved(first)))


def reserved(context: Context[Options], record: str) -> dict[str, int]:
    key = context.job_folder + record
    return decode_stored(key, context.store.read(key), _Reserved).first


def _take(context: Context[Options], counter: str, wanted: Wanted) -> int:
    store, folder, start = context.store, f"{_COUNTERS}{counter}/", wanted.start
    while True:
        latest = next(store.keys(folder), None)
        link = int(latest.removeprefix(folder)) - 1 if latest else _FIRST_LINK
        first = _next_free(store, folder, start) if latest else start
        if store.create(f"{folder}{link:012}", encode(_Reservation(first, wanted.size, context.run.id))):
            return first


def _next_free(store: Store, folder: str, start: int) -> int:
    passed = 0
    for key in store.keys(folder):
        try:
            block = decode_stored(key, store.read(key), _Reservation)
        except DamagedRecord:
            passed += _DAMAGED_BLOCK
        else:
            return nth(block.first, block.count + passed)
    return nth(start, passed)
