"""Each loop that the API offers to fragment on, in every built-in guide."""

import pytest

from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.outline import Outline
from tests.api.support import Counted


def flattened(entries):
    return [each for entry in entries for each in (entry, *flattened(entry["children"]))]


@pytest.mark.parametrize("guide_id", [each.id for each in catalog.listing()])
def test_a_name_means_the_loops_that_bear_it_and_no_other(tmp_path, guide_id):
    """The console highlights together the loops that have one name, so `--loop` must cut on just those."""
    guide = catalog.by_id(guide_id)
    areas = Counted(tmp_path).get(f"/guides/{guide_id}")["areas"]
    outline = Outline(guide, None)
    named, defaults = {}, set()
    for entry, node in zip(flattened([e for area in areas for e in area["entries"]]), outline.nodes[1:], strict=True):
        assert bool(entry["loopName"]) == bool(node.children and node.repeats)
        if entry["loopName"]:
            named.setdefault(entry["loopName"], []).append(node)
        if entry["isDefault"]:
            defaults.add(entry["loopName"])
    for name, nodes in named.items():
        assert list(map(outline.path_of, outline.matching(name))) == list(map(outline.path_of, nodes)), name
        assert len({node.key for node in nodes}) == 1, name
        assert len({[child for _, child in node.upwards() if child.repeats][-1] for node in nodes}) == 1, name
    assert [named[name] for name in defaults] == ([outline.matching(guide.fragment_on)] if guide.fragment_on else [])
