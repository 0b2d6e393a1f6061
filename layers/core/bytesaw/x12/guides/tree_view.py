"""A guide as plain data to show: its tree, and how to name each loop that can be fragmented."""

from dataclasses import dataclass

from bytesaw.x12.guides.model import Guide
from bytesaw.x12.guides.outline import Node, Outline


@dataclass(frozen=True)
class Branch:
    """A segment, or a loop with its `children`."""

    id: str
    key: str
    required: bool
    repeats: bool
    qualifiers: dict[str, list[str]]  # by place, such as NM101 or HI01-1. An empty code is an absent element.
    loop: str | None  # what `--loop` takes to cut on this loop wherever it occurs; None where that cannot be done
    is_default: bool  # cut on when no loop is named
    children: list["Branch"]


def tree(guide: Guide) -> dict[str, list[Branch]]:
    """The entries of each area that has any."""
    outline = Outline(guide, guide.fragment_on)
    areas: dict[str, list[Branch]] = {}
    for node in outline.root.children:
        areas.setdefault(outline.areas[node.area], []).append(_branch(outline, node))
    return areas


def _branch(outline: Outline, node: Node) -> Branch:
    assert node.entry is not None
    segment = node.segment
    qualifiers = {
        f"{segment.id}{when.element:02}" + (f"-{when.component}" if when.component else ""): sorted(when.codes)
        for when in segment.when
    }
    children = [_branch(outline, child) for child in node.children]
    name = outline.name_of(node) if node.children and node.repeats else None
    return Branch(node.entry.id, node.key, node.required, node.repeats, qualifiers, name, node.is_item, children)
