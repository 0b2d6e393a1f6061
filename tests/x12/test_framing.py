"""The framing that real files have."""

import base64
import dataclasses
import textwrap
from types import SimpleNamespace

import pytest

from bytesaw import limits
from bytesaw.pipeline import runs
from bytesaw.x12.syntax.framing import Framer
from tests.support import CASES, ISA, interchange, inventory, transaction

ITEMS = "item_identification_LIN_loop"
PLAIN = (CASES / "01.edi").read_text()


def skus(ran):
    items = [item for whole in ran.joined() for item in whole["detail"][ITEMS]]
    return [item["item_identification_LIN"]["product_service_id_03"] for item in items]


def json_files(ran):
    return [content for name, content in ran.files.items() if name.endswith(".json")]


@pytest.fixture
def expected(fragment):
    return json_files(fragment(PLAIN))


@pytest.mark.parametrize(
    "content",
    [
        CASES / "08.edi",
        CASES / "12.edi",
        CASES / "18.edi",
        "\ufeff" + PLAIN + "\r\n\x1a",
        PLAIN[:-1] + "\x1a",
        PLAIN.replace("~", "\r"),
        PLAIN.replace("~", "\n\n"),
        PLAIN.replace("~", "~~", 9),
        textwrap.indent(PLAIN.replace("~", "~  \r\n"), "\t  "),
        PLAIN.replace("*", "\x1d").replace("~", "\x1c").replace(">", "\x1f"),
        PLAIN.replace("*", "¦"),
        PLAIN.replace("*", "\t"),
        PLAIN.encode().replace(b"~", b"\x85") + b"\0" * 100,
    ],
    ids=range(13),
)
def test_framing_does_not_show_in_the_json(fragment, expected, content):
    ran = fragment(content)
    assert (ran.status, ran.err, json_files(ran)) == (0, "", expected)


def test_wrapping_at_any_width(fragment, expected):
    for width in [1, 2, *range(40, 133)]:
        ran = fragment("\r\n".join(PLAIN[start : start + width] for start in range(0, len(PLAIN), width)))
        assert (ran.err, json_files(ran)) == ("", expected), width


def test_every_range_size_and_block_size_from_one_byte_up(fragment, monkeypatch):
    expected, context = fragment(CASES / "18.edi", "--batch-size", 1).files, runs.context
    for size in [*range(1, 40), 107, 108, 302]:
        monkeypatch.setattr(runs, "context", lambda *a, size=size: dataclasses.replace(context(*a), block_size=size))
        assert fragment(CASES / "18.edi", "--batch-size", 1, "--range-size", size).files == expected


@pytest.mark.parametrize(
    ("content", "found", "warnings"),
    [
        (CASES / "06.edi", list("ABCABC"), 0),
        (CASES / "07.edi", list("ABC"), 1),
        (CASES / "09.edi", list("ABCABCABC"), 0),
        (CASES / "10.edi", list("ABCABC"), 0),
        (CASES / "13.edi", ["VISA"], 0),
        (PLAIN[:-1] + "\n" + PLAIN, list("ABCABC"), 0),
        ("From: ISA* desk\r\nSubject: stock\r\n\r\n" + PLAIN, list("ABC"), 1),
    ],
    ids=range(7),
)
def test_interchanges_are_found_where_they_are(fragment, content, found, warnings):
    ran = fragment(content)
    assert (ran.status, skus(ran), sum(ran.warnings.values())) == (0, found, warnings)
    assert not any(b"\\r" in content for content in json_files(ran))


def test_separators_separate_only_where_the_guide_or_the_version_says(fragment):
    first, second, third = fragment(CASES / "14.edi").joined()
    lins = [whole["detail"][ITEMS][0]["item_identification_LIN"] for whole in (first, second)]
    assert [lin["product_service_id_03"] for lin in lins] == ["BLUE:XL", "BLUE"]
    assert '["30", "33"]' in str(third).replace("'", '"')
    old = interchange(transaction("123", "AB*1^2")).replace("00501", "00401")
    assert fragment(old).joined()[0]["segments"][1]["01"] == "1^2"


