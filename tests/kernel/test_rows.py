"""`partition` gives the same bytes, counts, warnings and faults with the kernel as without it."""

import csv
import dataclasses
import io
import os
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bytesaw import kernel
from bytesaw.flat import boundaries
from bytesaw.jobs.output import Output
from bytesaw.jobs.partition import formats, groups, rows, scanner
from bytesaw.jobs.partition.orders.type_reader import TypeReader
from bytesaw.kernel import rows as row_kernel
from bytesaw.pipeline import runs
from tests.effort import scaled
from tests.fuzz.support import fuzz
from tests.support import CASES, run_job

pytestmark = pytest.mark.skipif(kernel.library() is None, reason="the kernel is not built, or is turned off")


def pure():
    return mock.patch.dict(os.environ, BYTESAW_PURE_PYTHON="1")


def outcome(data, *options, block=65536):
    """All that a user sees, and the spill, since workers with and without the kernel must agree on buckets."""
    real_context, real_write, spilled = runs.context, Output.spill, []

    def write(output, key, chunks):
        spilled.append(b"".join(chunks))
        real_write(output, key, spilled[-1:])

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(runs, "context", lambda *a: dataclasses.replace(real_context(*a), block_size=block)),
        mock.patch.object(scanner, "_BUCKET_LINES", 2),
        mock.patch.object(scanner, "_BUCKETS_FOR_LINES", 5),
        mock.patch.object(Output, "spill", write),
    ):
        Path(folder, "in.csv").write_bytes(data)
        ran = run_job("partition", Path(folder, "in.csv"), Path(folder, "out"), *options)
        pieces = [(detail["key"], detail["recordCount"]) for detail in ran.details("piece")]
        return ran.status, ran.files, ran.manifest["findings"], pieces, spilled


def same(data, *options, **more):
    found = outcome(data, *options, **more)
    with pure():
        assert found == outcome(data, *options, **more)
    return found


def first_column(data):
    return data.decode("utf-8-sig", "replace").replace(";", ",").splitlines()[0].split(",")[0].strip('" \0') or "none"


@pytest.mark.parametrize("source", sorted(CASES.glob("*.csv")), ids=lambda path: path.name)
@pytest.mark.parametrize("options", [(), ("--rejects", "bad", "--to", "jsonl")])
def test_the_cases(source, options):
    data = source.read_bytes()
    assert (same(data, "--by", "Order_ID", "--blank-key", "keep", *options)[0] == 0) == (b"Order_ID" in data)


def test_the_corpus(shared):
    sources = [data for path in sorted((shared / "corpus").glob("*/**/*.[ct]sv")) if (data := path.read_bytes())]
    statuses = [same(data, "--by", first_column(data), "--rejects", "bad")[0] for data in sources]
    assert statuses.count(0) >= 20


KEYS = ["A", "a", "B", "a_b", " A", "K", ' "k" ', "", " ", "é", "\x1a", "\x01", "x" * 4096, "x" * 4097]
VALUES = st.text('av,;"\n\r é€😀\\\t%\0\x1f\x7f', max_size=4) | st.sampled_from(["", "v", "W"])
DAMAGE = [b'"', b",", b"\n", b"\r", b"\xfd", b"\xfe", b"\xff", b"\xc3", b"\xed\xa0\x80", b"\xc0\x80", b"\nk,v,w\n"]


