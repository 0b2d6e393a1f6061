"""Damaged input ends in a result or a located fault, never a traceback, and however the work is divided.

BYTESAW_FUZZ=50 tries fifty times as many examples, and new ones each time.
"""

import json
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from bytesaw import samples
from bytesaw.errors import UsageError
from bytesaw.jobs.fragment.guides import catalog
from bytesaw.jobs.fragment.table import Table
from bytesaw.jobs.fragment.walker import Place, Walker
from bytesaw.jobs.partition import layout
from tests.support import CASES, DATA, run_job

EFFORT = int(os.environ.get("BYTESAW_FUZZ", "1"))


def fuzz(examples):
    return settings(max_examples=examples * EFFORT, derandomize=EFFORT == 1)


@st.composite
def damaged(draw, seeds, scraps):
    """A seed with a few spans cut out, repeated, or replaced by scraps of the format."""
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        end = start + draw(st.sampled_from([0, 0, 1, 1, 3, 20]))
        other = draw(st.integers(0, len(data)))
        new = draw(st.sampled_from(scraps) | st.binary(max_size=2) | st.just(data[other : other + 30]))
        data = data[:start] + new + data[end:]
    return data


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


@fuzz(250)
@given(damaged(X12, X12_SCRAPS), st.integers(1, 300))
def test_x12_framing_and_walking(data, range_size):
    status, _, whole = result("fragment", data, "--lenient", "--no-fragments")
    cut = result("fragment", data, "--lenient", "--batch-size", 1, "--range-size", range_size)
    assert (cut[0], cut[2]) == (status, whole)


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


@fuzz(200)
@given(damaged(FLAT, FLAT_SCRAPS), st.integers(1, 20), st.sampled_from([[], ["--rejects", "rejects"]]))
def test_csv_boundaries(data, range_size, options):
    status, pieces, _ = result("partition", data, "--by", "Order_ID", *options)
    assert result("partition", data, "--by", "Order_ID", "--range-size", range_size, *options) == (status, pieces, None)
    assert all(json.loads(content) for name, content in pieces.items() if name != "rejects")


@fuzz(80)
@given(damaged(FLAT, FLAT_SCRAPS), st.integers(1, 20))
def test_split_keeps_every_byte(data, range_size):
    status, pieces, _ = result("split", data, "--range-size", range_size, "--name", "{number:03}", records=2)
    assert b"".join(pieces.values()) in ([data] if status == 0 and pieces else [b""])


def walk(text):
    """Whatever guide is accepted can be compiled and followed."""
    with suppress(UsageError):
        for guide in catalog.parse(text, "guide"):
            walker = Walker(Table(guide, guide.fragment_on), Place(), ":")
            for segment in ["ST", "BIA", "N1*ST", "HL*1**S", "HL*2*1*O", "LIN", "LS", "QTY", "PO1", "REF*IA", "SE"]:
                walker.step(segment.split("*"))


YAML_SCRAPS = [b"[", b"]", b"{", b"}", b": ", b"\n", b"- ", b"&a ", b"*item", b"0", b"-", b"many", b"C001", b"? ", b"="]


@fuzz(250)
@given(damaged([(DATA / "nested.yaml").read_bytes()], YAML_SCRAPS))
def test_guides_in_yaml(data):
    walk(data.decode(errors="replace"))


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


@fuzz(300)
@given(st.lists(st.tuples(st.integers(0, 200), st.none() | st.sampled_from(KEYS), st.sampled_from(ODD)), max_size=3))
def test_guides_from_stedi(changes):
    guide = stedi_guide()
    assert catalog.parse(json.dumps(guide), "guide")
    for number, new_key, value in changes:
        spots = list(places(guide))
        parent, key = spots[number % len(spots)]
        parent[new_key if new_key and isinstance(parent, dict) else key] = json.loads(json.dumps(value))
    walk(json.dumps(guide))


LAYOUTS = [
    b"column,start,length\r\na,1,2\r\nb,3,4\r\n",
    b"rows: r\ncolumns:\n- {name: a, length: 2, type: date, lift: on}\n",
]


@fuzz(150)
@given(damaged(LAYOUTS, YAML_SCRAPS + FLAT_SCRAPS))
def test_layouts(data):
    with suppress(UsageError):
        assert layout.parse(data.decode(errors="replace"), "layout").columns
