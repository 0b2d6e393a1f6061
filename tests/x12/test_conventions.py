import pytest

from bytesaw.jobs.fragment.options import Options, Partnership, TransactionSetting
from bytesaw.stored import encode_options
from tests.support import CASES, run_job

SOURCE = CASES / "x12/837i.edi"
BUILT_IN, DEFAULT = "837-005010X223A2", "a_b_837"
P, ANY = "{set: 837, id: p, guide: prof}", "{set: 837, id: any}"
SETTINGS = """
routes: [{match: '*', job: fragment, %s}]
guides: [{id: prof, file: prof.yaml}, {id: inst, file: inst.yaml}]
profiles: [{id: a, isa_id: SUBMITTER}, {id: b, isa_id: PAYERX}]
partnerships: [{sender: a, receiver: b, transactions: [%s]}]
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "prof.yaml").write_text("version: 1\nextends: 837P")
    (tmp_path / "inst.yaml").write_text("version: 1\nextends: 837I")

    def run(route, transactions, source=SOURCE):
        (tmp_path / "s.yaml").write_text(SETTINGS % (route, transactions))
        return run_job("run", source, tmp_path / "out", "--config", tmp_path / "s.yaml")

    return run


def chosen(ran):
    return tuple(ran.details("transaction")[0]["x12"]["transactionSetting"].values())


@pytest.mark.parametrize(
    ("route", "transactions", "expected"),
    [
        ("", P, (BUILT_IN, DEFAULT)),
        ("", f"{P}, {ANY}", (BUILT_IN, "any")),
        ("", f"{ANY}, {P}, {{set: 837, id: i, guide: inst}}", ("inst", "i")),
        ("", "{set: 837, id: p, convention: X222}, {set: 837, id: i, convention: X223}", (BUILT_IN, "i")),
        ("guide: prof", "", (BUILT_IN, DEFAULT)),
        ("guide: inst", P, ("inst", DEFAULT)),
    ],
)
def test_a_guide_takes_only_its_own_convention(run, route, transactions, expected):
    ran = run(route, transactions)
    assert chosen(ran) == expected


@pytest.mark.parametrize(("transactions", "guide"), [(P, "prof"), (P + ", {set: 837, guide: inst}", "837-005010")])
def test_a_transaction_with_no_convention_takes_the_only_setting(run, tmp_path, transactions, guide):
    (tmp_path / "plain.edi").write_text(SOURCE.read_text().replace("X223A2", ""))
    assert chosen(run("", transactions, tmp_path / "plain.edi"))[0] == guide


@pytest.mark.parametrize(
    ("transactions", "message"),
    [
        (P + ", {set: 837, convention: X222}", "the set `837 X222` is given twice"),
        ("{set: 837, convention: X223, guide: prof}", "the guide `prof` is not for the convention X223"),
    ],
)
def test_settings_that_contradict_are_refused(run, transactions, message):
    ran = run("", transactions)
    assert ran.status == 2
    assert f"line 5: {message}" in ran.err


def test_the_command_refuses_a_guide_for_another_convention(run, tmp_path):
    ran = run_job("fragment", SOURCE, tmp_path / "out", "--guide", tmp_path / "prof.yaml")
    assert (ran.status, ran.files) == (2, {})
    assert "The guide is for the 837 X222, and the source has none." in ran.err


def test_options_that_are_not_given_leave_a_runs_id_alone():
    encoded = bytes(encode_options(Options(partnerships=[Partnership("a", "b", None, [TransactionSetting("837")])])))
    assert b"convention" not in encoded
    assert b"release" not in encoded
