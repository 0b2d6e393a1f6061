"""The table for a set that has no guide: one loop, in which every segment is an item."""

from bytesaw.jobs.fragment.guides.model import Area, Guide, Loop, Segment
from bytesaw.jobs.fragment.table import ENVELOPE, Fork, Move, State, Table

FLAT_LOOP = "segments"

_ANY = Loop(FLAT_LOOP, FLAT_LOOP, Segment("", "", ()), (), repeats=True)
_GUIDE = Guide("", "", "", (Area("", (_ANY,)),))


class FlatTable(Table):
    def __init__(self, loop: str | None) -> None:
        super().__init__(_GUIDE, loop)

    def compile(self, state: State, segment_id: str) -> Move | Fork:
        [loop] = self.outline.root.children
        after = self.state(loop.children[0].index, frozenset(), frozenset())
        notable = loop.is_item or segment_id in ENVELOPE
        move = Move(after, 0, loop=loop, notable=notable, next_item=loop.is_item and state is after)
        if len(segment_id) <= 3 and len(state) < 1_000:
            state[segment_id] = move
        return move
