"""A state table as the array of words that the kernel reads. kernel/x12.h describes its records."""

import re
import threading
from array import array
from collections.abc import Iterable

import orjson

from bytesaw.x12.grammar.dates import DATE_FORMATS, qualified_dates
from bytesaw.x12.grammar.table import BY_LEVEL_COUNT, BY_PARENT, Fork, Move, State, Table
from bytesaw.x12.guides.model import COMPOSITE, Element, structure_length
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.envelopes import ENVELOPE

_HAND_BACK, _MOVE, _FORK, _LEVELS = 1, 2, 3, 4
_WARNS, _OPENS_ITEM = 1, 2
_TYPES = {
    "AN": 1,
    "ID": 1,
    "R": 2,
    "DT": 3,
    "TM": 4,
    COMPOSITE: 5,
    **{f"N{places}": 7 + places for places in range(10)},
}
_QUALIFIED_DATE = 6
_ID_BASE = 43
_SLACK = 64
# These change how bytes are framed, or end the transaction early. SE has to be seen to close the last iteration.
_LEFT_ALONE = ENVELOPE - {"SE"} | {"BIN", "BDS"}


class Packed:
    """Choices are added as the kernel asks for them. Records are only appended, so indexes stay good."""

    def __init__(self, table: Table) -> None:
        self.lock = threading.Lock()  # the arrays may move as they grow, so none may grow while the kernel reads it
        self.words = array("q", [0, _HAND_BACK])
        self.keys = array("B", bytes(_SLACK))
        self.columns = array("B", bytes(2 * _ID_BASE**3))
        self.states: dict[int, State] = {}
        known = {node.segment.id for node in table.outline.nodes[1:]} - _LEFT_ALONE
        self._ids = ["", *sorted(each for each in known if re.fullmatch("[0-9A-Z]{2,3}", each))][:256]
        for column, segment_id in enumerate(self._ids[1:], 1):
            first, second, last = (ord(segment_id[index]) - ord("0") for index in (0, 1, -1))
            self.columns[(((len(segment_id) - 2) * _ID_BASE + first) * _ID_BASE + second) * _ID_BASE + last] = column
        self._nodes = table.outline.nodes
        self._rows: dict[int, int] = {}
        self._members: dict[Node, int] = {}
        self._forms: dict[tuple[int, str], int] = {}
        codes = [word for code, dates in DATE_FORMATS.items() for word in (int.from_bytes(code.encode()), dates)]
        self._date_formats = self._add([len(DATE_FORMATS), *codes])

    def row(self, state: State) -> int:
        if id(state) not in self._rows:
            self._rows[id(state)] = index = self._add([0] * len(self._ids))
            self.states[index] = state
        return self._rows[id(state)]

    def member(self, node: Node) -> int:
        if node not in self._members:
            rank = node.position - node.group
            key = self._key(orjson.dumps(node.key) + b":" + b"[" * node.repeats)
            self._members[node] = self._add([*key, node.repeats, node.group, 1 << rank if rank < 63 else 0])
        return self._members[node]

    def compile(self, row: int, column: int) -> None:
        self.words[row + column] = self._choice(self.states[row][self._ids[column]], {})

    def _choice(self, choice: Move | Fork | None, done: dict[int, int]) -> int:
        assert choice is not None
        if id(choice) not in done:
            done[id(choice)] = self._fork(choice, done) if isinstance(choice, Fork) else self._move(choice)
        return done[id(choice)]

    def _fork(self, fork: Fork, done: dict[int, int]) -> int:
        if fork.element == BY_LEVEL_COUNT:
            return _HAND_BACK
        if fork.element == BY_PARENT:
            levels = [self._level(branch, done) for branch in fork.branches.values()]
            return self._add([_LEVELS, fork.state.may_hide_a_level, len(levels), *levels])
        choices = {code: self._choice(branch, done) for code, branch in fork.branches.items()}
        if not all(map(str.isascii, choices)):
            return _HAND_BACK
        # The kernel hands back any value that is longer, or that has a space.
        codes = [code for code in choices if re.fullmatch("[!-\x7f]{0,7}", code)]
        branches = [word for code in codes for word in (int.from_bytes(code.encode()), choices[code])]
        return self._add(
            [_FORK, fork.element, fork.component, self._choice(fork.otherwise, done), len(codes), *branches]
        )

    def _level(self, choice: Move | Fork, done: dict[int, int]) -> int:
        """The walker finds a place for an HL that has none, so the kernel must not take that as a mere warning."""
        unplaced = choice.otherwise if isinstance(choice, Fork) else choice
        if isinstance(unplaced, Move) and not unplaced.node:
            done[id(unplaced)] = _HAND_BACK
        return self._choice(choice, done)

    def _move(self, move: Move) -> int:
        if move.repaired or (move.tell_scan and not move.node):
            return _HAND_BACK
        node = self._nodes[move.node]
        flags = _WARNS * bool(move.missing or not move.node) | _OPENS_ITEM * bool(move.loop and move.loop.is_item)
        member = form = 0
        if move.structural:
            form = self._add([0, structure_length(node.segment.id)])
        elif move.node:
            member, form = self.member(node), self._form(node.segment.elements, node.segment.id, False)
        loop = self.member(move.loop) if move.loop else 0
        return self._add([_MOVE, self.row(move.state), move.depth, flags, loop, member, form])

    def _form(self, elements: tuple[Element, ...], segment_id: str, in_composite: bool) -> int:
        name = id(elements), segment_id
        if name not in self._forms:
            known = {element.position: element for element in elements}
            dates = qualified_dates(segment_id, in_composite, known)
            fields = [self._field(known.get(at), segment_id, at in dates) for at in range(1, max(known, default=0) + 1)]
            least = max((element.position for element in elements if element.required), default=0)
            self._forms[name] = self._add([least, len(fields), *(word for field in fields for word in field)])
        return self._forms[name]

    def _field(self, element: Element | None, segment_id: str, is_date: bool) -> list[int]:
        if element is None:
            return [0] * 6
        kind, form = _TYPES.get(element.type, 0), 0
        if element.components:
            kind, form = _TYPES[COMPOSITE], self._form(element.components, segment_id, True)
        elif is_date:
            kind, form = _QUALIFIED_DATE, self._date_formats
        key = self._key(b"," + orjson.dumps(element.key) + b":")
        return [*key, kind, element.required, element.repeats, form]

    def _key(self, text: bytes) -> tuple[int, int]:
        start = len(self.keys) - _SLACK
        self.keys[start:start] = array("B", text)
        return start, len(text)

    def _add(self, words: Iterable[int]) -> int:
        index = len(self.words)
        self.words.extend(words)
        return index
