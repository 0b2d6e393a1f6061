"""How a run tells collecting that its source may now be moved or deleted on the partner's server."""

from bytesaw.pipeline import layout
from bytesaw.stored import Outcome, Run
from bytesaw.stores.base import Store


def note(store: Store, run: Run, outcome: Outcome) -> None:
    """A member's success says nothing of the rest of its zip, so a zip is left where it is."""
    if not outcome.failed and run.source.member is None and f"/{layout.COLLECTED_OBJECTS}" in run.source.url:
        store.write(layout.collected_run_succeeded(run.source.url), b"")
