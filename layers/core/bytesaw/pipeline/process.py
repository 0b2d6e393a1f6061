"""Process: one range becomes pieces, and a receipt that lists them."""

from functools import partial

from msgspec import Raw

from bytesaw import jobs
from bytesaw.jobs.base import Output
from bytesaw.pipeline import layout, runs
from bytesaw.records import NOTHING, Plan, Range, Receipt, decode, encode
from bytesaw.storage.base import Store


def process(store: Store, run_id: str, item: int) -> None:
    if store.size(layout.receipt(run_id, item)) is not None:
        return
    run = runs.load_run(store, run_id)
    plan = decode(store.read(layout.plan(run_id)), Plan)
    work = decode(store.read(layout.work(run_id, item)), Range)
    output = Output(store, partial(layout.piece, run, item))
    output.findings = work.findings
    detail = None
    if work.detail != NOTHING:
        context = runs.context(store, run, plan.source, plan.encoding)
        detail = jobs.get(run.task.job).process(context, work, output)
    receipt = Receipt(
        item=item,
        start=work.start,
        end=work.end,
        pieces=output.pieces,
        findings=output.findings,
        detail=Raw(encode(detail)),
    )
    store.write(layout.receipt(run_id, item), encode(receipt))
