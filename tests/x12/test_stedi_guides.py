"""Guides exported from Stedi keep their keys, and are refused where they would have to be guessed at."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict

from bytesaw.errors import UsageError
from bytesaw.x12.guides import catalog, export, tree_view
from bytesaw.x12.guides.stedi.reading import read_stedi
from tests.effort import scaled
from tests.support import interchange, load, transaction

TEXT, NUMBER, INTEGER = {"type": "string"}, {"type": "number"}, {"type": "integer"}


def one(**properties):
    """A segment, loop or composite. A key that ends in `_` is required."""
    required = [key[:-1] for key in properties if key.endswith("_")]
    return {
        "type": "object",
        "properties": {k.removesuffix("_"): v for k, v in properties.items()},
        "required": required,
    }


def many(**properties):
    return {"type": "array", "items": one(**properties)}


def level(depth, **properties):
    return many(**properties) | {"x12-hierarchical-depth": depth}


def codes(*values):
    return {"type": "string", "enum": list(values)}


def schema(set_id="850", **detail):
    """As Stedi exports an 837 today, with SE ahead of the rest of its area."""
    header = one(header_ST=one(set_01_=codes(set_id), control_02_=INTEGER))
    return one(heading=header, detail=one(trailer_SE=one(count_01=INTEGER, control_02=INTEGER), **detail))


def read(guide):
    return read_stedi(guide if isinstance(guide, str) else json.dumps(guide), "g.json", catalog.find)[0]


def assert_exports(guide):
    assert [asdict(each) for each in catalog.parse(export.as_yaml(guide), "again.yaml")] == [asdict(guide)]


@pytest.fixture
def translate(fragment, tmp_path):
    """The detail without SE, and the warnings. Each guide must also survive an export."""

    def run(guide, body, *options):
        path = tmp_path / "guide.json"
        path.write_text(json.dumps(guide))
        assert_exports(read(guide))
        source = interchange(transaction(read(guide).transaction_set, body), release="005010")
        ran = fragment(source, "--guide", path, *options)
        assert ran.status == 0, ran.err
        detail = ran.joined()[0]["detail"]
        assert detail.pop("trailer_SE")["control_02"] == 1
        return detail, list(ran.warnings)

    return run


def test_the_835_comes_out_as_at_stedi_and_is_cut_only_on_a_named_loop(fragment, shared):
    folder = shared / "golden/835"
    whole = fragment(folder / "input.edi", "--guide", folder / "guide.json")
    assert (whole.status, whole.err, whole.fragments()) == (0, "", [])
    assert whole.shells() == [load(folder / "expected.json")]
    cut = fragment(folder / "input.edi", "--guide", folder / "guide.json", "--loop", "SVC", "--batch-size", 1)
    assert (len(cut.fragments()), cut.joined()) == (3, whole.shells())


def test_the_855_comes_out_as_at_stedi(fragment, shared):
    folder = shared / "golden/855"
    ran = fragment(folder / "input.edi", "--guide", folder / "guide.json")
    expected = load(folder / "expected.json")["transactionSets"][0]
    # Stedi's output came from a later revision of the guide, in which control numbers are integers.
    for segment in (
        expected["heading"]["transaction_set_header_ST"],
        expected["summary"]["transaction_set_trailer_SE"],
    ):
        segment["transaction_set_control_number_02"] = "0001"
    assert (ran.status, ran.err, ran.shells()) == (0, "", [expected])


def test_the_850_guide_translates_a_real_order(fragment, shared):
    source = shared / "corpus/Stedi-Demos+read-edi-demo/input.edi"
    ran = fragment(source, "--guide", shared / "golden/850/guide.json", "--loop", "PO1")
    assert (ran.status, ran.warnings) == (0, {})
    items = [item["baseline_item_data_PO1"] for item in ran.fragments()[0]["baseline_item_data_PO1_loop"]]
    # This guide's author made the quantity text.
    assert [(item["quantity_02"], item["unit_price_04"]) for item in items] == [("0008", 400), ("0004", 125)]


@pytest.mark.parametrize("name", ["835", "850", "855"])
def test_a_real_guide_survives_an_export(name, shared):
    assert_exports(read((shared / f"golden/{name}/guide.json").read_text()))


def test_the_settings_take_a_stedi_guide(job, tmp_path):
    (tmp_path / "g.json").write_text(json.dumps(schema(mine_PO1_loop=many(mine_PO1=one(line_01=TEXT)))))
    config = tmp_path / "bytesaw.yaml"
    config.write_text(
        "version: 1\nguides: [{id: acme, file: g.json}]\nroutes: [{match: '*', job: fragment, guide: acme, loop: PO1}]"
    )
    ran = job("run", interchange(transaction("850", "PO1*7")), "--config", config)
    assert ran.fragments() == [{"mine_PO1_loop": [{"mine_PO1": {"line_01": "7"}}]}], ran.err


def test_values_take_their_types_and_implied_decimals(translate):
    time = TEXT | {"pattern": "^([01][0-9]|2[0-3]):([0-5][0-9])$"}
    guide = schema(
        "810",
        when_DTM=one(kind_01=TEXT, day_02=TEXT | {"format": "date"}, time_03=time),
        total_TDS=one(amount_01=NUMBER),
        sum_AMT=one(kind_01=TEXT, amount_02=NUMBER),
        claim_CLM=one(amount_02=NUMBER),
        own_ZZ=one(
            Weight_01=NUMBER | {"x12-element-type": "N1"},
            list_02={"type": "array", "items": TEXT},
            pairs_03=many(code_01=TEXT, count_02=INTEGER),
        ),
    )
    detail, warnings = translate(guide, "DTM*1*20240229*0930~TDS*1250~AMT*1*1250~CLM**1250~ZZ*15*a^b*x:1^y:2")
    assert warnings == []
    assert detail == {
        "when_DTM": {"kind_01": "1", "day_02": "2024-02-29", "time_03": "09:30"},
        "total_TDS": {"amount_01": 12.5},
        "sum_AMT": {"kind_01": "1", "amount_02": 1250},
        "claim_CLM": {"amount_02": 1250},
        "own_ZZ": {
            "Weight_01": 1.5,
            "list_02": ["a", "b"],
            "pairs_03": [{"code_01": "x", "count_02": 1}, {"code_01": "y", "count_02": 2}],
        },
    }


def test_variants_are_told_apart_by_any_element_or_component_in_any_order(translate):
    guide = schema(
        paper_PWK=many(kind_01_=codes("CT", "OZ"), by_02_=codes("BM")),
        equipment_PWK=one(kind_01_=codes("CT"), by_02_=codes("AB")),
        diagnosis_HI=one(code_01_=one(list_01_=codes("ABK"))),
        condition_HI=one(code_01_=one(list_01_=codes("BG"))),
        any_REF=many(kind_01_=codes("A", "B")),
        special_REF=many(kind_01_=codes("B")),
    )
    detail, warnings = translate(guide, "PWK*CT*AB~PWK*CT*BM~PWK*XX*BM~HI*BG~HI*ABK~REF*B~REF*A")
    assert (len(warnings), [each["01"] for each in detail.pop("x-unmapped")]) == (1, ["XX"])
    assert detail == {
        "equipment_PWK": {"kind_01": "CT", "by_02": "AB"},
        "paper_PWK": [{"kind_01": "CT", "by_02": "BM"}],
        "condition_HI": {"code_01": {"list_01": "BG"}},
        "diagnosis_HI": {"code_01": {"list_01": "ABK"}},
        "special_REF": [{"kind_01": "B"}],
        "any_REF": [{"kind_01": "A"}],
    }


def test_a_code_list_matters_only_where_it_chooses_a_place(translate):
    guide = schema(
        party_N1_loop=one(party_N1=one(kind_01_=codes("ST")), inner_REF=many(kind_01_=codes("A"), use_02=codes("1"))),
        outer_REF=many(kind_01_=codes("B")),
    )
    assert translate(guide, "N1*ZZ~REF*A*9~REF*B") == (
        {
            "party_N1_loop": {"party_N1": {"kind_01": "ZZ"}, "inner_REF": [{"kind_01": "A", "use_02": "9"}]},
            "outer_REF": [{"kind_01": "B"}],
        },
        [],
    )


def test_levels_nest_by_depth_without_their_hl(translate):
    claims = many(claim_CLM=one(id_01=TEXT))
    patients = level(2, claim_CLM_loop=claims)
    subscribers = level(1, claim_CLM_loop=claims, patient_hierarchical_level_HL_loop=patients)
    guide = schema("837", top_HL_loop=level(0, middle_HL_loop=subscribers))
    body = "HL*1**20~HL*2*1*22~CLM*a~HL*3*1*22~HL*4*3*23~CLM*b"
    a, b = ({"claim_CLM_loop": [{"claim_CLM": {"id_01": name}}]} for name in "ab")
    expected = {"top_HL_loop": [{"middle_HL_loop": [a, {"patient_hierarchical_level_HL_loop": [b]}]}]}
    assert translate(guide, body, "--loop", "CLM", "--batch-size", 1) == (expected, [])


def test_sibling_levels_go_by_their_names_or_stated_codes(translate):
    note = one(text_01=TEXT)
    inner = {
        "pack_HL_loop": level(1, note_MSG=note),
        "hierarchical_level_HL_loop_item": level(1, note_MSG=note),
        "crate_HL_loop": level(1, note_MSG=note) | {"x-level-code": "ZZ"},
    }
    body = "HL*1**S~HL*2*1*I~MSG*i~HL*3*1*ZZ~MSG*z~HL*4*1*P~MSG*p"
    detail, warnings = translate(schema("856", shipment_HL_loop=level(0, **inner)), body)
    assert [detail["shipment_HL_loop"][0][key][0]["note_MSG"]["text_01"] for key in inner] == ["p", "i", "z"]
    assert (len(warnings), json.dumps(detail).count("text_01")) == (0, 3)


@pytest.mark.parametrize("form", ["absent", "segments", "loop"])
def test_a_bounded_loop_reads_however_the_schema_gives_ls_and_le(form, translate):
    inner, bound = {"category_LX_loop": many(category_LX=one(number_01=INTEGER))}, one(id_01=TEXT)
    shapes = {
        "absent": inner,
        "segments": {"start_LS": bound, **inner, "end_LE": bound},
        "loop": {"all_LS_loop": one(**inner)},
    }
    guide = schema("834", member_INS_loop=many(member_INS=one(flag_01=TEXT), **shapes[form]))
    detail, warnings = translate(guide, "INS*Y~LS*2700~LX*1~LX*2~LE*2700")
    member = detail["member_INS_loop"][0]
    assert (len(member.get("all_LS_loop", member)["category_LX_loop"]), warnings) == (2, [])


def test_the_2022_format_goes_by_its_own_ids_and_positions(translate):
    def segment(segment_id, position):
        text = TEXT | {"x12-pos": "01", "x12-element-type": "AN"}
        return one(value=text) | {"x12-segment-id": segment_id, "x12-pos": position}

    charges = {"type": "array", "items": segment("SAC", "900")}
    loop = one(note=segment("MSG", "1000"), charges=charges) | {"x12-loop-id": "SAC", "x12-pos": "900"}
    guide = schema(later={"type": "array", "items": loop}, earlier=segment("REF", "0500"))
    guide["properties"]["detail"]["properties"]["trailer_SE"]["x12-pos"] = "2000"
    assert translate({"name": "Old", "definition": guide}, "REF*a~SAC*b~MSG*c") == (
        {"earlier": {"value": "a"}, "later": [{"charges": [{"value": "b"}], "note": {"value": "c"}}]},
        [],
    )


def nested(depth):
    return many(a_LX=one(), **({"b_LX_loop": nested(depth - 1)} if depth else {}))


REFUSED = [
    ({"name": "a", "definition": "eyJhIjoxfQ=="}, "export the guide as JSON Schema"),
    ('{"properties":\n {"heading": ', "line 2, column 14: this is not valid JSON"),
    ('{"properties": {"a": 1, "a": 2}}', "'a' is given twice"),
    ('{"properties": ' + "[" * 200_000, "nests too deeply"),
    ('{"properties": ' + "9" * 5_000 + "}", "digits"),
    ('{"properties": "' + " " * 2**24 + '"}', "larger than the limit"),
    (one(name=TEXT), "are heading, detail and summary"),
    (one(heading=one(header_ST=one(set_01=TEXT))), "at heading: the guide must name one transaction set"),
    (one(heading=one(header_ST=one(set_01=codes("850")))), "SE in its last area"),
    (schema(address=one()), "at detail/address: the key must hold a segment's id"),
    (schema(a_N3=one(line=TEXT)), "at detail/a_N3/line: an element's key must end in its position"),
    (schema(a_N3=one(a_01=TEXT, b_01=TEXT)), "a_01 has this position already"),
    (schema(a_N1_loop=many(a_N3=one())), "lacks the segment N1"),
    (schema(a_ZZ=one(a_01=NUMBER, b_02=NUMBER)), "a_ZZ/a_01: .* implied decimals.*a_ZZ/b_02"),
    (schema(a_N3=one(line_01=NUMBER)), "implied decimals"),
    (schema(a_HL_loop=level(0), b_HL_loop=level(0)), "nothing tells this level from b_HL_loop.*x-level-code"),
    (schema(a_HL_loop=level(1)), "inside 0 HL loops"),
    (schema(a_REF=many(), b_REF=many()), "at detail/b_REF: nothing tells this from a_REF"),
    (schema(a_LX_loop=nested(25)), "nest deeper than the limit"),
    (schema(**{f"a{n}_REF": one() for n in range(500)}), "pairs of variants"),
    (schema(**{f"a{n}_REF": one() for n in range(50_000)}), "segments and loops"),
]


@pytest.mark.parametrize(("guide", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_bad_guide_is_refused_with_its_place(guide, message):
    with pytest.raises(UsageError, match=f"(?s)^g.json.*{message}"):
        catalog.parse(guide if isinstance(guide, str) else json.dumps(guide), "g.json")


SOUND = schema(
    a_HL_loop=level(0, a_REF=many(a_01_=codes("A")), b_REF=one(a_01_=codes("B"), b_04=one(a_01=TEXT))),
    a_N1_loop=many(a_N1=one(a_01=TEXT)),
)


def objects(value):
    return [value, *(each for inner in value.values() if isinstance(inner, dict) for each in objects(inner))]


@settings(max_examples=scaled(300))
@given(
    st.integers(0, len(objects(SOUND)) - 1),
    st.sampled_from(["type", "items", "properties", "required", "enum", "x12-pos", "x12-loop-id", "a_01", "b_SE"]),
    st.sampled_from([None, True, -1, "", "no", "array", "object", "\ud800", [], [[]], ["a: #"], {}, TEXT, one()]),
)
def test_a_damaged_guide_is_refused_or_else_usable(index, key, value):
    damaged = json.loads(json.dumps(SOUND))
    objects(damaged)[index][key] = copy.deepcopy(value)
    try:
        guide = read(damaged)
    except UsageError:
        return
    assert tree_view.tree(guide)
    assert_exports(guide)
