from decimal import Decimal

import orjson
import pytest

from bytesaw import limits
from bytesaw.x12.syntax.values import CONVERTERS
from tests.support import CASES, DATA, interchange, inventory, transaction

ITEMS = "item_identification_LIN_loop"
NESTED = ("--guide", DATA / "nested.yaml")


def nested(body):
    return interchange(transaction("999", "BIA*00*SI*R*20240101~" + body))


def skus(items):
    return [item["item_identification_LIN"]["product_service_id_03"] for item in items]


def test_a_batch_counts_iterations_and_the_transaction_keeps_the_rest(fragment):
    ran = fragment(CASES / "01.edi", "--batch-size", 2)
    assert [skus(each[ITEMS]) for each in ran.fragments()] == [["A", "B"], ["C"]]
    [shell] = ran.shells()
    assert shell["detail"] == {
        ITEMS: [],
        "x-stedi-fragment-detail": {"batchSize": 2, "fragmentCount": 2, "keyName": ITEMS},
    }
    assert shell["summary"]["transaction_totals_CTT"] == {"number_of_line_items_01": 3}


@pytest.mark.parametrize(("items", "options"), [(3, ["--no-fragments"]), (0, [])])
def test_fragments_is_null_when_there_are_none(fragment, items, options):
    ran = fragment(interchange(inventory(items)), *options)
    assert [detail["fragments"] for detail in ran.details("transaction")] == [None]
    assert len(ran.shells()[0].get("detail", {}).get(ITEMS, [])) == items


def test_the_cap_on_bytes_closes_a_fragment_early(fragment, monkeypatch):
    monkeypatch.setattr(limits, "FRAGMENT_BYTES", 40)
    assert [len(each[ITEMS]) for each in fragment(interchange(inventory(5))).fragments()] == [2, 2, 1]


@pytest.mark.parametrize(
    ("kind", "text", "json"),
    [
        ("R", ".10", "0.10"),
        ("R", "1234567890123456.78", "1234567890123456.78"),
        ("R", "-007.", "-7"),
        ("R", "+1.5E3", "1.5E3"),
        ("R", "000", "0"),
        ("N0", "0042", "42"),
        ("N2", "1205", "12.05"),
        ("N2", "-5", "-0.05"),
        ("DT", "20240229", '"2024-02-29"'),
        ("DT", "680101", '"2068-01-01"'),
        ("DT", "690101", '"1969-01-01"'),
        ("TM", "0930", '"09:30"'),
        ("TM", "09301505", '"09:30:15.05"'),
        ("CONTROL", "0007", "7"),
        ("CONTROL", "A007", '"A007"'),
    ],
)
def test_values_keep_every_digit(kind, text, json):
    assert orjson.dumps(CONVERTERS[kind](text)).decode() == json


@pytest.mark.parametrize(
    ("kind", "text"),
    [("R", "1,5"), ("R", "."), ("R", "-"), ("R", "١"), ("N2", "12.05"), ("DT", "20230229"), ("TM", "2460")],  # noqa: RUF001
)
def test_a_value_of_another_type_is_refused(kind, text):
    with pytest.raises(ValueError):
        CONVERTERS[kind](text)


def test_what_has_no_place_is_kept_as_text_and_counted(fragment):
    body = "BIA*00*SI*R1*20241301~LIN*1*SK*A~ZZZ*x**y:z~QTY*33*many*EA**extra~LIN*2*SK*B~ZZZ*again"
    ran = fragment(interchange(transaction("846", body)))
    [whole] = ran.joined()
    first = whole["detail"][ITEMS][0]
    assert ran.status == 0
    assert whole["heading"]["beginning_segment_for_inventory_inquiry_advice_BIA"]["x-unmapped"] == {"04": "20241301"}
    assert first["x-unmapped"] == [{"segment": "ZZZ", "01": "x", "03": "y:z", "position": 4}]
    assert first["quantity_QTY_loop"][0]["quantity_QTY"]["x-unmapped"] == {"02": "many", "05": "extra"}
    assert ran.warnings == {
        "BIA04 does not fit its type, DT": 1,
        "ZZZ has no place in the guide where it stands": 2,
        "QTY02 does not fit its type, R": 1,
        "QTY05 has no place in the guide": 1,
    }
    assert "ZZZ has no place" in ran.err


def test_strict_holds_back_only_the_transaction_with_a_warning(fragment):
    odd = transaction("846", "BIA*00*SI*R1*20240101~LIN*1*SK*A~LIN*2*SK*B~ZZZ*1", "0002")
    ran = fragment(interchange(inventory(1), odd), "--strict", "--batch-size", 1, "--range-size", 1)
    assert ran.status == 1
    assert "transaction 0002: ZZZ has no place" in ran.err
    assert {name.split("/")[1] for name in ran.files} == {"000001-846-0001"}


def test_a_set_without_a_guide_is_flat_and_cut_by_segment(fragment):
    ran = fragment(interchange(transaction("123", "AB*1**x^y:z~CD*p:q")), "--batch-size", 3)
    assert [len(each["segments"]) for each in ran.fragments()] == [3, 1]
    assert ran.joined()[0]["segments"][1:3] == [
        {"segment": "AB", "01": "1", "03": ["x", {"01": "y", "02": "z"}]},
        {"segment": "CD", "01": {"01": "p", "02": "q"}},
    ]


def test_a_guide_can_add_elements_and_repetitions_to_the_dictionary(fragment):
    text = interchange(transaction("999", "BIA*00*SI*A^B*20240101***1205"))
    bia = fragment(text, *NESTED).shells()[0]["heading"]["beginning_segment_for_inventory_inquiry_advice_BIA"]
    assert (bia["reference_identification_03"], bia["amount_07"]) == (["A", "B"], Decimal("12.05"))


