"""The table for a set that has no guide: one loop, in which every segment is an item."""

from bytesaw.x12.grammar.table import Fork, Move, State, Table
from bytesaw.x12.guides.model import Area, Guide, Loop, Segment
from bytesaw.x12.syntax.envelopes import ENVELOPE

SEGMENTS_LOOP = "segments"

_ANY = Loop(SEGMENTS_LOOP, SEGMENTS_LOOP, Segment("", "", ()), (), repeats=True)
_GUIDE = Guide("", "", "", (Area("", (_ANY,)),))


class NoGuideTable(Table):
    def __init__(self, loop: str | None) -> None:
        super().__init__(_GUIDE, loop)

    def compile(self, state: State, segment_id: str) -> Move | Fork:
        [loop] = self.outline.root.children
        after = self.state(loop.children[0].index, frozenset(), frozenset())
        tell_scan = loop.is_item or segment_id in ENVELOPE
        next_item, in_bulk = loop.is_item and state is after, segment_id not in ENVELOPE
        move = Move(after, 0, loop=loop, tell_scan=tell_scan, next_item=next_item, in_bulk=in_bulk)
        if len(segment_id) <= 3 and len(state) < 1_000:
            state[segment_id] = move
        return move
