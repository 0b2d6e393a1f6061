"""Where a segment can go next in a guide. `at` is the last segment placed, and `seen` the entries used near it."""

from bytesaw.x12.guides.outline import Node


def candidates(at: Node, seen: frozenset[int], segment_id: str) -> list[Node]:
    """Where the segment could go, best first: the innermost loop, the nearest place, a variant that asks."""
    if at.parent is None:
        return at.children[:1] if segment_id == "ST" else []
    found: list[Node] = []
    known_earlier = False
    for parent, child in at.upwards():
        start = max(child.group, 1)
        here = [node for node in parent.children[start:] if node.segment.id == segment_id]
        known_here = any(node.segment.id == segment_id for node in parent.children[1 : child.position + 1])
        for node in sorted(here, key=lambda node: (node.group, not node.segment.when)):
            # A segment that is merely out of order must not carry the walk past a required one and out of reach.
            stray = known_earlier or (known_here and node.area != child.area)
            leaps = stray and segment_id != "HL" and any(n.parent is parent for n in passed_over(at, seen, node))
            if not leaps and (node.repeats or node.index not in seen):
                found.append(node)
        known_earlier |= known_here
    return sorted(found, key=lambda node: _awaits_ls(at, node))


def is_any_other_level(node: Node) -> bool:
    """Such a loop's key does not say which level it holds, so its HL has to."""
    assert node.parent is not None
    levels = [each.segment for each in node.parent.children if each.children and each.segment.id == "HL"]
    return node.segment.id == "HL" and not node.segment.when and any(level.when for level in levels)


def _awaits_ls(at: Node, node: Node) -> bool:
    """A loop between LS and LE is the last resort until its LS has come."""
    assert node.parent is not None
    before = node.parent.children[node.group - 1]
    if not node.children or node.group == 0 or before.segment.id != "LS":
        return False
    return not any(parent is node.parent and child.position >= before.position for parent, child in at.upwards())


def passed_over(at: Node, seen: frozenset[int], target: Node) -> list[Node]:
    """What is required between `at` and the target, and has not been seen."""
    passed: list[Node] = []
    for parent, child in at.upwards():
        passed += parent.children[max(child.group, 1) : target.group if parent is target.parent else None]
        if parent is target.parent:
            break
    return [node for node in passed if node.required and node.index not in seen]


def owner(node: Node) -> Node | None:
    """The innermost item or ancestor that the node is, or is in. None in a transaction's frame."""
    return next((each for _, each in node.upwards() if each.level is not None), None)
