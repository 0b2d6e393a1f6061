"""The process step: write the files that the scan planned for one range."""

from bytesaw import names
from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.fragment import writers
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, RangeDetail, Scanned, Transaction, Translated, scanned_key
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.jobs.fragment.writers.base import Folder
from bytesaw.jobs.fragment.writers.json import JsonWriter
from bytesaw.stored import decode_stored
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.translation.forms import Object


def process(context: Context[Options], detail: RangeDetail, output: Output) -> list[Translated]:
    writer = writers.get(context.options.to)(context, output)
    setups = Setups(context.options, context.run.task.encoding)
    translated = []
    for part in detail.parts:
        scanned = _scanned(context, part)
        transaction = scanned.transaction
        if not transaction.sound:
            continue
        table = setups.table(transaction)
        folder = Folder(_folder_name(context, transaction), scanned, table, _fragment_detail(transaction, table))
        writer.fragments(folder, part.fragments)
        if part.has_frame:
            writer.frame(folder)
            span = transaction.start, transaction.end
            output.copy(f"{folder.name}/input.edi", context.source, *span, role="input", unit=part.unit)
        translated.append(Translated(transaction, folder.detail))
    as_json = JsonWriter(context, output)  # whatever the pieces' format
    for loose in detail.loose:
        as_json.loose(loose, context.name(context.options.name, transaction=f"segments-at-{loose.start}") + ".json")
    return translated


def _scanned(context: Context[Options], part: Part) -> Scanned:
    if part.scanned:
        return part.scanned
    key = scanned_key(context.scratch, part.unit)
    return decode_stored(key, context.store.read(key), Scanned)


def _folder_name(context: Context[Options], transaction: Transaction) -> str:
    label = f"{transaction.number:06}-{transaction.set[:3]}-{transaction.control[:20]}"
    return context.name(context.options.name, transaction=names.safe(label))


def _fragment_detail(transaction: Transaction, table: Table) -> Object | None:
    outline = table.outline
    if not transaction.fragment_count:
        return None
    detail: Object = {
        "batchSize": transaction.setup.batch_size,
        "fragmentCount": transaction.fragment_count,
        "keyName": outline.top.key if outline.top else None,
    }
    return detail | {"itemKeyName": outline.item_key} if outline.item_key else detail
