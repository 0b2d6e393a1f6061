import pytest

from bytesaw.errors import UsageError
from bytesaw.x12.guides import catalog, export
from tests.support import bytesaw, interchange, run_job, transaction

STOCK = "version: 1\nextends: 846-004010\nchanges:\n"
WEIGHT = STOCK + "- {segment: detail/LIN/PKG, add_after: [{segment: ZWT}]}\n"
WEIGHT += "segments: {ZWT: {name: Weight, elements: {01: N2 Pounds}}}\n"
SOURCE = interchange(transaction("846", "BIA*00*MB*1*20240101~LIN**VN*A~ZWT*150~LIN**UP*B~"))


def guides(text, **others):
    files = {"own.yaml": text} | {f"{name}.yaml": content for name, content in others.items()}

    def read(path):
        if path not in files:
            raise FileNotFoundError
        return files[path].encode()

    return catalog.parse(catalog.load(read, "own.yaml"), "own.yaml")


def segments(guide, segment_id):
    return [segment for segment in guide.segments() if segment.id == segment_id]


@pytest.mark.parametrize("name", ["837P", "835", "856-004010"])
def test_what_no_change_names_is_kept_with_its_rules(name):
    [guide] = guides(f"version: 1\nextends: {name}\nchanges: [{{segment: SE, required: true}}]")
    base = catalog.named(name)
    assert (guide.areas, guide.balances, guide.fragment_on) == (base.areas, base.balances, base.fragment_on)


def test_a_set_gives_all_of_its_releases_unless_some_are_named():
    assert [guide.release for guide in guides("version: 1\nextends: 846")] == ["004010", "005010"]
    assert [guide.release for guide in guides("version: 1\nextends: 846\nreleases: [004030]")] == ["004030"]


def test_a_change_holds_wherever_its_loop_occurs():
    change = "{segment: CLM, elements: {01: {length: 5-9}, 05-01: {codes: [11]}}}"
    [guide] = guides(f"version: 1\nextends: 837P\nchanges: [{change}]")
    first, second = segments(guide, "CLM")
    assert first == second
    elements = {element.position: element for element in first.elements}
    assert (elements[1].rules.shortest, elements[1].rules.longest) == (5, 9)
    assert elements[5].components[0].rules.codes == {"11"}
    assert elements[2] == segments(catalog.named("837P"), "CLM")[0].elements[1]


def test_entries_and_elements_are_added_changed_and_removed():
    [guide] = guides(
        STOCK
        + """
- {loop: heading/LM, remove: true, add_before: [{loop: Z, name: Note, contains: [{segment: MSG}]}]}
- {segment: heading/CUR, required: true, max: 3, key: money}
- {segment: BIA, elements: {03: {required: false}, 05: {remove: true}, 09: {define: N0 Batch}}}
"""
    )
    heading = {entry.id: entry for entry in guide.areas[0].entries}
    assert ("LM" in heading, heading["Z"].key) == (False, "note_MSG_loop")
    assert (heading["CUR"].key, heading["CUR"].required, heading["CUR"].limit) == ("money", True, 3)
    elements = {element.position: element for element in heading["BIA"].elements}
    assert (elements[3].required, 5 in elements, elements[9].key) == (False, False, "batch_09")
    assert guides(export.as_yaml(guide))[0].areas == guide.areas


def test_a_variant_is_recognised_by_a_code_that_is_added():
    base = "version: 1\ntransaction_set: 846\nreleases: [004010]\n"
    base += "heading: [{segment: ST}, {segment: REF, when: {01: AA}}, {segment: SE}]"
    own = "version: 1\nextends: base.yaml\nchanges: [{segment: REF, elements: {01: {add_codes: [BB]}}}]"
    assert segments(guides(own, base=base)[0], "REF")[0].when[0].codes == {"AA", "BB"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STOCK + "- {segment: BIAA, remove: true}", "line 4: the base has no segment `BIAA`. Did you mean `BIA`?"),
        (STOCK + "- {segment: BIA, requierd: true}", "line 4: there is no setting `requierd`"),
        (STOCK + "- {segment: LIN, remove: true}", "line 4: LIN opens a loop"),
        (STOCK + "- {segment: SE, remove: true}", "line 4: a guide must begin"),
        (STOCK + "- {segment: BIA, add_after: [{segment: CUR}]}", "line 4: two entries would share"),
        (STOCK + "- segment: BIA\n  add_after:\n  - {segment: ZZZ}", "line 6: ZZZ is not in the dictionary"),
        (STOCK + "- segment: BIA\n  elements:\n    30: {required: true}", "line 6: the base has no element 30"),
        (STOCK + "- {segment: BIA, elements: {01-01: {required: true}}}", "line 4: BIA01 is not a composite"),
        (STOCK + "- {loop: LIN, remove: true}", "line 1: The 846 guide has no repeating loop LIN"),
        ("version: 1\nextends: 846\nsegments: {BIA: {name: B}}", "line 3: no change adds BIA"),
        ("version: 1\nextends: 837P\nchanges: [{segment: CLM/REF}]", "line 3: `CLM/REF` could be any of"),
        ("version: 1\nextends: 837Q", "line 2: there is no built-in guide `837Q`"),
        ("version: 1\nextends: gone.yaml", "line 2: Cannot read gone.yaml"),
        ("version: 1\nextends: ./own.yaml", "line 2: own.yaml would extend itself"),
    ],
)
def test_a_mistake_is_reported_by_file_and_line(text, message):
    with pytest.raises(UsageError) as caught:
        guides(text)
    assert str(caught.value).startswith(f"own.yaml, {message}")


def test_a_mistake_in_the_base_is_reported_there():
    with pytest.raises(UsageError, match=r"^base\.yaml, line 4: "):
        guides("version: 1\nextends: base.yaml", base=STOCK + "- {segment: ZZ}")


@pytest.mark.parametrize("by_route", [False, True])
def test_a_run_follows_a_chain_of_files_and_its_keys_follow_the_base(tmp_path, by_route):
    (tmp_path / "guides").mkdir()
    own, base, source = tmp_path / "guides/own.yaml", tmp_path / "guides/base.yaml", tmp_path / "in.edi"
    own.write_text("version: 1\nextends: base.yaml\nchanges: [{segment: LIN, elements: {02: {codes: [VN]}}}]")
    source.write_bytes(SOURCE if isinstance(SOURCE, bytes) else SOURCE.encode())
    route = "routes: [{match: '*', job: fragment, guide: own, validate: true}]\n"
    (tmp_path / "s.yaml").write_text(route + "guides: [{id: own, file: guides/own.yaml}]")
    job, *options = ("run", "--config", tmp_path / "s.yaml") if by_route else ("fragment", "--guide", own, "--validate")
    keys = set()
    for name in ("Pounds", "Kilos"):
        base.write_text(WEIGHT.replace("Pounds", name))
        ran = run_job(job, source, tmp_path / name, *options)
        [detail] = ran.details("fragment")
        assert f"'{name.lower()}_01': Decimal('1.5" in str(ran.fragments())
        assert detail["rejectedItemCount"] == 1
        keys.add(detail["idempotencyKey"])
    assert len(keys) == 2
    assert "weight_ZWT" in bytesaw("guides", "show", own).out
