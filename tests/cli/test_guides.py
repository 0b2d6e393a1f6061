import re
import shlex

import pytest
from msgspec.structs import asdict

from bytesaw.x12.guides import catalog, export, tree_view
from bytesaw.x12.guides.outline import Outline
from tests.support import DATA, bytesaw, interchange, transaction

IDS = [each.id for each in catalog.listing()]


def test_the_list_has_every_guide_with_its_loop():
    rows = {line.split()[0]: line.split()[1] for line in bytesaw("guides").out.splitlines() if line[:3].isdigit()}
    assert list(rows) == IDS
    assert (rows["846-004010"], rows["837-005010X222A1"]) == ("LIN", "CLM")


@pytest.mark.parametrize(
    ("name", "guide_id"),
    [
        ("846", "846-005010"),
        ("846-4010", "846-004010"),
        ("835", "835-005010X221A1"),
        ("837p", "837-005010X222A1"),
        ("837I", "837-005010X223A2"),
        ("837D", "837-005010X224A2"),
        ("277CA", "277-005010X214"),
        ("837-005010X222", "837-005010X222A1"),
    ],
)
def test_a_guide_answers_to_short_names(name, guide_id):
    assert bytesaw("guides", "show", name).out.split()[0] == guide_id


@pytest.mark.parametrize("action", ["show", "export"])
@pytest.mark.parametrize("name", ["123", "846-new", "none.yaml", ".", DATA / "inventory.edi"])
def test_what_is_no_guide_is_wrong_usage(action, name):
    ran = bytesaw("guides", action, name)
    assert (ran.status, ran.out) == (2, "")
    assert str(name) in ran.err


def test_each_loop_value_that_is_shown_cuts_on_its_loop(fragment):
    shown = re.findall(r"(\w+)\[\].*--loop (\S+)", bytesaw("guides", "show", "846-4010", "--loops").out)
    assert ("item_identification_LIN_loop", "LIN") in shown
    source = interchange(transaction("846", "BIA*00*SI*R*20240101~N1*WH~LIN*1*SK*A~QTY*33*1~N1*ST~CTT*1"))
    for key, value in shown:
        ran = fragment(source, "--loop", *shlex.split(value))
        assert ran.status == 0, ran.err
        detail = ran.details("transaction")[0]["fragments"]
        assert detail or value not in ("LIN", "heading/N1")
        assert not detail or detail.get("itemKeyName", detail["keyName"]) == key


def flattened(branches):
    return [each for branch in branches for each in (branch, *flattened(branch.children))]


@pytest.mark.parametrize("guide_id", ["837-005010X222A1", "856-004010"])
def test_each_repeating_loop_has_a_name_that_means_it_wherever_it_occurs(guide_id):
    guide = catalog.by_id(guide_id)
    outline = Outline(guide, None)
    branches = flattened([branch for area in tree_view.tree(guide).values() for branch in area])
    for branch, node in zip(branches, outline.nodes[1:], strict=True):
        assert bool(branch.loop) == bool(node.children and node.repeats)
        found = outline.matching(branch.loop) if branch.loop else [node]
        assert node in found and {each.key for each in found} == {node.key}
    defaults = [branch.loop for branch in branches if branch.is_default]
    assert len(defaults) > 1 and len(set(defaults)) == 1


@pytest.mark.parametrize("guide_id", IDS)
def test_an_exported_guide_reads_back_equal(guide_id):
    guide = catalog.by_id(guide_id)
    assert [asdict(each) for each in catalog.parse(export.as_yaml(guide), "again.yaml")] == [asdict(guide)]


def test_an_edited_export_changes_the_output(fragment, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(bytesaw("guides", "export", "846-4010").out.replace("name: Item Identification", "name: Stock"))
    assert "stock_LIN_loop[]" in bytesaw("guides", "show", path).out
    assert list(fragment(DATA / "inventory.edi", "--guide", path).fragments()[0]) == ["stock_LIN_loop"]
