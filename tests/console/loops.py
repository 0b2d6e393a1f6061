"""A source made from a guide, with a known number of one loop in it."""

from itertools import count

from tests.support import interchange, transaction

TIMES = 3  # at each place


def source_with(guide, places):
    """X12 that has a loop at the first and last of its `places`, which are nodes of an outline, and how many it has."""
    chosen = {places[0], places[-1]}
    around = {parent for node in chosen for parent, _ in node.upwards()}
    levels = count(1)

    def segments(node, parent_level, number):
        level = parent_level
        if node.parent:
            values = {1: str(number)} | {when.element: max(when.codes) for when in node.segment.when}
            if node.segment.id == "HL":
                level = next(levels)
                values |= {1: str(level), 2: str(parent_level or "")}
            yield "*".join([node.segment.id, *(values.get(at, "") for at in range(1, max(values) + 1))])
        for child in node.children[bool(node.parent) :]:
            if child in chosen or child in around or is_needed(child):
                for nth in range(TIMES if child in chosen else 1):
                    yield from segments(child, level, nth + 1)

    def is_needed(node):
        if step := {"LS": 1, "LE": -1}.get(node.segment.id):  # they stand either side of a loop
            return node.parent.children[node.position + step] in chosen | around
        return node.required and node.segment.id not in ("ST", "SE") and node not in places

    [root] = (node for node in around if node.parent is None)
    body = list(segments(root, None, 1))
    return interchange(transaction(guide.transaction_set, body), release=guide.release), len(chosen) * TIMES


def items_in(document, key):
    """How many of the loop a fragment holds. One with another inside it is only an ancestor, as a pack of packs is."""
    if isinstance(document, list):
        return sum(items_in(each, key) for each in document)
    if not isinstance(document, dict):
        return 0
    inside = sum(items_in(value, key) for name, value in document.items() if name != key)
    return inside + sum(items_in(each, key) or 1 for each in document.get(key, ()))
