"""CSV rows, RDWs and mixed line ends, at several range sizes, with the kernel and without."""

import csv
import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.effort import scaled
from tests.split.test_split import pieces, refusal
from tests.support import CASES, bytesaw, files, in_small_steps, run_job

FLAT = CASES / "flat"


@pytest.fixture(params=[(size, pure) for size in (1, 20, 10**6) for pure in "01"], ids=str)
def cut(request, split, monkeypatch):
    size, pure = request.param
    monkeypatch.setenv("BYTESAW_PURE_PYTHON", pure)
    return lambda *arguments, **more: split(*arguments, "--range-size", size, **more)


def described(*texts):
    return [(len(text) + 4).to_bytes(2) + b"\0\0" + text for text in texts]


def test_a_csv_source_is_cut_between_rows(cut):
    source, header = FLAT / "quoted-line-break.csv", b"Order_ID,Note\r\n"
    rows = [header + b'A1,plain\r\nB2,"first line\r\nsecond line"\r\n', header + b"C3,plain\r\n"]
    assert pieces(cut(source, 2, "--header", 1)) == rows
    assert pieces(cut(source.read_bytes(), 2, "--header", 1, "--csv")) == rows
    assert pieces(cut(gzip.compress(source.read_bytes()), 2, "--header", 1, file_name="IN.CSV.gz")) == rows
    assert pieces(cut(source, 2, "--header", 1, "--no-csv"))[0].endswith(b'"first line\r\n')


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (['1,5;2,5;"a\nb"\n', "3,5;4,5;c\n"], []),
        (['"a", "b\nc"\n', '"d", "e"\n'], []),
        (['a,"b\nc\nd\ne"\r', "f,g\r"], []),
        (['a,36" wide\n', '"Big" Oak,b\n', 'c,"d\n"'], []),
        (['"a\\"\nb",c\\\nd\n', "e,f\n"], ["--escape", "\\"]),
        (["a~|~'b\nc'\n", 'd~|~"e\n'], ["--delimiter", "~|~", "--quote", "'"]),
        (['a\t"b\n', 'c\td"\n'], ["--quote", "none"]),
    ],
)
def test_rows_may_be_written_in_other_ways(split, rows, options):
    assert pieces(split("".join(rows), 1, "--csv", *options)) == [row.encode() for row in rows]


def test_a_quote_that_is_not_closed_is_a_fault(cut):
    message = refusal(cut(FLAT / "backslash.csv", 1))
    assert "byte 30, record 2: a quote opens" in message
    assert "--escape" in message
    assert len(pieces(cut(FLAT / "backslash.csv", 1, "--escape", "\\"))) == 3


