"""A guide's rules: where they come from, and what breaks them."""

import pytest

from bytesaw.errors import UsageError
from bytesaw.x12.grammar.rules import RuleChecker
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import Walker, WalkerState
from bytesaw.x12.guides import catalog, export
from bytesaw.x12.guides.model import NO_RULES
from bytesaw.x12.guides.pyx12 import health_care
from bytesaw.x12.syntax.isa import Delimiters
from tests.support import interchange, inventory, transaction

GUIDE = """
version: 1
transaction_set: 999
releases: [005010]
fragment_on: AA
heading:
  - {segment: ST, required: true}
detail:
  - loop: AA
    max: 2
    balances: [AA01 = BB01 - BB02]
    contains:
      - {segment: AA, define: {elements: {01: N2 Total}}}
      - {segment: VV, max: 2}
      - {segment: DTP, define: {elements: {02: ID Date Time Period Format Qualifier, 03: AN Period}}}
      - {segment: SS, define: {elements: {01: AN A, 02: AN B, 03: AN C}, syntax: [SYNTAX]}}
      - {segment: NO, unused: true, define: {elements: {01: AN A}}}
      - loop: LX
        max: 2
        numbered: true
        contains:
          - {segment: LX, define: {elements: {01: N0 Number}}}
          - {segment: BB, required: true, define: {elements: {01: R Charge, 02: R Discount}}}
summary:
  - {segment: SE, required: true}
segments:
  VV:
    elements:
      01: AN Text
      02: R Amount
      03: ID Code
      04: ID State
      05: AN Spare
      06: DT Date
      07: TM Time
      08: AN Notes
      09: {name: Pair, required: [01], elements: {01: AN A, 02: AN B, 03: AN C}, lengths: {01: 2}, syntax: [P0203]}
    required: [01]
    repeats: [08]
    unused: [05]
    lengths: {01: 2-4, 02: 1-3}
    codes: {03: [A, NO]}
    code_sets: {04: states}
    max_repeats: {08: 2}
"""


def guide(syntax="P0102"):
    return catalog.parse(GUIDE.replace("SYNTAX", syntax), "rules.yaml")[0]


def broken(body, of=None):
    """The code and the place of each finding."""
    of = of or guide()
    table, delimiters = Table(of, of.fragment_on), Delimiters("*", ":", "~", "^")
    walker, checker = Walker(table, WalkerState(), ":"), RuleChecker(table, delimiters, "utf-8")
    found = []
    for position, segment in enumerate(transaction(of.transaction_set, body), 1):
        row = segment.encode().decode("latin-1").split("*")
        move = walker.step(row)
        found += [finding for _, finding in checker.closing(move, 0, position)]
        found += checker.segment(move, row, 0, position)
    return [f"{finding.kind.code} {finding.element_name or finding.segment}" for finding in found]


