"""One bad item spoils no other, and never goes out as someone else's."""

import csv
import json
import re
from random import Random

import pytest

from bytesaw import samples
from tests.effort import scaled
from tests.support import CASES, interchange, transaction

X12 = CASES / "x12"


def items(ran, key):
    """Each item that went out, as text, with the data of all its ancestors."""

    def below(value, ancestors):
        own = {k: v for k, v in value.items() if k != "x-continued" and not (isinstance(v, list) and holds(k, v))}
        for name, inner in value.items():
            for each in inner if isinstance(inner, list) and holds(name, inner) else ():
                if name == key:
                    yield json.dumps([*ancestors, own, each], default=str)
                else:
                    yield from below(each, [*ancestors, own])

    def holds(name, entries):
        return name == key or "_HL_loop" in name or name == "header_number_LX_loop"

    return [item for fragment in ran.fragments() for item in below(fragment, [])]


def rejected(ran):
    return [json.loads(line) for name, data in ran.files.items() if "rejected-" in name for line in data.splitlines()]


CLAIM, PAYMENT, MEMBER = (
    "claim_information_CLM_loop",
    "claim_payment_information_CLP_loop",
    "member_level_detail_INS_loop",
)


@pytest.mark.parametrize(
    ("case", "key", "sent", "held", "code", "private"),
    [
        ("lost-subscriber-hl", CLAIM, ["C000000"], ["C000001"], "LOST_OPENER", "SUB1"),
        ("lost-clm", CLAIM, ["C000000"], [None], "LOST_OPENER", "9000"),
        ("lost-ins", MEMBER, ["MEM0"], [None], "LOST_OPENER", "MEM1"),
        ("835-second-payer", PAYMENT, ['"C1"'], ["C2"], "PARTY_AGAIN", "MEDICAID"),
        ("856-breadth-first", "item_HL_loop", ["000000000006"], ["5"], "PARENT_NOT_OPEN", "000000000005"),
    ],
)
@pytest.mark.parametrize("batch", [1, 800])
def test_what_is_in_doubt_is_rejected_and_the_rest_goes_out_unmarked(
    fragment, case, key, sent, held, code, private, batch
):
    ran = fragment(X12 / f"{case}.edi", "--batch-size", batch)
    assert (ran.status, ran.outcome["detail-type"]) == (1, "file.failed.v2")
    out = items(ran, key)
    assert len(out) == len(sent) and all(name in item for name, item in zip(sent, out, strict=True))
    written = b"".join(data for name, data in ran.files.items() if name.endswith(".json"))
    assert b"x-unmapped" not in written and private.encode() not in written
    [line] = rejected(ran)
    assert ([line["itemId"]], private in line["x12"], line["errors"][0]["code"]) == (held, True, code)
    assert list(line["errors"][0]) == ["code", "message", "byte", "position", "segment", "element"]
    assert ran.outcome["detail"]["totals"]["rejectedItems"] == 1
    assert sum(detail["rejectedItemCount"] for detail in ran.details("fragment")) == 1
    assert ran.details("transaction")[0]["rejectedItemCount"] == 1
    assert private not in ran.err + json.dumps(ran.events)


def test_rejected_items_are_numbered_as_their_fragment_and_accounted_for(fragment):
    ran = fragment(X12 / "lost-subscriber-hl.edi", "--batch-size", 1)
    assert [name.split("/")[-1] for name in ran.files] == [
        *("fragment-000000.json", "fragment-000001.json", "input.edi", "rejected-000001.jsonl", "transaction.json")
    ]
    [line] = rejected(ran)
    source = (X12 / "lost-subscriber-hl.edi").read_text()
    assert (line["index"], source[line["errors"][0]["byte"] :].startswith(line["x12"])) == (1, True)
    assert ran.manifest["findings"]["counts"]["rejected"] == line["x12"].count("~") == 11
    assert ran.joined()


@pytest.mark.parametrize("options", [["--strict"], ["--no-fragments"]])
def test_with_no_item_to_reject_or_under_strict_the_transaction_is_held_back(fragment, options):
    ran = fragment(X12 / "lost-clm.edi", *options)
    assert (ran.status, ran.files, "no CLM opens one" in ran.err) == (1, {}, True)


@pytest.mark.parametrize("batch", [1, 800])
def test_claims_with_no_lx_are_claims(fragment, batch):
    ran = fragment(X12 / "835-no-lx.edi", "--batch-size", batch)
    assert (ran.status, len(items(ran, PAYMENT)), list(ran.warnings.values())) == (0, 2, [1])
    assert ran.joined() == fragment(X12 / "835-no-lx.edi", "--no-fragments").joined()


