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
"""

from dataclasses import dataclass, field
from typing import final

from bytesaw.x12.guides.model import STRUCTURAL, Condition, Guide
from bytesaw.x12.guides.outline import Node, Outline
from bytesaw.x12.syntax.envelopes import ENVELOPE

_CACHED_STATES = 20_000


@dataclass(slots=True, eq=False)
class Move:
    state: "State"
    depth: int  # of the object that takes the segment, or the loop that the segment opens
    node: int = 0  # the segment's; 0 if the guide has no place for it
    key: str = ""
    repeats: bool = False
    loop: Node | None = None
    area: int | None = None  # set when the area changes
    missing: tuple[str, ...] = ()  # keys of what is required and was passed over
    structural: bool = False  # the segment shapes the JSON, and is not in it
    plain: bool = False  # none of: a new area, anything missing, a segment that is unplaced or only structure
    tell_scan: bool = False  # the move may change where a cut falls, or ends the transaction
    in_bulk: bool = False  # opens an iteration that the kernel may take, with those that follow it
    next_item: bool = False  # opens an item straight after another of the same parent


@final
@dataclass(slots=True, eq=False)
class Fork:
    """A choice by one qualifier. For HL, `element` is 0, and the choice is by the parent's level."""

    element: int
    component: int = 0
    branches: dict[str, "Move | Fork"] = field(default_factory=dict)
    otherwise: "Move | Fork | None" = None


class State(dict[str, Move | Fork]):
    __slots__ = ("depth", "in_head", "inside", "node", "passing", "seen", "table")

    def __init__(self, table: "Table", node: Node, seen: frozenset[int], passing: frozenset[str]) -> None:
        self.table, self.node, self.seen, self.passing = table, node, seen, passing
        self.depth = node.depth
        marked = [(parent, child) for parent, child in node.upwards() if parent.level is not None]
        self.inside = bool(marked)  # what comes here belongs to a fragment
        self.in_head = self.inside and _is_head(*marked[0])

    def __missing__(self, segment_id: str) -> Move | Fork:
        return self.table.compile(self, segment_id)


def _is_head(parent: Node, child: Node) -> bool:
    """Whether `child` is among an ancestor's data before its items, which every fragment repeats."""
    return not parent.is_item and all(child.position < node.group for node in parent.children if node.level is not None)


Candidate = tuple[Node, tuple[Condition, ...]]