@pytest.mark.parametrize(
    ("body", "finding"),
    [
        ("VV*ÅÄÖÜ*-12.5*NO*WA**20240229*2359*A^B*AB:C:D", None),
        ("VV**1", "MISSING_ELEMENT VV01"),
        ("VV*A", "TOO_SHORT VV01"),
        ("VV*ABCDE", "TOO_LONG VV01"),
        ("VV*A\tB", "INVALID_CHARACTER VV01"),
        ("VV*A:B", "TOO_MANY_COMPONENTS VV01"),
        ("VV*A^B", "ELEMENT_OVER_LIMIT VV01"),
        ("VV*AB*12.34", "TOO_LONG VV02"),
        ("VV*AB*1,2", "INVALID_VALUE VV02"),
        ("VV*AB**B", "INVALID_CODE VV03"),
        ("VV*AB***QZ", "INVALID_CODE VV04"),
        ("VV*AB****X", "ELEMENT_NOT_USED VV05"),
        ("VV*AB*****20230229", "INVALID_DATE VV06"),
        ("VV*AB******2460", "INVALID_TIME VV07"),
        ("VV*AB*******A^B^C", "ELEMENT_OVER_LIMIT VV08"),
        ("VV*AB********A", "TOO_SHORT VV09-01"),
        ("VV*AB********:B:C", "MISSING_ELEMENT VV09-01"),
        ("VV*AB********AB:C", "CONDITIONAL_MISSING VV09-03"),
        ("VV*AB*********X", "UNMAPPED_ELEMENT VV10"),
        ("DTP**RD8*20240101-20240229", None),
        ("DTP**UN*WHENEVER", None),
        ("DTP**D8*20261345", "INVALID_DATE DTP03"),
        ("DTP**D8*240101", "INVALID_DATE DTP03"),
        ("DTP**RD8*20240101-20240230", "INVALID_DATE DTP03"),
        ("DTP**DT*202401012500", "INVALID_DATE DTP03"),
        ("DTP**TM*2500", "INVALID_TIME DTP03"),
        ("NO*A", "SEGMENT_NOT_USED NO"),
        ("ZZZ*A", "UNMAPPED_SEGMENT ZZZ"),
        ("VV*AB~VV*AB~VV*AB", "SEGMENT_OVER_LIMIT VV"),
        ("SS*A*B~SS*A*B", "SEGMENT_OVER_LIMIT SS"),
        ("VV*AB~VV*AB~AA~VV*AB~VV*AB~AA", None),
        ("LX*1~BB~LX*2~BB~LX*3~BB", "LOOP_OVER_LIMIT LX"),
        ("LX*1~BB~LX*3~BB", "OUT_OF_SEQUENCE LX01"),
        ("LX*1", "MISSING_SEGMENT BB"),
        ("AA*30~LX*1~BB*.1~LX*2~BB*1.2*1", None),
        ("AA*31~LX*1~BB*.1~LX*2~BB*1.2*1~AA*0", "UNBALANCED AA01"),
        ("AA*30~LX*1~BB*X", "INVALID_VALUE BB01"),
    ],
)
def test_each_rule_gives_one_finding_at_its_place(body, finding):
    assert broken(f"AA~{body}") == ([finding] if finding else [])


@pytest.mark.parametrize(
    ("rule", "allowed"),
    [
        ("P010203", "000 111"),
        ("R0102", "010 011 100 101 110 111"),
        ("C010203", "000 001 010 011 111"),
        ("L010203", "000 001 010 011 101 110 111"),
        ("E010203", "000 001 010 100"),
    ],
)
def test_a_syntax_rule_allows_just_its_combinations(rule, allowed):
    given = [f"{number:03b}" for number in range(8)]
    passed = [each for each in given if not broken("AA~SS*" + "*".join(each).replace("0", ""), guide(rule))]
    assert passed == allowed.split()


def test_rules_survive_an_export():
    [again] = catalog.parse(export.as_yaml(guide()), "again.yaml")
    assert again.areas == guide().areas