def test_a_level_with_no_parent_goes_under_the_only_one_that_it_could_have(fragment):
    text = (X12 / "856-no-parent-ids.edi").read_text()
    ran = fragment(text)
    assert (ran.status, len(items(ran, "item_HL_loop")), sum(ran.warnings.values())) == (0, 2, 2)
    ran = fragment(interchange(transaction("856", "BSN*00*1*20260101*0900~HL*1**S~HL*2*1*O~HL*3**I~LIN**UP*1")))
    assert (ran.status, items(ran, "item_HL_loop"), rejected(ran)[0]["errors"][0]["code"]) == (1, [], "PARENT_UNCLEAR")


def test_a_stray_segment_swallows_no_sound_neighbour(fragment):
    ran = fragment(X12 / "846-stray-qty.edi")
    first = ran.fragments()[0]["item_identification_LIN_loop"][0]
    assert (ran.status, [each["name_N1"]["name_02"] for each in first["name_N1_loop"]]) == (0, ["EAST", "WEST"])


def test_a_part_of_a_claim_that_is_out_of_order_never_leaves_the_claim_without_it(fragment):
    text = (X12 / "lost-clm.edi").read_text().replace("\n", "")
    stray = "SBR*S*18*G2******CI~OI***Y***Y~NM1*IL*1*OTHER*AL****MI*M9~NM1*PR*2*PLAN 9*****PI*P9~"
    ran = fragment(text[: text.index("HI*ABK:E119")] + stray + text[text.index("SE*27") :])
    assert (ran.status, items(ran, CLAIM)) == (1, [])


@pytest.mark.parametrize("case", ["835-unbalanced", "850-ctt-wrong"])
def test_a_total_that_is_wrong_is_a_warning_or_holds_the_transaction_back(fragment, case):
    ran = fragment(X12 / f"{case}.edi")
    assert (ran.status, ran.outcome["detail"]["warningCount"], ran.details("transaction")[0]["warningCount"]) == (
        0,
        1,
        1,
    )
    for option in ("--validate", "--strict"):
        ran = fragment(X12 / f"{case}.edi", option)
        assert (ran.status, ran.files) == (1, {})


def test_a_set_with_no_guide_gives_a_warning(fragment):
    ran = fragment(interchange(transaction("123", "AB*1")))
    assert (ran.status, ran.warnings) == (0, {"The 123 has no guide, so its segments have no names": 1})


def test_warnings_say_where_they_are_whatever_the_ranges(fragment):
    body = [segment for n in range(250) for segment in (f"LIN*{n}*SK*A", f"Z{n % 10}{chr(90 - n // 10)}*1", "QTY*33*x")]
    text = interchange(
        transaction("846", "BIA*00*SI*R1*20240101~LIN*1*SK*A"),
        transaction("846", ["BIA*00*SI*R1*20240101", *body], "0002"),
    )
    whole, divided = (fragment(text, "--batch-size", 2, *more) for more in ([], ["--range-size", 90]))
    assert list(whole.manifest["findings"]["warnings"].items()) == list(
        divided.manifest["findings"]["warnings"].items()
    )
    quantity = divided.manifest["findings"]["warnings"]["QTY02 does not fit its type, R"]
    assert (quantity["code"], quantity["element"], quantity["count"]) == ("INVALID_VALUE", "QTY02", 250)
    third = quantity["locations"][2]
    assert (third["transaction"], third["control"], third["fragment"], third["position"]) == (2, "0002", 1, 11)
    assert "transaction 0002, fragment 0" in divided.err
    for ran in (whole, divided):
        assert [detail["warningCount"] for detail in ran.details("transaction")] == [0, 500]
        assert [detail["warningCount"] for detail in ran.details("fragment")] == [0, *[4] * 125]


def shipment(chance):
    body, ids = ["BSN*00*1*20260101*0900", "HL*1**S", "TD5*B*2*ZZ", "N1*ST*DC*92*1"], iter(range(2, 999))
    for _ in range(3):
        body += [f"HL*{(order := next(ids))}*1*O", f"PRF*PO{order}"]
        for _ in range(chance.randint(1, 2)):
            body += [f"HL*{(pack := next(ids))}*{order}*P", f"MAN*GM*{pack}"]
            for _ in range(chance.randint(1, 3)):
                body += [f"HL*{(item := next(ids))}*{pack}*I", f"LIN**UP*{item}", f"SN1**{item}*EA"]
    return interchange(transaction("856", [*body, f"CTT*{item}"]))


