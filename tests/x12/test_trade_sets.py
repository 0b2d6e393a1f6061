"""The built-in guides for freight, warehouses, grocery, schedules, order changes and reports."""

import csv
from collections import Counter
from decimal import Decimal
from unittest import mock

import pytest
import yaml

from bytesaw.jobs.fragment.setups import Setups
from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.yaml import dictionary
from tests.support import CASES, interchange, transaction

# By set: a body with two of its default loop, that loop's opener, and values that the whole translation must have.
SAMPLES = {
    "204": (
        """B2**ZZZZ**L77**PP~ B2A*00~ L11*B9*BM~ N1*BT*Mill~ N7**4410~ S5*1*LD~ G62*10*20260301~ N1*SH*Mill~
        OID*A1*P1~ L5*1*Planks~ S5*2*UL~ N1*CN*Shop~ L3*900*G***45050~""",
        "S5",
        {"charge_05": [Decimal("450.50")], "stop_sequence_number_01": [1, 2]},
    ),
    "210": (
        """B3**I7*L77*PP**20260303*47550****ZZZZ~ N1*SH*Mill~ S5*1*LD~ LX*1~ L5*1*Planks~ L1*1*0.5*PP*45050~
        LX*2~ L1*2***2500~ L3*900*G~""",
        "LX",
        {"net_amount_due_07": [Decimal("475.50")], "charge_04": [Decimal("450.50"), 25]},
    ),
    "214": (
        """B10*88*L77*ZZZZ~ N1*SH*Mill~ LX*1~ AT7*AF*NS***20260301*0800~ MS1*Elmton*OH~ LX*2~ AT8*G*L*900.5~""",
        "LX",
        {"time_06": ["08:00"], "weight_03": [Decimal("900.5")]},
    ),
    "812": (
        """BCD*20260301*C4*A*1750*C~ N1*BY*Shop~ CDD*01*C*1*1250~ LIN**VN*A~ CDD*06*C*2*500~ N11*12~""",
        "CDD",
        {"amount_04": [Decimal("17.50"), Decimal("12.50"), 5]},
    ),
    "824": (
        """BGN*11*R5*20260301~ N1*41*Mill~ OTI*TR*TN*I7~ TED*848*No such order~ NTE**Send again~ OTI*TA*TN*I8~""",
        "OTI",
        {"application_acknowledgment_code_01": ["TR", "TA"]},
    ),
    "830": (
        """BFR*05*F1**DL*A*20260301**20260228~ N1*SU*Mill~ LIN**BP*A~ UIT*EA~ FST*40*C*D*20260302~
        LIN**BP*B~ SDP*A*A~ FST*7.5*D*W*20260309~ SHP*01*3~ CTT*2~""",
        "LIN",
        {"quantity_01": [40, Decimal("7.5")]},
    ),
    "860": (
        """BCH*04*SA*0042***20260301~ N1*ST*Shop~ POC*1*QI*8*3*EA*12.5~ PID*F****Oak~ POC*2*DI~ CTT*2~""",
        "POC",
        {"purchase_order_number_03": ["0042"], "unit_price_06": [Decimal("12.5")]},
    ),
    "862": (
        """BSS*05*S1*20260301*DL*20260302*20260306*1~ LIN**BP*A~ UIT*EA~ FST*40*C*D*20260302~ JIT*15*0630~
        LIN**BP*B~ UIT*EA~ CTT*2~""",
        "LIN",
        {"time_02": ["06:30"], "quantity_01": [40, 15]},
    ),
    "864": (
        """BMG*00*Hours~ N1*FR*Mill~ MIT*1~ MSG*Closed on Monday~ MSG*Open on Tuesday~ MIT*2~ MSG*New dock~""",
        "MIT",
        {"free_form_message_text_01": ["Closed on Monday", "Open on Tuesday", "New dock"]},
    ),
    "865": (
        """BCA*06*AC*0042***20260301~ POC*1*QI*8*3*EA~ ACK*IA*8*EA~ POC*2*DI~ ACK*IR~ CTT*2~""",
        "POC",
        {"line_item_status_code_01": ["IA", "IR"]},
    ),
    "867": (
        """BPT*00*R1*20260301~ N1*8S*Grid~ PTD*PM~ REF*MG*M1~ QTY*QD*1.25*KH~ DTM*582*20260228*0015~
        QTY*QD*0.5*KH~ DTM*582*20260228*0030~""",
        "QTY",
        {"quantity_02": [Decimal("1.25"), Decimal("0.5")]},
    ),
    "875": (
        """G50*N*20260301*0042~ N1*ST*Shop~ G68*10*CA*4.25*001234567890~ G69*Oats~ G68*2*CA*9*001234567891~
        G76*12*CA******6050~""",
        "G68",
        {"item_list_cost_03": [Decimal("4.25"), 9], "amount_08": [Decimal("60.50")]},
    ),
    "880": (
        """G01*20260303*I7~ N1*BT*Shop~ G17*10*CA*4.25*001234567890~ G69*Oats~ G17*2*CA*9*001234567891~
        G31*12*CA~ G33*6050~""",
        "G17",
        {"quantity_invoiced_01": [10, 2], "amount_01": [Decimal("60.50")]},
    ),
    "940": (
        """W05*N*D9~ N1*ST*Shop~ W66*PP*M~ LX*1~ W01*10*CA**VN*A~ LS*LX~ LX*1~ N9*LT*7~ LE*LX~
        LX*2~ W01*2*CA**VN*B~ W76*12~""",
        "W01",
        {"depositor_order_number_02": ["D9"], "product_service_id_05": ["A", "B"], "assigned_number_01": [1, 1, 2]},
    ),
    "943": (
        """W06*N*D9*20260301~ N1*SF*Mill~ W27*M*ZZZZ~ W04*10*CA**VN*A~ G69*Oats~ W04*2*CA**VN*B~ W03*12~""",
        "W04",
        {"number_of_units_shipped_01": [10, 2, 12]},
    ),
    "944": (
        """W17*F*20260302*R3*D9~ N1*WH*Depot~ W07*9*CA**VN*A~ W13*1*CA*01~ W07*2*CA**VN*B~ W14*11~""",
        "W07",
        {"date_02": ["2026-03-02"], "receiving_condition_code_03": ["01"]},
    ),
    "945": (
        """W06*F*D9*20260302~ N1*ST*Shop~ LX*1~ MAN*GM*0001~ W12*CP*10*9*1*CA**VN*A~ W12*CC*2*2*0*CA**VN*B~ W03*11~""",
        "W12",
        {"number_of_units_shipped_03": [9, 2]},
    ),
    "947": (
        """W15*20260304*J1*J2~ N1*WH*Depot~ W19*AA*-3*CA**VN*A~ N9*LT*7~ W19*AA*1*CA**VN*B~""",
        "W19",
        {"credit_debit_quantity_02": [-3, 1]},
    ),
    "990": (
        """B1*ZZZZ*L77*20260301*A~ N9*CN*88~ S5*1*LD~ G62*10*20260301~ S5*2*UL~""",
        "S5",
        {"reservation_action_code_04": ["A"]},
    ),
}
# What these hold outside the guide has no place in 004010 or 005010.
OUTSIDE_THE_STANDARD = {
    "aws-samples+aws-b2b-data-interchange-toolkit/214.edi",  # a second address with no N1
    "kputnam+stupidedi/PO830__fail__1.edi",  # release 002001
    "olmelabs+EdiEngine/940_Failed_SE01.edi",  # a decimal point in an N2, in a very short file
}


