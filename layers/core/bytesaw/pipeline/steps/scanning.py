"""The scan: go through the source in order, and write ranges that tile it."""

import dataclasses
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Literal

from msgspec import Raw, Struct
from msgspec.structs import replace

from bytesaw import checksum, jobs, limits
from bytesaw.findings import Findings
from bytesaw.overlap import InFlight
from bytesaw.pipeline import layout, runs
from bytesaw.pipeline.steps.surveying import Surveyed, Windows, needs_digest, open_windows, unsurveyed
from bytesaw.pipeline.steps.unpacking import Unreadable, unpack
from bytesaw.reader import Reader
from bytesaw.stored import Placement, Plan, Range, Run, Source, encode
from bytesaw.stores.base import Store


class _Checkpoint(Struct, frozen=True):
    source: Source
    encoding: str
    ranges: int
    state: Raw
    attempt: int = 1
    ranges_crc32: int = 0
    digest: tuple[str, int] = ("", 0)  # of the bytes up to an offset
    version: Literal[3] = 3  # one of another version is dropped, and the scan starts over


def scan(
    store: Store,
    run_id: str,
    out_of_time: Callable[[], bool] = lambda: False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    may_survey: bool = False,
) -> bool:
    """True once the plan is written. If not, survey the windows that are `unsurveyed`, and call again."""
    run = runs.load_run(store, run_id)
    # In the stack, scratch expires an object at a time, so each attempt scans afresh.
    oldest = 1 if run.placement is Placement.STAGED else run.attempt
    plan = runs.find_sound(store, layout.plan(run_id), Plan)
    if plan and plan.attempt >= oldest and _is_readable(store, run, plan.source):
        return True
    saved = runs.find_sound(store, layout.checkpoint(run_id), _Checkpoint)
    if saved and (saved.attempt < oldest or not _is_readable(store, run, saved.source)):
        saved = None
    windows = runs.find_sound(store, layout.windows(run_id), Windows)
    if windows and (windows.attempt < oldest or not _is_readable(store, run, windows.source)):
        store.delete(layout.windows(run_id))
        windows = None
    job = jobs.get(run.task.job)
    try:
        if begun := saved or windows:
            source, encoding = begun.source, begun.encoding
        else:
            in_stack = run.placement is Placement.IN_PLACE and store.url("").startswith("s3:")  # not `inspect`
            source, encoding = unpack(store, run_id, run.source, run.task.encoding, job.decodes, in_stack)
    except Unreadable as error:
        findings = Findings()
        findings.fault(error.fault)
        store.write(layout.range_record(run_id, 0), encode(Range(0, run.source.size, findings=findings)))
        _write_plan(store, run, Plan(source=run.source, encoding=run.task.encoding, ranges=1))
        return True

    if may_survey and not begun and open_windows(store, run, source, encoding):
        return False
    if windows and (left := unsurveyed(store, run_id)):
        store.write(layout.map_input(run_id, "survey"), encode(left))
        return False

    count, crc32 = (saved.ranges, saved.ranges_crc32) if saved else (0, 0)
    context = runs.context(store, run, source, encoding)
    digest, digested = saved.digest if saved else ("", 0)
    if surveyed := windows and Surveyed(store, run, windows, context.source):
        context = dataclasses.replace(context, source=surveyed, summaries=surveyed.summaries)
    digests = needs_digest(run, source)
    # The plan and the checkpoint vouch for the range files, so they come after this block.
    with (
        InFlight[None](store.in_flight) as writes,
        context.source.expecting(0, source.size),
        surveyed.reading() if surveyed else nullcontext(),
    ):
        scanner = job.scanner(context, saved.state if saved else None)
        while True:
            for range_record in scanner.step():
                data = encode(range_record)
                writes.start(partial(store.write, layout.range_record(run_id, count), data), len(data))
                count, crc32 = count + 1, checksum.crc32(data, crc32)
            if digests and not surveyed:
                digest, digested = _digested(
                    context.source, digest, digested, source.size if scanner.done else scanner.offset
                )
            progress(scanner.offset, source.size)
            if scanner.done or out_of_time():
                break
        state = None if scanner.done else scanner.checkpoint()
    if state is None:
        if digests and surveyed:
            digest = surveyed.digest()
        _write_plan(
            store,
            run,
            Plan(
                source=source,
                encoding=encoding,
                ranges=count,
                buckets=scanner.buckets,
                ranges_crc32=crc32,
                digest=digest if digests else run.source.digest if job.is_one_unit else None,
            ),
        )
    else:
        store.write(
            layout.checkpoint(run_id),
            encode(_Checkpoint(source, encoding, count, state, run.attempt, crc32, (digest, digested))),
        )
    return scanner.done


def _digested(source: Reader, digest: str, offset: int, end: int) -> tuple[str, int]:
    """Take in the whole blocks that the scan has just read, which the reader still holds."""
    while offset < end and (offset + limits.MB <= end or end == source.size):
        data = source.read(offset, offset + limits.MB)
        digest, offset = checksum.add_to_digest(digest, offset, data), offset + len(data)
    return digest, offset


def _is_readable(store: Store, run: Run, source: Source) -> bool:
    """A plain copy is in scratch, and may have gone from there."""
    return source.url == run.source.url or store.size(layout.plain_copy(run.id)) == source.size


def _write_plan(store: Store, run: Run, plan: Plan) -> None:
    store.write(layout.map_input(run.id, "process"), encode(list(range(plan.ranges))))
    if plan.buckets:
        store.write(layout.map_input(run.id, "merge"), encode(list(range(plan.ranges, plan.ranges + plan.buckets))))
    store.write(layout.plan(run.id), encode(replace(plan, attempt=run.attempt)))