def sample(make):
    return lambda chance: b"".join(make(4000, seed=chance.randrange(1000))).decode()


SOUND = {
    "837": (sample(samples.claims), CLAIM),
    "835": (sample(samples.remittance), PAYMENT),
    "834": (sample(samples.enrollment), MEMBER),
    "856": (shipment, "item_HL_loop"),
}


def without_each_opener(text):
    """The text less one HL, CLM, CLP or INS, with SE01 mended."""
    separator, terminator = text[3], text[105]
    segments = [segment.strip() for segment in text.split(terminator)]
    ids = [segment.partition(separator)[0] for segment in segments]
    for index in (index for index, each in enumerate(ids) if each in ("HL", "CLM", "CLP", "INS")):
        changed, end = segments.copy(), ids.index("SE", index)
        _, count, *rest = changed[end].split(separator)
        changed[end] = separator.join(["SE", str(int(count) - 1), *rest])
        yield changed.pop(index), terminator.join(changed)


def check_losses(fragment, text, key, chance):
    sound = fragment(text)
    whole = items(sound, key)
    assert (sound.status, bool(whole)) == (0, True)
    shares = []
    for lost, damaged in without_each_opener(text):
        ran = fragment(damaged, "--batch-size", chance.choice([1, 2, 800]), "--range-size", chance.choice([200, 10**6]))
        out = items(ran, key)
        assert set(out) <= set(whole), lost
        assert len(out) == len(whole) or ran.status == 1, lost
        assert "Cutting" not in ran.err and "Error" not in ran.err, lost
        shares.append(len(out) / len(whole))
    return shares


@pytest.mark.parametrize("kind", SOUND)
@pytest.mark.parametrize("seed", range(2))
def test_whatever_goes_out_after_an_opener_is_lost_is_an_item_of_the_sound_file(fragment, kind, seed):
    (make, key), chance = SOUND[kind], Random(seed)
    shares = check_losses(fragment, make(chance), key, chance)
    assert sorted(shares)[len(shares) // 2] > 0.6  # and most of the file still does


def test_validate_sends_all_but_the_five_bad_claims_and_names_them_only_in_the_rejects(fragment):
    segments = b"".join(samples.claims(2_800_000)).decode().replace("\n", "").split("~")
    starts = [index for index, segment in enumerate(segments) if segment.startswith("CLM*")][:5001]
    end = next(index for index in range(starts[-2] + 1, len(segments)) if segments[index][:3] in ("CLM", "HL*"))
    trailer = segments[-4:]
    segments = segments[:end]

    def change(claim, segment_id, position, value):
        index = next(index for index in range(starts[claim], end) if segments[index].startswith(segment_id + "*"))
        row = segments[index].split("*")
        row[position] = value
        segments[index] = "*".join(row)
        return segments[starts[claim]].split("*")[1]

    bad = [
        change(7, "CLM", 2, "99999.99"),
        change(799, "CLM", 7, "Q"),
        change(800, "DTP", 3, "20261345"),
        change(2500, "SV1", 3, ""),
        change(4999, "HI", 1, "ABK:" + "J" * 40),
    ]
    trailer[0] = "*".join(["SE", str(end - 1), trailer[0].split("*")[2]])
    ran = fragment("~".join(segments + trailer), "--validate")
    assert (ran.status, len(items(ran, CLAIM)), [line["itemId"] for line in rejected(ran)]) == (1, 4995, bad)
    assert len({line["errors"][0]["message"] for line in rejected(ran)}) == 5
    said = ran.err + ran.out + json.dumps(ran.events) + str(ran.manifest)
    assert [claim for claim in bad if claim in said] == []


@pytest.mark.parametrize("kind", SOUND)
def test_the_same_holds_for_the_corpus(fragment, shared, kind):
    chance, checked = Random(kind), 0
    with (shared / "corpus/index.tsv").open(newline="") as file:
        names = [row["file"] for row in csv.DictReader(file, delimiter="\t") if row["format"] == "x12"]
    texts = [(shared / "corpus" / name).read_text("latin-1") for name in names]
    texts = [text for text in texts if re.match(rf"ISA\*.{{101}}~.*?ST\*{kind}\*", text, re.DOTALL) and text.isascii()]
    for text in chance.sample(texts, min(len(texts), scaled(8))):
        sound = fragment(text)
        if len(text) < 9000 and (sound.status, sound.warnings) == (0, {}) and items(sound, SOUND[kind][1]):
            checked += bool(check_losses(fragment, text, SOUND[kind][1], chance))
    assert checked
