"""One range's notes and errors in order, as lines of JSON in scratch."""

from collections import deque
from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from bytesaw.jobs.base import Context, Verdicts
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.writers.base import Folder
from bytesaw.jobs.output import Output
from bytesaw.spilling import Spilled, SpillFile
from bytesaw.stores.base import Store
from bytesaw.x12.findings import Finding
from bytesaw.x12.grammar.claims import Claims
from bytesaw.x12.grammar.spans import Span
from bytesaw.x12.syntax.envelopes import TRANSACTION, Closed
from bytesaw.x12.syntax.notes import Located, Note

_ENCODER = msgspec.json.Encoder()
_DECODER: msgspec.json.Decoder[Note] = msgspec.json.Decoder(Note)


class Journal:
    """Puts each transaction's errors among the scan's notes. Only one fragment's are in memory at a time."""

    def __init__(self, context: Context[Options], notes: list[Note], file: SpillFile) -> None:
        self._context, self._notes, self._file = context, deque(notes), file
        self._written: list[Spilled] = []

    def add(self, folder: Folder, findings: Iterable[Finding], spans: list[Span]) -> None:
        """What was found in these spans. What lies before them is an ancestor's, which an earlier fragment had."""
        transaction = folder.scanned.transaction
        if not (own := {each for each in findings if not spans or each.byte >= spans[0].start}):
            return
        claims = Claims(
            self._context.text, folder.table, transaction.delimiters, spans if transaction.set == "837" else []
        )
        earlier = []
        while self._notes and self._notes[0].unit <= transaction.unit:
            earlier.append(self._notes.popleft())
        self._write([*earlier, *sorted({Located.of(transaction.unit, each, claims.id_for(each)) for each in own})])

    def save(self, output: Output) -> None:
        self._write(self._notes)
        output.spill(self._context.scratch + _name(output.range_number), map(self._file.read, self._written))

    def _write(self, notes: Iterable[Note]) -> None:
        self._written.append(self._file.add(_ENCODER.encode_lines(notes)))


def read(store: Store, verdicts: Iterable[Verdicts]) -> Iterator[Note]:
    """The whole source's notes. A transaction's `held` says what became of it in the end."""
    for receipt, is_held in verdicts:
        rest = b""
        own = (spill for spill in receipt.spills if spill.name.endswith(_name(receipt.range_number)))
        for chunk in (chunk for spill in own for chunk in store.chunks(spill.name)):
            lines, _, rest = (rest + chunk).rpartition(b"\n")
            for note in _DECODER.decode_lines(lines):
                is_transaction = isinstance(note, Closed) and note.depth == TRANSACTION
                yield replace(note, held=is_held(note.unit - 1)) if is_transaction else note


def _name(range_number: int) -> str:
    """A writer may have spills too."""
    return f"notes-{range_number:06}.jsonl"
