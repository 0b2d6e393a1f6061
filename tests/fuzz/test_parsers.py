"""Damaged input ends in a result or a located fault, never a traceback, and however the work is divided."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import strategies as st

from bytesaw import samples
from bytesaw.errors import UsageError
from bytesaw.flat import layout
from bytesaw.x12.grammar.table import Table
from bytesaw.x12.grammar.walker import Walker, WalkerState
from bytesaw.x12.guides import catalog
from tests.fuzz.support import damaged, fuzz
from tests.support import CASES, DATA, run_job


def result(job, data, *options, records=None):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_bytes(data)
        ran = run_job(job, Path(folder, "in"), Path(folder, "out"), *options, records=records)
        assert ran.status in (0, 1), ran.err
        for error in ran.outcome["detail"].get("errors", ()):
            assert re.match(r"(byte|line) [\d,]+", error["message"])
        pieces = ran.files
        return ran.status, pieces, ran.joined() if job == "fragment" else None


X12 = [path.read_bytes() for path in sorted(CASES.glob("*.edi"))]
X12 += [b"".join(make(900)) for make in (samples.claims, samples.enrollment, samples.remittance)]
X12_SCRAPS = [
    b"~",
    b"*",
    b":",
    b"^",
    b"\r\n",
    b"\xef\xbb\xbf",
    b"\xc3\xa9",
    b"\x1a",
    b"ISA*",
    b"~ISA~",
    b"~IEA",
    b"~GE*1~",
]
X12_SCRAPS += [
    b"~SE*",
    b"~ST*846*1~",
    b"~GS~",
    b"~HL*2*1*22~",
    b"~HL~",
    b"~BIN*3*",
    b"~BDS*",
    b"~BIN~",
    b"~LS~",
    b"~TA1~",
]


@fuzz(250, damaged(X12, X12_SCRAPS), st.integers(1, 300), accepted=0.15)
def test_x12_framing_and_walking(data, range_size):
    status, _, whole = result("fragment", data, "--lenient", "--no-fragments")
    cut = result("fragment", data, "--lenient", "--batch-size", 1, "--range-size", range_size)
    assert cut[0] == status
    # Uncut, an item that would be rejected holds its transaction back.
    assert cut[2] == whole or (status == 1 and len(cut[2]) > len(whole))
    return status == 0 and whole


FLAT = [path.read_bytes() for path in sorted(CASES.glob("2[0-6].csv"))]
FLAT_SCRAPS = [
    b'"',
    b'""',
    b",",
    b";",
    b"\r",
    b"\n",
    b"\r\n",
    b"\0",
    b"\xef\xbb\xbf",
    b"\xc3\xa9",
    b"sep=;\n",
    b"Order_ID",
]


@fuzz(
    200, damaged(FLAT, FLAT_SCRAPS), st.integers(1, 20), st.sampled_from([[], ["--rejects", "rejects"]]), accepted=0.05
)
def test_csv_boundaries(data, range_size, options):
    status, pieces, _ = result("partition", data, "--by", "Order_ID", *options)
    assert result("partition", data, "--by", "Order_ID", "--range-size", range_size, *options) == (status, pieces, None)
    assert all(json.loads(content) for name, content in pieces.items() if name != "rejects")
    return status == 0 and pieces.keys() - {"rejects"}


@fuzz(80, damaged(FLAT, FLAT_SCRAPS), st.integers(1, 20), accepted=0.9)
def test_split_keeps_every_byte(data, range_size):
    status, pieces, _ = result("split", data, "--range-size", range_size, "--name", "{number:03}", records=2)
    assert b"".join(pieces.values()) == (data if status == 0 else b"")
    return status == 0


def walk(text):
    """Whatever guide is accepted can be compiled and followed. Gives whether it was."""
    try:
        guides = catalog.parse(text, "guide")
        for guide in guides:
            walker = Walker(Table(guide, guide.fragment_on), WalkerState(), ":")
            for segment in ["ST", "BIA", "N1*ST", "HL*1**S", "HL*2*1*O", "LIN", "LS", "QTY", "PO1", "REF*IA", "SE"]:
                walker.step(segment.split("*"))
    except UsageError:
        return False
    return bool(guides)


YAML_SCRAPS = [b"[", b"]", b"{", b"}", b": ", b"\n", b"- ", b"&a ", b"*item", b"0", b"-", b"many", b"C001", b"? ", b"="]


@fuzz(250, damaged([(DATA / "nested.yaml").read_bytes()], YAML_SCRAPS), accepted=0.04)
def test_guides_in_yaml(data):
    return walk(data.decode(errors="replace"))


def stedi_guide():
    def holding(**properties):
        return {"type": "object", "properties": properties, "required": list(properties)[:1]}

    def code(value):
        return {"type": "string", "enum": [value]}

    def loop(**properties):
        return {"type": "array", "items": holding(**properties)}

    parties = {f"party_N1_loop_{kind}": loop(party_N1=holding(code_01=code(kind))) for kind in ("ST", "BY")}
    quantity = holding(quantity_02={"type": "number"}, unit_03=holding(code_01=code("EA")))
    return holding(
        heading=holding(header_ST=holding(code_01=code("846"), number_02={"type": "integer"}), **parties),
        detail=holding(level_HL_loop={"x12-hierarchical-depth": 0, **loop(quantity_QTY=quantity)}),
        summary=holding(trailer_SE=holding(count_01={"type": "integer"})),
    ) | {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


ODD = [None, 0, -1, 99, True, "", "array", "object", "x_ZZ", [], [1], [[]], {}, {"type": "array"}, {"properties": {}}]
KEYS = [
    "x12-type",
    "x12-pos",
    "x12-element-type",
    "x12-hierarchical-depth",
    "items",
    "enum",
    "a_00",
    "a_LS",
    "definition",
]


CHANGE = st.tuples(st.integers(0, 200), st.none() | st.sampled_from(KEYS), st.sampled_from(ODD))


@fuzz(300, st.lists(CHANGE, max_size=3), accepted=0.15)
def test_guides_from_stedi(changes):
    guide = stedi_guide()
    assert catalog.parse(json.dumps(guide), "guide")
    for number, new_key, value in changes:
        spots = list(places(guide))
        parent, key = spots[number % len(spots)]
        parent[new_key if new_key and isinstance(parent, dict) else key] = json.loads(json.dumps(value))
    return walk(json.dumps(guide))


LAYOUTS = [
    b"column,start,length\r\na,1,2\r\nb,3,4\r\n",
    b"rows: r\ncolumns:\n- {name: a, length: 2, type: date, lift: on}\n",
    b"column,start,length,note\norder number,1,12,as the buyer gave it\nquantity ordered,13,4,in cases of twelve\n",
    b"columns:\n  - name: order number # as the buyer gave it\n  - name: quantity ordered # in cases of twelve\n",
]


@fuzz(150, damaged(LAYOUTS, YAML_SCRAPS + FLAT_SCRAPS), accepted=0.04)
def test_layouts(data):
    try:
        columns = layout.parse(data.decode(errors="replace"), "layout").columns
    except UsageError:
        return False
    assert columns
    return True


def test_a_check_that_refuses_everything_fails():
    with pytest.raises(AssertionError, match="only 0 of"):
        fuzz(5, st.integers(), accepted=0.01)(lambda number: False)()
