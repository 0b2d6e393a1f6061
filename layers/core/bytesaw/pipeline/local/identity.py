"""Which run a local file belongs to.

Size and modification time name a run, but `rsync -t`, `cp -p` and unzip can give other content the same ones. So a
run also keeps its file's stamp and digest. Where the stamp differs, the digest decides.
"""

from msgspec.structs import replace

from bytesaw import ids
from bytesaw.pipeline import layout, runs
from bytesaw.sources import local_file
from bytesaw.stored import Run, Source, Task
from bytesaw.stores.base import Store


def identified(store: Store, source: Source, task: Task) -> Source:
    """The source with its digest, and with a sequencer if another content has the run that it would have had."""
    if not local_file.is_local(source):
        return source
    run = runs.find_sound(store, layout.run(ids.run_id(source, task)), Run)
    namesake = run.source if run else None
    if namesake and namesake.stamp == source.stamp:
        return replace(source, digest=namesake.digest)
    source = replace(source, digest=local_file.digest(source))
    apart = replace(source, sequencer=source.digest)
    differs = namesake is not None and namesake.digest not in (None, source.digest)
    return apart if differs or store.size(layout.run(ids.run_id(apart, task))) is not None else source
