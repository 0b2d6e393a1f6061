"""With the kernel and without it, split gives the same pieces, counts, warnings and faults."""

import dataclasses
import os
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import strategies as st

from bytesaw import kernel
from bytesaw.flat.records import Framer
from bytesaw.pipeline import runs
from bytesaw.sources import local_file
from tests.fuzz.support import fuzz
from tests.support import run_job

pytestmark = pytest.mark.skipif(not kernel.library(), reason="needs the kernel")

PARTS = [b"H", b"D", b"D", b"DD", b"x" * 9, b"y" * 40, "é".encode(), b"\xff", b"\0", b"\r", b"\xef\xbb\xbf", b"\xef"]
PARTS += [b",", b',"a"', b',"a\nb",', b',"\r\n"""', b'"']
RECORD = st.tuples(st.lists(st.sampled_from(PARTS), max_size=4).map(b"".join), st.sampled_from([b"\n", b"\r\n"]))
TYPES = st.lists(st.sampled_from(["H", "D", "DD", "é", "D\r"]), min_size=1, max_size=3).map(",".join)
OPTIONS = st.tuples(
    st.just(()) | st.tuples(st.sampled_from(["--preserve", "--omit"]), TYPES),
    st.just(()) | st.tuples(st.just("--max-bytes"), st.integers(20, 300)),
    st.sampled_from([(), (), ("--header", 1), ("--encoding", "latin-1")]),
    st.sampled_from([(), (), ("--group", "H"), ("--group", "D,é"), ("--group", "D", "--type-at", 2)]),
    st.sampled_from([("--line-end", "lf")] * 4 + [(), ("--line-end", "any")]),
    st.sampled_from([(), ("--csv",)]),
    st.tuples(st.just("--range-size"), st.integers(1, 300)),
).map(lambda parts: sum(parts, ()))


def split(source, records, options, pure):
    dest = source.with_name(f"out{pure}")
    with mock.patch.dict(os.environ, BYTESAW_PURE_PYTHON=str(pure)):
        ran = run_job("split", source, dest, *options, records=records)
    findings = ran.manifest["findings"]
    # How far a scan has read when it gives up depends on its blocks.
    return ran.status, ran.files, findings["faults"] or findings


@fuzz(
    200,
    st.lists(RECORD.map(b"".join), min_size=1, max_size=40).map(b"".join),
    st.sampled_from([b"", b"D", b"H\r"]),
    st.integers(1, 12),
    OPTIONS,
    st.sampled_from([1, 2, 5, 16, 1024]),
    st.sampled_from([7, 64, 4096]),
    accepted=0.4,
)
def test_the_kernel_agrees_with_python(data, unfinished, records, options, block_size, reader_block):
    return agrees(data + unfinished, records, options, block_size, reader_block)


ENDS = ["\n", "\r", "\r\n", "\x85"]


@fuzz(
    200,
    st.lists(st.tuples(st.text("HDx", max_size=5), st.sampled_from([None] * 12 + ENDS)), min_size=1, max_size=30),
    st.sampled_from([("cr", "\r"), ("lf", "\n"), ("nel", "\x85"), ("any", "\n")]),
    st.sampled_from(["cp037", "latin-1"]),
    st.integers(1, 12),
    st.sampled_from([("-pD",), ("-oD", "--group", "H"), ("-pD", "--type-at", 2)]),
    st.sampled_from([1, 2, 1024]),
    accepted=0.4,
)
def test_the_kernel_agrees_on_other_line_ends(lines, usual, encoding, records, options, block_size):
    kind, ending = usual
    encoding = "cp037" if kind == "nel" else encoding
    data = "".join(text + (odd or ending) for text, odd in lines).encode(encoding)
    return agrees(data, records, (*options, "--line-end", kind, "--encoding", encoding), block_size, 64)