def leaves(value, path=()):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, path)
    else:
        yield path, value


def values(document, key):
    return [value for path, value in leaves(document) if path[-1] == key]


@pytest.mark.parametrize("release", ["004010", "005010"])
@pytest.mark.parametrize("set_id", SAMPLES)
def test_a_set_is_named_typed_and_cut_on_its_own_loop(fragment, set_id, release):
    body, opener, expected = SAMPLES[set_id]
    ran = fragment(interchange(transaction(set_id, body), release=release), "--batch-size", 1, "--validate")
    assert (ran.status, ran.warnings) == (0, {}), ran.err
    [key] = values(ran.shells(), "itemKeyName") or values(ran.shells(), "keyName")
    assert key.endswith(f"_{opener}_loop")
    assert len(ran.fragments()) == 2
    [whole] = ran.joined()
    assert {key: values(whole, key) for key in expected} == expected


def test_a_status_follows_its_references_in_005010(fragment):
    body = "B10*88*L77*ZZZZ~ LX*1~ L11*B9*BM~ AT7*D1*NS~ M7*S1~ N1*CN*Shop~ OID*A1~"
    ran = fragment(interchange(transaction("214", body), release="005010"))
    assert (ran.status, ran.warnings) == (0, {})
    [status] = ran.joined()[0]["detail"]["transaction_set_line_number_LX_loop"]
    assert [key.split("_")[-2] for key in status if key.endswith("_loop")] == ["AT7", "N1", "OID"]


