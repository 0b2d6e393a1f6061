import json
import re
from decimal import Decimal

import pytest

from bytesaw.errors import UsageError
from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.model import Loop, Segment
from tests.support import CASES, interchange, load, transaction

RELEASES = ("004010", "005010")
LIN = "item_identification_LIN_loop"
PO1 = "baseline_item_data_PO1_loop"
IT1 = "baseline_item_data_invoice_IT1_loop"
RMR = "remittance_advice_accounts_receivable_open_item_reference_RMR"
SAC = "service_promotion_allowance_or_charge_information_SAC"
LEVELS = {"S": "shipment", "E": "equipment", "O": "order", "T": "tare", "P": "pack", "I": "item"}
NESTINGS = """SI SOI SPI STI SOPI SOTI SOTPI SOIP SOTIP SOITP STOPI SPOI STPOI SIO SIP SOPPI SOTPPI SOII SOPII
    SEI SEOI SEOPI SEOTPI SETOPI SOPIF SOPQI SOZI SZOI"""


def at(value, path):
    for step in path.split("/"):
        value = value[int(step) if step.isdigit() else step]
    return value


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def named(release):
    """The first name in 004010 and the second in 005010."""
    return lambda *names: names[RELEASES.index(release)]


@pytest.fixture
def translate(fragment, release):
    """The whole translation of a transaction that has two of its natural loop, and a place for everything."""

    def run(set_id, body):
        ran = fragment(interchange(transaction(set_id, body), release=release), "--batch-size", 1)
        assert (ran.status, ran.warnings) == (0, {})
        assert len(ran.fragments()) == 2
        [whole] = ran.joined()
        assert "x-unmapped" not in str(whole)
        return whole

    return run


def test_a_catalog(translate, named):
    whole = translate(
        "832",
        """BCT*PC*SPRING~ DTM*007*20240301~ N1*VN*Mill~ LIN*1*VN*A~ PID*F****Oak plank~ PO4*12~
        CTP**WHL*4.5~ G40*B1*4.25***599~ LIN*2*VN*B~ G55*UP*0123*****~ CTP**MSR*9~ SLN*1**I*2*EA~ CTT*2~""",
    )
    assert at(whole, "heading/beginning_segment_for_price_sales_catalog_BCT/catalog_number_02") == "SPRING"
    assert at(whole, f"detail/{LIN}/0/item_physical_details_PO4") == {"pack_01": 12}
    price = at(whole, f"detail/{LIN}/0/pricing_information_CTP_loop/0")
    assert price["pricing_information_CTP"]["unit_price_03"] == Decimal("4.5")
    assert at(price, named("bracket_price_G40/0", "bracket_price_G40_loop/0/bracket_price_G40")) == {
        "price_bracket_identifier_01": "B1",
        "item_list_cost_new_02": Decimal("4.25"),
        "suggested_retail_new_05": Decimal("5.99"),
    }


def test_product_activity(translate):
    whole = translate(
        "852",
        """XQ*H*20240101*20240107~ N9*DP*12~ N1*RL*Shop~ LIN**UP*001~ ZA*QS*7*EA~ CTP**UCP*1.99~ SDQ*EA*92*01*3*02*4~
        ZA*QA*20*EA~ LIN**UP*002~ ZA*QS*-1*EA~ CTT*2~""",
    )
    assert at(whole, "heading/reporting_date_action_XQ/date_03") == "2024-01-07"
    sold, available = at(whole, f"detail/{LIN}/0/product_activity_reporting_ZA_loop")
    assert at(sold, "destination_quantity_SDQ/0/quantity_06") == 4
    assert at(available, "product_activity_reporting_ZA/quantity_02") == 20


def test_a_purchase_order(translate, named):
    whole = translate(
        "850",
        """BEG*00*SA*0042**20240101~ REF*DP*7~ FOB*PP~ SAC*A*C310***1250~ ITD*01*3*2**10**30*375~ DTM*002*20240201~
        N9*L1*NOTE~ MSG*Ring first~ MTX**Side door~ N1*ST*Shop~ N3*1 High St~ N4*Leeds~
        PO1*1*5*EA*12.5**VN*A~ CTP**RES*20~ PID*F****Oak~ SDQ*EA*92*01*5~ SCH*5*EA***002*20240201~ N1*MA*Ann~
        PO1*2*1*CA*3~ SLN*1**I*6*EA~ AMT*1*3~ CTT*2~ AMT*TT*6550~""",
    )
    heading = whole["heading"]
    assert at(heading, f"{SAC}_loop/0/{SAC}/amount_05") == Decimal("12.50")
    assert at(heading, "terms_of_sale_deferred_terms_of_sale_ITD/0/terms_discount_amount_08") == Decimal("3.75")
    note = heading[named("reference_identification_N9_loop", "extended_reference_information_N9_loop")][0]
    assert note["message_text_MSG"] == [{"free_form_message_text_01": "Ring first"}]
    assert note["text_MTX"] == [{named("message_text_02", "textual_data_02"): "Side door"}]
    line = at(whole, f"detail/{PO1}/0/baseline_item_data_PO1")
    assert (line[named("quantity_ordered_02", "quantity_02")], line["unit_price_04"]) == (5, Decimal("12.5"))
    total = named("monetary_amount_AMT", "monetary_amount_information_AMT")
    assert at(whole, f"summary/transaction_totals_CTT_loop/0/{total}/monetary_amount_02") == 6550