@pytest.mark.parametrize(
    ("kind", "ending", "encoding"),
    [("cr", "\r", "utf-8"), ("any", "\r\n", "utf-8"), ("lf", "\n", "cp037"), ("nel", "\x85", "cp037")],
)
def test_the_kernel_takes_other_line_ends(tmp_path, kind, ending, encoding):
    source, kept = tmp_path / "in.txt", f"DTL one{ending}".encode(encoding)
    source.write_bytes((kept + f"AUD two{ending}".encode(encoding)) * 1000)
    with mock.patch.object(Framer, "block", autospec=True, side_effect=Framer.block) as block:
        ran = run_job(
            "split", source, tmp_path / "out", "-pDTL", "--line-end", kind, "--encoding", encoding, records=10**6
        )
    assert ran.files == {"in.txt_1": kept * 1000}
    assert {end - start for _, start, end in (call.args for call in block.call_args_list)} <= {len(kept)}


@fuzz(
    100,
    st.lists(st.sampled_from(PARTS[:4] * 3 + PARTS), min_size=1, max_size=40).map(b"".join),
    st.integers(1, 5),
    st.sampled_from([b"", b"", b"\n", b"\x1a"]),
    st.integers(1, 12),
    st.sampled_from([("-pD",), ("-oD", "--group", "H"), ("-pD", "--max-bytes", 12)]),
    st.sampled_from([1, 2, 1024]),
    accepted=0.3,
)
def test_the_kernel_agrees_on_fixed_lengths(data, length, tail, records, options, block_size):
    data += b"x" * (-len(data) % length)
    return agrees(data + tail, records, (*options, "--record-length", length), block_size, 64)


def test_the_kernel_takes_all_but_the_last_record_of_a_fixed_length(tmp_path):
    source = tmp_path / "in.txt"
    source.write_bytes(b"DTL oneAUD two" * 100_000)
    with mock.patch.object(Framer, "block", autospec=True, side_effect=Framer.block) as block:
        ran = run_job("split", source, tmp_path / "out", "-pDTL", "--record-length", 7, records=10**6)
    assert ran.files == {"in.txt_1": b"DTL one" * 100_000}
    assert {end - start for _, start, end in (call.args for call in block.call_args_list)} == {7}


def agrees(data, records, options, block_size, reader_block):
    context = runs.context

    def small(*arguments):
        return dataclasses.replace(context(*arguments), block_size=block_size)

    with (
        tempfile.TemporaryDirectory() as place,
        mock.patch.object(runs, "context", small),
        mock.patch.object(local_file, "_BLOCK", reader_block),
    ):
        source = Path(place, "in.txt")
        source.write_bytes(data)
        status, pieces, _ = found = split(source, records, options, pure=0)
        assert found == split(source, records, options, pure=1)
        return status == 0 and pieces


def test_the_kernel_takes_plain_records_across_blocks(tmp_path):
    source = tmp_path / "in.txt"
    source.write_bytes(b"DTL one\r\nAUD DTL two\n" * 150_000)
    with mock.patch.object(Framer, "block", side_effect=AssertionError("Python was asked")):
        ran = run_job("split", source, tmp_path / "out", "-pDTL", records=10**6)
    assert ran.files == {"in.txt_1": b"DTL one\r\n" * 150_000}


def test_the_kernel_takes_groups_whose_types_follow_a_number(tmp_path):
    source = tmp_path / "in.txt"
    source.write_bytes(b"01HDR\n02DTL\n03AUD\n" * 1000)
    options = "-oAUD", "--group", "HDR", "--type-at", 3
    with mock.patch.object(Framer, "block", side_effect=AssertionError("Python was asked")):
        ran = run_job("split", source, tmp_path / "out", *options, records=10**6)
    assert ran.files == {"in.txt_1": b"01HDR\n02DTL\n" * 1000}
    assert not ran.manifest["findings"].get("warnings")


def test_the_kernel_takes_rows_with_line_ends_in_quotes(tmp_path):
    source, row = tmp_path / "in.csv", b'DTL,"one\r\nAUD ""two""",36" wide\r\n'
    source.write_bytes((row + b"AUD,a,b\r\n") * 1000)
    with mock.patch.object(Framer, "block", side_effect=AssertionError("Python was asked")):
        ran = run_job("split", source, tmp_path / "out", "-pDTL", records=10**6)
    assert ran.files == {"in.csv_1": row * 1000}
