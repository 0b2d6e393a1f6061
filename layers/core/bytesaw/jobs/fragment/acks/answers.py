"""The job's last word: a file for each interchange that is due an answer.

The notes are read twice, because a TA1 comes first but depends on IEA, and control numbers are taken in one block.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from bytesaw import checksum, ids, names
from bytesaw.findings import Fault
from bytesaw.jobs.base import Context, Ending
from bytesaw.jobs.fragment import naming
from bytesaw.jobs.fragment.acks import journal
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.jobs.fragment.writers import control_numbers
from bytesaw.jobs.fragment.writers.base import in_own_encoding
from bytesaw.jobs.output import Output
from bytesaw.stored import NO_UNIT, Duplicate, Receipt, encode
from bytesaw.x12.syntax.envelopes import INTERCHANGE, TRANSACTION, Closed, Envelope
from bytesaw.x12.syntax.notes import GroupOpened, InterchangeOpened, Note
from bytesaw.x12.writing.ack_codes import NO_ERROR
from bytesaw.x12.writing.acknowledgments import Acknowledgment, AckSet, interchange_verdict

_SEGMENTS_IN_A_CHUNK = 4096


class Answered(Struct, frozen=True, array_like=True):
    """What a receipt keeps of an acknowledgment, for its event."""

    envelope: Envelope  # of the source
    partnership_id: str
    sender_id: str
    receiver_id: str
    number: int  # its own ISA13
    types: list[str]
    is_interchange_rejected: bool
    verdicts: dict[str, int]  # how many transactions had each of A, E and R


@dataclass
class _Due:
    """What the first reading learns of an interchange."""

    envelope: Envelope  # of its first group that is answered, if any is
    groups: int = 0  # that are answered
    sets: set[AckSet] = field(default_factory=set)
    ta1: tuple[str, str] | None = None
    sent_with: str | None = None  # the run that sent any of a transaction which the answer would reject

    @property
    def pair(self) -> str:
        envelope = self.envelope
        return control_numbers.pair_of(replace(envelope, sender=envelope.receiver, receiver=envelope.sender))

    @property
    def numbers(self) -> int:
        """One for each group, of which the interchange shares the first."""
        return self.groups or int(self.ta1 is not None)


def are_in(receipt: Receipt) -> bool:
    return bool(receipt.pieces) and receipt.pieces[0].role == "acknowledgment"


def write(context: Context[Options], ending: Ending, output: Output) -> list[Answered] | None:
    setups = Setups(context.options, context.run.task.encoding)
    dues = list(_first_reading(setups, journal.read(context.store, ending.verdicts()), ending.sent_before))
    if not any(due.numbers for due in dues):
        return None
    first_name, numbers = _reserve(context, [due for due in dues if due.numbers])
    at, destinations = datetime.fromisoformat(context.run.started_at), context.options.ack_destinations()
    notes, answered = journal.read(context.store, ending.verdicts()), list[Answered]()
    for due in dues:
        opened = next(note for note in notes if isinstance(note, InterchangeOpened))
        if due.sent_with:
            output.findings.fault(_unanswerable(due, context.run.id), holds=None)
        if due.sent_with or not due.numbers:
            continue
        number, numbers[due.pair] = numbers[due.pair], control_numbers.nth(numbers[due.pair], due.numbers)
        ack, partnership = Acknowledgment(opened, at, 999 in due.sets), setups.partnership(due.envelope)
        output.write(
            _name(context, f"ack-{first_name + len(answered):06}", due.envelope),
            in_own_encoding(context, _chunks(_segments(ack, due, number, setups, notes))),
            role="acknowledgment",
            unit=NO_UNIT,
            index=len(answered),
            key=partnership.name if partnership.ack_deliver else "" if "" in destinations else None,
        )
        types = ["TA1"] * bool(due.ta1) + sorted(map(str, due.sets))
        partners = partnership.name, partnership.sender, partnership.receiver
        is_rejected = due.ta1 is not None and due.ta1[0] == "R"
        answered.append(Answered(due.envelope, *partners, number, types, is_rejected, dict(ack.verdicts)))
    return answered


def _unanswerable(due: _Due, run_id: str) -> Fault:
    """A rejection makes the sender send the whole transaction again, and its items would go out twice."""
    place = f"interchange {due.envelope.interchange_control}"
    problem = f"{place}: no acknowledgment was written. It would reject a transaction that has gone out"
    if due.sent_with == run_id:
        return Fault("FAILED_TO_TRANSLATE", f"{problem} from another copy in this file.")
    remedy = "Ask the sender only for what is missing. If nothing from that run was used, pass --overwrite."
    return Fault("FAILED_TO_TRANSLATE", f"{problem}, whole or in part, with run {due.sent_with}. {remedy}")


def _first_reading(setups: Setups, notes: Iterator[Note], sent_before: list[Duplicate]) -> Iterator[_Due]:
    for note in notes:
        if isinstance(note, InterchangeOpened):
            opened, due, has_groups = note, _Due(note.envelope), False
        elif isinstance(note, GroupOpened):
            has_groups = True
            if ack_set := setups.ack_set(note.envelope):
                due.envelope = due.envelope if due.groups else note.envelope
                due.groups += 1
                due.sets.add(ack_set)
        elif isinstance(note, Closed) and note.depth == TRANSACTION and sent_before and ack_set:
            sent = sent_before[bisect_left(sent_before, note.unit, key=lambda each: each.first) - 1]
            due.sent_with = due.sent_with or (sent.run if sent.first < note.unit <= sent.end else None)
        elif isinstance(note, Closed) and note.depth == INTERCHANGE:
            # One with segments but no group is itself a TA1.
            is_empty = not has_groups and note.unit == opened.unit
            if due.groups or (is_empty and setups.ack_set(due.envelope)):
                verdict = interchange_verdict(opened, note)
                is_asked = due.envelope.acknowledgment_requested == "1"
                due.ta1 = verdict if is_asked or verdict[1] != NO_ERROR else None
            yield due


def _reserve(context: Context[Options], dues: list[_Due]) -> tuple[int, dict[str, int]]:
    """The number in the first file's name, and the first control number of each pair of partners."""
    counts: Counter[str] = Counter()
    for due in dues:
        counts[due.pair] += due.numbers
    start = control_numbers.far_start(checksum.crc32(encode(dues[0].envelope)))
    blocks = {pair: control_numbers.Wanted(count, start) for pair, count in counts.items()}
    # A resend may have its original's name, and must not take the name of its original's answer.
    folder = "names-" + ids.digest(names.folded(_name(context, "ack", None)))[:20]
    blocks[folder] = control_numbers.Wanted(len(dues), 1)
    control_numbers.reserve_blocks(context, control_numbers.FOR_ACKS, blocks)
    first = control_numbers.reserved(context, control_numbers.FOR_ACKS)
    return first.pop(folder), first


def _name(context: Context[Options], label: str, envelope: Envelope | None) -> str:
    return naming.name(context, label, "ack", envelope) + ".edi"


def _segments(ack: Acknowledgment, due: _Due, number: int, setups: Setups, notes: Iterator[Note]) -> Iterator[str]:
    yield ack.header(number, due.ta1)
    groups = (note for note in notes if isinstance(note, GroupOpened))
    answered = ((group, ack_set) for group in groups if (ack_set := setups.ack_set(group.envelope)))
    for index, (group, ack_set) in enumerate(islice(answered, due.groups)):
        yield from ack.group(group, ack_set, control_numbers.nth(number, index), notes)
    yield ack.trailer(number)


def _chunks(segments: Iterator[str]) -> Iterator[bytes]:
    while text := "".join(islice(segments, _SEGMENTS_IN_A_CHUNK)):
        yield text.encode("latin-1")