@settings(max_examples=scaled(100))
@given(
    st.lists(st.tuples(st.sampled_from("HD"), st.text('a,"\r\né\U0001f600', max_size=5)), min_size=1, max_size=9),
    st.sampled_from([("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("cp037", "")]),
    st.sampled_from([1, 3, 65536]),
    st.booleans(),
)
def test_rows_are_those_that_the_csv_module_wrote(table, encoding, block, checkpoints):
    (codec, bom), rows = encoding, []
    for row in table:
        csv.writer(text := io.StringIO(newline="")).writerow(row)
        rows.append((("" if rows else bom) + text.getvalue()).encode(codec, "replace"))
    kept = [row for row, (kind, _) in zip(rows, table, strict=True) if kind == "D"]
    with in_small_steps(block, checkpoints) as folder:
        source = Path(folder, "in.csv")
        source.write_bytes(b"".join(rows))
        ran = run_job("split", source, Path(folder, "out"), "-pD", "--encoding", codec, "--range-size", 9, records=2)
        assert pieces(ran) == [b"".join(kept[n : n + 2]) for n in range(0, len(kept), 2)]


def test_mixed_line_ends_are_a_fault_when_types_matter(cut):
    source = FLAT / "mixed-line-ends.txt"
    for options in (["-pDTL"], ["-oHDR"], ["--group", "HDR"], ["-pDTL", "--csv"]):
        message = refusal(cut(source, 2, *options))
        assert "byte 25, record 4" in message
        assert "--line-end any" in message
    assert pieces(cut(source, 2, "-pDTL", "--line-end", "any")) == [b"DTL1\nDTL2\n", b"DTL3\nDTL4\n", b"DTL5\rDTL6\n"]


@pytest.mark.parametrize("content", ["D\nD\nH\rD", 'D,"a"\nD,"b"\nH,"c"\rD\n'])
def test_a_stray_line_end_is_seen_in_the_last_record(split, content):
    assert "record 3" in refusal(split(content, 9, "-pD", "--csv"))


def test_a_doubled_cr_hides_no_record(split):
    assert pieces(split("H\r\r\nD\r\r\n", 9, "-pD", "--max-bytes", 99)) == [b"D\r\r\n"]


def test_records_with_rdws(cut):
    source, options = FLAT / "rdw.dat", ["--encoding", "cp037", "--record-length", "rdw"]
    texts = ["HDR A1", "DTL lamp", "DTL a longer line", "HDR B2", "DTL rug"]
    records = described(*(text.encode("cp037") for text in texts))
    assert pieces(cut(source, 2, *options)) == [b"".join(records[n : n + 2]) for n in (0, 2, 4)]
    assert pieces(cut(source, 9, *options, "-pDTL", "--header", 1)) == [b"".join(records[:3] + records[4:])]
    assert pieces(cut(source, 3, *options, "--group", "A,B", "--type-at", 5))[1] == b"".join(records[3:])
    assert "--record-length rdw" in refusal(cut(source, 2, "--encoding", "cp037"))


def test_the_longest_and_shortest_rdw_records(split):
    records = described(b"", *[b"\n" * 65531] * 5, b"a")
    assert pieces(split(b"".join(records), 1, "--record-length", "RDW")) == records


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"".join(described(b"ab", b"cdef"))[:-1], "byte 6, record 2: the last record has 7 of 8 bytes"),
        (b"".join(described(b"ab")) + b"\0\6\1\0cd", "byte 6, record 2: there is no RDW"),
        (b"text\n", "byte 0, record 1: there is no RDW"),
        (b"".join(described(b"".join(described(b"ab", b"cd")))), "block descriptor"),
    ],
)
def test_damaged_rdws_are_a_fault(split, content, advice):
    assert advice in refusal(split(content, 1, "--record-length", "rdw"))


@pytest.mark.parametrize("codec", ["latin-1", "cp037"])
def test_a_binary_source_needs_its_framing(split, codec):
    record = "ORDER A17".encode(codec) + b"\0\0\x0a\x25\x15\x0c"
    assert "--record-length BYTES" in refusal(split(record * 4, 1, "--encoding", codec))
    assert pieces(split(record * 4, 2, "--encoding", codec, "--record-length", 15)) == [record * 2] * 2


@pytest.mark.parametrize("content", [b"a\0b\nc\n", b"a\nb\n" + b"\0" * 99, b"a\1b\1c\nd\1e\1f\n", b"\fa\tb\n\x1a"])
def test_text_with_a_few_control_characters_is_not_binary(split, content):
    assert pieces(split(content, 9)) == [content]


@pytest.mark.parametrize(
    ("name", "keys", "options"),
    [
        ("rdw.dat", "record_length: rdw, encoding: cp037", ["--record-length", "rdw", "--encoding", "cp037"]),
        ("quoted-line-break.csv", "csv: false", ["--no-csv"]),
        ("backslash.csv", "escape: '\\', delimiter: ','", ["--escape", "\\"]),
        ("bare-quotes.tsv", "csv: true, quote: none", ["--quote", "none"]),
    ],
)
def test_a_route_has_the_same_options(tmp_path, split, name, keys, options):
    config = tmp_path / "bytesaw.yaml"
    config.write_text(f"routes:\n- {{match: '*', job: split, records: 1, {keys}}}\n")
    assert bytesaw("run", FLAT / name, tmp_path / "out", "--config", config).status == 0
    assert files(tmp_path / "out") == split(FLAT / name, 1, *options).files != {}
