"""Process and merge: one range becomes pieces, and a receipt that lists them.

A range is skipped only if its receipt was made from the same range record, under a plan of the same shape, and all
that the receipt lists is still there. A retry scans afresh, and after an upgrade it may count or bucket differently.
"""

from dataclasses import replace

from msgspec import Raw

from bytesaw import ids, jobs
from bytesaw.jobs.base import Ending
from bytesaw.jobs.output import Output
from bytesaw.pipeline import layout, runs
from bytesaw.pipeline.intact import is_intact
from bytesaw.stored import NOTHING, Plan, Range, Receipt, Run, encode
from bytesaw.stores.base import Store


def process(store: Store, run_id: str, range_number: int) -> None:
    if _is_sealed(store, run_id):
        return
    run, plan = runs.load_run(store, run_id), runs.load_plan(store, run_id)
    range_record = runs.read(store, layout.range_record(run_id, range_number), Range)
    made_from = _digest(plan, range_record)
    if _receipt_stands(store, run, range_number, made_from):
        return
    output = Output(store, range_number, layout.piece_keys(run, range_number))
    output.findings = range_record.findings
    detail = None
    if range_record.detail != NOTHING:
        job, context = jobs.get(run.task.job), runs.context(store, run, plan.source, plan.encoding)
        with output, context.source.expecting(range_record.start, range_record.end):
            range_record = job.completed(context, range_record)
            output.findings = range_record.findings
            detail = job.process(context, range_record, output)
    _write_receipt(store, run_id, range_record, output, detail, made_from)


def merge(store: Store, run_id: str, range_number: int, in_stack: bool = False) -> None:
    if _is_sealed(store, run_id):
        return
    run, plan = runs.load_run(store, run_id), runs.load_plan(store, run_id)
    range_record = Range(plan.source.size, plan.source.size)
    made_from = _digest(plan, plan.ranges_crc32)  # a bucket draws on every range
    if _receipt_stands(store, run, range_number, made_from):
        return
    context = replace(runs.context(store, run, plan.source, plan.encoding), in_stack=in_stack)
    with Output(store, range_number, layout.piece_keys(run, range_number)) as output:
        jobs.get(run.task.job).merge(context, range_number - plan.ranges, plan, output)
    _write_receipt(store, run_id, range_record, output, None, made_from)


def conclude(store: Store, run: Run, plan: Plan, ending: Ending) -> None:
    """Has the job write its files about the whole source, as one more receipt, once the seal knows what is held."""
    # `sent_before` may change between two attempts, as other runs go out, and an earlier receipt is then wrong.
    range_number, made_from = plan.ranges + plan.buckets, _digest(plan, plan.ranges_crc32, *ending.sent_before)
    if _receipt_stands(store, run, range_number, made_from):
        return
    context = runs.context(store, run, plan.source, plan.encoding)
    with Output(store, range_number, layout.piece_keys(run, range_number)) as output:
        detail = jobs.get(run.task.job).conclude(context, ending, output)
    _write_receipt(store, run.id, Range(plan.source.size, plan.source.size), output, detail, made_from)


def _is_sealed(store: Store, run_id: str) -> bool:
    return store.size(layout.manifest(run_id)) is not None


def _digest(plan: Plan, *inputs: object) -> str:
    return ids.digest(plan.encoding, plan.ranges, plan.buckets, *inputs)[:32]


def _receipt_stands(store: Store, run: Run, range_number: int, made_from: str) -> bool:
    receipt = runs.find_sound(store, layout.receipt(run.id, range_number), Receipt)
    if receipt is None or receipt.made_from != made_from or receipt.amended_in not in (None, run.attempt):
        return False
    key_of = layout.piece_keys(run, range_number)
    pieces = ((key_of(number, piece.name), piece) for number, piece in enumerate(receipt.pieces))
    spills = ((spill.name, spill) for spill in receipt.spills)
    return all(is_intact(store, key, piece) for files in (spills, pieces) for key, piece in files)


def _write_receipt(
    store: Store, run_id: str, range_record: Range, output: Output, detail: object, made_from: str
) -> None:
    receipt = Receipt(
        range_number=output.range_number,
        start=range_record.start,
        end=range_record.end,
        pieces=output.pieces,
        findings=output.findings,
        detail=Raw(encode(detail)),
        expected=range_record.expected,
        spills=output.spills,
        made_from=made_from,
        shares=output.shares,
    )
    store.write(layout.receipt(run_id, output.range_number), encode(receipt))