@pytest.mark.parametrize(
    ("name", "key", "expected"), [("214.edi", "city_name_01", ["ELMTON", "LAKETON"]), ("867.edi", "quantity_02", [5])]
)
def test_a_set_that_was_once_flat_is_named_json(fragment, name, key, expected):
    ran = fragment(CASES / "x12" / name)
    assert (ran.status, ran.warnings) == (0, {})
    assert values(ran.joined(), key) == expected


def test_flat_segments_can_be_asked_for_by_set(fragment):
    ran = fragment(
        interchange(*(transaction(each, SAMPLES[each][0], each) for each in ("214", "990"))), "--flat", 214, "--strict"
    )
    flat, named = ran.joined()
    assert flat["segments"][1] == {"segment": "B10", "01": "88", "02": "L77", "03": "ZZZZ"}
    assert values(named, "reservation_action_code_04") == ["A"]


def test_flat_segments_need_a_sets_number(fragment):
    ran = fragment(CASES / "x12/214.edi", "--flat", "837P")
    assert ran.status == 2
    assert "such as 214, not by `837P`" in ran.err


def test_a_transaction_that_was_scanned_with_no_guide_is_finished_with_none(fragment):
    source = CASES / "x12/214.edi"
    flat = fragment(source, "--flat", 214).joined()

    def as_before_the_guide(setups, envelope, set_id, release):
        with mock.patch.object(catalog, "find", return_value=None):
            return Setups(setups._options, "utf-8")._work_out(envelope.sender, envelope.receiver, set_id, release)

    with mock.patch.object(Setups, "choose", as_before_the_guide):
        assert fragment(source).joined() == flat


def test_the_dictionary_reads_the_same_in_parts_as_whole():
    whole = yaml.load((dictionary.BUILT_IN / "dictionary.yaml").read_bytes(), yaml.BaseLoader)
    *layers, _ = dictionary.for_release("005010", dictionary.Definitions()).layers
    for layer, written in zip(layers, [whole, *whole["releases"].values()], strict=True):
        for kind, section in layer._asdict().items():
            found = {key: (each.name, each.elements) for key, each in section.items()}
            assert found == {key: (each.get("name"), each.get("elements", {})) for key, each in written[kind].items()}


def test_public_files_have_under_two_percent_of_their_values_unmapped(fragment, shared):
    with (shared / "corpus/index.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    counts = {}
    for name in (row["file"] for row in rows if SAMPLES.keys() & row["transaction_sets"].split(",")):
        ran = fragment(shared / "corpus" / name, "--lenient", "--no-fragments")
        assert ran.status == 0, name
        assert all("heading" in shell for shell in ran.shells()), name
        paths = (path for path, _ in leaves(ran.shells()) if path[-1] not in ("segment", "position"))
        counts[name] = Counter("x-unmapped" in path for path in paths)
    total = sum(counts.values(), Counter())
    assert total[True] < 0.02 * total.total(), total
    assert {name for name, count in counts.items() if count[True] >= 0.02 * count.total()} == OUTSIDE_THE_STANDARD
