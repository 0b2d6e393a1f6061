"""Follows a state table. The scan and the translation share it, so they cannot disagree."""

from msgspec import Struct

from bytesaw.x12.findings import Kind
from bytesaw.x12.grammar.table import BY_LEVEL_COUNT, BY_PARENT, Fork, Move, State, Table, repaired


class WalkerState(Struct, frozen=True, array_like=True):
    """A walker's state as data. The default is the state before ST."""

    node: int = 0
    seen: frozenset[int] = frozenset()
    passing: frozenset[str] = frozenset()
    hl_ids: tuple[str, ...] = ()
    after_stray: bool = False

    def in_table(self, table: Table) -> State:
        return table.state(self.node, self.seen, self.passing, self.after_stray)


class Walker:
    """For each row: look its id up in `state`, `choose` if that gives a fork, then take the move's state."""

    def __init__(self, table: Table, saved: WalkerState, component: str) -> None:
        self.state = saved.in_table(table)
        self.hl_ids = saved.hl_ids  # of the open HL loops, outermost first
        self._earlier_hl_ids = saved.hl_ids
        self._component = component

    def saved(self) -> WalkerState:
        return _saved(self.state, self.hl_ids)

    def state_before(self, state: State, move: Move) -> WalkerState:
        """Where the walk stood before the move that it has just chosen from `state`."""
        return _saved(state, self.hl_ids_before(move))

    def hl_ids_before(self, move: Move) -> tuple[str, ...]:
        opened = move.implied or move.loop
        return self._earlier_hl_ids if opened is not None and opened.segment.id == "HL" else self.hl_ids

    def step(self, row: list[str]) -> Move:
        move = self.choose(self.state[row[0]], row)
        self.state = move.state
        return move

    def choose(self, choice: Move | Fork | None, row: list[str]) -> Move:
        while isinstance(choice, Fork):
            fork = choice
            if fork.element == BY_PARENT:
                return self._choose_level(fork, row)
            if fork.element == BY_LEVEL_COUNT:
                # CTT01 counts the levels, so one more than the last id means that the last HL is lost.
                move = self.choose(fork.otherwise, row)
                return _spoiling(move) if hl_id(row, 1) == self._next_id(fork.state, 1) else move
            code = row[fork.element] if fork.element < len(row) else ""
            if fork.component:
                code = "".join(code.split(self._component)[fork.component - 1 : fork.component])
            choice = fork.branches.get(code) or fork.branches.get(code.strip(" "), fork.otherwise)
            if type(choice) is Move and choice.implied and choice.implied.segment.id == "HL":
                self._open_level(choice.implied.hl_depth - 1, self._next_id(fork.state, 1) or "")
        assert choice is not None
        return choice

    def _choose_level(self, fork: Fork, row: list[str]) -> Move:
        state, own, parent = fork.state, hl_id(row, 1), hl_id(row, 2)
        open_ids = self.hl_ids[: state.node.hl_depth]
        if parent and parent in open_ids:
            level = len(open_ids) - open_ids[::-1].index(parent)
        else:
            level = 0 if parent in ("", "0") else -1
        move = self.choose(fork.branches[str(level)], row) if level >= 0 else None
        if move is None or not move.node:
            move = self._misplaced(state, row, level)
        # The id that was skipped is a level's whose HL is lost. Its segments went to the level before.
        names_lost_level = level < 0 and parent == self._next_id(state, 1)
        if (names_lost_level or state.may_hide_a_level) and own == self._next_id(state, 2):
            move = _spoiling(move)
        if move.loop:
            self._open_level(move.loop.hl_depth - 1, own)
        return move

    def _misplaced(self, state: State, row: list[str], level: int) -> Move:
        code = row[3].strip(" ") if len(row) > 3 else ""
        if level:
            return state.table.misplaced_level(
                state, code, Kind.UNKNOWN_LEVEL if level > 0 else Kind.PARENT_NOT_OPEN, level
            )
        # Levels that are numbered 1, 2, 3 from the top have had no sibling.
        open_ids = self.hl_ids[: state.node.hl_depth]
        alone = next((depth for depth, own in enumerate(open_ids) if own != str(depth + 1)), len(open_ids))
        return state.table.misplaced_level(state, code, Kind.PARENT_UNCLEAR if open_ids else Kind.UNKNOWN_LEVEL, alone)

    def _open_level(self, depth: int, own: str) -> None:
        self._earlier_hl_ids, self.hl_ids = self.hl_ids, (*self.hl_ids[:depth], own)

    def _next_id(self, state: State, steps: int) -> str | None:
        """The id so many after the last HL's, if that was a number."""
        last = self.hl_ids[state.node.hl_depth - 1] if state.node.hl_depth else "0"
        return str(int(last) + steps) if last.isascii() and last.isdigit() and len(last) < 20 else None


def _saved(state: State, hl_ids: tuple[str, ...]) -> WalkerState:
    return WalkerState(state.node.index, state.seen, state.passing, hl_ids, state.after_stray)


def _spoiling(move: Move) -> Move:
    spoiling = repaired(move)
    spoiling.spoils_previous = True
    return spoiling


def hl_id(row: list[str], position: int) -> str:
    value = row[position].strip(" ") if position < len(row) else ""
    return value.lstrip("0") or value[:1]
