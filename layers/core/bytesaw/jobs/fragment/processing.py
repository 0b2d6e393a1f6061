"""The process step: write the files that the scan planned for one range."""

import re

from msgspec import Raw

from bytesaw.jobs.base import Context
from bytesaw.jobs.fragment import bundles, naming, rejects, repetition, writers
from bytesaw.jobs.fragment.acks.journal import Journal
from bytesaw.jobs.fragment.options import Options
from bytesaw.jobs.fragment.plan import Part, RangeDetail, Scanned, Setup, Translated, scanned_key
from bytesaw.jobs.fragment.reporting import HeldBack, Reporter
from bytesaw.jobs.fragment.setups import Setups
from bytesaw.jobs.fragment.writers.base import Folder, Writer
from bytesaw.jobs.fragment.writers.json import JsonWriter
from bytesaw.jobs.output import Output
from bytesaw.spilling import SpillFile
from bytesaw.stored import decode_stored, encode
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar import totals
from bytesaw.x12.grammar.review import Review
from bytesaw.x12.grammar.spans import Fragment, Span
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.translation.forms import Object


def process(context: Context[Options], detail: RangeDetail, output: Output) -> list[Raw]:
    """Gives each transaction's `Translated`, encoded."""
    if not context.options.acknowledges:
        return _process(context, detail, output, None)
    with SpillFile() as file:
        journal = Journal(context, detail.notes, file)
        translated = _process(context, detail, output, journal)
        journal.save(output)
    return translated


def _process(context: Context[Options], detail: RangeDetail, output: Output, journal: Journal | None) -> list[Raw]:
    options = context.options
    writer = writers.get(options.to)(context, output)
    setups = Setups(options, context.run.task.encoding)
    translated: dict[int, Raw] = {}  # a transaction has a part for each piece that it adds lines to
    for part in detail.each_part():
        scanned = _scanned(context, part)
        transaction = scanned.transaction
        if not transaction.sound:
            continue
        table, is_answered = setups.table(transaction), journal and setups.ack_set(transaction.envelope)
        fragments = max(part.bundle.fragment_counts) if part.bundle else transaction.fragment_count
        cut = _fragment_detail(transaction.setup, fragments, table)
        for each in bundles.write(writer, part, table, cut, bool(is_answered)) if part.bundle else [part]:
            _write_part(writer, each, table, journal if is_answered else None, each.scanned or scanned)
        translated[part.unit] = Raw(encode(Translated(transaction, cut, part.bundle)))
    writer.finish()
    as_json = JsonWriter(context, output)  # whatever the pieces' format
    for loose in detail.loose:
        name = naming.name(context, f"segments-at-{loose.start}", "segments", loose.envelope) + ".json"
        with (report := Reporter(output.findings, options.strict, loose.unit)).working_on(-1):
            as_json.loose(loose, name, report)
    return list(translated.values())


def _write_part(writer: Writer, part: Part, table: Table, journal: Journal | None, scanned: Scanned) -> None:
    context, transaction = writer.context, scanned.transaction
    options = context.options
    report = Reporter(writer.output.findings, options.strict, part.unit, transaction.number, transaction.control)
    if journal:
        report.located, report.is_validated = [], options.validate
    cut = _fragment_detail(transaction.setup, transaction.fragment_count, table)
    folder = Folder(naming.folder(context, transaction), scanned, table, cut, report)
    writer.begin(part)
    for fragment in part.fragments:
        with report.working_on(fragment.index):
            _write_fragment(context, writer, folder, fragment)
        _note_errors(journal, folder, fragment.body)
    if part.has_frame:
        with report.working_on(-1):
            _check_frame(context, folder)
            writer.frame(folder)
        _note_errors(journal, folder, scanned.extent.frame)
        if not writer.planner.fills_pieces:
            span = transaction.start, transaction.end
            writer.output.copy(f"{folder.name}/input.edi", context.source, *span, role="input", unit=part.unit)


def _note_errors(journal: Journal | None, folder: Folder, spans: list[Span]) -> None:
    if journal and folder.report.located:
        journal.add(folder, folder.report.located, spans)
        folder.report.located.clear()


def _write_fragment(context: Context[Options], writer: Writer, folder: Folder, fragment: Fragment) -> None:
    """Write what is sound of a fragment, and set the rest aside."""
    options, delimiters, report = context.options, folder.scanned.transaction.delimiters, folder.report
    batch_size = folder.scanned.transaction.setup.batch_size
    if fragment.index and (advice := repetition.advice(fragment, writer.repeated(folder, fragment), batch_size)):
        report.advise(advice)
    if not fragment.body or not (fragment.damaged or _validates(options, folder)):
        writer.fragment(folder, fragment, is_whole=True)
        return
    review = Review(context.text, folder.table, delimiters, options.validate)
    verdict = review.fragment(fragment, writer.keeps_bare_ancestors)
    report.locate(verdict.fatal + [finding for each in verdict.rejected for finding in each.findings])
    if verdict.fatal:
        report.hold_back(_held_back(verdict.fatal[0]))
    if not verdict.rejected:
        writer.fragment(folder, fragment, is_whole=True)
        return
    first = next(finding for each in verdict.rejected for finding in each.findings)
    is_all_or_nothing = options.strict or report.located is not None
    if is_all_or_nothing:
        option = "--strict" if options.strict else "--ack"
        report.hold_back(HeldBack(f"{first.message}. {option} holds back its whole transaction.", first.byte))
    writer.fragment(folder, verdict.sound, is_whole=False)  # even if it will not go out, for its warnings
    if is_all_or_nothing:
        return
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
        no_guide = Finding(Kind.NO_GUIDE, transaction.start, 1, "ST", subject=set_id)
        if context.options.validate:
            report.locate([no_guide])
            raise HeldBack(
                f"the {set_id} has no guide to validate it against. Give one with --guide.", transaction.start
            )
        if transaction.set not in context.options.flat:
            report.warn(no_guide)
        return
    if validate := context.options.validate:
        for finding in Review(context.text, folder.table, transaction.delimiters, True).frame(extent.frame):
            _reject(report, finding)
    for finding in totals.check(context.source, transaction.delimiters, folder.table, extent, validate):
        if validate:
            _reject(report, finding)
        else:
            report.warn(finding)


def _reject(report: Reporter, finding: Finding) -> None:
    report.locate([finding])
    report.hold_back(_held_back(finding))


def _validates(options: Options, folder: Folder) -> bool:
    return options.validate and folder.scanned.transaction.setup.guide_id is not None


def _held_back(finding: Finding) -> HeldBack:
    return HeldBack(f"{finding.message}. That touches every item, so ask the sender to mend it.", finding.byte)


def _scanned(context: Context[Options], part: Part) -> Scanned:
    if part.scanned:
        return part.scanned
    key = scanned_key(context.scratch, part.unit)
    return decode_stored(key, context.store.read(key), Scanned)


def _fragment_detail(setup: Setup, count: int, table: Table) -> Object | None:
    outline = table.outline
    if not count:
        return None
    detail: Object = {
        "batchSize": setup.batch_size,
        "fragmentCount": count,
        "keyName": outline.top.key if outline.top else None,
    }
    return detail | {"itemKeyName": outline.item_key} if outline.item_key else detail
