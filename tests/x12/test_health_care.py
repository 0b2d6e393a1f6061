import io
import json
import logging
import re

import pytest

from bytesaw import samples
from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.model import Loop
from bytesaw.x12.guides.outline import Outline
from bytesaw.x12.guides.pyx12 import health_care
from tests.support import CASES, interchange, load, transaction

PROVIDER, SUBSCRIBER, PATIENT = (
    f"{level}_hierarchical_level_HL_loop" for level in ("billing_provider", "subscriber", "patient")
)
CLAIM, MEMBER = "claim_information_CLM_loop", "member_level_detail_INS_loop"
UP_TO_A_CLAIM = "BHT*0019~HL*1**20*1~NM1*85*2*CLINIC~HL*2*1*22*0~SBR*P~NM1*IL*1*AA~"


def found(value, key):
    """Every value under `key`, at any depth."""
    if isinstance(value, list):
        return [each for inner in value for each in found(inner, key)]
    if not isinstance(value, dict):
        return []
    return [each for name, inner in value.items() for each in ([inner] if name == key else found(inner, key))]


@pytest.fixture
def translate(fragment):
    def run(set_id, release, body):
        ran = fragment(interchange(transaction(set_id, body), release=release))
        assert ran.status == 0, ran.err
        return ran.joined()[0]

    return run


@pytest.fixture
def claim(translate):
    return lambda body, release="005010X222A1": found(translate("837", release, UP_TO_A_CLAIM + body), CLAIM)[0][0]


def test_the_835_comes_out_as_stedis(fragment, shared):
    ran = fragment(shared / "golden/835/input.edi")
    assert (ran.status, ran.warnings) == (0, {})
    assert ran.joined() == [load(shared / "golden/835/expected.json")]


def test_the_835_has_every_key_and_array_of_stedis_guide(shared):
    def ours(entries):
        for entry in entries:
            inner = (entry.first, *entry.rest) if isinstance(entry, Loop) else getattr(entry, "elements", None)
            yield entry.key, (entry.repeats, dict(ours(inner or entry.components)))

    def check(schema, known):
        for key, inner in schema.get("properties", {}).items():
            assert known[key][0] == (inner["type"] == "array"), key
            check(inner.get("items", inner), known[key][1])

    guide = catalog.find("835", "005010X221A1")
    check(load(shared / "golden/835/guide.json"), {area.key: (False, dict(ours(area.entries))) for area in guide.areas})


def test_each_claim_comes_with_its_ancestors(fragment):
    ran = fragment(CASES / "02.edi", "--batch-size", 1)
    [first], [second] = (each[PROVIDER] for each in ran.fragments())
    assert first["billing_provider_name_NM1_loop"] == second["billing_provider_name_NM1_loop"]
    assert (first.get("x-continued"), second.get("x-continued")) == (None, True)
    assert [found(each, "subscriber_last_name_03") for each in (first, second)] == [["AA"], ["BB"]]
    assert found(first[SUBSCRIBER][0][CLAIM], "patient_control_number_01") == ["C1"]
    assert found(second[SUBSCRIBER][0][PATIENT][0][CLAIM], "patient_control_number_01") == ["C2"]
    assert "transaction_set_trailer_SE" in ran.shells()[0]["detail"]


def test_two_834s_give_six_members(fragment):
    ran = fragment(CASES / "04.edi")
    assert [len(each[MEMBER]) for each in ran.fragments()] == [3, 3]
    assert found(ran.joined(), "subscriber_identifier_02") == ["S1", "S1", "S2"] * 2


def test_levels_restart_in_each_transaction_and_a_claim_keeps_its_other_subscriber(fragment):
    first, second = (each["detail"][PROVIDER] for each in fragment(CASES / "16.edi").joined())
    assert first == second
    assert len(first[0][SUBSCRIBER]) == 2
    [other] = first[0][SUBSCRIBER][0][CLAIM][0]["other_subscriber_information_SBR_loop"]
    assert other["other_subscriber_information_SBR"]["payer_responsibility_sequence_number_code_01"] == "S"


def test_a_patient_whose_parent_is_unknown_is_given_to_nobody(fragment):
    ran = fragment((CASES / "02.edi").read_text().replace("HL*4*3", "HL*4*9"))
    assert found(ran.joined(), "patient_control_number_01") == ["C1"]
    [line] = [line for name, text in ran.files.items() if "/rejected-" in name for line in text.splitlines()]
    rejected = json.loads(line)
    assert (ran.status, rejected["itemId"], rejected["errors"][0]["code"]) == (1, "C2", "PARENT_NOT_OPEN")


def test_a_999_after_a_ta1_is_translated(fragment):
    ran = fragment(CASES / "17.edi")
    [whole] = ran.joined()
    assert ran.status == 0
    assert whole["heading"]["functional_group_response_header_AK1"]["group_control_number_02"] == 1
    assert found(whole, "x-unmapped") == []


@pytest.mark.parametrize(
    ("set_id", "release", "chosen"),
    [
        ("837", "005010X222", "005010X222A1"),
        ("837", "005010x223a3", "005010X223A2"),
        ("837", "005010X224A1", "005010X224A2"),
        ("837", "004010X096", "004010X096A1"),
        ("837", "004010X097A1", "004010X097A1"),
        ("837", "008020X324", "005010X223A2"),
        ("837", "005010X999", "005010"),
        ("837", "004030", "004010"),
        ("277", "005010X212", "005010X212"),
        ("277", "005010X214", "005010X214"),
        ("820", "005010X218", "005010X218"),
        ("820", "005010", "005010"),
        ("820", "005010X306", "005010"),
        ("834", "006020", "005010X220A1"),
        ("835", "003070", "004010X091A1"),
        ("997", "005010X230", "005010"),
        ("997", "004010X098A1", "004010"),
    ],
)
def test_the_convention_chooses_the_guide_and_then_the_nearest_release(set_id, release, chosen):
    assert catalog.id_of(catalog.find(set_id, release)) == f"{set_id}-{chosen}"


