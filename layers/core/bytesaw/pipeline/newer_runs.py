"""What runs that started after a given run have sent to its remote folder. A late delivery leaves that alone."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from bytesaw.delivery.ledger import Ledger
from bytesaw.errors import DamagedRecord
from bytesaw.pipeline import layout, runs
from bytesaw.stored import Run, encode
from bytesaw.stores.base import Store


class _Names(Struct):
    names: set[str] = set()
    unknown: bool = False  # a record is damaged, so any name may be a newer run's
    version: int = 1


class NewerRuns:
    """Nothing is read until it is asked for."""

    def __init__(self, store: Store, run: Run, target_id: str) -> None:
        self._store, self._run, self._target_id = store, run, target_id
        self._key = layout.newer_names(run.id, target_id)

    @cached_property
    def run_ids(self) -> set[str]:
        return set(self._started_later())

    def has_sent(self, name: str) -> bool:
        return self._sent.unknown or name in self._sent.names

    def has_sent_any(self) -> bool:
        return self._sent.unknown or bool(self._sent.names)

    def keep(self) -> None:
        """Write the names down, before --overwrite forgets the runs that sent them."""
        if self.has_sent_any():
            self._store.write(self._key, encode(self._sent))

    def _started_later(self) -> Iterator[str]:
        own = layout.listing(self._run)
        for key in self._store.keys(layout.STARTED):  # the newest first
            if key >= own:
                return
            if (started := layout.parse_started(key)) and started[1] != self._run.id:
                yield started[1]

    @cached_property
    def _sent(self) -> _Names:
        try:
            sent = runs.find(self._store, self._key, _Names) or _Names()
            for run_id in self.run_ids:
                sent.names.update(Ledger(self._store, layout.ledger(run_id, self._target_id)).names())
        except DamagedRecord:
            return _Names(unknown=True)
        return sent
