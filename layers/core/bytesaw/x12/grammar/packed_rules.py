"""A state table whose moves carry rules, as the kernel reads it. kernel/x12_rules.h describes the records.

A counter or a sum belongs to a loop, and comes after those of the loops around it. So the open ones form a stack.
"""

import sys
from array import array
from collections.abc import Callable, Sequence
from functools import partial

from bytesaw.kernel.x12_rules import Check
from bytesaw.x12.grammar import element_rules, rules
from bytesaw.x12.grammar.element_rules import Field, Fields
from bytesaw.x12.grammar.packing import HAND_BACK, WARNS, Packed
from bytesaw.x12.grammar.table import Move, Table
from bytesaw.x12.grammar.tallies import Equation
from bytesaw.x12.guides.outline import Node
from bytesaw.x12.syntax.envelopes import ENVELOPE
from bytesaw.x12.syntax.isa import Delimiters
from bytesaw.x12.syntax.values import fits_format

PLACES = 6  # the kernel's sums count millionths
LONGEST_QUALIFIER = 3  # of a date's format. Python is not asked about longer ones.

_READS_VALUES = 8
_ONLY_BY_VERDICT, _ANY_TEXT, _WHOLE_NUMBER, _ANY_NUMBER, _A_DATE, _A_TIME, _COMPONENTS = range(7)
_KINDS = {
    **dict.fromkeys(("AN", "ID", "CONTROL"), _ANY_TEXT),
    **{f"N{places}": _WHOLE_NUMBER for places in range(10)},
    "R": _ANY_NUMBER,
    "DT": _A_DATE,
    "TM": _A_TIME,
}
_SHAPES = {"D8": b"D", "RD8": b"D-D", "DT": b"DT", "RDT": b"DT-DT", "TM": b"T"}
_MOST_FIELDS, _FIELD_WORDS = 63, 6
_VERDICTS = 2**13
_NOT_COUNTED = (-1, 0, False, 0, 0)


class PackedSums(Packed):
    """Asks only that nothing is damaged, and that the balances given for each loop hold."""

    def __init__(self, table: Table, equations: Callable[[Node], Sequence[Equation]]) -> None:
        super().__init__(table)
        self._equations = equations
        self.verdicts = array("q")

    def judge(self, check: Check) -> None:
        """Add the verdict that the check stopped for. Sums need none."""

    def _move(self, move: Move) -> int:
        if move.repaired or (not move.node and self._compiling in ENVELOPE):
            return HAND_BACK
        return self._add_rules(move, 0, 0, _NOT_COUNTED)

    def _add_rules(self, move: Move, flags: int, fields: int, counting: Sequence[int]) -> int:
        node = move.state.node
        sums = [(loop, each) for loop in _around(node) for each in self._equations(loop)]
        terms = []
        for number, (loop, equation) in enumerate(sums):
            # Python has to know where a total is, so it must see one that is inside an iteration of an inner loop.
            if equation.balance.total.segment == self._compiling and loop.parent and loop is not node.parent:
                return HAND_BACK
            terms += [(number, at, weight.scaleb(PLACES)) for at, weight in equation.weights.get(self._compiling, ())]
        if any(weight % 1 for _, _, weight in terms):
            return HAND_BACK
        kept = sum(loop.depth <= move.depth for loop, _ in sums)
        form = self._add([fields, *counting, kept, len(sums), len(terms), *(int(w) for term in terms for w in term)])
        return self._add_move(move, flags | _READS_VALUES * bool(fields or terms), 0, form)


class PackedRules(PackedSums):
    """Asks all that a `RuleChecker` does."""

    def __init__(self, table: Table, delimiters: Delimiters, encoding: str) -> None:
        self._rules = rules.of_nodes(table)
        super().__init__(table, lambda loop: self._rules[loop.index].equations if loop.parent else ())
        self.verdicts, self._verdict_count = array("q", [0]) * (3 * _VERDICTS), 0
        self._elements = element_rules.checker(delimiters, encoding)
        self._marks_are_numeric = not set("0123456789.-").isdisjoint(delimiters.marks)
        self._fields_at: dict[int, int] = {}  # by node
        self._formats = self._add([LONGEST_QUALIFIER])
        self._judges: dict[int, Callable[[int], int]] = {self._formats: _shape}

    def judge(self, check: Check) -> None:
        if self._verdict_count == _VERDICTS // 2:  # it fills with values that come once, so begin again
            self.verdicts, self._verdict_count = array("q", [0]) * (3 * _VERDICTS), 0
            return
        judge, key, at = check.wanted_judge, check.wanted_key, 3 * check.wanted_slot
        self.verdicts[at : at + 3] = array("q", [judge, key, self._judges[judge](key)])
        self._verdict_count += 1

    def _move(self, move: Move) -> int:
        if move.repaired or not move.node:
            return HAND_BACK
        node = move.loop or self._nodes[move.node]
        own = self._rules[node.index]
        if not own.used:
            return HAND_BACK
        if move.node not in self._fields_at:
            self._fields_at[move.node] = self._add_fields(self._rules[move.node].elements, nested=False)
        counted = [child for loop in _around(node) for child in self._counted(loop)]
        counter = counted.index(node) if node in counted else -1
        counting = counter, _most(own.limit), own.numbered, len(counted), len(self._counted(node))
        return self._add_rules(move, WARNS * bool(move.missing), self._fields_at[move.node], counting)

    def _counted(self, loop: Node) -> list[Node]:
        return [child for child in loop.children if self._rules[child.index].is_counted]

    def _add_fields(self, fields: Fields, nested: bool) -> int:
        known = fields.fields[:_MOST_FIELDS]
        records = [self._field_rules(field, nested) for field in known]
        index = self._add([len(known), *(word for record in records for word in record)])
        self._judges[index] = partial(_allows, fields, nested)
        for number, field in enumerate(known):
            self._judges[index + 1 + number * _FIELD_WORDS] = partial(self._accepts, field)
        return index

    def _field_rules(self, field: Field, nested: bool) -> list[int]:
        kind, components = _KINDS.get(field.type, _ONLY_BY_VERDICT), 0
        if not field.used or field.codes or self._marks_are_numeric:
            kind = _ONLY_BY_VERDICT
        if field.components and field.used:
            kind, components = _COMPONENTS, self._add_fields(field.components, nested=True)
        repeats = _most(field.limit) if field.repeats and not nested else 0
        formats = self._formats if field.follows_format else 0
        return [kind, min(field.shortest, sys.maxsize), _most(field.longest), repeats, formats, components]

    def _accepts(self, field: Field, key: int) -> bool:
        return self._elements.accepts(field, _text(key))


def _most(limit: int) -> int:
    """A limit as a word. 0 is none, and so is one that no word can hold."""
    return min(limit or sys.maxsize, sys.maxsize)


def _around(node: Node) -> list[Node]:
    """The root, then the loops that the node is in."""
    return [loop for loop, _ in node.upwards()][::-1]


def _text(key: int) -> str:
    *data, length = key.to_bytes(8, "little")
    return bytes(data[:length]).decode("latin-1")


def _allows(fields: Fields, nested: bool, key: int) -> bool:
    """A composite with no component is no value, though its element has a bit."""
    present = {position + 1 for position in range(_MOST_FIELDS) if key >> position & 1}
    return bool(present or not nested) and element_rules.allows(fields, present)


def _shape(key: int) -> int:
    qualifier = _text(key)
    allows_any_text = fits_format(qualifier, "")
    return allows_any_text or int.from_bytes(_SHAPES.get(qualifier, b""), "little")