def test_variants_come_in_any_order_and_a_single_one_is_never_overwritten(fragment):
    heading = fragment(nested("REF*IA*1~REF*PO*2~REF*ZZ*3~REF*PO*4"), *NESTED).shells()[0]["heading"]
    assert [ref["reference_identification_02"] for ref in heading["other_number_REF"]] == ["1", "3"]
    assert heading["order_number_REF"]["reference_identification_02"] == "2"
    assert heading["x-unmapped"][0]["02"] == "4"


def test_a_second_buyer_holds_the_transaction_back(fragment):
    ran = fragment(nested("N1*BY*BUYER~N1*BY*STRANGER~N3*LANE"), *NESTED)
    assert (ran.status, ran.files, "buyer_N1_loop comes again" in ran.err) == (1, {}, True)


def test_an_unplaced_partys_address_is_not_given_to_the_party_before(fragment):
    buyer = fragment(nested("N1*BY*BUYER~N1*XX*STRANGER~N3*LANE"), *NESTED).shells()[0]["heading"]["buyer_N1_loop"]
    assert "party_location_N3" not in buyer
    assert [segment["segment"] for segment in buyer["x-unmapped"]] == ["N1", "N3"]


def test_the_items_of_an_hl_with_an_unknown_parent_are_not_given_to_another(fragment):
    ran = fragment(nested("HL*1**S~HL*2*1*O~LIN*1*SK*A~HL*3*9*O~LIN*2*SK*B~HL*4*1*O~LIN*3*SK*C"), *NESTED)
    orders = ran.fragments()[0]["order_HL_loop"]
    assert [skus(order[ITEMS]) for order in orders] == [["A"], ["C"]]
    assert [data.count(b"LIN*2*SK*B") for name, data in ran.files.items() if "rejected" in name] == [1]


def test_a_nested_fragment_stands_alone(fragment):
    body = "HL*1**S~HL*2*1*O~REF*IA*1~LIN*1*SK*A~LIN*2*SK*B~PER*IC~HL*3*1*O~HL*4*1*O~REF*IA*3~LIN*3*SK*C~HL*5*1*O"
    ran = fragment(nested(body), *NESTED, "--batch-size", 1)
    orders = [each["order_HL_loop"] for each in ran.fragments()]
    ref, per = "reference_information_REF", "administrative_communications_contact_PER"
    assert [[list(order) for order in each] for each in orders] == [
        [[ref, ITEMS]],
        [[ref, "x-continued", ITEMS, per], []],
        [[ref, ITEMS], []],
    ]
    assert ran.shells()[0]["detail"]["shipment_HL_loop"] == {
        "order_HL_loop": [],
        "x-stedi-fragment-detail": {
            "batchSize": 1,
            "fragmentCount": 3,
            "keyName": "order_HL_loop",
            "itemKeyName": ITEMS,
        },
    }


def test_a_loop_under_two_outermost_loops_is_a_usage_error_that_lists_them(fragment):
    ran = fragment(CASES / "01.edi", "--loop", "N1")
    assert (ran.status, ran.files) == (2, {})
    assert "heading/name_N1_loop" in ran.err
    assert f"detail/{ITEMS}/name_N1_loop" in ran.err
    assert fragment(DATA / "inventory.edi", "--loop", "heading/N1").fragments()[0].keys() == {"name_N1_loop"}


@pytest.mark.parametrize(("options", "cause"), [(["--loop", "CLM"], "loop CLM"), (NESTED, "is for the 999")])
def test_an_option_that_the_source_has_no_use_for_is_a_usage_error(fragment, options, cause):
    ran = fragment(CASES / "01.edi", *options)
    assert (ran.status, ran.files, ran.events) == (2, {}, [])
    assert cause in ran.err


def test_names_follow_the_release(fragment):
    body = transaction("846", "BIA*00*SI*R1*20240101~N1*WH*X")
    ran = fragment(interchange(body) + interchange(body, release="005010", control=2))
    assert [list(shell["heading"])[-1] for shell in ran.shells()] == ["name_N1_loop", "party_identification_N1_loop"]


def test_an_impossible_date_under_a_format_qualifier_stays_as_written_with_a_warning(fragment):
    ran = fragment(DATA / "cases/x12/impossible-dates.edi")
    warnings = ran.manifest["findings"]["warnings"].values()
    assert (ran.status, sum(each["count"] for each in warnings if each["code"] == "INVALID_DATE")) == (0, 2)
    text = orjson.dumps(ran.fragments(), default=str)
    assert b'"20261345"' in text
    assert b'"NOTADATE"' in text
    assert b"x-unmapped" not in text


def test_d8_is_no_date_format_in_another_qualifier(fragment):
    ran = fragment(interchange(transaction("846", "BIA*00*SI*R*20240101~REF*D8*LOSS7~LIN**SK*A~")))
    assert (ran.status, ran.manifest["findings"]["warnings"]) == (0, {})


def test_a_line_break_in_a_value_is_kept_with_a_warning(fragment):
    ran = fragment(DATA / "cases/x12/line-break-in-text.edi")
    [warning] = ran.manifest["findings"]["warnings"].values()
    assert (ran.status, warning["code"], warning["element"], warning["count"]) == (0, "LINE_BREAK", "MSG01", 1)
    assert b'"Gate 1\\n2 pallets"' in orjson.dumps(ran.fragments(), default=str)
