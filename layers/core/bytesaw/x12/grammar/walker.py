"""Follows a state table. The scan and the translation share it, so they cannot disagree."""

from msgspec import Struct

from bytesaw.x12.grammar.table import Fork, Move, State, Table


class WalkerState(Struct, frozen=True, array_like=True):
    """A walker's state as data. The default is the state before ST."""

    node: int = 0
    seen: frozenset[int] = frozenset()
    passing: frozenset[str] = frozenset()
    hl_ids: tuple[str, ...] = ()


class Walker:
    """For each row: look its id up in `state`, `choose` if that gives a fork, then take the move's state."""

    def __init__(self, table: Table, saved: WalkerState, component: str) -> None:
        self.state = table.state(saved.node, saved.seen, saved.passing)
        self.hl_ids = saved.hl_ids  # of the open HL loops, outermost first
        self._earlier_hl_ids = saved.hl_ids
        self._component = component

    def saved(self) -> WalkerState:
        return WalkerState(self.state.node.index, self.state.seen, self.state.passing, self.hl_ids)

    def state_before(self, state: State, move: Move) -> WalkerState:
        """Where the walk stood before the move that it has just chosen from `state`."""
        return WalkerState(state.node.index, state.seen, state.passing, self.hl_ids_before(move))

    def hl_ids_before(self, move: Move) -> tuple[str, ...]:
        opens_hl = move.loop is not None and move.loop.segment.id == "HL"
        return self._earlier_hl_ids if opens_hl else self.hl_ids

    def step(self, row: list[str]) -> Move:
        move = self.choose(self.state[row[0]], row)
        self.state = move.state
        return move

    def choose(self, choice: Move | Fork | None, row: list[str]) -> Move:
        while isinstance(choice, Fork):
            if choice.element == 0:
                return self._choose_level(choice, row)
            code = row[choice.element] if choice.element < len(row) else ""
            if choice.component:
                code = "".join(code.split(self._component)[choice.component - 1 : choice.component])
            choice = choice.branches.get(code) or choice.branches.get(code.strip(" "), choice.otherwise)
        assert choice is not None
        return choice

    def _choose_level(self, fork: Fork, row: list[str]) -> Move:
        own, parent = (_hl_id(value) for value in (*row, "", "")[1:3])
        open_ids = self.hl_ids[: len(fork.branches) - 1]
        if parent and parent in open_ids:
            level = len(open_ids) - open_ids[::-1].index(parent)
        else:
            level = 0 if parent in ("", "0") else -1
        move = self.choose(fork.branches.get(str(level), fork.otherwise), row)
        if move.node:
            self._earlier_hl_ids, self.hl_ids = self.hl_ids, (*open_ids[:level], own)
        return move


def _hl_id(value: str) -> str:
    value = value.strip(" ")
    return value.lstrip("0") or value[:1]
