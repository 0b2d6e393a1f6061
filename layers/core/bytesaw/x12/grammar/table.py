"""A guide compiled to a state table: for each state and segment id, one move.

A state holds all that decides where the next segment goes: the last segment placed, which of its neighbours have
been used, and which ids are being passed over. Rows are compiled when they are first needed.

Take a guide of ST, BIA, a repeating loop of LIN, QTY and an N1 loop, then CTT and SE. The row for "after QTY" is:

    QTY   stay in the LIN loop, as QTY may repeat     depth 1
    N1    open an N1 loop inside the LIN loop         depth 1, loop N1
    LIN   close this iteration and open the next      depth 0, loop LIN
    CTT   close the loop and go on to the summary     depth 0, a new area
    BIA   no place, as the heading is behind us       node 0, and the state stays

Where the guide has an N1 loop for each of several qualifiers, the entry for N1 is a fork on N101 with a move for each.
A segment with no place may show that something is lost, and `damage` then says which move it gets.
"""

from dataclasses import dataclass, field, replace
from typing import final

from bytesaw.x12.findings import Kind
from bytesaw.x12.grammar import placing
from bytesaw.x12.grammar.damage import Damage, Damages, Reading
from bytesaw.x12.guides.model import STRUCTURAL, Guide
from bytesaw.x12.guides.outline import Node, Outline
from bytesaw.x12.syntax.envelopes import ENVELOPE

_CACHED_STATES = 20_000
BY_PARENT, BY_LEVEL_COUNT = 0, -1  # forks on something other than a code


@dataclass(slots=True, eq=False)
class Move:
    state: "State"
    depth: int  # of the object that takes the segment, or the loop that the segment opens
    node: int = 0  # the segment's; 0 if the guide has no place for it
    key: str = ""
    repeats: bool = False
    loop: Node | None = None
    area: int | None = None  # set when the area changes
    missing: tuple[Node, ...] = ()  # what is required and was passed over
    structural: bool = False  # the segment shapes the JSON, and is not in it
    plain: bool = False  # none of: a new area, anything missing, a segment that is unplaced or only structure
    tell_scan: bool = False  # the move may change where a cut falls, shows damage, or ends the transaction
    in_bulk: bool = False  # opens an iteration that the kernel may take, with those that follow it
    next_item: bool = False  # opens an item straight after another of the same parent
    # As in `Reading`. A move with any of these is `repaired`, and the kernel leaves it to Python.
    repaired: bool = False
    implied: Node | None = None
    damage: Damage | None = None
    spoils_previous: bool = False
    may_be_stray: bool = False
    warning: Kind | None = None


@final
@dataclass(slots=True, eq=False)
class Fork:
    """A choice by one qualifier. For HL, `element` is BY_PARENT, and the branches are by the parent's level."""

    state: "State"  # that it starts from
    element: int
    component: int = 0
    branches: dict[str, "Move | Fork"] = field(default_factory=dict)
    otherwise: "Move | Fork | None" = None


class State(dict[str, Move | Fork]):
    __slots__ = ("after_stray", "depth", "in_head", "inside", "may_hide_a_level", "node", "passing", "seen", "table")

    def __init__(
        self, table: "Table", node: Node, seen: frozenset[int], passing: frozenset[str], after_stray: bool
    ) -> None:
        self.table, self.node, self.seen, self.passing = table, node, seen, passing
        self.after_stray = after_stray  # the last segment that the guide knows had no place
        self.depth = node.depth
        marked = [(parent, child) for parent, child in node.upwards() if parent.level is not None]
        self.inside = bool(marked)  # what comes here belongs to a fragment
        self.in_head = self.inside and _is_head(*marked[0])
        self.may_hide_a_level = bool(node.hl_depth) and table.damages.may_hide_a_level(node, seen)

    def __missing__(self, segment_id: str) -> Move | Fork:
        return self.table.compile(self, segment_id)