def test_an_acknowledgment(translate):
    whole = translate(
        "855",
        """BAK*00*AC*0042*20240101~ N1*SE*Mill~ PO1*1*5*EA*2~ PID*F****Oak~ ACK*IA*3*EA~ DTM*068*20240110~
        ACK*IB*2*EA~ PO1*2*1*EA*3~ ACK*IR~ CTT*2~""",
    )
    accepted, later = at(whole, f"detail/{PO1}/0/line_item_acknowledgment_ACK_loop")
    assert accepted["date_time_reference_DTM"]["date_02"] == "2024-01-10"
    assert later["line_item_acknowledgment_ACK"]["line_item_status_code_01"] == "IB"


def test_an_invoice(translate, named):
    whole = translate(
        "810",
        """BIG*20240101*0007**0042~ N1*RE*Mill~ ITD*01*3~ IT1*1*2*EA*10~ PID*F****Oak~ SAC*A*C310***100~
        IT1*2*1*EA*5~ TDS*2600*2500~ TXI*ST*1.5~ CAD*M***ABCD~ SAC*C*D240***50~ TXI*ST*10~ ISS*3*EA~ CTT*2~""",
    )
    assert at(whole, f"detail/{IT1}/0/{SAC}_loop/0/{SAC}/amount_05") == 1
    summary = whole["summary"]
    assert summary["total_monetary_value_summary_TDS"] == {"amount_01": 26, "amount_02": 25}
    assert at(summary, "tax_information_TXI/0/monetary_amount_02") == Decimal("1.5")
    tax = named("tax_information_TXI/0", "tax_information_TXI_loop/0/tax_information_TXI")
    assert at(summary, f"{SAC}_loop/0/{tax}/monetary_amount_02") == 10


def test_a_remittance(translate):
    whole = translate(
        "820",
        """BPR*C*1500*C*ACH*CTX*01*011000015*DA*007~ TRN*1*77~ N1*PR*Shop~ ENT*1~ ADX*-5*CS~ RMR*IV*A**1000*1010*10~
        REF*PO*0042~ ADX*-10*01~ ENT*2~ RMR*IV*B**505~ DTM*003*20240101~ TXP*12*941*20240331*1*12345~""",
    )
    payment = at(whole, "heading/beginning_segment_for_payment_order_remittance_advice_BPR")
    assert (payment["monetary_amount_02"], payment["dfi_identification_number_07"]) == (1500, "011000015")
    first, second = at(whole, "detail/entity_ENT_loop")
    assert at(first, "adjustment_ADX_loop/0/adjustment_ADX/monetary_amount_01") == -5
    assert at(first, f"{RMR}_loop/0/adjustment_ADX_loop/0/adjustment_ADX/monetary_amount_01") == -10
    assert at(second, f"{RMR}_loop/0/{RMR}/monetary_amount_04") == 505
    assert at(whole, "detail/tax_payment_TXP_loop/0/tax_payment_TXP/tax_amount_05") == Decimal("123.45")


def test_a_ship_notice(translate, named):
    whole = translate(
        "856",
        """BSN*00*S1*20240101*1230~ HL*1**S~ TD1*CTN25*2****G*40.5*LB~ TD3*TL**55~ N1*ST*Shop~ HL*2*1*O~ PRF*0042~
        HL*3*2*P~ MAN*GM*001~ HL*4*3*I~ LIN**VN*A~ SN1**6*EA~ HL*5*2*P~ HL*6*5*I~ LIN**VN*B~ SN1**4*EA~ CTT*6~""",
    )
    [shipment] = at(whole, "detail/shipment_HL_loop")
    assert at(shipment, "carrier_details_quantity_and_weight_TD1/0/weight_07") == Decimal("40.5")
    td3 = "carrier_details_equipment_TD3"
    assert at(shipment, named(f"{td3}/0", f"{td3}_loop/0/{td3}"))["equipment_number_03"] == "55"
    [order] = shipment["order_HL_loop"]
    assert order["purchase_order_reference_PRF"] == {"purchase_order_number_01": "0042"}
    shipped = "item_HL_loop/0/item_detail_shipment_SN1/number_of_units_shipped_02"
    assert [at(pack, shipped) for pack in order["pack_HL_loop"]] == [6, 4]


