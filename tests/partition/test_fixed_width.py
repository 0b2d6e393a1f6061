from decimal import Decimal

import pytest

from bytesaw.flat.layout import Column, parse
from bytesaw.flat.typed import converter
from bytesaw.stored import encode_options
from tests.support import CASES

FLAT = CASES / "flat"
AMOUNTS = (FLAT / "amounts.yaml").read_text()


@pytest.fixture(params=[(1, "0"), (20, "0"), (10_000, "0"), (1, "1"), (10_000, "1")], ids=str)
def cut(request, partition, monkeypatch):
    range_size, pure = request.param
    monkeypatch.setenv("BYTESAW_PURE_PYTHON", pure)
    return lambda content, layout, *more: partition(
        content, "--range-size", range_size, *more, by="order", layout=layout
    )


def values(ran, name="amount"):
    assert ran.status == 0, ran.err
    return {key: [str(row[name]) for row in rows] for key, rows in ran.orders.items()}


def fault(ran):
    assert (ran.status, ran.files) == (1, {})
    return ran.err


def test_a_point_that_may_mark_thousands_needs_a_decimal_mark(partition, cut):
    layout = (FLAT / "order.yaml").read_text().replace("orderId", "order")
    error = fault(cut(FLAT / "thousands-point.csv", layout))
    assert ("line 2: qty" in error, "decimal_mark" in error) == (True, True)
    ran = cut(FLAT / "thousands-point.csv", layout + 'decimal_mark: ","')
    assert ran.orders["G77"]["lines"] == [{"sku": "007", "qty": 2000, "price": 1250}]


PRICES = "columns: [{name: order}, {name: amount, type: number}]\n"


@pytest.mark.parametrize("other", ["980", "12.000", "1.250,50"])
def test_a_number_whose_point_may_mark_thousands_never_goes_out_as_a_fraction(cut, other):
    content = f"order;amount\nA;7\nB;1.250\nC;{other}\n"
    assert "line 3: amount is not clear" in fault(cut(content, PRICES))
    assert values(cut(content, PRICES, "--rejects", "bad")).keys() <= {"A", "C"}
    assert values(cut(content, PRICES + 'decimal_mark: ","'))["B"] == ["1250"]


@pytest.mark.parametrize("other", ["3.50", "0.125", "1234.567"])
def test_another_value_can_show_that_the_point_marks_decimals(cut, other):
    assert values(cut(f"order;amount\nB;1.250\nC;{other}\n", PRICES)) == {"B": ["1.250"], "C": [other]}


@pytest.mark.parametrize(
    ("last", "options"), [("C;24.12;5", []), ('C;24.12;"5"x"', []), ("Version;1.0", ["--skip-footer", 1])]
)
def test_a_footer_or_a_row_that_does_not_fit_shows_nothing_about_the_point(cut, last, options):
    ran = cut(f"order;amount\nA;7\nB;1.250\n{last}\n", PRICES, "--rejects", "bad", *options)
    assert values(ran) == {"A": ["7"]}


def test_the_point_is_judged_in_the_same_way_with_record_types(cut):
    layout = """
    type: {length: 1}
    records:
      H: {opens: true, columns: [{name: order, start: 2, length: 1}]}
      D: {columns: [{name: amount, start: 2, length: 5, type: number}]}
    """
    assert "decimal_mark" in fault(cut("HA\nD1.250\nHB\nD  980\n", layout))
    assert cut("HA\nD1.250\nHB\nD 9.80\n", layout).orders["A"]["D"] == [{"amount": Decimal("1.250")}]


def test_records_with_no_line_ends_need_a_record_length(cut):
    assert "record_length" in fault(cut(FLAT / "no-line-ends.txt", AMOUNTS))
    for tail in (b"", b"\r\n"):
        ran = cut((FLAT / "no-line-ends.txt").read_bytes() + tail, AMOUNTS + "record_length: 12")
        assert values(ran) == {"A1": ["1.00"], "A2": ["2.00"], "A3": ["3.00"]}


