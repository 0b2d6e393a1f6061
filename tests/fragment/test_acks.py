"""What is acknowledged is what was done."""

import json
import re

import pytest

from bytesaw import settings
from bytesaw.errors import UsageError
from bytesaw.x12.findings import Kind
from bytesaw.x12.writing import ack_codes
from tests.support import CASES, bytesaw, in_small_steps, interchange, inventory, run_job, transaction

X12 = CASES / "x12"
HEADING = (
    "BHT*0019*00*1*20240101*1200*CH~NM1*41*2*CLINIC*****46*S1~PER*IC*DESK*TE*5555550100~NM1*40*2*PAYER*****46*R1~"
    "HL*1**20*1~NM1*85*2*CLINIC*****XX*1234567893~N3*1 MAIN ST~N4*DAYTON*OH*454021234~REF*EI*123456789~"
    "HL*2*1*22*0~SBR*P*18*******CI~NM1*IL*1*DOE*JO****MI*M1~N3*2 MAIN ST~N4*DAYTON*OH*45402~DMG*D8*19800101*F~"
    "NM1*PR*2*PAYER*****PI*P1~"
)
CLAIM = "CLM*{}*10***11:B:1*Y*A*Y*Y~HI*ABK:J020~LX*1~SV1*HC:99213*10*UN*1***1~DTP*472*D8*20240101~"


def claims(count=3):
    """The claims are at positions 18, 23, 28 and so on."""
    segments = transaction("837", HEADING + "".join(CLAIM.format(f"CLAIM{n}") for n in range(count)))
    segments[0] += "*005010X222A1"
    return interchange(segments, release="005010X222A1").replace("GS*IB", "GS*HC")


def acks(ran):
    return {name: data for name, data in ran.files.items() if re.search(r"/ack-\d{6}\.edi$", name)}


def segments(ran):
    (data,) = acks(ran).values()
    return [segment.strip() for segment in data.decode().split("~")[:-1]]


def answer(ran):
    return [segment for segment in segments(ran) if re.match("TA1|AK[2-9]|IK|CTX", segment)]


def test_a_5010_claim_file_gets_a_999_with_the_partners_swapped(fragment):
    ran = fragment(claims().replace("*00*          *ZZ*S", "*01*PASSWORD12*ZZ*S"), "--ack", "--validate")
    isa, gs, *rest = segments(ran)
    number = isa.split("*")[13]
    assert (ran.status, list(acks(ran))) == (0, ["in.edi.pieces/ack-000001.edi"])
    assert re.fullmatch(r"ISA(\*00\* {10}){2}\*ZZ\*R {14}\*ZZ\*S {14}\*\d{6}\*\d{4}\*\^\*00501\*\d{9}\*0\*T\*:", isa)
    assert re.fullmatch(rf"GS\*FA\*R\*S\*\d{{8}}\*\d{{4}}\*{number}\*X\*005010X231A1", gs)
    assert rest == [
        "ST*999*0001*005010X231A1",
        "AK1*HC*1*005010X222A1",
        "AK2*837*0001*005010X222A1",
        "IK5*A",
        "AK9*A*1*1*1",
        "SE*6*0001",
        f"GE*1*{number}",
        f"IEA*1*{number}",
    ]
    (event,) = ran.details("acknowledgment")
    assert (event["types"], event["controlNumber"], event["transactions"]["accepted"]) == (["999"], int(number), 1)
    assert bytesaw("verify", ran.dest).status == 0


@pytest.mark.parametrize("options", [(), ("--batch-size", 1, "--range-size", 1), ("--no-fragments",), ("--to", "x12")])
def test_every_error_is_located_once_and_one_holds_back_the_transaction(fragment, options):
    text = claims().replace("*1200*CH", "*1200*QQ").replace("19800101", "19801301")
    text = text.replace("CLAIM1*10***11:B:1*Y", "CLAIM1*10***11:Q:1*").replace("HI*ABK:J020", "ZZZ*1", 1)
    ran = fragment(text, "--ack", "--validate", *options)
    errors = re.findall(r"IK3.*?(?=~IK[35])", "~".join(answer(ran)))
    assert sorted(errors) == [
        "IK3*BHT*2**8~IK4*6**7",
        "IK3*CLM*23**8~CTX*CLM01:CLAIM1~IK4*5:2**7~IK4*6**1",
        "IK3*DMG*16**8~IK4*2**8",
        "IK3*HI*20**3~CTX*CLM01:CLAIM0",
        "IK3*ZZZ*19**2~CTX*CLM01:CLAIM0",
    ]
    assert answer(ran)[-2:] == ["IK5*R*5", "AK9*R*1*1*0"]
    assert (ran.status, ran.files) == (1, acks(ran))
    assert "CLAIM" not in json.dumps(ran.events) + ran.out + ran.err
    assert fragment(*acks(ran).values(), "--validate", "--strict").status == 0


