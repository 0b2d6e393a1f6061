"""A guide as plain data to show: its tree, and how to name each loop that can be fragmented."""

from collections import defaultdict
from dataclasses import dataclass

from bytesaw.x12.guides.model import Guide, Loop
from bytesaw.x12.guides.outline import Node, Outline


@dataclass(frozen=True)
class Branch:
    """A segment, or a loop with its `children`."""

    id: str
    key: str
    required: bool
    repeats: bool
    qualifiers: dict[str, list[str]]  # by place, such as NM101 or HI01-1. An empty code is an absent element.
    loop: str | None  # what `--loop` takes to cut on this loop alone; None where that cannot be done
    is_default: bool  # cut on when no loop is named
    children: list["Branch"]


def tree(guide: Guide) -> dict[str, list[Branch]]:
    """The entries of each area that has any."""
    outline = Outline(guide, guide.fragment_on)
    names = _loop_names(outline)
    areas: dict[str, list[Branch]] = {}
    for node in outline.root.children:
        areas.setdefault(outline.areas[node.area], []).append(_branch(node, names))
    return areas


def _loop_names(outline: Outline) -> dict[Node, str]:
    """The shortest name that means each repeating loop and no other.

    This reads names as `Outline.matching` does, but from an index: the 856 has hundreds of loops.
    """
    steps = {node: _steps(outline, node) for node in outline.nodes if node.children and node.repeats}
    answering: dict[tuple[int, str], set[Node]] = defaultdict(set)  # by how many steps up, and the word there
    for node, path in steps.items():
        for height, words in enumerate(path):
            for word in words:
                answering[height, word.casefold()].add(node)

    names = {}
    for node, (own, *outer) in steps.items():
        inside = set(node.downwards())
        candidates = [
            [last, *(words[way] for words in outer[:count])]
            for count in range(len(outer) + 1)
            for way in range(len(own))
            for last in own
        ]
        for name in sorted(candidates, key=lambda name: len("/".join(name))):
            found = set.intersection(*(answering[height, word.casefold()] for height, word in enumerate(name)))
            if found <= inside and not any("/" in word for word in name):
                names[node] = "/".join(reversed(name))
                break
    return names


def _steps(outline: Outline, node: Node) -> list[tuple[str, str, str]]:
    """What a loop answers to, then each loop around it, then its area."""
    area = outline.areas[node.area]
    loops = [child.entry for _, child in node.upwards() if isinstance(child.entry, Loop)]
    return [*((loop.first.id, loop.id, loop.key) for loop in loops), (area, area, area)]


def _branch(node: Node, names: dict[Node, str]) -> Branch:
    assert node.entry is not None
    segment = node.segment
    qualifiers = {
        f"{segment.id}{when.element:02}" + (f"-{when.component}" if when.component else ""): sorted(when.codes)
        for when in segment.when
    }
    children = [_branch(child, names) for child in node.children]
    name = names.get(node)
    return Branch(node.entry.id, node.key, node.required, node.repeats, qualifiers, name, node.is_item, children)