def _is_head(parent: Node, child: Node) -> bool:
    """Whether `child` is among an ancestor's data before its items, which every fragment repeats."""
    return not parent.is_item and all(child.position < node.group for node in parent.children if node.level is not None)


class Table:
    def __init__(self, guide: Guide, loop: str | None) -> None:
        self.guide = guide
        self.outline = Outline(guide, loop)
        self.damages = Damages(self.outline, guide.fragment_on)
        self._ids = ENVELOPE | {node.segment.id for node in self.outline.nodes[1:]}
        self._states: dict[tuple[int, frozenset[int], frozenset[str], bool], State] = {}

    def state(self, node: int, seen: frozenset[int], passing: frozenset[str], after_stray: bool = False) -> State:
        """Node 0 is the state before ST."""
        key = (node, seen, passing, after_stray)
        if key not in self._states:
            if len(self._states) >= _CACHED_STATES:
                for state in self._states.values():
                    state.clear()
                self._states.clear()
            self._states[key] = State(self, self.outline.nodes[node], seen, passing, after_stray)
        return self._states[key]

    def compile(self, state: State, segment_id: str) -> Move | Fork:
        if segment_id not in self._ids:
            return Move(state, state.depth)  # not kept, as damaged input has no end of ids
        state[segment_id] = row = self._row(state, segment_id)
        return row

    def misplaced_level(self, state: State, code: str, kind: Kind, depth: int) -> Move:
        """The move for an HL that has no place under the parent that it names."""
        return self._move(state, "HL", self.damages.misplaced_level(state.node, state.seen, code, kind, depth))

    def _row(self, state: State, segment_id: str) -> Move | Fork:
        if segment_id in state.passing:
            return Move(state, state.depth)
        at, seen = state.node, state.seen
        targets = placing.candidates(at, seen, segment_id)
        sound = [Reading(node.segment.when, node) for node in targets]
        if segment_id == "HL":
            levels = {
                str(level): self._choice(
                    state, "HL", [r for r in sound if r.target and r.target.hl_depth == level + 1], {}
                )
                for level in range(at.hl_depth + 1)
            }
            return Fork(state, BY_PARENT, 0, levels)
        readings = [*self.damages.restarted(at, state.after_stray, targets), *sound]
        if segment_id not in ENVELOPE and all(reading.when for reading in sound):
            readings += self.damages.readings(at, seen, state.after_stray, segment_id)
        choice = self._choice(state, segment_id, readings, {})
        return (
            Fork(state, BY_LEVEL_COUNT, otherwise=choice) if segment_id == "CTT" and state.may_hide_a_level else choice
        )

    def _choice(
        self, state: State, segment_id: str, readings: list[Reading], made: dict[tuple[Reading, ...], Move | Fork]
    ) -> Move | Fork:
        """The move for the first reading whose conditions hold."""
        first = readings[0] if readings else Reading()
        key = tuple(readings) if first.when else (first,)
        if key in made:
            return made[key]
        if not first.when:
            move = self._move(state, segment_id, first)
            # An implied level needs an id, which the walker gives it when it chooses.
            made[key] = Fork(state, 1, otherwise=move) if move.implied and move.implied.segment.id == "HL" else move
            return made[key]
        qualifier = (first.when[0].element, first.when[0].component)
        others: list[tuple[Reading, frozenset[str] | None]] = []  # each without that condition, and its codes
        for reading in readings:
            asked = [when.codes for when in reading.when if (when.element, when.component) == qualifier]
            rest = tuple(when for when in reading.when if (when.element, when.component) != qualifier)
            others.append((reading._replace(when=rest), frozenset.intersection(*asked) if asked else None))

        def given(code: str | None) -> Move | Fork:
            return self._choice(
                state, segment_id, [each for each, codes in others if codes is None or code in codes], made
            )

        every_code = {code for _, codes in others for code in codes or ()}
        made[key] = Fork(state, *qualifier, {code: given(code) for code in every_code}, given(None))
        return made[key]

    def _move(self, state: State, segment_id: str, reading: Reading) -> Move:
        target, implied = reading.target, reading.implied
        if target:
            move = self._placed(state, target, implied)
        elif implied:
            move = self._heading_again(state, implied)
        else:
            seen = state.seen | {reading.late.index} if reading.late else state.seen
            move = self._unplaced(self.state(state.node.index, seen, state.passing), segment_id)
        if not (implied or reading.damage or reading.warning):
            return move
        return replace(
            repaired(move),
            implied=implied,
            damage=reading.damage,
            spoils_previous=reading.spoils_previous,
            may_be_stray=reading.may_be_stray,
            warning=reading.warning,
        )

    def _placed(self, state: State, target: Node, implied: Node | None) -> Move:
        assert target.parent is not None
        seen = self._still_seen(state, implied or target)
        seen |= {node.index for node in (implied, target) if node and (node.required or not node.repeats)}
        segment = target.children[0] if target.children else target
        after = self.state(segment.index, frozenset(seen), frozenset())
        area = target.area if target.area != state.node.area else None
        missing = tuple(placing.passed_over(state.node, state.seen, implied or target))
        structural = target.segment.id in STRUCTURAL and not placing.is_any_other_level(target)
        moves_cut = target.level is not None or (state.inside, state.in_head) != (after.inside, after.in_head)
        in_bulk = bool(target.children) and target.repeats and (target.level is not None or not after.inside)
        follows_item = any(parent is target.parent and child.is_item for parent, child in state.node.upwards())
        return Move(
            state=after,
            depth=target.parent.depth,
            node=segment.index,
            key=segment.key,
            repeats=segment.repeats,
            loop=target if target.children else None,
            area=area,
            missing=missing,
            structural=structural,
            in_bulk=in_bulk,
            plain=area is None and not missing and not structural,
            tell_scan=moves_cut or target.segment.id in ENVELOPE,
            next_item=target.is_item and follows_item,
        )

    def _heading_again(self, state: State, top: Node) -> Move:
        """The heading's parties have come again among the items. They go into an outermost loop that is implied."""
        after = self._placed(state, top, None).state
        parties = [node for node in self.outline.root.children[: top.position] if node.children]
        passing = {segment_id for party in parties for segment_id in party.segment_ids}
        if not top.is_item and top.segment.id != "HL":
            passing.add(top.segment.id)  # so that they stay with the items that follow them
        return Move(self.state(after.node.index, after.seen, frozenset(passing)), after.depth)

    def _still_seen(self, state: State, target: Node) -> set[int]:
        """The neighbours of each open loop, and its markers until its items begin. A new iteration has none."""
        path = dict(target.upwards())
        nodes, damages = (self.outline.nodes[index] for index in state.seen), self.damages
        return {
            node.index
            for node in nodes
            if node.parent and (child := path.get(node.parent))
            if node.group == child.group or (child not in damages.owners and damages.is_marker(node))
        }

    def _unplaced(self, state: State, segment_id: str) -> Move:
        """If the segment would have opened a loop, what that loop holds has no place either.

        Otherwise an unknown party's address would be filed under the last party that was placed. The next iteration of
        a loop that is open always has its place.
        """
        nearby = [node for parent, _ in state.node.upwards() for node in parent.children]
        loops = self.outline.nodes[1:] if segment_id == "HL" else nearby
        inner = {each for loop in loops if loop.children and loop.segment.id == segment_id for each in loop.segment_ids}
        again = {loop.segment.id for _, loop in state.node.upwards() if loop.children and loop.repeats}
        passing = frozenset((state.passing | inner) - ENVELOPE - again - {segment_id})
        after = self.state(state.node.index, state.seen, passing, after_stray=True)
        return Move(after, state.depth, tell_scan=segment_id in ENVELOPE)


def repaired(move: Move) -> Move:
    """The same move, marked so that no fast path takes it."""
    return replace(move, repaired=True, tell_scan=True, plain=False, in_bulk=False, next_item=False)
