import csv
import json
from decimal import Decimal

import pytest

from bytesaw.flat.layout import Column
from bytesaw.flat.typed import converter
from tests.support import CASES

ORDER = """
rows: lines
columns:
  - {name: order, column: ORDER_ID, lift: true}
  - {name: placed, type: date, format: "%d/%m/%Y", lift: true}
  - {name: sku}
  - {name: price, type: number}
"""
TEXT = "Order_ID,placed,sku,price,internal\nA,01/02/2026,007,1234567890123456.70,x\nA,,008,,y\n"
EXPECTED = {
    "order": "A",
    "placed": "2026-02-01",
    "lines": [{"sku": "007", "price": Decimal("1234567890123456.70")}, {"sku": "008", "price": None}],
}


def test_a_layout_names_selects_types_and_lifts(partition):
    assert partition(TEXT, layout=ORDER).orders == partition(TEXT, layout=ORDER, by="order").orders == {"A": EXPECTED}
    [line] = partition(TEXT, "--to", "jsonl", layout=ORDER).files["A.jsonl"].splitlines()
    assert json.loads(line, parse_float=Decimal) == EXPECTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,02/02/2026,9,1,z", "the rows of key A disagree on placed"),
        ('B,,9,"1,234",z', "line 4: price is not a number. If it has commas"),
        ("B,2026-02-01,9,1,z", "line 4: placed is not a date like %d/%m/%Y"),
    ],
)
def test_a_value_that_the_layout_cannot_hold_is_a_fault(partition, row, message):
    ran = partition(TEXT + row, layout=ORDER)
    assert (ran.status, ran.files) == (1, {})
    assert message in ran.err


@pytest.mark.parametrize(
    ("column", "mark", "text", "plain"),
    [
        (Column("n", type="number"), None, " +007.50 ", "7.50"),
        (Column("n", type="number"), None, "12-", "-12"),
        (Column("n", type="number"), ".", "1,234.5", "1234.5"),
        (Column("n", type="number"), ",", "1.234,5", "1234.5"),
        (Column("n", type="number"), ",", "1.5", None),
        (Column("n", type="number"), ".", "1,5", None),
        (Column("n", type="number", decimals=2), None, "-0005", "-0.05"),
        (Column("n", type="integer"), None, "3.0", "3"),
        (Column("n", type="integer"), None, "3.5", None),
        (Column("n", type="boolean"), None, "Y", "true"),
        (Column("n", type="date"), None, "20260102", "2026-01-02"),
        (Column("n", type="date"), None, "01/02/2026", None),
        (Column("n", type="date", format="%d.%m.%Y %H:%M"), None, "01.02.2026 09:30", "2026-02-01T09:30:00"),
    ],
)
def test_typed_values_are_exact_or_refused(column, mark, text, plain):
    if plain is None:
        with pytest.raises(ValueError):
            converter(column, mark or "unknown")(text)
    else:
        assert converter(column, mark or "unknown")(text) == plain


def test_widths_are_in_characters_unless_the_layout_counts_bytes(partition):
    layout = "columns: [{name: who, length: 4}, {name: id, length: 3}]"
    assert partition(CASES / "27.txt", by="id", layout=layout).orders == {
        "001": [{"who": "JOSÉ", "id": "001"}],
        "002": [{"who": "JOHN", "id": "002"}],
    }
    in_bytes = "count: bytes\nskip_lines: 1\n" + layout
    assert partition("TITLE\r\nJOÉ001\r\n\r\n", by="id", layout=in_bytes).orders == {
        "001": [{"who": "JOÉ", "id": "001"}]
    }
    assert "line 2: a column's edge falls inside a character" in partition("T\nJOSÉ001", by="id", layout=in_bytes).err
    assert "line 2: it ends before its key" in partition("JOHN002\nEND\n", by="id", layout=layout).err


def test_a_layout_can_stand_in_for_a_missing_header(partition):
    layout = "header: false\ncolumns: [{name: id}, {name: skip, omit: true}, {name: n, type: integer}]"
    assert partition("A;x;1\nA;y;2\n", by="id", layout=layout).orders == {
        "A": [{"id": "A", "n": 1}, {"id": "A", "n": 2}]
    }


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("columns: [{name: a, length: 1}, {name: b}]", "give every column a `length`"),
        ("columns: [{name: a}, {name: a}]", "`a` is given twice"),
        ("columns: [{name: a, length: 1}]", "no column Order_ID"),
        ("columns:\n- {name: a, type: money}", "line 2: `type`: invalid value 'money'"),
        ("column,start,length\na,x,1\n", "line 2: a column needs"),
    ],
)
def test_a_mistake_in_a_layout_is_a_usage_error(partition, layout, message):
    ran = partition(TEXT, layout=layout)
    assert (ran.status, message in ran.err) == (2, True)


def test_census_files_go_through_with_csvkit_schemas(partition, shared):
    folder = shared / "corpus/wireservice+csvkit"
    ran = partition(folder / "ilgeo2010_excerpt.pl", "--layout", folder / "census2010_geo_schema.csv", by="SUMLEV")
    expected = {}
    with (folder / "ilgeo2010_excerpt.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            expected.setdefault(row["SUMLEV"], []).append((row["NAME"], int(row["POP100"])))
    found = {key: [(row["NAME"], int(row["POP100"])) for row in rows] for key, rows in ran.orders.items()}
    assert found == expected  # csvkit's own conversion drops leading zeros, so only these two compare
    ran = partition(folder / "usgeo_excerpt.upl", "--layout", folder / "census2000_geo_schema.csv", by="SUMLEV")
    assert (ran.status, sum(map(len, ran.orders.values())), ran.orders["010"][0]["NAME"]) == (0, 1000, "United States")