def test_a_guide_can_turn_the_standards_balance_off():
    text = export.as_yaml(catalog.find("846", "004010"))
    [plain] = catalog.parse(text.replace("[CTT01 = count(LIN)]", "[]"), "plain.yaml")
    assert catalog.parse(text, "same.yaml")[0].balances
    assert catalog.parse(export.as_yaml(plain), "again.yaml")[0].balances == plain.balances == ()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BB01 - BB02", "BB01 / 2", "must be an equation"),
        ("states", "planets", "is not a code set"),
        ("2-4", "4-2", "must give the least first"),
        ("unused: [05]", "unused: [15]", "names the element 15"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_line(old, new, message):
    with pytest.raises(UsageError, match=rf"rules.yaml.*line \d+.*{message}"):
        catalog.parse(GUIDE.replace("SYNTAX", "P0102").replace(old, new), "rules.yaml")


def test_a_guide_adapted_from_another_convention_has_none_of_its_rules():
    dental = catalog.find("837", "005010X224A2")
    assert {each.rules for segment in dental.segments() for each in segment.elements} == {NO_RULES}
    assert not any(segment.syntax or segment.limit or not segment.used for segment in dental.segments())
    assert all(loop.balances for loop in dental.loops() if loop.first.id == "CLM")


def test_a_borrowed_guide_keeps_what_is_required_and_drops_the_other_rules():
    [recipe] = [each for each in health_care.RECIPES if each.release == "005010X222A1"]
    own, borrowed = (broken("BHT*9999", health_care.guide(recipe, borrowed)) for borrowed in (False, True))
    assert "INVALID_CODE BHT01" in own
    assert borrowed == [each for each in own if each.startswith("MISSING")] != []


def test_a_stedi_export_gives_its_rules(shared):
    text = (shared / "golden/835/guide.json").read_text("utf-8")
    found = broken("BPR*QZ*1*C*CHK**01~TRN*1*" + "9" * 51, catalog.parse(text, "guide.json")[0])
    assert {"INVALID_CODE BPR01", "CONDITIONAL_MISSING BPR07", "TOO_LONG TRN02"} <= set(found)


REMITTANCE = "BPR*I*{}*C*CHK~LX*1~CLP*A*1*10*7~CAS*CO*45*1~SVC*HC:1*10*8~CAS*CO*45*1**46*{}~PLB*1*20240101*WO*2.5"


@pytest.mark.parametrize(("adjustment", "findings"), [("1", []), ("2", ["UNBALANCED SVC02", "UNBALANCED CLP03"])])
def test_an_835s_lines_and_claims_must_balance(adjustment, findings):
    found = broken(REMITTANCE.format("4.5", adjustment), catalog.find("835", "005010X221A1"))
    assert [each for each in found if each.startswith("UNBALANCED")] == findings


def totals_warned_of(ran):
    return [message.split()[0] for message in ran.warnings if "does not equal" in message]


@pytest.mark.parametrize(("payment", "warned"), [("4.50", []), ("9.5", ["BPR02"])])
def test_an_835_pays_its_claims_less_its_provider_adjustments(fragment, payment, warned):
    source = interchange(transaction("835", REMITTANCE.format(payment, 1)), release="005010X221A1")
    assert totals_warned_of(fragment(source)) == warned


@pytest.mark.parametrize("options", [(), ("--no-fragments",), ("--loop", "LIN/QTY")])
@pytest.mark.parametrize(("count", "warned"), [("3", []), ("003", []), ("4", ["CTT01"])])
def test_ctt01_counts_lines_wherever_the_cut_falls(fragment, options, count, warned):
    source = interchange(inventory(3)).replace("CTT*3", f"CTT*{count}")
    assert totals_warned_of(fragment(source, *options)) == warned


@pytest.mark.parametrize(("count", "warned"), [("02", []), ("03", ["CTT01"])])
def test_binary_data_is_not_counted_as_segments(fragment, count, warned):
    body = ["BIA*00*SI*R*20240101", "LIN*1*SK*A", "BIN*12*~LIN*9~CTT*7", "LIN*2*SK*B", f"CTT*{count}"]
    assert totals_warned_of(fragment(interchange(transaction("846", body)))) == warned


@pytest.mark.parametrize(("total", "status", "fragments"), [("300", 0, 2), ("301", 1, 0)])
def test_a_balance_holds_across_the_fragments_of_its_loop(fragment, tmp_path, total, status, fragments):
    (tmp_path / "rules.yaml").write_text(GUIDE.replace("SYNTAX", "P0102"))
    source = interchange(transaction("999", f"AA*{total}~LX*1~BB*1~LX*2~BB*2"), release="005010")
    ran = fragment(source, "--guide", tmp_path / "rules.yaml", "--loop", "LX", "--batch-size", 1, "--validate")
    assert (ran.status, len(ran.details("fragment"))) == (status, fragments)