@pytest.mark.parametrize("options", [[], ["--rejects", "bad"], ["--skip-footer", 1], ["--encoding", "cp037"]], ids=str)
@pytest.mark.parametrize("left", ["B22", "B22WIDGET", "B22WIDGET\n"])
def test_a_file_that_ends_inside_a_record_of_a_stated_length_is_a_fault(cut, left, options):
    layout = "columns: [{name: order, length: 3}, {name: sku, length: 10}]\nrecord_length: 14"
    content = ("A17WIDGET-100 " * 3 + left).encode("cp037" if "cp037" in options else "ascii")
    assert "record 4: the file ends inside this record" in fault(cut(content, layout, *options))


def test_a_record_length_may_count_a_line_end_that_the_last_record_lacks(cut):
    layout = AMOUNTS + "record_length: 14"
    assert values(cut(b"A1   0000100\r\nB2   0000200", layout)) == {"A1": ["1.00"], "B2": ["2.00"]}
    assert "ends inside this record" in fault(cut(b"A1   0000100\r\nB2   000020", layout))


SKUS = "columns: [{name: order, length: 3}, {name: sku, length: 11}]"


@pytest.mark.parametrize("others", ["A17WIDGET-100 \r\n", "A17WIDGET-1000\n" * 10], ids=["padded", "many"])
@pytest.mark.parametrize("left", ["B2", "B22WIDGET"])
def test_a_last_line_that_may_be_cut_off_is_a_fault(cut, others, left):
    line = others.count("\n") + 1
    assert f"line {line}: it is shorter than the others" in fault(
        cut((others + left).encode(), SKUS, "--rejects", "bad")
    )


@pytest.mark.parametrize(
    "text",
    [
        "A17WIDGET-100 \nB22NUT\n",
        "A17WIDGET-100 \nB22NUT\x1a",
        "A17WIDGET-100 \nB22NUT        ",
        "A17WIDGET-100\nA17BOLT\nB22NUT",
        "A17WIDGET-1000\nB22NUT",
    ],
)
def test_a_last_line_may_be_trimmed_or_lack_its_line_end(cut, text):
    assert values(cut(text, SKUS), "sku")["B22"] == ["NUT"]


def test_a_last_line_is_whole_if_it_has_as_many_bytes_as_the_others(cut):
    assert values(cut("A17NUT        \nB22BüLT      ".encode(), SKUS), "sku") == {"A17": ["NUT"], "B22": ["BüLT"]}


def test_text_past_the_layout_is_a_fault_unless_the_records_have_one_length(cut):
    assert "line 2: it has 24 characters where 12" in fault(cut(FLAT / "joined-lines.txt", AMOUNTS))
    selected = "A1   0001250xyz\nB2   0000451xy\nC3   0000999abc\n"
    assert values(cut(selected, AMOUNTS)) == {"A1": ["12.50"], "B2": ["4.51"], "C3": ["9.99"]}
    assert "line 4: it has 30" in fault(cut(selected + 2 * "D4   0000001xyz", AMOUNTS))


def test_a_number_that_is_cut_off_is_a_fault_but_missing_blanks_are_not(cut):
    assert "line 2: it ends in the middle of the number amount" in fault(cut(FLAT / "cut-short.txt", AMOUNTS))
    assert values(cut("A1   0001250\nB2\n", AMOUNTS)) == {"A1": ["12.50"], "B2": ["None"]}
    assert values(cut("A1   12.5\nB2   4.51\n", AMOUNTS)) == {"A1": ["12.5"], "B2": ["4.51"]}
    assert values(cut("B2   001250-\nC3   000451\n", AMOUNTS)) == {"B2": ["-12.50"], "C3": ["4.51"]}


def test_signs_may_be_overpunched_or_trail(cut):
    for content in (FLAT / "overpunch.txt", "A1   001250+\nB2   000451-\n"):
        assert values(cut(content, AMOUNTS)) == {"A1": ["12.50"], "B2": ["-4.51"]}


@pytest.mark.parametrize("column", [Column("n", type="integer"), Column("n", length=5, type="integer")])
def test_a_letter_is_a_sign_only_in_a_number_that_fills_its_width(column):
    with pytest.raises(ValueError, match="a number"):
        converter(column, "unknown")("10K")