@pytest.mark.parametrize("levels", NESTINGS.split())
def test_levels_nest_as_the_file_nests_them(translate, levels):
    body = ["BSN*00*S1*20240101*1230", "HL*1**S"]
    for branch in (10, 20):
        for depth, code in enumerate(levels[1:]):
            number = branch + depth
            body += [f"HL*{number}*{number - 1 if depth else 1}*{code}", f"LIN**VN*{number}"]
    [shipment] = at(translate("856", body), "detail/shipment_HL_loop")
    keys = [f"{LEVELS.get(code, 'other')}_HL_loop" for code in levels[1:]]
    for index, branch in enumerate((10, 20)):
        level = shipment
        for depth, key in enumerate(keys):
            level = level[key][0 if depth else index]
            assert level["item_identification_LIN"]["product_service_id_03"] == str(branch + depth)


def test_implied_decimals_and_long_numbers_are_exact(fragment):
    [whole] = fragment(CASES / "19.edi").joined()
    assert at(whole, "summary/total_monetary_value_summary_TDS/amount_01") == Decimal("12.05")
    assert at(whole, "heading/beginning_segment_for_invoice_BIG/invoice_number_02") == "0007"
    lines = [line["baseline_item_data_invoice_IT1"] for line in whole["detail"][IT1]]
    assert [str(line["unit_price_04"]) for line in lines] == ["0.10", "1234567890123456.7"]
    assert lines[0]["product_service_id_07"] == "000123456789"


def key_paths(entries, above=()):
    for entry in entries:
        path = (*above, entry.key)
        yield path
        if isinstance(entry, Loop):
            yield from key_paths((entry.first, *entry.rest), path)
        else:
            yield from key_paths(entry.elements if isinstance(entry, Segment) else entry.components, path)


def stedi_paths(value, above=()):
    """The paths of keys in a translation or a guide, without a variant's suffix and without the envelope."""
    if isinstance(value, list):
        for each in value:
            yield from stedi_paths(each, above)
    elif isinstance(value, dict):
        for key, inner in value.items():
            found = re.match(r"[a-z_]+_([A-Z][A-Z0-9]+(_loop)?|\d\d$)", key)
            if found and found[1] in ("ISA", "GS", "GE", "IEA"):
                continue
            if found:
                yield (*above, found[0])
            yield from stedi_paths(inner, (*above, found[0]) if found else above)


@pytest.mark.parametrize(
    ("file", "set_id", "version"),
    [
        ("names/jedi-810.json", "810", "004010"),
        ("names/jedi-850.json", "850", "004010"),
        ("names/jedi-855.json", "855", "005010"),
        ("850/guide.json", "850", "005010"),
        ("855/guide.json", "855", "005010"),
    ],
)
def test_keys_are_stedis(shared, file, set_id, version):
    guide = catalog.nearest(catalog.built_in(set_id), version)
    theirs = set(stedi_paths(load(shared / "golden" / file)))
    assert len(theirs) > 25
    assert theirs - {path for area in guide.areas for path in key_paths(area.entries)} == set()


def guide_with(heading):
    return json.dumps({"version": 1, "transaction_set": "850", "releases": ["004010"], "heading": heading}, indent=1)


def test_a_list_among_entries_is_spliced_in():
    st, beg, cur, se = ({"segment": each} for each in ("ST", "BEG", "CUR", "SE"))
    [guide] = catalog.parse(guide_with([st, [beg, cur], se]), "g.yaml")
    assert [entry.id for entry in guide.areas[0].entries] == ["ST", "BEG", "CUR", "SE"]
    with pytest.raises(UsageError, match=r"g\.yaml, line 15: ZZZ is not in the dictionary"):
        catalog.parse(guide_with([st, [beg, {"segment": "ZZZ"}], se]), "g.yaml")


def test_a_level_with_no_loop_of_its_own_keeps_its_code(fragment):
    ran = fragment(interchange(transaction("856", "BSN*00*1*20240101*1200~HL*1**S~HL*2*1*ZZ~REF*IA*1")))
    [other] = ran.joined()[0]["detail"]["shipment_HL_loop"][0]["other_HL_loop"]
    assert (other["hierarchical_level_HL"]["hierarchical_level_code_03"], ran.warnings) == ("ZZ", {})
