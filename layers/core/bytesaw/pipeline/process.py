"""Process and merge: one work item becomes pieces, and a receipt that lists them.

A work item is skipped only if its receipt is sound and all that the receipt lists is still there.
"""

from functools import partial

from msgspec import Raw

from bytesaw import jobs
from bytesaw.jobs.base import Output
from bytesaw.pipeline import layout, runs
from bytesaw.pipeline.contents import is_intact
from bytesaw.records import NOTHING, Range, Receipt, Run, encode
from bytesaw.storage.base import Store


def process(store: Store, run_id: str, item: int) -> None:
    if _is_sealed(store, run_id):
        return
    run, plan = runs.load_run(store, run_id), runs.load_plan(store, run_id)
    work = runs.read(store, layout.work(run_id, item), Range)
    if _receipt_stands(store, run, item, work, needs_spill=plan.buckets > 0 and work.detail != NOTHING):
        return
    output = Output(store, item, partial(layout.piece, run, item))
    output.findings = work.findings
    detail = None
    if work.detail != NOTHING:
        context = runs.context(store, run, plan.source, plan.encoding)
        with output, context.source.expecting(work.start, work.end):
            detail = jobs.get(run.task.job).process(context, work, output)
    _write_receipt(store, run_id, work, output, detail)


def merge(store: Store, run_id: str, item: int) -> None:
    if _is_sealed(store, run_id):
        return
    run, plan = runs.load_run(store, run_id), runs.load_plan(store, run_id)
    work = Range(plan.source.size, plan.source.size)
    if _receipt_stands(store, run, item, work):
        return
    context = runs.context(store, run, plan.source, plan.encoding)
    with Output(store, item, partial(layout.piece, run, item)) as output:
        jobs.get(run.task.job).merge(context, item - plan.ranges, plan, output)
    _write_receipt(store, run_id, work, output, None)


def _is_sealed(store: Store, run_id: str) -> bool:
    return store.size(layout.manifest(run_id)) is not None


def _receipt_stands(store: Store, run: Run, item: int, work: Range, needs_spill: bool = False) -> bool:
    receipt = runs.find_sound(store, layout.receipt(run.id, item), Receipt)
    if receipt is None or (receipt.start, receipt.end, receipt.expected) != (work.start, work.end, work.expected):
        return False
    if needs_spill and not receipt.spills:
        return False
    pieces = ((layout.piece(run, item, number, piece.name), piece) for number, piece in enumerate(receipt.pieces))
    spills = ((spill.name, spill) for spill in receipt.spills)
    return all(is_intact(store, key, piece) for files in (spills, pieces) for key, piece in files)


def _write_receipt(store: Store, run_id: str, work: Range, output: Output, detail: object) -> None:
    receipt = Receipt(
        item=output.item,
        start=work.start,
        end=work.end,
        pieces=output.pieces,
        findings=output.findings,
        detail=Raw(encode(detail)),
        expected=work.expected,
        spills=output.spills,
    )
    store.write(layout.receipt(run_id, output.item), encode(receipt))
