"""Checks segments against all of a guide's rules, as a walk passes them.

What spans fragments is left to `totals`, and a limit on the fragment loop or its ancestors is not enforced.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bytesaw.x12.findings import Finding, Kind
from bytesaw.x12.grammar import element_rules
from bytesaw.x12.grammar.element_rules import Fields
from bytesaw.x12.grammar.table import Move, Table
from bytesaw.x12.grammar.tallies import Equation, OpenTallies, equation
from bytesaw.x12.grammar.walker import Walker
from bytesaw.x12.guides.model import Condition, Loop
from bytesaw.x12.guides.outline import Node, Outline
from bytesaw.x12.syntax.framing import may_be_quoted
from bytesaw.x12.syntax.isa import Delimiters


class NodeRules(NamedTuple):
    used: bool
    limit: int  # 0 for none
    numbered: bool = False
    equations: tuple[Equation, ...] = ()
    elements: Fields = Fields((), 0, ())

    @property
    def is_counted(self) -> bool:
        return bool(self.limit or self.numbered)


class _Compiled(dict[int, NodeRules]):
    """The rules of each node, made on first use."""

    def __init__(self, outline: Outline, uncapped: set[Node]) -> None:
        self._outline, self._uncapped = outline, uncapped

    def __missing__(self, index: int) -> NodeRules:
        node = self._outline.nodes[index]
        entry = node.entry
        assert entry is not None
        if isinstance(entry, Loop):
            is_counted = node not in self._uncapped
            balances = () if node in self._outline.around_items else entry.balances
            equations = tuple(equation(balance, node) for balance in balances)
            rules = NodeRules(entry.used, entry.limit if is_counted else 0, entry.numbered and is_counted, equations)
        else:
            rules = NodeRules(entry.used, entry.limit, elements=element_rules.compiled(entry))
        self[index] = rules
        return rules


_COMPILED: WeakKeyDictionary[Table, _Compiled] = WeakKeyDictionary()


def of_nodes(table: Table) -> dict[int, NodeRules]:
    if table not in _COMPILED:
        _COMPILED[table] = _Compiled(table.outline, table.damages.owners)
    return _COMPILED[table]


class RuleChecker:
    """For one fragment or frame. For each move, call `closing` and then `segment`."""

    def __init__(self, table: Table, delimiters: Delimiters, encoding: str) -> None:
        self._rules, self._nodes = of_nodes(table), table.outline.nodes
        self._component = delimiters.component
        self._elements = element_rules.checker(delimiters, encoding)
        self._uses: defaultdict[int, Counter[int]] = defaultdict(Counter)  # by depth: the open loop's entries so far
        self._tallies = OpenTallies()

    def closing(self, move: Move, byte: int, position: int) -> list[tuple[int, Finding]]:
        """What the move shows to be wrong with loops that were open before it, each with that loop's depth."""
        missing = [(node.parent.depth, _missing(node, byte, position)) for node in move.missing if node.parent]
        return missing + self._tallies.close(move)

    def segment(self, move: Move, row: list[str], byte: int, position: int) -> list[Finding]:
        """What is wrong with the segment itself. `row` is Latin-1 text."""
        if not move.node:
            self._tallies.add(row, byte, position)
            return [] if move.loop else [self._unplaced(move, row, byte, position)]  # a set with no guide has no rules
        self._tallies.close(move)
        found: list[Finding] = []
        if move.implied:
            self._open(move.implied)
            found.append(_missing(move.implied.children[0], byte, position))
        if move.loop:
            self._open(move.loop)
        self._tallies.add(row, byte, position)
        problems = self._use(move.loop or self._nodes[move.node], move.depth, row)
        problems += self._elements.problems(self._rules[move.node].elements, row)
        if not problems:
            return found
        return found + [Finding(problem[0], byte, position, row[0], *problem[1:]) for problem in problems]

    def finds_nothing(self, walker: Walker, rows: Iterable[list[str]], following: list[str]) -> bool:
        """As `closing` and `segment` for a span's rows, but with no places, which makes it several times as fast."""
        for number, row in enumerate(rows):
            move = walker.step(row)
            if (
                move.repaired
                or (number and (move.missing or self._tallies.close(move)))
                or self.segment(move, row, 0, 0)
            ):
                return False
        move = walker.step(following)
        return not (move.repaired or self.closing(move, 0, 0))

    def can_skip(self, loop: Node) -> bool:
        """Whether nothing around the loop depends on what its iterations hold. Ask between `closing` and `segment`."""
        return not (self._rules[loop.index].is_counted or self._tallies)

    def _open(self, loop: Node) -> None:
        self._uses.pop(loop.depth, None)
        self._tallies.open(loop, self._rules[loop.index].equations)

    def _use(self, node: Node, depth: int, row: list[str]) -> list[element_rules.Problem]:
        """Count one more use of a segment or a loop."""
        rules = self._rules[node.index]
        if not rules.used:
            return [(Kind.SEGMENT_NOT_USED, 0, 0, "")]
        if not rules.is_counted:
            return []
        uses = self._uses[depth]
        uses[node.index] += 1
        if uses[node.index] == rules.limit + 1 and rules.limit:
            return [(_over_limit(node), 0, 0, str(rules.limit))]
        if rules.numbered and "".join(row[1:2]).strip(" ").lstrip("0") != str(uses[node.index]):
            return [(Kind.OUT_OF_SEQUENCE, 1, 0, "")]
        return []

    def _unplaced(self, move: Move, row: list[str], byte: int, position: int) -> Finding:
        if not may_be_quoted(row[0]):
            return Finding(Kind.MALFORMED_ID, byte, position)
        # The table has no place for a second use of what may come only once.
        for node in (self._nodes[index] for index in sorted(move.state.seen, reverse=True)):
            if not node.repeats and node.segment.id == row[0] and all(self._holds(c, row) for c in node.segment.when):
                return Finding(_over_limit(node), byte, position, row[0], subject="1")
        return Finding(Kind.UNMAPPED_SEGMENT, byte, position, row[0])

    def _holds(self, condition: Condition, row: list[str]) -> bool:
        code = "".join(row[condition.element : condition.element + 1])
        if condition.component:
            code = "".join(code.split(self._component)[condition.component - 1 : condition.component])
        return code.strip(" ") in condition.codes


def _missing(node: Node, byte: int, position: int) -> Finding:
    return Finding(Kind.MISSING_SEGMENT, byte, position, node.segment.id, subject=node.key)


def _over_limit(node: Node) -> Kind:
    return Kind.LOOP_OVER_LIMIT if node.children else Kind.SEGMENT_OVER_LIMIT
