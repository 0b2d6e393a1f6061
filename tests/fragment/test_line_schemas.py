"""`guides schema`: every line passes its JSON Schema, and DuckDB reads every number exactly or not at all."""

import json
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from jsonschema import Draft202012Validator

from bytesaw import samples
from bytesaw.x12.guides import catalog
from bytesaw.x12.guides.outline import Outline
from tests.fragment.schemas import check_lines
from tests.support import bytesaw, interchange, inventory, transaction
from tests.test_docs import ROOT, arguments_of, blocks

ALLOWING = ", allow_unmapped := true"


@pytest.fixture
def database():
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as connection:
        yield connection


def select(database, ran, macro, columns, more=""):
    files = f"{ran.dest}/*/*/{macro.partition('_')[0]}-*.jsonl"
    return database.execute(f"SELECT {columns} FROM {macro}(?{more})", [files]).fetchall()


def define(database, *arguments):
    database.execute(bytesaw("guides", "schema", *arguments, "--format", "duckdb").out)


def elements(path, start, position):
    segments = (segment.strip() for segment in Path(path).read_text().split("~"))
    return [segment.split("*")[position] for segment in segments if segment.startswith(start + "*")]


def test_the_warehouse_pages_tables_have_the_sources_totals_to_the_cent(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for sample in (samples.claims, samples.remittance, samples.enrollment):
        Path(f"{sample.__name__}.edi").write_bytes(b"".join(sample(100_000)))
    for block in blocks(ROOT / "docs/warehouse.md"):
        for words in block.commands():
            ran = bytesaw(*arguments_of(words))
            assert ran.status == 0
            if ">" in words:
                database.execute(ran.out)
        if block.language == "sql" and not block.title:
            database.execute(block.text)

    for table, column, *place in [
        ("claims", "charge", "claims.edi", "CLM", 2),
        ("lines", "charge", "claims.edi", "SV1", 2),
        ("payments", "charge", "remittance.edi", "CLP", 3),
        ("payments", "paid", "remittance.edi", "CLP", 4),
    ]:
        amounts = list(map(Decimal, elements(*place)))
        assert len(amounts) > 100
        assert database.sql(f"SELECT count(*), sum({column}) FROM {table}").fetchall() == [(len(amounts), sum(amounts))]
    for table, column, *place in [
        ("members", "subscriber_id", "enrollment.edi", "REF*0F", 2),
        ("members", "last_name", "enrollment.edi", "NM1*IL", 3),
        ("claims", "DISTINCT subscriber_id", "claims.edi", "NM1*IL", 9),
    ]:
        found = database.sql(f"SELECT {column} FROM {table}").fetchall()
        assert sorted(value for (value,) in found) == sorted(elements(*place))


def quantity(text, reference="A"):
    return interchange(transaction("846", f"BIA*00*SI*R1*20240101*0930~LIN*1*SK*{reference}~QTY*33*{text}"))


QUANTITY = "item.quantity_QTY_loop[1].quantity_QTY.quantity_02"


@pytest.mark.parametrize("text", ["9999999999999999.99", "-.123456789012345678", "1.5E-3", "2E3", "1." + "0" * 30])
def test_duckdb_reads_every_digit(database, fragment, text):
    define(database, "846-4010")
    ran = fragment(quantity(text, reference='":0.' + "1" * 30), "--to", "jsonl")
    assert select(database, ran, "items_846_004010", QUANTITY) == [(Decimal(text),)]


@pytest.mark.parametrize("text", ["." + "1" * 19, "." + "0" * 25 + "1", "1E-19", ".123456789012E-9", "1" * 21, "1E30"])
def test_a_number_that_does_not_fit_fails_the_query(database, fragment, text):
    define(database, "846-4010")
    with pytest.raises(duckdb.InvalidInputException, match=r"items-000000\.jsonl"):
        select(database, fragment(quantity(text), "--to", "jsonl"), "items_846_004010", QUANTITY)


@pytest.mark.parametrize(
    "text",
    [
        "1,200.00",
        "N/A*EA:1*x*y*z",
        "1*EA:1:x",
        '1~SDQ*EA*92*A*1~SDQ*EA*92*}"{*1*B*1,200',
        "1~CTT*1*1,2",
        "1~CTT*1~QTY*33*5",
    ],
)
def test_an_amount_that_is_not_a_number_or_is_out_of_place_fails_the_query(database, fragment, text):
    define(database, "846-4010")
    content = quantity(text) if "SDQ" not in text else quantity("1", "A" + text[1:])
    macro = "transactions_846_004010" if "CTT" in text else "items_846_004010"
    with pytest.raises(duckdb.InvalidInputException, match=r"000000\.jsonl has an amount"):
        select(database, fragment(content, "--to", "jsonl"), macro, "count(*)")


def test_other_unmapped_data_fails_no_query(database, fragment):
    define(database, "846-4010")
    ran = fragment(quantity("7*EA*x*y*1,200~DTM*001*20241301~ZZZ*1*1,200"), "--to", "jsonl")
    assert select(database, ran, "items_846_004010", QUANTITY) == [(7,)]


def test_unmapped_data_has_columns(database, fragment):
    define(database, "846-4010")
    ran = fragment(quantity("1,200~ZZZ*x"), "--to", "jsonl")
    columns = 'item.quantity_QTY_loop[1].quantity_QTY."x-unmapped", item.quantity_QTY_loop[1]."x-unmapped"'
    assert select(database, ran, "items_846_004010", columns, ALLOWING) == [
        ({"02": "1,200"}, [{"segment": "ZZZ", "01": "x", "position": "5"}])
    ]
    assert check_lines(ran.files) == 2


def test_a_set_with_no_guide_has_a_schema(database, fragment):
    define(database, "segments")
    ran = fragment(interchange(transaction("123", ["AB*1.10*2:3^4"])), "--to", "jsonl")
    assert ({"segment": "AB", "01": "1.10", "02": '[{"01":"2","02":"3"},"4"]'},) in select(
        database, ran, "items_segments", "item"
    )
    assert check_lines(ran.files) > 1


def test_with_no_fragments_the_items_are_in_the_transactions_line(database, fragment):
    define(database, "846-4010", "--no-fragments")
    ran = fragment(interchange(inventory(3)), "--to", "jsonl", "--no-fragments")
    assert select(database, ran, "transactions_846_004010", "len(detail.item_identification_LIN_loop)") == [(3,)]


def test_the_json_schema_refuses_an_unknown_key_and_a_wrong_type(fragment):
    schema = json.loads(bytesaw("guides", "schema", "846-4010").out)
    Draft202012Validator.check_schema(schema)
    items, whole = (data.decode() for data in fragment(quantity("7.5"), "--to", "jsonl").files.values())
    lines = items, whole, items.replace("7.5", '"7.5"'), items.replace("quantity_02", "amount_02")
    assert [Draft202012Validator(schema).is_valid(json.loads(line)) for line in lines] == [True, True, False, False]


def test_all_of_the_856s_item_paths_give_one_shape_of_line(database, fragment):
    guide = catalog.named("856-4010")
    paths = [
        [child.segment for _, child in node.upwards()][::-1]
        for node in Outline(guide, guide.fragment_on).nodes
        if node.key == "item_HL_loop"
    ]
    shipments = []
    for number, path in enumerate(paths, 1):
        codes = [min(level.when[0].codes) if level.when else "ZZ" for level in path]
        levels = [f"HL*{depth + 1}*{depth or ''}*{code}" for depth, code in enumerate(codes)]
        body = ["BSN*00*1*20240101*0930", *levels, "LIN**SK*A", f"SN1**{number}*EA"]
        shipments.append(transaction("856", body, f"{number:04}"))
    ran = fragment(interchange(*shipments), "--to", "jsonl")
    assert len(paths) == 45
    assert check_lines(ran.files) == 2 * len(paths)
    define(database, "856-4010")
    # An item inside another, as in a kit, is in that one's line.
    own, inner = (
        f"{item}.item_detail_shipment_SN1.number_of_units_shipped_02" for item in ("item", "item.item_HL_loop[1]")
    )
    shipped = select(database, ran, "items_856_004010", f"coalesce({own}, {inner})")
    assert shipped == [(number,) for number in range(1, len(paths) + 1)]


def test_every_built_in_guide_gives_sql_that_duckdb_takes(database, tmp_path):
    (empty := tmp_path / "empty.jsonl").write_text("{}\n")
    for listed in catalog.listing():
        define(database, listed.id)
        macro = f"transactions_{listed.id.replace('-', '_')}"
        assert database.execute(f"SELECT itemCount FROM {macro}(?)", [str(empty)]).fetchall() == [(None,)]


def test_a_quarter_of_the_corpus_passes_its_schemas_and_loads(database, fragment, shared):
    checked, pieces = 0, defaultdict(list)
    for path in sorted((shared / "corpus").rglob("*"))[::4]:
        if path.is_file() and path.read_bytes().lstrip().startswith(b"ISA"):
            ran = fragment(path, "--to", "jsonl", "--lenient")
            checked += check_lines(ran.files)
            for kind in ("items", "transactions"):
                for piece in ran.dest.glob(f"*/*/{kind}-*.jsonl"):
                    pieces[kind, piece.parent.name].append(str(piece))
    loaded = 0
    for (kind, guide), files in pieces.items():
        define(database, guide)
        query = (
            f"SELECT hash(line) FROM {kind}_{guide.replace('-', '_')}(?{ALLOWING}) AS line"  # which reads every column
        )
        loaded += len(database.execute(query, [files]).fetchall())
    assert loaded == checked > 200
