"""The process step: write the files that the scan planned for one range."""

import re

from bytesaw import names
from bytesaw.jobs.base import Context, Output
from bytesaw.jobs.fragment import rejects, writers
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, RangeDetail, Scanned, Transaction, Translated, scanned_key
from bytesaw.jobs.fragment.reporting import HeldBack, Reporter
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.jobs.fragment.writers.base import Folder, Writer
from bytesaw.jobs.fragment.writers.json import JsonWriter
from bytesaw.stored import decode_stored
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar import totals
from bytesaw.x12.grammar.review import Review
from bytesaw.x12.grammar.spans import Fragment
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.translation.forms import Object


def process(context: Context[Options], detail: RangeDetail, output: Output) -> list[Translated]:
    options = context.options
    writer = writers.get(options.to)(context, output)
    setups = Setups(options, context.run.task.encoding)
    translated = []
    for part in detail.parts:
        scanned = _scanned(context, part)
        transaction = scanned.transaction
        if not transaction.sound:
            continue
        table = setups.table(transaction)
        report = Reporter(output.findings, options.strict, part.unit, transaction.number, transaction.control)
        folder = Folder(
            _folder_name(context, transaction), scanned, table, _fragment_detail(transaction, table), report
        )
        for fragment in part.fragments:
            with report.working_on(fragment.index):
                _write_fragment(context, writer, folder, fragment)
        if part.has_frame:
            with report.working_on(-1):
                _check_frame(context, folder)
                writer.frame(folder)
            span = transaction.start, transaction.end
            output.copy(f"{folder.name}/input.edi", context.source, *span, role="input", unit=part.unit)
        translated.append(Translated(transaction, folder.detail))
    as_json = JsonWriter(context, output)  # whatever the pieces' format
    for loose in detail.loose:
        name = context.name(options.name, transaction=f"segments-at-{loose.start}") + ".json"
        with (report := Reporter(output.findings, options.strict, loose.unit)).working_on(-1):
            as_json.loose(loose, name, report)
    return translated


def _write_fragment(context: Context[Options], writer: Writer, folder: Folder, fragment: Fragment) -> None:
    """Write what is sound of a fragment, and set the rest aside."""
    options, delimiters, report = context.options, folder.scanned.transaction.delimiters, folder.report
    if not fragment.body or not (fragment.damaged or _validates(options, folder)):
        writer.fragment(folder, fragment, is_whole=True)
        return
    review = Review(context.text, folder.table, delimiters, options.validate)
    verdict = review.fragment(fragment, writer.keeps_bare_ancestors)
    if verdict.fatal:
        raise _held_back(verdict.fatal[0])
    if not verdict.rejected:
        writer.fragment(folder, fragment, is_whole=True)
        return
    first = next(finding for each in verdict.rejected for finding in each.findings)
    if options.strict:
        raise HeldBack(f"{first.message}. --strict holds back its whole transaction.", first.byte)
    writer.fragment(folder, verdict.sound, is_whole=False)
    name, items = f"rejected-{fragment.index:06}.jsonl", sum(each.index is not None for each in verdict.rejected)
    writer.output.write(
        f"{folder.name}/{name}",
        rejects.lines(context.text, delimiters, verdict.rejected),
        role="rejected",
        unit=report.unit,
        index=fragment.index,
        records=sum(span.segments for each in verdict.rejected for span in each.spans),
        items=items,
    )
    what = f"{items:,} item(s)" if items else "Some segments"
    report.fault(f"{first.message}. {what} of fragment {fragment.index} went to {name}.", first.byte, holds_back=False)


def _check_frame(context: Context[Options], folder: Folder) -> None:
    """What is wrong in the heading or the summary, or in the totals, touches every item."""
    transaction, extent, report = folder.scanned.transaction, folder.scanned.extent, folder.report
    report.add_warnings(folder.scanned.warnings)
    if transaction.setup.guide_id is None:
        set_id = transaction.set if re.fullmatch("[0-9]{3}", transaction.set) else "transaction set"
        if context.options.validate:
            raise HeldBack(
                f"the {set_id} has no guide to validate it against. Give one with --guide.", transaction.start
            )
        report.warn(Finding(Kind.NO_GUIDE, transaction.start, 1, "ST", subject=set_id))
        return
    validate = context.options.validate
    for finding in (
        Review(context.text, folder.table, transaction.delimiters, True).frame(extent.frame) if validate else ()
    ):
        raise _held_back(finding)
    for finding in totals.check(context.source, transaction.delimiters, folder.table, extent, validate):
        if validate:
            raise _held_back(finding)
        report.warn(finding)


def _validates(options: Options, folder: Folder) -> bool:
    return options.validate and folder.scanned.transaction.setup.guide_id is not None


def _held_back(finding: Finding) -> HeldBack:
    return HeldBack(f"{finding.message}. That touches every item, so ask the sender to mend it.", finding.byte)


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
