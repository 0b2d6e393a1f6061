"""A state table as the array of words that the kernel reads. kernel/x12.h describes its records."""

import re
import sys
import threading
from array import array
from collections.abc import Callable, Iterable
from functools import lru_cache

import orjson

from bytesaw.kernel.x12 import Walk
from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar.dates import DATE_FORMATS, qualified_dates
from bytesaw.x12.grammar.misfits import UNMAPPED, of_element
from bytesaw.x12.grammar.punctuation import Style, area_opening, follows_items, punctuation
from bytesaw.x12.grammar.table import BY_LEVEL_COUNT, BY_PARENT, Fork, Move, State, Table
from bytesaw.x12.guides.model import COMPOSITE, Element, structure_length
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.envelopes import ENVELOPE
from bytesaw.x12.syntax.framing import BINARY_IDS, may_be_quoted
from bytesaw.x12.syntax.values import ALPHABETS

HAND_BACK, _MOVE, _FORK, _LEVELS, _LEVEL_COUNT = 1, 2, 3, 4, 5
WARNS, _OPENS_ITEM, _BY_POSITION = 1, 2, 4
_BEGINS, _ENDS, _IN_FRAGMENT, _HAS_TOTAL = 16, 32, 64, 128
_TYPES = {
    "AN": 1,
    "ID": 1,
    "R": 2,
    "DT": 3,
    "TM": 4,
    COMPOSITE: 5,
    "CONTROL": 7,
    **{f"N{places}": 8 + places for places in range(10)},
}
_QUALIFIED_DATE = 6
_ID_BASE = 43
_SLACK = 64
_MOST_WORDS = 2**21
_SPARE_COLUMNS = 100  # for ids that the guide does not know
# These change how bytes are framed, or end the transaction early.
_LEFT_ALONE = ENVELOPE - {"ST", "SE"} | BINARY_IDS