def test_binary_data_may_hold_delimiters(fragment):
    [whole] = fragment(CASES / "15.edi").joined()
    assert [segment["segment"] for segment in whole["segments"]] == ["ST", "BIN", "SE"]
    assert base64.b64decode(whole["segments"][1]["02"]) == b"a~SE*2*0001~\r\n"

    data = bytes(range(256))
    text = interchange(transaction("275", ["BDS*NOF*256*@"])).replace("*", "+").encode().replace(b"@", data)
    assert base64.b64decode(fragment(text).joined()[0]["segments"][1]["03"]) == data


def test_a_ta1_is_kept_and_needs_no_transaction_beside_it(fragment):
    ran = fragment(CASES / "17.edi")
    assert (ran.status, len(ran.details("transaction"))) == (0, 1)
    assert b'"segment":"TA1","01":"000000007"' in ran.files["17.edi.pieces/segments-at-106.json"]
    alone = fragment(f"{ISA.format(1)}~TA1*000000007*240101*1200*A*000~IEA*0*000000001~")
    assert (alone.status, alone.err, len(alone.files)) == (0, "", 1)


def test_what_is_required_and_missing_is_a_warning(fragment):
    ran = fragment(interchange(transaction("846", "LIN*1*SK~QTY**5")))
    assert (ran.status, ran.warnings) == (
        0,
        {
            "beginning_segment_for_inventory_inquiry_advice_BIA is required, but missing": 1,
            "LIN03 is required, but missing": 1,
            "QTY01 is required, but missing": 1,
        },
    )


def test_many_warnings_stay_readable(fragment):
    ran = fragment(interchange(inventory(3000)).replace("QTY*33*", "QTY*33*x"), "--range-size", 1000)
    [line] = ran.err.splitlines()
    assert "(3,000 time(s), at byte 187 in transaction 0001, fragment 0; 209 in" in line and line.endswith("; ...).")


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("N1*WH*X~" * 500 + "LIN*1*SK*A", "--loop heading/N1, which"),
        ("LIN*1*SK*A~" + "QTY*33*1~" * 500, "--loop QTY, which"),
        ("ZZZ*1~" * 900, "Pass --no-fragments"),
    ],
    ids=range(3),
)
def test_a_file_made_large_by_another_loop_names_the_loop_to_choose(fragment, monkeypatch, body, advice):
    monkeypatch.setattr(limits, "UNCUT_BYTES", 2000)
    monkeypatch.setattr(limits, "FRAGMENT_BYTES", 100)
    text = interchange(transaction("846", "BIA*00*SI*R1*20240101~" + body))
    ran = fragment(text)
    assert (ran.status, ran.files) == (1, {})
    assert advice in ran.err
    assert fragment(text, *advice.removeprefix("Pass ").removesuffix(", which").split()).status == 0


BROKEN = (CASES / "x12/line-break-in-text.edi").read_text()
RUN_ON = BROKEN.replace("~\n", "~")


def framed(text, size):
    data = text.encode()
    source = SimpleNamespace(size=len(data), read=lambda start, end: data[start:end])
    framer, segments = Framer(source, 0, len(data), None, size), []
    while not framer.done:
        segments += getattr(framer.next(), "segments", [])
    return segments


@pytest.mark.parametrize("size", [1, 50, 10**6])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        (BROKEN, "Gate 1\n2 pallets"),
        (BROKEN.replace("\n", "\r\n"), "Gate 1\r\n2 pallets"),
        (BROKEN.replace("MSG*G", "M\nSG*G").replace("pallets~", "pallets\n~"), "Gate 1\n2 pallets"),
        (RUN_ON.replace("CTT", "MSG*More~" * 50 + "CTT"), "Gate 1\n2 pallets"),
    ],
)
def test_a_line_break_stays_in_a_value_when_the_file_is_not_wrapped(text, value, size):
    assert f"MSG*{value}" in framed(text, size)


def test_several_interchanges_wrapped_as_one_file_keep_no_line_break():
    plain = RUN_ON.replace("\n", "") * 3
    for width in range(1, len(plain), 3):
        wrapped = "\n".join(plain[start : start + width] for start in range(0, len(plain), width))
        assert framed(wrapped, 10**6) == framed(plain, 10**6), width


def test_long_segments_wrapped_on_lines_of_their_own_keep_no_line_break():
    text = BROKEN.replace("Gate 1\n", "x" * 128 + "\n")
    assert f"MSG*{'x' * 128}2 pallets" in framed(text, 10**6)
