"""The process step: write the fragments and artifacts that the scan planned for one range."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from msgspec import Struct

from bytesaw import names
from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.fragment.flat import FlatTable
from bytesaw.jobs.fragment.isa import Delimiters
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Loose, Part, Span, Transaction, Work, note_key
from bytesaw.jobs.fragment.segments import Object
from bytesaw.jobs.fragment.table import Table
from bytesaw.jobs.fragment.treatments import Treatments
from bytesaw.jobs.fragment.tree import FRAGMENT_DETAIL, Tree, Undecodable
from bytesaw.jobs.fragment.walker import Place
from bytesaw.jobs.fragment.x12_output import numbers
from bytesaw.jobs.fragment.x12_output import pieces as x12_pieces
from bytesaw.records import Fault, decode, encode


class Translated(Struct, frozen=True, array_like=True):
    """What a receipt keeps of a transaction, for its events."""

    transaction: Transaction
    fragments: Object | None


class _Refused(Exception):
    def __init__(self, message: str, byte: int) -> None:
        super().__init__(message)
        self.byte = byte


@dataclass(frozen=True)
class _Writer:
    context: Context[Options]
    output: Output

    def part(self, part: Part, transaction: Transaction, table: Table) -> Translated:
        label = f"{transaction.number:06}-{transaction.set[:3]}-{transaction.control[:20]}"
        folder = self.context.name(self.context.options.name, transaction=names.safe(label))
        detail = _fragment_detail(transaction, table)
        write = self._as_x12 if self.context.options.to == "x12" else self._as_json
        write(part, transaction, table, folder, detail)
        if part.shell is not None:
            span = transaction.start, transaction.end
            self.output.copy(f"{folder}/input.edi", self.context.source, *span, role="input", unit=part.unit)
        return Translated(transaction, detail)

    def _as_json(self, part: Part, transaction: Transaction, table: Table, folder: str, detail: Object | None) -> None:
        write = partial(
            self._write, table, transaction.delimiters, part.unit, f", transaction {transaction.control[:20]}"
        )
        for fragment in part.fragments:
            name = f"{folder}/fragment-{fragment.index:06}.json"
            write(name, partial(Tree.fragment, fragment=fragment), index=fragment.index)
        if part.shell is not None:
            write(
                f"{folder}/transaction.json", partial(Tree.shell, spans=part.shell, detail=detail), role="transaction"
            )

    def _as_x12(self, part: Part, transaction: Transaction, table: Table, folder: str, detail: Object | None) -> None:
        line_id = table.outline.top.segment.id if table.outline.top else ""
        first = self._first_numbers[numbers.pair_of(transaction.envelope)]
        x12_pieces.write(self.context, self.output, part, transaction, folder, line_id, first)
        if part.shell is not None:
            # The heading and trailer are in every piece, and are counted here, once.
            records = sum(span.segments for span in transaction.shell)
            document = encode({FRAGMENT_DETAIL: detail}) + b"\n"
            self.output.write(
                f"{folder}/transaction.json", [document], role="transaction", unit=part.unit, records=records
            )

    @cached_property
    def _first_numbers(self) -> dict[str, int]:
        return numbers.reserved(self.context)

    def loose(self, loose: Loose) -> None:
        name = self.context.name(self.context.options.name, transaction=f"segments-at-{loose.start}") + ".json"
        build = partial(Tree.shell, spans=[Span(loose.start, loose.end, 1, Place())], detail=None)
        self._write(FlatTable(None), loose.delimiters, loose.unit, "", name, build, role="other")

    def _write(
        self,
        table: Table,
        delimiters: Delimiters,
        unit: int,
        place: str,
        name: str,
        build: Callable[[Tree], Iterator[bytes]],
        **details: object,
    ) -> None:
        findings = self.output.findings
        tree = Tree(self.context, table, delimiters, _refuse if self.context.options.strict else findings.warn)
        try:
            self.output.write(name, build(tree), records=tree.records, unit=unit, **details)
        except (_Refused, Undecodable) as error:
            advice = "Name the file's encoding with --encoding, such as cp1252 or latin-1."
            message = (
                str(error) if isinstance(error, _Refused) else f"this is not {self.context.encoding} text. {advice}"
            )
            fault = Fault("FAILED_TO_TRANSLATE", f"byte {error.byte:,}{place}: {message}", error.byte)
            findings.fault(fault, (unit, unit + 1))


def process(context: Context[Options], work: Work, output: Output) -> list[Translated]:
    writer = _Writer(context, output)
    treatments = Treatments(context.options, context.run.task.encoding)
    translated = []
    for part in work.parts:
        transaction = part.transaction or decode(context.store.read(note_key(context.scratch, part.unit)), Transaction)
        if transaction.sound:
            translated.append(writer.part(part, transaction, treatments.table(transaction)))
    for loose in work.loose:
        writer.loose(loose)
    return translated


def _refuse(code: str, message: str, byte: int) -> None:
    raise _Refused(f"{message}. --strict makes this a fault.", byte)


def _fragment_detail(transaction: Transaction, table: Table) -> Object | None:
    outline = table.outline
    if not transaction.fragment_count:
        return None
    detail: Object = {
        "batchSize": transaction.treatment.batch_size,
        "fragmentCount": transaction.fragment_count,
        "keyName": outline.top.key if outline.top else None,
    }
    return detail | {"itemKeyName": outline.item_key} if outline.item_key else detail