@pytest.mark.parametrize(
    ("options", "verdicts"), [((), ["IK5*E*5", "AK9*E*1*1*1"]), (("--strict",), ["IK5*R*5", "AK9*R*1*1*0"])]
)
def test_warnings_are_located_and_accepted_unless_strict(fragment, options, verdicts):
    ran = fragment(claims(2).replace("J020~", "J020~ZZZ*1~").replace("SE*28", "SE*30"), "--ack", *options)
    located = ["IK3*ZZZ*20**2", "CTX*CLM01:CLAIM0", "IK3*ZZZ*26**2", "CTX*CLM01:CLAIM1"]
    assert answer(ran)[1:] == located + verdicts
    assert len(ran.details("transaction")) == (not options)


@pytest.mark.parametrize("options", [(), ("--batch-size", 1, "--range-size", 1)])
def test_a_missing_segment_is_told_once_though_it_shows_in_the_next_fragment(fragment, options):
    text = claims().replace("DTP*472*D8*20240101~", "", 1).replace("SE*33", "SE*32")
    ran = fragment(text, "--ack", "--validate", *options)
    assert answer(ran)[1:-2] == ["IK3*DTP*22**3", "CTX*CLM01:CLAIM0"]


def test_an_acknowledgments_destination_is_stored_with_no_password(fragment):
    values = {"ack": True, "ack_deliver": "sftp://me:secret@127.0.0.1/acks"}
    ran = fragment("not X12, so nothing is sent", "--ack", "--ack-deliver", values["ack_deliver"])
    [run] = ran.dest.glob(".bytesaw/runs/*/run.json")
    assert ("sftp://me@127.0.0.1/acks" in run.read_text(), "secret" in run.read_text()) == (True, False)
    with pytest.raises(UsageError, match="settings hold no password"):
        settings.parse(json.dumps({"routes": [{"match": "*", "job": "fragment", **values}]}).encode(), "s", None)
    assert "--ack-deliver needs --ack" in fragment(claims(), "--ack-deliver", "sftp://me@127.0.0.1/acks").err


def test_lines_that_span_pieces_are_answered_though_an_ancestor_has_no_item(fragment):
    bare = "HL*3*1*22*0~SBR*P*18*******CI~NM1*IL*1*ROE*AL****MI*M2~NM1*PR*2*PAYER*****PI*P1~"
    text = claims().replace("SE*33*", f"{bare}SE*37*")
    ran = fragment(text, "--ack", "--to", "jsonl", "--batch-size", 1)
    assert (ran.status, answer(ran)[-1][-5:], b"".join(ran.files.values()).count(b'"ROE"')) == (0, "1*1*1", 1)


def test_damage_to_one_claim_holds_back_the_others_only_when_acknowledged(fragment):
    assert fragment(X12 / "lost-clm.edi").details("fragment")
    ran = fragment(X12 / "lost-clm.edi", "--ack")
    assert (ran.status, ran.files, answer(ran)[-2]) == (1, acks(ran), "IK5*R*5")


TWO = interchange(inventory(2), inventory(2, "0002"))
TA1 = "TA1*000000001*240101*1200*"


@pytest.mark.parametrize(
    ("old", "new", "options", "expected"),
    [
        ("*0*T*", "*0*T*", (), "AK5*A AK5*A AK9*A*2*2*2"),
        ("*0*T*", "*1*T*", (), f"{TA1}A*000 AK5*A AK5*A AK9*A*2*2*2"),
        ("*240101*", "*241301*", (), "TA1*000000001*241301*1200*E*014 AK5*A AK5*A AK9*A*2*2*2"),
        ("SE*8*0001", "SE*9*0001", (), "AK5*R*4 AK5*A AK9*P*2*2*1"),
        ("SE*8*0001", "SE*9*0001", ("--lenient",), "AK5*E*4 AK5*A AK9*E*2*2*2"),
        ("SE*8*0002", "SE*8*0003", (), "AK5*A AK5*R*3 AK9*P*2*2*1"),
        ("SE*8*0001~", "", (), "AK5*R*2 AK5*A AK9*P*2*2*1"),
        ("GE*2*1", "GE*3*2", (), "AK5*R AK5*R AK9*R*3*2*0*4*5"),
        ("GE*2*1~", "", (), "AK5*R AK5*R AK9*R*2*2*0*3"),
        ("IEA*1*000000001", "IEA*1*000000002", (), f"{TA1}R*001 AK5*R AK5*R AK9*R*2*2*0"),
        ("IEA*1", "IEA*2", (), f"{TA1}R*021 AK5*R AK5*R AK9*R*2*2*0"),
        ("IEA*1", "IEA*2", ("--lenient",), f"{TA1}E*021 AK5*A AK5*A AK9*A*2*2*2"),
        (TWO[TWO.index("SE*8*0002") :], "", (), f"{TA1}R*023 AK5*R AK5*R*2 AK9*R*2*2*0*3"),
        (TWO[TWO.index("GS*") :], "", (), f"{TA1}R*023"),
    ],
)
@pytest.mark.parametrize("ranges", [(), ("--batch-size", 1, "--range-size", 1)])
def test_envelopes_are_answered_as_they_were_treated(fragment, old, new, options, expected, ranges):
    ran = fragment(TWO.replace(old, new), "--ack", *options, *ranges)
    assert " ".join(each for each in answer(ran) if not each.startswith("AK2")) == expected
    assert len(ran.details("transaction")) == len(re.findall(r"AK5\*[AE]", expected))