def test_records_that_agree_in_the_other_unit_are_a_fault(cut):
    layout = (FLAT / "byte-widths.yaml").read_text()
    error = fault(cut(FLAT / "byte-widths.txt", layout))
    assert ("line 1" in error, "`count: bytes`" in error) == (True, True)
    assert values(cut(FLAT / "byte-widths.txt", layout + "count: bytes")) == {"A1": ["12"], "B2": ["4"]}
    in_characters = "A1   Zoë    0001250\nB2   Ann    0000451\n"
    assert values(cut(in_characters, layout)) == {"A1": ["12"], "B2": ["4"]}
    assert "`count: characters`" in fault(cut(in_characters, layout + "count: bytes"))


def test_a_schema_that_starts_further_in_must_say_where_it_counts_from(cut):
    schema = (FLAT / "starts-at-4.schema.csv").read_text()
    ran = cut(FLAT / "starts-at-4.txt", schema)
    assert (ran.status, "start_from_1" in ran.err) == (2, True)
    assert values(cut(FLAT / "starts-at-4.txt", schema.replace("start", "start_from_1")), "rest") == {"A17": ["0002"]}
    assert list(cut(FLAT / "starts-at-4.txt", schema.replace("start", "start_from_0")).orders) == ["17  0"]


def test_spaces_around_a_typed_value_do_not_count(cut):
    layout = "columns: [{name: order}, {name: n, type: number}, {name: d, type: date}, {name: b, type: boolean}]"
    ran = cut("order,n,d,b\nA, 1.50\xa0,\t2026-01-02 , y \n", layout)
    assert ran.orders == {"A": [{"order": "A", "n": Decimal("1.50"), "d": "2026-01-02", "b": True}]}


def test_a_layout_that_uses_nothing_new_is_encoded_as_it_was_released():
    assert bytes(encode_options(parse("columns: [{name: a, length: 2}]", "x"))) == (
        b'{"columns":[{"name":"a","start":1,"length":2}]}'
    )


def test_a_file_with_no_line_ends_may_be_longer_than_a_record_may_be(cut, monkeypatch):
    monkeypatch.setattr("bytesaw.limits.RECORD_BYTES", 100)
    layout, text = AMOUNTS + "record_length: 12", "A1   0000100" * 20
    assert values(cut(text, layout)) == {"A1": ["1.00"] * 20}
    assert " 21: amount is not a number" in fault(cut(text + "B2   00x0100", layout))


KEY_FIRST = "columns: [{name: order, length: 3}, {name: amount, length: 4, type: integer}]\n"
KEY_LAST = "columns: [{name: amount, length: 4, type: integer}, {name: order, length: 3}]\n"
KEY_AFTER_TEXT = "columns: [{name: amount, length: 4}, {name: order, length: 3}]\n"


@pytest.mark.parametrize(
    ("layout", "first", "bad", "other"),
    [
        (KEY_FIRST, "A170001", "A170002XX", "B220003"),
        (KEY_FIRST, "A170001", "A1700", "B220003"),
        (KEY_LAST, "0001A17", "123456A17", "0003B22"),
        (KEY_AFTER_TEXT, "one A17", "twéA17", "3   B22"),
        (KEY_AFTER_TEXT + "count: bytes", "one A17", "onzéA17", "3   B22"),
    ],
)
def test_a_record_that_does_not_fit_is_rejected_with_the_rest_of_its_key(cut, layout, first, bad, other):
    ran = cut(f"{first}\n{other}\n{bad}\n".encode(), layout, "--rejects", "bad")
    assert values(ran) == {"B22": ["3"]}
    assert ran.files["bad"].decode() == f"{first}\n{bad}\n"


def test_the_key_of_a_record_that_does_not_fit_is_carried_down(cut):
    ran = cut("A170001\nB220002XX\n   0003\n", KEY_FIRST, "--rejects", "bad", "--blank-key", "carry")
    assert values(ran) == {"A17": ["1"]}