class Table:
    def __init__(self, guide: Guide, loop: str | None) -> None:
        self.outline = Outline(guide, loop)
        self._ids = ENVELOPE | {node.segment.id for node in self.outline.nodes[1:]}
        self._states: dict[tuple[int, frozenset[int], frozenset[str]], State] = {}

    def state(self, node: int, seen: frozenset[int], passing: frozenset[str]) -> State:
        """Node 0 is the state before ST."""
        key = (node, seen, passing)
        if key not in self._states:
            if len(self._states) >= _CACHED_STATES:
                for state in self._states.values():
                    state.clear()
                self._states.clear()
            self._states[key] = State(self, self.outline.nodes[node], seen, passing)
        return self._states[key]

    def compile(self, state: State, segment_id: str) -> Move | Fork:
        if segment_id not in self._ids:
            return Move(state, state.depth)  # not kept, as damaged input has no end of ids
        state[segment_id] = row = self._row(state, segment_id)
        return row

    def _row(self, state: State, segment_id: str) -> Move | Fork:
        if segment_id in state.passing:
            return Move(state, state.depth)
        unplaced = self._unplaced(state, segment_id)
        candidates = [(node, node.segment.when) for node in _candidates(state, segment_id)]
        if segment_id != "HL":
            return self._choice(state, candidates, unplaced, {})
        levels = {
            str(level): self._choice(state, [c for c in candidates if c[0].hl_depth == level + 1], unplaced, {})
            for level in range(state.node.hl_depth + 1)
        }
        return Fork(0, 0, levels, unplaced)

    def _choice(
        self,
        state: State,
        candidates: list[Candidate],
        unplaced: Move,
        made: dict[tuple[Candidate, ...], Move | Fork],
    ) -> Move | Fork:
        """A move to the first candidate whose conditions hold."""
        if not candidates:
            return unplaced
        node, conditions = candidates[0]
        key = tuple(candidates if conditions else candidates[:1])
        if key in made:
            return made[key]
        if not conditions:
            made[key] = self._move(state, node)
            return made[key]
        qualifier = (conditions[0].element, conditions[0].component)

        def given(code: str | None) -> Move | Fork:
            left = [
                (node, tuple(c for c in conditions if (c.element, c.component) != qualifier))
                for node, conditions in candidates
                if all(code in c.codes for c in conditions if (c.element, c.component) == qualifier)
            ]
            return self._choice(state, left, unplaced, made)

        codes = {
            code for _, left in candidates for c in left if (c.element, c.component) == qualifier for code in c.codes
        }
        made[key] = Fork(*qualifier, {code: given(code) for code in codes}, given(None))
        return made[key]

    def _move(self, state: State, target: Node) -> Move:
        assert target.parent is not None
        groups = {(parent, child.group) for parent, child in target.upwards()}
        nodes = self.outline.nodes
        # Opening a loop again forgets all that was inside it, as no inner group is among `groups`.
        seen = {index for index in state.seen if (nodes[index].parent, nodes[index].group) in groups}
        if target.required or not target.repeats:
            seen.add(target.index)
        segment = target.children[0] if target.children else target
        after = self.state(segment.index, frozenset(seen), frozenset())
        area = target.area if target.area != state.node.area else None
        missing = tuple(node.key for node in _passed_over(state, target))
        structural = target.segment.id in STRUCTURAL and not _is_any_other_level(target)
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

    def _unplaced(self, state: State, segment_id: str) -> Move:
        """If the segment would have opened a loop, what that loop holds has no place either.

        Otherwise a stranger's address, or claims, would be filed under the last party that was placed.
        """
        nearby = [node for parent, _ in state.node.upwards() for node in parent.children]
        loops = self.outline.nodes[1:] if segment_id == "HL" else nearby
        inner = {
            node.segment.id
            for loop in loops
            if loop.children and loop.segment.id == segment_id
            for node in loop.downwards()
        }
        passing = (state.passing | inner) - ENVELOPE - {segment_id}
        return Move(self.state(state.node.index, state.seen, passing), state.depth, tell_scan=segment_id in ENVELOPE)


def _candidates(state: State, segment_id: str) -> list[Node]:
    """Where the segment could go, best first: the innermost loop, the nearest place, a variant that asks."""
    if state.node.parent is None:
        return state.node.children[:1] if segment_id == "ST" else []
    found: list[Node] = []
    known_earlier = False
    for parent, child in state.node.upwards():
        start = max(child.group, 1)
        here = [node for node in parent.children[start:] if node.segment.id == segment_id]
        known_here = any(node.segment.id == segment_id for node in parent.children[1 : child.position + 1])
        for node in sorted(here, key=lambda node: (node.group, not node.segment.when)):
            # A segment that is merely out of order must not carry the walk past a required one and out of reach.
            stray = known_earlier or (known_here and node.area != child.area)
            leaps = stray and segment_id != "HL" and any(n.parent is parent for n in _passed_over(state, node))
            if not leaps and (node.repeats or node.index not in state.seen):
                found.append(node)
        known_earlier |= known_here
    return sorted(found, key=lambda node: _awaits_ls(state, node))


def _is_any_other_level(node: Node) -> bool:
    """Such a loop's key does not say which level it holds, so its HL has to."""
    assert node.parent is not None
    levels = [each.segment for each in node.parent.children if each.children and each.segment.id == "HL"]
    return node.segment.id == "HL" and not node.segment.when and any(level.when for level in levels)


def _awaits_ls(state: State, node: Node) -> bool:
    """A loop between LS and LE is the last resort until its LS has come."""
    assert node.parent is not None
    before = node.parent.children[node.group - 1]
    if not node.children or node.group == 0 or before.segment.id != "LS":
        return False
    return not any(
        parent is node.parent and child.position >= before.position for parent, child in state.node.upwards()
    )


def _passed_over(state: State, target: Node) -> list[Node]:
    """What is required between the state and the target, and has not been seen."""
    passed: list[Node] = []
    for parent, child in state.node.upwards():
        passed += parent.children[max(child.group, 1) : target.group if parent is target.parent else None]
        if parent is target.parent:
            break
    return [node for node in passed if node.required and node.index not in state.seen]
