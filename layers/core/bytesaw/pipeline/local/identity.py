"""Which run a local file belongs to.

Size and modification time name a run, but `rsync -t`, `cp -p` and unzip can give other content the same ones. So a
run also keeps its file's stamp and digest. Where the stamp differs, the digest decides. A file that is new to DEST
needs no digest to find its run, so it gets one from the bytes that the scan reads anyway.
"""

from msgspec.structs import replace

from bytesaw import ids
from bytesaw.pipeline import layout, runs
from bytesaw.sources import local_file
from bytesaw.stored import Placement, Plan, Run, Source, Task, encode
from bytesaw.stores.base import Store


def identified(store: Store, source: Source, task: Task) -> Source:
    """The source with any digest that is known, and with a sequencer if another content has the run it would have."""
    if not local_file.is_local(source):
        return source
    run_id = ids.run_id(source, task)
    run = runs.find_sound(store, layout.run(run_id), Run)
    namesake = run.source if run else None
    if namesake and namesake.stamp == source.stamp:
        return replace(source, digest=namesake.digest)
    if not _is_known(store, run_id):
        return source
    source = replace(source, digest=local_file.digest(source))
    apart = replace(source, sequencer=source.digest)
    differs = namesake is not None and namesake.digest not in (None, source.digest)
    return apart if differs or store.size(layout.run(ids.run_id(apart, task))) is not None else source


def note_namesake(store: Store, source: Source, task: Task) -> None:
    """Call this before a run starts, so that one with a sequencer is found even when its namesake is forgotten."""
    if local_file.is_local(source) and source.sequencer:
        store.create(layout.namesake(ids.run_id(replace(source, sequencer=None), task)), b"")


def record_digest(store: Store, run_id: str, plan: Plan | None) -> None:
    """Give the run its file's digest, if it has none. The plan has it, unless the scan read a plain copy."""
    run = runs.load_run(store, run_id)
    if run.placement is Placement.STAGED and local_file.is_local(run.source) and run.source.digest is None:
        digest = (plan and plan.source == run.source and plan.digest) or local_file.digest(run.source)
        store.write(layout.run(run_id), encode(replace(run, source=replace(run.source, digest=digest))))


def _is_known(store: Store, run_id: str) -> bool:
    """Whether any file of this name, size and time has been here."""
    return any(store.keys(layout.run_folder(run_id))) or store.size(layout.namesake(run_id)) is not None