def test_a_scan_that_resumes_gives_the_same_answer(fragment, tmp_path):
    text = TWO.replace("SE*8*0001", "SE*9*0001").replace("QTY*33*2", "QTY*33*X")
    expected = answer(fragment(text, "--ack"))
    (source := tmp_path / "resumed.edi").write_text(text)
    with in_small_steps(16, checkpoints=True) as folder:
        assert answer(run_job("fragment", source, f"{folder}/out", "--ack")) == expected
    assert expected[2:] == ["AK2*846*0002", "AK3*QTY*6**8", "AK4*2**6", "AK5*E*5", "AK9*P*2*2*1"]


def test_nothing_answers_an_answer_or_a_source_with_no_envelope(fragment):
    (first,) = acks(fragment(TWO.replace("*0*T*", "*1*T*"), "--ack")).values()
    only_ta1 = re.sub(rb"GS\*.*IEA\*1", b"IEA*0", first)
    for text in (first, only_ta1):
        ran = fragment(text.replace(b"*0*T*", b"*1*T*"), "--ack")
        assert (ran.status, acks(ran)) == (0, {})
    ran = fragment("~".join([*inventory(2), ""]), "--ack", "--release", "004010")
    assert (ran.status, acks(ran)) == (0, {})


def test_a_resend_gets_the_same_answer_under_a_new_name_and_number(tmp_path):
    source, dest = tmp_path / "in.edi", tmp_path / "out"
    source.write_text(text := TWO.replace("*0*T*", "*0*P*"))
    first = acks(run_job("fragment", source, dest, "--ack"))
    assert acks(run_job("fragment", source, dest, "--ack")) == first
    source.write_text(text + "\n")
    again = run_job("fragment", source, dest, "--ack")
    assert (again.status, again.details("transaction")) == (0, [])
    old, new = (acks(again)[f"in.edi.pieces/ack-00000{n}.edi"].split(b"~") for n in (1, 2))
    assert old[2:-3] == new[2:-3]
    assert int(new[0].split(b"*")[13]) == int(old[0].split(b"*")[13]) + 1


def test_each_interchange_is_answered_in_its_own_delimiters_and_the_sources_encoding(fragment):
    other = interchange(inventory(1), control=2).replace("*", "|").replace("~", "!\r\n")
    ran = fragment((TWO + other).encode("utf-16"), "--ack", "--encoding", "utf-16")
    first, second = (data.decode("utf-16") for data in acks(ran).values())
    assert "~AK1*IB*1~" in first
    assert "!\r\nAK1|IB|2!\r\n" in second


@pytest.mark.parametrize(
    ("route", "own", "types"), [("false", 999, [["999"]]), ("true", "false", []), (997, "null", [["997"]])]
)
def test_a_partnership_overrides_its_route(tmp_path, route, own, types):
    (tmp_path / "in.edi").write_text(TWO)
    (tmp_path / "s.yaml").write_text(
        f"routes: [{{match: '*', job: fragment, ack: {route}}}]\n"
        "profiles: [{id: s, isa_id: S}, {id: r, isa_id: R}]\n"
        f"partnerships: [{{sender: s, receiver: r, ack: {own}}}]"
    )
    ran = run_job("run", tmp_path / "in.edi", tmp_path / "out", "--config", tmp_path / "s.yaml")
    assert (ran.status, [event["types"] for event in ran.details("acknowledgment")]) == (0, types)


def test_every_kind_of_error_in_a_transaction_has_a_code():
    of_envelopes = {"ISA_WIDTH", "STRAY_TEXT", "LOOSE_SEGMENT", "TRAILER_DISAGREES", "BINARY_LENGTH"}
    not_the_senders = {"NO_GUIDE", "HASH_TOTAL_LEFT_OUT", "PROVIDER_TOTALS_LEFT_OUT", "SHARED_TRACE", "SHARED_NUMBER"}
    not_the_senders.add("REPEATED_ANCESTORS")
    assert {
        kind.name for kind in set(Kind) - {*ack_codes.SEGMENT, *ack_codes.ELEMENT}
    } == of_envelopes | not_the_senders
