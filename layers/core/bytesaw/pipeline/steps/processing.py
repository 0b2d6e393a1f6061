"""Process and merge: one range becomes pieces, and a receipt that lists them.

A range is skipped only if its receipt is sound and all that the receipt lists is still there.
"""

from functools import partial

from msgspec import Raw

from bytesaw import jobs
from bytesaw.jobs.base import Output
from bytesaw.pipeline import layout, runs
from bytesaw.pipeline.contents import is_intact
from bytesaw.stored import NOTHING, Range, Receipt, Run, encode
from bytesaw.stores.base import Store


def process(store: Store, run_id: str, range_number: int) -> None:
    if _is_sealed(store, run_id):
        return
    run, plan = runs.load_run(store, run_id), runs.load_plan(store, run_id)
    work = runs.read(store, layout.range_record(run_id, range_number), Range)
    if _receipt_stands(store, run, range_number, work, needs_spill=plan.buckets > 0 and work.detail != NOTHING):
        return
    output = Output(store, range_number, partial(layout.piece, run, range_number))
    output.findings = work.findings
    detail = None
    if work.detail != NOTHING:
        context = runs.context(store, run, plan.source, plan.encoding)
        with output, context.source.expecting(work.start, work.end):
            detail = jobs.get(run.task.job).process(context, work, output)
    _write_receipt(store, run_id, work, output, detail)


def merge(store: Store, run_id: str, range_number: int) -> None:
    if _is_sealed(store, run_id):
        return
    run, plan = runs.load_run(store, run_id), runs.load_plan(store, run_id)
    work = Range(plan.source.size, plan.source.size)
    if _receipt_stands(store, run, range_number, work):
        return
    context = runs.context(store, run, plan.source, plan.encoding)
    with Output(store, range_number, partial(layout.piece, run, range_number)) as output:
        jobs.get(run.task.job).merge(context, range_number - plan.ranges, plan, output)
    _write_receipt(store, run_id, work, output, None)


def _is_sealed(store: Store, run_id: str) -> bool:
    return store.size(layout.manifest(run_id)) is not None


def _receipt_stands(store: Store, run: Run, range_number: int, work: Range, needs_spill: bool = False) -> bool:
    receipt = runs.find_sound(store, layout.receipt(run.id, range_number), Receipt)
    if receipt is None or (receipt.start, receipt.end, receipt.expected) != (work.start, work.end, work.expected):
        return False
    if needs_spill and not receipt.spills:
        return False
    pieces = (
        (layout.piece(run, range_number, number, piece.name), piece) for number, piece in enumerate(receipt.pieces)
    )
    spills = ((spill.name, spill) for spill in receipt.spills)
    return all(is_intact(store, key, piece) for files in (spills, pieces) for key, piece in files)


def _write_receipt(store: Store, run_id: str, work: Range, output: Output, detail: object) -> None:
    receipt = Receipt(
        range_number=output.range_number,
        start=work.start,
        end=work.end,
        pieces=output.pieces,
        findings=output.findings,
        detail=Raw(encode(detail)),
        expected=work.expected,
        spills=output.spills,
    )
    store.write(layout.receipt(run_id, output.range_number), encode(receipt))
