"""What to make of a segment that has no place where it stands: is it merely out of order, or is something lost?

Say that a claim's CLM is gone. Its HI then follows the last service line of the claim before, which is complete and
has had its own HI. So the HI must open another claim. The walk goes on inside a claim that is *implied*, and whatever
that claim holds is in doubt. The claim before is sound, unless its last segment could also have stood between CLM and
HI: then it may have absorbed some of the other.

Only loops that own items get this care: the guide's fragment loop, its ancestors, and every HL level. Another loop
counts as lost only when a segment that it requires comes without it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from bytesaw.x12.findings import Kind
from bytesaw.x12.grammar import placing
from bytesaw.x12.guides.model import Condition, Loop
from bytesaw.x12.guides.outline import Node, Outline

_PARTIES = ("N1", "NM1")
_ONLY_A_COUNTER = "LX"  # it says nothing of what it holds, so an ancestor that lacks it is not in doubt
_FIRST_LINE = (Condition(1, 0, frozenset({"1"})),)


class Damage(NamedTuple):
    kind: Kind
    subject: str
    loop: Node  # whose open iteration is in doubt. The root stands for the rest of the transaction.


class Reading(NamedTuple):
    """One way to take a segment. With no `target` it has no place, and with no `damage` that is only a warning."""

    when: tuple[Condition, ...] = ()
    target: Node | None = None
    implied: Node | None = None  # a loop that it opens as well, whose opener is absent
    damage: Damage | None = None
    spoils_previous: bool = False  # the iteration before may hold some of the lost one's segments
    may_be_stray: bool = False  # it could also be out of order in the item before; only what follows can tell
    warning: Kind | None = None
    late: Node | None = None  # the marker that it is, out of its order


class Damages:
    def __init__(self, outline: Outline, usual_loop: str | None) -> None:
        self._outline = outline
        self._usual_items = frozenset(outline.matching(usual_loop) if usual_loop else ())
        items = self._usual_items | {node for node in outline.nodes if node.is_item}
        levels = {node for node in outline.nodes[1:] if node.children and node.segment.id == "HL"}
        self.owners = levels | {loop for item in items for _, loop in item.upwards()}
        self._markers: dict[Node, frozenset[Node]] = {}

    def is_marker(self, node: Node) -> bool:
        """Whether an entry comes once and early in its loop, so that a second one shows a second iteration."""
        loop = node.parent
        assert loop is not None
        if loop not in self._markers:
            rest = loop.children[1:]
            firsts = (
                rest[:1],
                [each for each in rest if each.required][:1],
                [each for each in rest if each.children][:1],
            )
            parties = [each for each in rest if each.required and _is_party(each)]
            self._markers[loop] = frozenset(each for some in (*firsts, parties) for each in some if not each.repeats)
        return node in self._markers[loop]

    def restarted(self, at: Node, after_stray: bool, targets: list[Node]) -> Iterator[Reading]:
        """A numbered loop that starts from 1 again is in another iteration of its parent."""
        for loop in targets:
            is_open = any(child is loop for _, child in at.upwards())
            if is_open and isinstance(loop.entry, Loop) and loop.entry.numbered and loop.parent and loop.parent.repeats:
                yield self._lost_opener(at, after_stray, loop)._replace(when=_FIRST_LINE)

    def readings(self, at: Node, seen: frozenset[int], after_stray: bool, segment_id: str) -> list[Reading]:
        """Best first. The first whose conditions hold is taken."""
        again: list[Reading] = []
        out_of_order: list[Reading] = []
        likely_orphans: list[Reading] = []  # of a loop that is not open, and would come straight after its opener
        orphans: list[Reading] = []
        for loop, child in at.upwards():
            for node in loop.children[1:]:
                if node.segment.id == segment_id and node.group <= child.group:
                    reading = self._again(at, seen, after_stray, child, node)
                    if reading and reading.implied and out_of_order:
                        reading = reading._replace(may_be_stray=True)
                    if reading or (node.position == 1 and not node.repeats):
                        again.append(reading or Reading(node.segment.when, late=node))
                    else:
                        out_of_order.append(Reading(node.segment.when))
            for unopened in loop.children[max(child.group, 1) :]:
                if unopened is not child and (unopened.repeats or unopened.index not in seen):
                    for node in unopened.children[1:]:
                        if node.segment.id == segment_id and self._shows_loss(node):
                            found = likely_orphans if node.position == 1 and not node.repeats else orphans
                            found.append(self._lost_opener(at, after_stray, node))
        return [*again, *likely_orphans, *out_of_order, *orphans]

    def misplaced_level(self, at: Node, seen: frozenset[int], code: str, kind: Kind, depth: int) -> Reading:
        """A place for an HL that has none under the parent that it names, so that its items can be told apart.

        For UNKNOWN_LEVEL, `depth` is its parent's. For PARENT_UNCLEAR, it is how many open levels came with no sibling.
        """
        found = placing.candidates(at, seen, "HL")
        found = [loop for loop in found if not self._is_in_item(loop)] or found
        named = [loop for loop in found if any(code in when.codes for when in loop.segment.when)]
        if kind is Kind.PARENT_UNCLEAR and len(named) == 1 and named[0].hl_depth - 1 <= depth:
            return Reading(target=named[0], warning=Kind.IMPLIED_PARENT)
        under_parent = [loop for loop in found if kind is Kind.UNKNOWN_LEVEL and loop.hl_depth - 1 == depth]
        target = next(iter(under_parent or named or found), None)
        return Reading(target=target, damage=Damage(kind, "", target) if target else None)

    def may_hide_a_level(self, at: Node, seen: frozenset[int]) -> bool:
        """Whether the open level has an item's first segment, though it is no item, as an 856 allows."""
        level = next((loop for _, loop in at.upwards() if loop.children and loop.segment.id == "HL"), None)
        if level is None or level in self._usual_items or self._is_in_item(level) or len(level.children) < 2:
            return False
        first = level.children[1]
        alike = any(item.children[1:2] and item.children[1].key == first.key for item in self._usual_items)
        return alike and first.index in seen

    def _again(self, at: Node, seen: frozenset[int], after_stray: bool, child: Node, node: Node) -> Reading | None:
        """The segment belongs at `node`, which is behind `child` in a loop that is open."""
        loop, when = node.parent, node.segment.when
        assert loop is not None
        reached = loop.children[: child.position + 1] if loop.parent else [child]
        is_marker, past_head = self.is_marker(node), not self.owners.isdisjoint(reached)
        if node.repeats or not (node.index in seen or (past_head and is_marker)):
            return None
        party_again = Damage(Kind.PARTY_AGAIN, node.key, loop)
        if loop.parent is None:
            is_inside = any(parent.level is not None for parent, _ in at.upwards())
            implied = self._outline.top if is_inside else None
            return Reading(when, implied=implied, damage=party_again) if _is_party(node) else None
        is_complete = not any(_is_in(each, loop) for each in placing.passed_over(at, seen, loop))
        if is_marker and loop.repeats and self._shows_loss(node) and (is_complete or past_head):
            return self._lost_opener(at, after_stray, node)
        return Reading(when, damage=party_again) if _is_party(node) else None

    def _shows_loss(self, node: Node) -> bool:
        assert node.parent is not None
        return node.parent in self.owners or (node.parent.repeats and node.required and self.is_marker(node))

    def _lost_opener(self, at: Node, after_stray: bool, node: Node) -> Reading:
        loop = node.parent
        assert loop is not None
        if loop.segment.id == _ONLY_A_COUNTER and not self._usual_items.isdisjoint(loop.children):
            return Reading(node.segment.when, node, loop)
        earlier = [each for entry in loop.children[1 : node.position] for each in entry.downwards()]
        absorbed = bool(earlier) and (after_stray or any(_could_be(at, each) for each in earlier))
        return Reading(node.segment.when, node, loop, Damage(Kind.LOST_OPENER, loop.segment.id, loop), absorbed)

    def _is_in_item(self, loop: Node) -> bool:
        return any(parent in self._usual_items for parent, _ in loop.upwards())


def _is_party(node: Node) -> bool:
    return bool(node.children) and node.segment.id in _PARTIES


def _is_in(node: Node, loop: Node) -> bool:
    return any(parent is loop for parent, _ in node.upwards())


def _could_be(placed: Node, other: Node) -> bool:
    """Whether a segment that was placed at one entry could as well have been meant for the other."""
    return placed.segment.id == other.segment.id and not any(
        (one.element, one.component) == (two.element, two.component) and one.codes.isdisjoint(two.codes)
        for one in placed.segment.when
        for two in other.segment.when
    )