def test_an_unknown_set_or_id_has_no_guide():
    assert (catalog.find("../", "004010"), catalog.find("123", "004010"), catalog.by_id("837-1")) == (None,) * 3


@pytest.mark.parametrize("recipe", health_care.RECIPES, ids=catalog.id_of)
def test_a_listed_guide_has_its_loop_and_distinct_keys(recipe):
    [listed] = (each for each in catalog.listing() if each.id == catalog.id_of(recipe))
    outline = Outline(catalog.by_id(listed.id), listed.fragment_on)
    assert outline.top is not None
    assert outline.root.children[-1].segment.id == "SE"
    for node in outline.nodes:
        keys = [child.key for child in node.children]
        assert len(keys) == len(set(keys))


@pytest.mark.parametrize(
    ("service", "key"),
    [
        ("SV1*HC:1", "professional_service_SV1"),
        ("SV2*1", "institutional_service_line_SV2"),
        ("SV3*AD:1", "dental_service_SV3"),
    ],
)
def test_a_claim_of_no_stated_kind_can_be_of_any(claim, service, key):
    assert key in claim(f"CLM*C1*10~LX*1~{service}", "005010")["service_line_number_LX_loop"][0]


def test_an_unknown_code_unmaps_only_what_it_would_misname(claim):
    result = claim("CLM*C1*10***11:Q:1~REF*ZZ*1~REF*G1*2~NM1*QQ*1*X~N3*ROAD~SBR*Z~LX*1~SV1*QQ:1*10")
    assert [each["segment"] for each in result["x-unmapped"]] == ["REF", "NM1", "N3"]
    assert {"prior_authorization_REF", "other_subscriber_information_SBR_loop"} < result.keys()
    assert "professional_service_SV1" in result["service_line_number_LX_loop"][0]


def test_variants_that_share_a_first_code_are_told_apart_by_another(claim):
    [line] = claim("CLM*C1*10~LX*1~SV1*HC:1~PWK*CT*AB~PWK*CT*BM~PWK*QQ*QQ")["service_line_number_LX_loop"]
    [certificate] = (value for key, value in line.items() if key.startswith("durable"))
    assert list(certificate.values()) == ["CT", "AB"]
    assert [list(each.values()) for each in line["line_supplemental_information_PWK"]] == [["CT", "BM"], ["QQ", "QQ"]]


def test_elements_that_the_convention_does_not_use_are_named_all_the_same(claim):
    result = claim("CLM*C1*10*MB~DTP*431*D8*20240102~REF*G1*2**2U:9")
    assert found(result, "x-unmapped") == []
    assert result["claim_information_CLM"]["claim_filing_indicator_code_03"] == "MB"
    assert found(result, "reference_identification_02") == ["9"]
    assert "20240102" in result["date_onset_of_current_illness_or_symptom_DTP"].values()


def test_repeated_elements_are_arrays(translate):
    whole = translate("834", "005010X220A1", "BGN*00~INS*Y*18~NM1*IL*1*A~DMG*D8*19800102*F**:RET:1^:RET:2")
    [demographics] = found(whole, "member_demographics_DMG")
    assert demographics["member_birth_date_02"] == "19800102"
    assert found(demographics["composite_race_or_ethnicity_information_05"], "race_or_ethnicity_code_03") == ["1", "2"]


def test_a_claim_status_nests_down_to_the_dependent(fragment):
    body = "BHT*0010~HL*1**20~HL*2*1*21~HL*3*2*19~HL*4*3*22~TRN*2*A~HL*5*4*23~TRN*2*B"
    ran = fragment(interchange(transaction("277", body), release="005010X212"), "--batch-size", 1)
    assert [len(found(each, "dependent_level_HL_loop")) for each in ran.fragments()] == [0, 1]
    assert found(ran.joined(), "x-unmapped") == []


@pytest.mark.parametrize(
    ("sample", "first"),
    [
        (samples.claims, "claim_information_CLM"),
        (samples.enrollment, "member_level_detail_INS"),
        (samples.remittance, "claim_payment_information_CLP"),
    ],
)
def test_samples_are_sound_by_our_guides_and_by_pyx12(fragment, caplog, sample, first):
    from pyx12 import params, x12n_document

    content = b"".join(sample(30_000))
    assert content == b"".join(sample(30_000)) != b"".join(sample(30_000, seed=2))
    assert 30_000 < len(content) < 33_000
    ran = fragment(content, "--strict", "--batch-size", 7)
    assert (ran.status, ran.err) == (0, "")
    assert len(found(ran.fragments(), first)) == content.count(f"~{first[-3:]}*".encode())
    with caplog.at_level(logging.ERROR):
        assert x12n_document.x12n_document(params.params(), io.StringIO(content.decode()), None, None)


def test_the_sample_remittance_balances(fragment):
    [whole] = fragment(b"".join(samples.remittance(200_000))).joined()

    def total(value, name):
        return sum(sum(found(value, key)) for key in set(re.findall(rf"'({name}_\d\d)'", str(value))))

    for payment in (each for claims in found(whole, "claim_payment_information_CLP_loop") for each in claims):
        paid = total(payment, "claim_payment_amount")
        assert paid == total(payment, "total_claim_charge_amount") - total(payment, "adjustment_amount") > 0
        assert paid == total(payment, "line_item_provider_payment_amount")
    paid = total(whole, "claim_payment_amount") - total(whole, "provider_adjustment_amount")
    assert total(whole, "total_actual_provider_payment_amount") == paid > 0