@fuzz(
    200,
    st.lists(st.tuples(st.sampled_from(KEYS[:4]) | st.sampled_from(KEYS), VALUES, VALUES), max_size=12),
    st.sampled_from(",,,;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 2), st.sampled_from(DAMAGE)), max_size=3),
    st.sets(
        st.sampled_from(
            [("--rejects", "bad"), ("--by", "v"), ("--to", "jsonl"), ("--to", "csv"), ("--encoding", "cp1252")]
        )
    ).map(sorted),
    st.sampled_from([3, 65536]),
    st.sampled_from([40, 2**16]),
    accepted=0.15,
)
def test_sound_and_damaged_text(table, delimiter, ending, damage, options, block, room):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(table)
    data = bytearray(text.getvalue().encode())
    for at, size, mark in damage:
        at %= len(data) + 1
        data[at : at + size] = mark
    header = (delimiter.join("kvw") + ending).encode()
    with mock.patch.multiple(row_kernel, _ROOM=room, _ROWS=room // 10), mock.patch("bytesaw.kernel.pieces._ROOM", room):
        words = [word for option in options for word in option]
        status, _, _, pieces, _ = same(header + data, "--by", "k", *words, block=block)
    return status == 0 and pieces


@settings(max_examples=scaled(1000))
@given(st.text('a,""\n\r', max_size=30), st.sampled_from([1, 20]), st.integers(0, 30), st.booleans())
def test_boundaries_and_line_counts(text, times, target, final):
    def found():
        data = text.encode() * times
        return boundaries.count_lines(data), boundaries.Boundaries(",").find(data, 0, target, final)

    with pure():
        expected = found()
    assert found() == expected


@pytest.mark.parametrize("to", ["json", "jsonl"])
@pytest.mark.parametrize("lifted", ["", "k", "kd", "knds"])
def test_typed_and_lifted_columns(tmp_path, to, lifted):
    types = {"k": "string", "n": "number", "d": "date", "s": "string"}
    columns = [f"{{name: {name}, type: {kind}, lift: {name in lifted}}}" for name, kind in types.items()]
    (tmp_path / "layout.yaml").write_text(f"columns: [{', '.join(columns)}]")
    data = b'k,n,d,s\nA,01.50,2024/01/02,"5"" %b"\nA,,,\nB,,,\nC,-1,20240102,\x02\n'
    assert same(data, "--by", "k", "--layout", tmp_path / "layout.yaml", "--to", to)[0] == 0


def test_a_value_in_an_unnamed_column_is_refused():
    status, _, findings, *_ = same(b"k,v,\n" + b"A,1,\n" * 200 + b"A,1, \nA,1,x\n", "--by", "k")
    assert (status, findings["faults"][0]["message"][:9]) == (1, "line 203:")


def test_faults_keep_their_lines_after_python_takes_over_a_block():
    findings = same(b"k,v\n" + b'A,"1\r\n2"\nshort\n' * 40, "--by", "k")[2]
    assert [fault["message"].split(":")[0] for fault in findings["faults"]] == [f"line {4 + 3 * n}" for n in range(40)]


def test_the_kernel_takes_plain_rows_and_hands_back_only_the_others():
    plain = 'A,"café, ""large""\r\n"\r\nB,12" pipe\\\n'.encode() * 500
    with (
        mock.patch.object(rows._Rows, "_spilled", autospec=True, side_effect=rows._Rows._spilled) as spilled,
        mock.patch.object(groups.Groups, "_group", autospec=True, side_effect=groups.Groups._group) as grouped,
        mock.patch.object(formats._Json, "_objects", side_effect=AssertionError),
    ):
        status, _, _, pieces, _ = outcome(b"k,v\n" + plain + "é,1\nK,V\n".encode() + plain, "--by", "k")
    assert (status, sorted(pieces)) == (0, [("A", 1000), ("B", 1000), ("é", 1)])
    assert [call.args[1] for call in spilled.call_args_list] == [["é", "1"], ["K", "V"]]
    assert {call.args[1] for call in grouped.call_args_list} == {b""}


CELLS = ["", "1", "07", "-0", "1.50", "1,50", "2.000", " 3", "4J", "5-", "20240102", "y", "é", '"', "\xa0", "=1"]
KINDS = ["string", "string", "integer", "number", "number, decimals: 2", "date", "boolean"]


@fuzz(
    200,
    st.lists(st.tuples(st.sampled_from(["A", "B", "B", "é", ""]), *[st.sampled_from(CELLS)] * 2), max_size=8),
    st.tuples(*[st.sampled_from(KINDS)] * 2),
    st.sampled_from(["", "", "decimal_mark: ','", "decimal_mark: '.'"]),
    st.sampled_from([None, "characters", "bytes"]),
    st.sampled_from([str, str.rstrip, lambda line: line + " x" * ("B" in line)]),
    st.sampled_from(["utf-8", "utf-8", "cp1252"]),
    st.sampled_from(["json", "csv"]),
    accepted=0.25,
)
def test_typed_and_fixed_width_rows(table, kinds, mark, count, finish, encoding, to):
    places = (", start: 2, length: 2", ", start: 13, length: 8", ", start: 4, length: 8") if count else ("",) * 3
    columns = [f"{{name: {n}, type: {t}{p}}}" for n, t, p in zip("kvw", ["string", *kinds], places, strict=True)]
    text = io.StringIO()
    if count:
        text.writelines(finish(f".{k:2}{w:>8} {v:8}") + "\n" for k, v, w in table)
    else:
        csv.writer(text).writerows(["kvw", *table])
    with tempfile.TemporaryDirectory() as folder:
        layout = Path(folder, "layout.yaml")
        layout.write_text(f"columns: [{', '.join(columns)}]\n{mark}\n" + f"count: {count}" * bool(count))
        options = "--by", "k", "--layout", layout, "--rejects", "bad", "--blank-key", "keep", "--to", to
        status, _, _, pieces, _ = same(text.getvalue().encode(encoding), *options, "--encoding", encoding)
    return status == 0 and pieces


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    ("head", "row", "length"), [("k,v,n\n", "A,café,0125\n", ""), ("", "A   café0125\n", ", length: 4")]
)
def test_the_kernel_takes_typed_and_fixed_width_rows(tmp_path, encoding, head, row, length):
    layout = tmp_path / "layout.yaml"
    layout.write_text(
        f"columns: [{{name: k{length}}}, {{name: v{length}}}, {{name: n, type: number, decimals: 2{length}}}]"
    )
    options = "--by", "k", "--layout", layout, "--encoding", encoding, "--to", "csv"
    with mock.patch.object(rows._Rows, "_spilled", side_effect=AssertionError("Python was asked")):
        files = outcome((head + row * 500).encode(encoding), *options)[1]
    assert files == {"A.csv": ("k,v,n\r\n" + "A,café,1.25\r\n" * 500).encode()}


ORDER_LAYOUT = """
type: {type}
records:
  H: {{opens: true, columns: [{{name: k{0}}}]}}
  D:
    rows: lines
    columns: [{{name: v, type: {kind}{0}}}, {{name: w, omit: {omit}{1}}}, {{name: n, type: number, omit: {omit}{2}}}]
  E: {{rows: lines, columns: [{{name: v{0}}}]}}
  T: {{closes: order, columns: [{{name: n, type: number{0}}}], checks: [{{column: n, sum: n, of: [D]}}]}}
"""


def orders(form, records, kind="string", omit=False, *, encoding="utf-8", block=65536):
    """`records` are lists of cells, of which the first is the type."""
    places = [f", start: {start}, length: 8" for start in (2, 10, 18)] if form != "csv" else [""] * 3
    type_at = "{column: 1}" if form == "csv" else "{start: 1, length: 1}"
    more = {"bytes": "count: bytes", "no line ends": "record_length: 25\ncount: bytes"}.get(form, "")
    text = io.StringIO()
    csv.writer(text).writerows(records)
    lines = [(code + "".join(f"{cell:>8}" for cell in cells)).encode(encoding) for code, *cells in records]
    data = b"".join(line.ljust(25)[:25] if form == "no line ends" else line + b"\n" for line in lines)
    with tempfile.TemporaryDirectory() as folder:
        layout = Path(folder, "layout.yaml")
        layout.write_text(ORDER_LAYOUT.format(*places, type=type_at, kind=kind, omit=omit) + more)
        options = "--by", "k", "--layout", layout, "--rejects", "bad", "--encoding", encoding
        return same(text.getvalue().encode(encoding) if form == "csv" else data, *options, block=block)


FORMS = ["csv", "characters", "bytes", "no line ends"]
DETAIL_CELLS = st.sampled_from(["1", "", "07"]) | st.sampled_from([*CELLS, "a\nb", "\r", "\x01", "\\"])


@fuzz(
    200,
    st.lists(
        st.lists(st.tuples(st.sampled_from("DDE"), DETAIL_CELLS, DETAIL_CELLS), max_size=4), min_size=1, max_size=3
    ),
    st.sampled_from(FORMS),
    st.sampled_from(KINDS),
    st.booleans(),
    st.sampled_from(["utf-8", "cp1252"]),
    st.sampled_from([10, 65536]),
    accepted=0.25,
)
def test_record_types(table, form, kind, omit, encoding, block):
    records = []
    for number, details in enumerate(table):
        records += [["H", f"K{number}"], *([code, v, w, "02"] if code == "D" else [code, v] for code, v, w in details)]
        records.append(["T", str(2 * sum(code == "D" for code, _, _ in details))])
    status, _, _, pieces, _ = orders(form, records, kind, omit, encoding=encoding, block=block)
    return status == 0 and pieces


@pytest.mark.parametrize("form", FORMS)
def test_the_kernel_takes_the_details_of_orders(form):
    records = [["H", "A"], *[["D", "a", 'b"', "02"], ["E", "c"]] * 50, ["T", "100"]]
    with mock.patch.object(TypeReader, "read", autospec=True, side_effect=TypeReader.read) as read:
        status, files, *_ = orders(form, records)
    assert (status, files["A.json"].count(b'{"v":"a","w":"b\\"","n":2},\n{"v":"c"}')) == (0, 50)
    assert [call.args[0].code for call in read.call_args_list] == [*"HT", *"HDET"]  # with the kernel, then without