class Packed:
    """Choices are added as the kernel asks for them. Records are only appended, so indexes stay good."""

    def __init__(self, table: Table, style: Style = Style.DOCUMENT) -> None:
        self.lock = threading.Lock()  # the arrays may move as they grow, so none may grow while the kernel reads it
        self.words = array("q", [0, HAND_BACK])
        self.keys = array("B", bytes(_SLACK))
        self.columns = array("B", bytes(2 * _ID_BASE**3))
        self.states: dict[int, State] = {}
        known = {node.segment.id for node in table.outline.nodes[1:]} - _LEFT_ALONE
        self._ids, self._width = [""], min(len(known) + _SPARE_COLUMNS, 256)
        for segment_id in sorted(known):
            self._add_column(segment_id)
        self._known = len(self._ids)
        self._outline, self._nodes, self._style = table.outline, table.outline.nodes, style
        self._compiling = ""  # the id whose choice is being compiled
        self._rows: dict[int, int] = {}
        self._members: dict[Node, int] = {}
        self._forms: dict[tuple[int, str, int], int] = {}
        self._noted: dict[int, Callable[[int, bool], list[Finding]]] = {}  # by a move's or a form's index
        self._alphabets = {kind: self._add(self._key(text.encode())) for kind, text in ALPHABETS.items()}
        self.leftovers = self._add(self._key(b',"%b":' % UNMAPPED.encode()))
        self._unplaced = self._add([*self._key(b'"%b":[' % UNMAPPED.encode()), _mark(b","), _mark(b"]"), -1, 0])
        codes = [word for code, dates in DATE_FORMATS.items() for word in (int.from_bytes(code.encode()), dates)]
        self._date_formats = self._add([len(DATE_FORMATS), *codes])

    def is_overgrown(self, walk: Walk) -> bool:
        """Whether to drop the table after this walk, so that one source's oddities do not slow the next.

        It is too large, or the walk wanted a column and ids that the guide does not know have taken the last.
        """
        return len(self.words) > _MOST_WORDS or (walk.wanted_id != 0 and self._known < len(self._ids) == self._width)

    def lend(self, walk: Walk) -> None:
        """Point a walk at the table. Hold the lock from here until its call has been answered."""
        walk.words, walk.word_count = self.words.buffer_info()
        walk.keys, walk.key_bytes = self.keys.buffer_info()
        walk.columns, walk.leftovers = self.columns.buffer_info()[0], self.leftovers

    def answer(self, walk: Walk) -> bool:
        """Add what the walk stopped for, and say whether there was any such thing."""
        if walk.wanted_id:
            return self.learn_id(walk.wanted_id - 1)
        if walk.wanted_state:
            self.compile(walk.wanted_state, walk.wanted_column)
        return bool(walk.wanted_state)

    def learn_id(self, place: int) -> bool:
        """Give a column to the id at this place among them, if it may have one."""
        extra, *marks = place // _ID_BASE**3, *(place // _ID_BASE**power % _ID_BASE for power in (2, 1, 0))
        return self._add_column("".join(chr(ord("0") + mark) for mark in marks[: 2 + extra]))

    def _add_column(self, segment_id: str) -> bool:
        if len(self._ids) == self._width or segment_id in _LEFT_ALONE or not may_be_quoted(segment_id):
            return False
        first, second, last = (ord(segment_id[index]) - ord("0") for index in (0, 1, -1))
        place = (((len(segment_id) - 2) * _ID_BASE + first) * _ID_BASE + second) * _ID_BASE + last
        self.columns[place] = len(self._ids)
        self._ids.append(segment_id)
        return True

    def findings(self, note: int) -> list[Finding]:
        """What a note of the kernel's stands for, with no place yet."""
        return self._noted[note >> 8](note >> 1 & 127, bool(note & 1))

    def row(self, state: State) -> int:
        if id(state) not in self._rows:
            self._rows[id(state)] = index = self._add([0] * self._width)
            self.states[index] = state
        return self._rows[id(state)]

    def member(self, node: Node) -> int:
        if node not in self._members:
            rank, marks = node.position - node.group, punctuation(node, self._style)
            bit = 1 << rank if rank < 63 and marks.before else 0
            key = self._key(marks.before)
            self._members[node] = self._add([*key, _mark(marks.between), _mark(marks.after), node.group, bit])
        return self._members[node]

    def compile(self, row: int, column: int) -> None:
        state, self._compiling = self.states[row], self._ids[column]
        ends_early = self._compiling == "ST" and state.node.index
        self.words[row + column] = HAND_BACK if ends_early else self._choice(state[self._compiling], {})

    def _choice(self, choice: Move | Fork | None, done: dict[int, int]) -> int:
        assert choice is not None
        if id(choice) not in done:
            done[id(choice)] = self._fork(choice, done) if isinstance(choice, Fork) else self._move(choice)
        return done[id(choice)]

    def _fork(self, fork: Fork, done: dict[int, int]) -> int:
        if fork.element == BY_LEVEL_COUNT:
            return self._add([_LEVEL_COUNT, fork.state.node.hl_depth, self._choice(fork.otherwise, done)])
        if fork.element == BY_PARENT:
            levels = [self._level(branch, done) for branch in fork.branches.values()]
            return self._add([_LEVELS, fork.state.may_hide_a_level, len(levels), *levels])
        choices = {code: self._choice(branch, done) for code, branch in fork.branches.items()}
        if not all(map(str.isascii, choices)):
            return HAND_BACK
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
            done[id(unplaced)] = HAND_BACK
        return self._choice(choice, done)

    def _move(self, move: Move) -> int:
        segment_id, node = self._compiling, self._nodes[move.node]
        if move.repaired or (not move.node and segment_id in ENVELOPE):
            return HAND_BACK
        if self._style is Style.LINES and not move.node and follows_items(move.state.node):
            return HAND_BACK  # it belongs to an ancestor whose line has been written
        findings = [Finding(Kind.MISSING_SEGMENT, 0, 0, each.segment.id, subject=each.key) for each in move.missing]
        flags = member = 0
        if move.structural:
            form = self._add([0, structure_length(node.segment.id)])
        elif move.node:
            member, form = self.member(node), self._form(node.segment.elements, node.segment.id, 0)
        else:  # with a loop, it is of a set that has no guide
            position = (0, 0) if move.loop else self._key(b',"position":')
            form = self._add([*self._key(b'{"segment":"%b"' % segment_id.encode()), *position, bool(move.loop)])
            flags, member = flags | _BY_POSITION, self._unplaced
            findings += [] if move.loop else [Finding(Kind.UNMAPPED_SEGMENT, 0, 0, segment_id)]
        index = self._add_move(move, flags | WARNS * bool(findings), member, form)
        self._noted[index] = lambda position, has_value: findings
        return index

    def _add_move(self, move: Move, flags: int, member: int, form: int) -> int:
        flags |= _OPENS_ITEM * bool(move.loop and move.loop.is_item)
        flags |= {"ST": _BEGINS, "SE": _ENDS}.get(self._compiling, 0) | _IN_FRAGMENT * move.state.inside
        flags |= _HAS_TOTAL * any(each.total.segment == self._compiling for each in self._outline.balances)
        loop = self.member(move.loop) if move.loop else 0
        opening = area_opening(self._outline, move.state.node.area, is_first=bool(flags & _BEGINS))
        area = self._add(self._key(opening)) if opening and (flags & _BEGINS or move.area is not None) else 0
        return self._add([_MOVE, self.row(move.state), move.depth, flags, loop, member, form, area])

    def _form(self, elements: tuple[Element, ...], segment_id: str, composite: int) -> int:
        name = id(elements), segment_id, composite
        if name not in self._forms:
            known = {element.position: element for element in elements}
            dates = qualified_dates(segment_id, bool(composite), known)
            fields = [self._field(known.get(at), segment_id, at in dates) for at in range(1, max(known, default=0) + 1)]
            least = max((element.position for element in elements if element.required), default=0)
            self._forms[name] = self._add([least, len(fields), *(word for field in fields for word in field)])
            self._noted[self._forms[name]] = lambda position, has_value: [
                of_element(segment_id, composite, position, known.get(position), has_value)
            ]
        return self._forms[name]

    def _field(self, element: Element | None, segment_id: str, is_date: bool) -> list[int]:
        if element is None:
            return [0] * 6
        kind, form = _TYPES.get(element.type, 0), self._alphabets.get(element.type, 0)
        if element.components:
            kind, form = _TYPES[COMPOSITE], self._form(element.components, segment_id, element.position)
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


@lru_cache(maxsize=16)
def spellings(encoding: str) -> bytes:
    """What each byte becomes in a JSON string, if it is a character by itself. A line break needs a finding."""
    texts = (chr(byte) if byte < 128 else bytes([byte]).decode(encoding, "ignore") for byte in range(256))
    return array("q", [_mark(b"" if text in "\r\n" else orjson.dumps(text)[1:-1]) for text in texts]).tobytes()


def _mark(text: bytes) -> int:
    return int.from_bytes(text.ljust(7) + bytes([len(text)]), sys.byteorder)
