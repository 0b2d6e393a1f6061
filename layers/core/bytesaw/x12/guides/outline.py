"""A guide as a tree of numbered nodes, marked with the loop that fragments are cut on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from bytesaw.errors import UsageError
from bytesaw.x12.guides.model import Guide, Loop, Segment


@dataclass(eq=False)
class Node:
    """A segment, a loop, or the root, whose children are the entries of all the areas."""

    index: int
    entry: Segment | Loop | None
    parent: "Node | None" = None
    area: int = 0
    position: int = 0  # among the parent's children
    group: int = 0  # where its run of neighbours with the same id starts. They may come in any order.
    depth: int = 0  # how many loops a segment is in; a loop counts itself
    hl_depth: int = 0
    children: list["Node"] = field(default_factory=list)
    # The fragment loop and its ancestors from the outermost repeating one down have a level, from 0.
    level: int | None = None
    is_item: bool = False

    def __post_init__(self) -> None:
        self.key = self.entry.key if self.entry else ""
        self.repeats = self.entry is not None and self.entry.repeats
        self.required = self.entry is not None and self.entry.required

    @property
    def segment(self) -> Segment:
        """The segment itself, or the one that opens the loop."""
        assert self.entry is not None
        return self.entry.first if isinstance(self.entry, Loop) else self.entry

    @cached_property
    def segment_ids(self) -> frozenset[str]:
        """Of the segment, or of all that the loop holds."""
        return (
            frozenset.union(*(child.segment_ids for child in self.children))
            if self.children
            else frozenset([self.segment.id])
        )

    def upwards(self) -> Iterator[tuple["Node", "Node"]]:
        """Each enclosing node, innermost first, with its child that this node is in."""
        child = self
        while child.parent:
            yield child.parent, child
            child = child.parent

    def downwards(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.downwards()


class Outline:
    def __init__(self, guide: Guide, loop: str | None) -> None:
        self.areas = tuple(area.key for area in guide.areas)
        self.balances = guide.balances
        self.root = Node(0, None)
        self.nodes = [self.root]
        for number, area in enumerate(guide.areas):
            for entry in area.entries:
                self._add(entry, self.root, number)
        self._occurrences = cache(self._find_occurrences)
        self._shortest_name = cache(lambda loop: next(self._names(loop), None))
        self.top: Node | None = None  # the outermost repeating ancestor of the items
        self.item_key: str | None = None
        if loop:
            self._mark(guide, loop)

    def _add(self, entry: Segment | Loop, parent: Node, area: int) -> None:
        position = len(parent.children)
        node = Node(len(self.nodes), entry, parent, area, position, position, parent.depth, parent.hl_depth)
        # A loop's first segment stands alone: meeting it again starts the loop again.
        if position > (parent is not self.root):
            before = parent.children[-1]
            if before.segment.id == node.segment.id and before.area == area:
                node.group = before.group
        self.nodes.append(node)
        parent.children.append(node)
        if isinstance(entry, Loop):
            node.depth += 1
            node.hl_depth += entry.first.id == "HL"
            for child in (entry.first, *entry.rest):
                self._add(child, node, area)

    def matching(self, name: str) -> list[Node]:
        """The repeating loops that `name` means, without those that are inside another of them.

        A name is a loop's id, its first segment's id or its key, after as many `parent/` as it takes.
        """
        steps = reversed(name.casefold().split("/"))
        found = set.intersection(*(self._answering.get(step, set()) for step in enumerate(steps)))
        outermost = (node for node in found if not any(parent in found for parent, _ in node.upwards()))
        return sorted(outermost, key=lambda node: node.index)

    def name_of(self, loop: Node) -> str | None:
        """The shortest name that means this repeating loop wherever it occurs, as a claim does at two depths.

        It means no loop that goes by another name. In the 856, I/O would take in some of the orders that are named O.
        """
        for name in self._names(loop):
            if len(set(map(self._shortest_name, self._occurrences(name)))) == 1:
                return name
        return None

    def path_of(self, node: Node) -> str:
        """Its area, then the keys down to it."""
        return "/".join([self.areas[node.area], *reversed([child.key for _, child in node.upwards()])])

    @cached_property
    def around_items(self) -> frozenset[Node]:
        """The nodes that enclose the fragment loop, and so can span fragments."""
        return frozenset(parent for node in self.nodes if node.is_item for parent, _ in node.upwards())

    def _names(self, loop: Node) -> Iterator[str]:
        """Those that mean this loop, the shortest first."""
        own, *outer = self._words(loop)
        for count in range(len(outer) + 1):
            paths = {(*(words[way] for words in outer[:count][::-1]), last) for way in range(3) for last in own}
            names = sorted(map("/".join, paths), key=lambda name: (len(name), name))
            yield from (name for name in names if loop in self._occurrences(name))

    def _find_occurrences(self, name: str) -> frozenset[Node]:
        """What the name means, if that is all one loop under one outermost loop."""
        found = self.matching(name)
        return frozenset(found if len({(_path(node)[0], node.key) for node in found}) == 1 else ())

    def _words(self, loop: Node) -> list[tuple[str, str, str]]:
        """What a loop answers to, then each loop around it, then its area."""
        loops = [child.entry for _, child in loop.upwards() if isinstance(child.entry, Loop)]
        area = self.areas[loop.area]
        return [*((each.first.id, each.id, each.key) for each in loops), (area, area, area)]

    @cached_property
    def _answering(self) -> dict[tuple[int, str], set[Node]]:
        """The repeating loops, by a word and how many steps up it stands. The 856 has hundreds."""
        loops = defaultdict(set)
        for node in self.nodes:
            for height, words in enumerate(self._words(node)) if node.children and node.repeats else ():
                for word in words:
                    loops[height, word.casefold()].add(node)
        return loops

    def _mark(self, guide: Guide, name: str) -> None:
        items = self.matching(name)
        if not items:
            ids = ", ".join(dict.fromkeys(loop.id for loop in guide.loops() if loop.repeats)) or "none"
            raise UsageError(f"The {guide.transaction_set} guide has no repeating loop {name}. It has: {ids}.")
        paths = [_path(item) for item in items]
        if len({path[0] for path in paths}) > 1:
            keys = ", ".join(dict.fromkeys(map(self.path_of, items)))
            raise UsageError(f"In the {guide.transaction_set} guide, {name} could be any of: {keys}. Name one of them.")
        for path in paths:
            path[-1].is_item = True
            for level, node in enumerate(path):
                node.level = level
        self.top = paths[0][0]
        self.item_key = None if self.top.is_item else items[0].key


def _path(item: Node) -> list[Node]:
    path = [child for _, child in item.upwards()][::-1]
    return path[next(index for index, node in enumerate(path) if node.repeats) :]
