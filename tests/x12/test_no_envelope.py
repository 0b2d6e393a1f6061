import pytest

from tests.support import CASES, bytesaw, in_small_steps, run_job

ORDER = (CASES / "x12/no-envelope.edi").read_text()
GROUP = "GS*PO*A-1*B.2*20260301*1200*7*X*004010~\n" + ORDER + "GE*1*7~\n"
CLAIM = (CASES / "x12/837i.edi").read_text()
BARE_CLAIM = CLAIM[CLAIM.index("ST*837") : CLAIM.index("GE*1")]
BENEFITS = "ST*271*1*005010X279A1~BHT*0022*11~HL*1**20*1~HL*2*1*21*1~HL*3*2*22*0~NM1*IL*1~EB*1**1{33{35~SE*8*1~"
ONE = ("--release", "004010", "--batch-size", 1)


@pytest.mark.parametrize(
    "source",
    [ORDER, GROUP, "\ufeff\n" + ORDER, ORDER.replace("~", ""), ORDER.replace("*", "|").replace("~\n", "!")],
    ids=["st", "gs", "bom", "line-breaks", "other-marks"],
)
def test_a_release_stands_in_for_the_envelope(fragment, source):
    ran = fragment(source.encode(), *ONE)
    assert (ran.status, len(ran.fragments()), ran.warnings) == (0, 2, {})
    assert "Roll, do not fold" in str(ran.fragments()[1])
    [detail] = ran.details("transaction")
    assert detail["partnership"]["partnershipId"] == "unknown_unknown"
    assert detail["x12"]["transactionSetting"]["guideId"] == "850-004010"


def test_without_a_release_the_fault_names_the_option(fragment):
    ran = fragment(ORDER)
    assert (ran.status, ran.files) == (1, {})
    assert "--release 004010" in ran.err


@pytest.mark.parametrize(("source", "release"), [(ORDER, "004010"), (BARE_CLAIM, "005010X223A2")], ids=["850", "837"])
def test_inspect_suggests_a_release(tmp_path, source, release):
    (tmp_path / "in.edi").write_text(source)
    ran = bytesaw("inspect", tmp_path / "in.edi")
    assert ran.status == 0
    assert f"--release {release}" in ran.out


@pytest.mark.parametrize("mark", ":>")
def test_composites_show_the_component_separator(fragment, mark):
    whole = fragment(CLAIM).joined()
    assert fragment(BARE_CLAIM.replace(":", mark), "--release", "005010").joined() == whole != []


def test_repeated_codes_show_the_repetition_separator(fragment):
    assert "['1', '33', '35']" in str(fragment(BENEFITS, "--release", "005010").joined())


def test_a_separator_is_found_however_late_it_comes(fragment, tmp_path):
    source = ORDER + BARE_CLAIM.replace(":", ">")
    (tmp_path / "late.edi").write_text(source)
    with in_small_steps(64, checkpoints=True) as folder:
        joined = run_job("fragment", tmp_path / "late.edi", f"{folder}/out", *ONE).joined()
    assert joined[1:] == fragment(CLAIM).joined()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (BARE_CLAIM.replace(":", ">", 1), "whether '>' or ':' separates components"),
        (ORDER.replace("0001", "00-01"), "which character ends the ST segment"),
    ],
    ids=["component", "terminator"],
)
def test_unclear_delimiters_are_refused(fragment, source, message):
    ran = fragment(source, *ONE)
    assert (ran.status, ran.files) == (1, {})
    assert message in ran.err


@pytest.mark.parametrize(
    ("source", "sent", "message"),
    [
        (ORDER + ORDER.replace("SE*11*0001~", ""), 1, "the file ends with no SE before it"),
        (GROUP.replace("GE*1*7~", ""), 0, "the file ends with no GE before it"),
        (ORDER + "GE*1*7~", 1, "GE closes nothing"),
        (GROUP + "IEA*1*000000001~", 1, "IEA closes nothing"),
    ],
    ids=["se", "ge", "gs", "isa"],
)
def test_trailers_are_still_checked(fragment, source, sent, message):
    ran = fragment(source, *ONE)
    assert (ran.status, len(ran.details("transaction"))) == (1, sent)
    assert message in ran.err


@pytest.mark.parametrize(
    ("options", "message"), [((*ONE, "--to", "x12"), "copy the source's envelope"), (("--release", "4010"), "GS08")]
)
def test_a_release_that_cannot_serve_is_refused(fragment, options, message):
    ran = fragment(ORDER, *options)
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.parametrize(("name", "guide"), [("no-envelope.edi", "850-004010"), ("837i.edi", "837-005010X223A2")])
def test_a_routes_release_is_only_for_sources_with_no_envelope(tmp_path, name, guide):
    (tmp_path / "s.yaml").write_text("routes: [{match: '*', job: fragment, release: 004010}]")
    ran = run_job("run", CASES / "x12" / name, tmp_path / "out", "--config", tmp_path / "s.yaml")
    assert ran.status == 0
    assert ran.details("transaction")[0]["x12"]["transactionSetting"]["guideId"] == guide


def test_a_line_break_in_a_value_is_kept(fragment):
    text = (CASES / "x12/line-break-in-text.edi").read_text()
    ran = fragment(text[text.index("ST*") : text.index("GE*1")], "--release", "004010", "--no-fragments")
    assert (ran.status, "Gate 1\\n2 pallets" in str(ran.shells())) == (0, True)
