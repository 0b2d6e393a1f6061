"""Process and merge: one work item becomes pieces, and a receipt that lists them."""

from functools import partial

from msgspec import Raw

from bytesaw import jobs
from bytesaw.jobs.base import Output
from bytesaw.pipeline import layout, runs
from bytesaw.records import NOTHING, Range, Receipt, Run, decode, encode
from bytesaw.storage.base import Store


def process(store: Store, run_id: str, item: int) -> None:
    run = runs.load_run(store, run_id)
    if store.size(layout.receipt(run_id, item)) is not None and _receipt_stands(store, run, item):
        return
    plan = runs.load_plan(store, run_id)
    work = decode(store.read(layout.work(run_id, item)), Range)
    output = Output(store, item, partial(layout.piece, run, item))
    output.findings = work.findings
    detail = None
    if work.detail != NOTHING:
        context = runs.context(store, run, plan.source, plan.encoding)
        with output, context.source.expecting(work.start, work.end):
            detail = jobs.get(run.task.job).process(context, work, output)
    _write_receipt(store, run_id, work.start, work.end, output, detail)


def _receipt_stands(store: Store, run: Run, item: int) -> bool:
    """An earlier attempt's receipt must fit this attempt's plan, and what it left for merge must not have expired."""
    if run.attempt == 1 or store.size(layout.manifest(run.id)) is not None:
        return True
    receipt = decode(store.read(layout.receipt(run.id, item)), Receipt)
    work = decode(store.read(layout.work(run.id, item)), Range)
    left = jobs.get(run.task.job).left_for_merge(layout.job_scratch(run.id), item)
    return (receipt.start, receipt.end) == (work.start, work.end) and all(store.size(key) is not None for key in left)


def merge(store: Store, run_id: str, item: int) -> None:
    if store.size(layout.receipt(run_id, item)) is not None:
        return
    run, plan = runs.load_run(store, run_id), runs.load_plan(store, run_id)
    context = runs.context(store, run, plan.source, plan.encoding)
    with Output(store, item, partial(layout.piece, run, item)) as output:
        jobs.get(run.task.job).merge(context, item - plan.ranges, plan, output)
    _write_receipt(store, run_id, plan.source.size, plan.source.size, output, None)


def _write_receipt(store: Store, run_id: str, start: int, end: int, output: Output, detail: object) -> None:
    receipt = Receipt(
        item=output.item,
        start=start,
        end=end,
        pieces=output.pieces,
        findings=output.findings,
        detail=Raw(encode(detail)),
    )
    store.write(layout.receipt(run_id, output.item), encode(receipt))
