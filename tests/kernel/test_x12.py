"""The kernel and Python give identical bytes, warnings and faults, and the kernel does take the plain case."""

import csv
import os
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import strategies as st

from bytesaw import kernel, limits, samples
from bytesaw.jobs.fragment.writers.base import Planner
from bytesaw.x12.grammar import bulk, packing
from bytesaw.x12.translation import parts, translator
from tests.fragment.test_properties import GUIDE, loops, sources
from tests.fuzz.support import damaged, fuzz
from tests.fuzz.test_parsers import X12_SCRAPS
from tests.support import CASES, interchange, run_job, transaction

pytestmark = pytest.mark.skipif(kernel.library() is None, reason="the kernel is not built")


def result(data, options, pure):
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, BYTESAW_PURE_PYTHON=str(int(pure))):
        Path(folder, "in.edi").write_bytes(data)
        ran = run_job("fragment", Path(folder, "in.edi"), Path(folder, "out"), *options)
        findings = ran.manifest["findings"]
        keys = [detail["idempotencyKey"] for kind in ("fragment", "transaction") for detail in ran.details(kind)]
        return ran.status, ran.files, keys, findings["counts"], findings["faults"], findings["warnings"]


def agree(data, *options):
    """Twice with the kernel, which learns a table's moves as it meets them: the second time, only for iterations.

    Gives the share of segments that it then took, which is 0 if the run gave no piece.
    """
    expected, taken, run = result(data, options, pure=True), [], bulk.BulkWalker.translate

    def translate(*arguments):
        stretch = run(*arguments)
        taken.append(stretch.segments if stretch else 0)
        return stretch

    assert result(data, options, pure=False) == expected
    with (
        mock.patch.object(bulk.BulkWalker, "translate", translate),
        mock.patch.object(Planner, "takes_bundles", False),
    ):
        assert result(data, options, pure=False) == expected
    return sum(taken) / max(expected[3]["written"], 1) if expected[1] else 0


TRAILERS = b"~SE*1*1~GE*1*1~IEA*1*1~"
SAMPLES = {
    make.__name__: b"".join(make(60_000))
    for make in (samples.inventory, samples.claims, samples.enrollment, samples.remittance)
}


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("options", [["--batch-size", 50], ["--no-fragments"], ["--to", "jsonl", "--batch-size", 50]])
def test_the_kernel_takes_the_plain_case_however_it_is_framed(sample, options):
    data = SAMPLES[sample]
    wrapped = b"\r\n".join(data[start : start + 80] for start in range(0, len(data), 80))
    for framed in (data, data.replace(b"~", b"~\r\n"), data.replace(b"~", b"\r\n"), wrapped):
        assert agree(framed, *options) > 0.8


ODDITIES = {
    "an unknown segment": (b"~QTY*", b'~ZZZ*1*a^b:c**"~QTY*'),
    "a segment out of place": (b"~QTY*", b"~BIA*00~QTY*"),
    "a value that does not fit": (b"~QTY*33*", b"~QTY*33*N/A"),
    "an element with no place": (b"*EA~", b"*EA" + b"*" * 20 + b"x~"),
    "padded numbers": (b"~QTY*33*", b"~QTY*33*  +"),
    "a missing element": (b"~QTY*33*", b"~QTY**"),
    "an empty segment": (b"~QTY*", b"~REF**~PID~QTY*"),
    "a year of two digits": (b"~QTY*", b"~DTM*018*680229~DTM*018*690101~QTY*"),
    "control characters": (b"*SK*", b"*SK*\t\x01\x7f"),
    "no guide": (b"ST*846", b"ST*123"),
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_the_kernel_takes_a_source_with_the_same_oddity_in_every_item(oddity):
    data = SAMPLES["inventory"].replace(*ODDITIES[oddity])
    assert data != SAMPLES["inventory"] and agree(data, "--lenient", "--batch-size", 50) > 0.8
    for option in ("--strict", "--no-fragments"):
        agree(data, option)


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "é€"), ("latin-1", "\x85é"), ("cp437", "ç"), ("koi8-r", "ж")]
)
def test_the_kernel_takes_text_in_an_encoding_of_one_byte(encoding, text):
    data = SAMPLES["inventory"].replace(b"*SK*", f"*SK*{text}".encode(encoding))
    assert agree(data, "--encoding", encoding) > 0.8
    agree(data + data.replace(b"*UP*", b"*UP*\x81"), "--encoding", encoding)


def test_a_source_with_very_many_unknown_ids_does_not_slow_the_next():
    ids = [first + second for first in "UVWXYZ" for second in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
    items = [segment for each in ids for segment in ("LIN*1*SK*A", f"{each}*1")]
    agree(interchange(transaction("846", ["BIA*00*SI*R1*20240101", *items])).encode())
    assert agree(SAMPLES["inventory"].replace(b"~QTY*", b"~Q99*1~QTY*"), "--lenient") > 0.8


def test_small_buffers_only_hand_more_back():
    with (
        mock.patch.multiple(bulk, _VIEW=1800, _MARGIN=200, _OUT=3000, _OUT_KEPT=9000, _NOTES=5),
        mock.patch.object(packing, "_MOST_WORDS", 9000),
        mock.patch.object(parts, "IN_MEMORY", 5000),
        mock.patch.object(translator, "SET_ASIDE_EVERY", 100),
    ):
        for data in SAMPLES.values():
            agree(data, "--no-fragments")
        for oddity in ODDITIES.values():
            agree(SAMPLES["inventory"][:9000].replace(*oddity).rpartition(b"~LIN")[0] + TRAILERS, "--lenient")


def test_the_cases():
    shares = [agree(path.read_bytes(), "--batch-size", 2) for path in sorted(CASES.glob("*.edi"))]
    assert sum(share > 0 for share in shares) >= 10


def test_the_corpus(shared):
    with (shared / "corpus/index.tsv").open(newline="") as file:
        names = [row["file"] for row in csv.DictReader(file, delimiter="\t") if row["format"] == "x12"]
    shares = [agree((shared / "corpus" / name).read_bytes(), "--lenient") for name in names]
    assert sum(share > 0 for share in shares) > 100


FORMATS = st.sampled_from(["json", "jsonl"])


@fuzz(100, sources(), loops, st.integers(1, 4), st.sampled_from([30, 90, 10**6]), FORMATS, accepted=0.5)
def test_any_shape_of_guide(text, loop, batch, byte_cap, to):
    with mock.patch.object(limits, "FRAGMENT_BYTES", byte_cap):
        return agree(text.encode(), "--guide", GUIDE, "--loop", loop, "--batch-size", batch, "--to", to)


def test_an_ancestors_stray_segment_after_its_items_is_kept_in_the_lines():
    item = "LIN*1*SK*A~LS*QTY~QTY*33*1~LE*QTY~ZZZ*1~"
    text = interchange(transaction("999", f"BIA*00*SI*A*20240101~HL*1**S~HL*2*1*O~{item * 3}CTT*3"))
    options = ["--guide", GUIDE, "--loop", "QTY", "--to", "jsonl"]
    for _ in range(2):
        agree(text.encode(), *options)
    assert b"".join(result(text.encode(), options, pure=False)[1].values()).count(b'"ZZZ"') == 3


SEEDS = [b"".join(make(1500)) for make in (samples.inventory, samples.claims)]


@fuzz(150, damaged(SEEDS, X12_SCRAPS), st.integers(1, 5), accepted=0.1)
def test_damaged_input(data, batch):
    return agree(data, "--lenient", "--batch-size", batch)


VALUES_GUIDE = """
version: 1
transaction_set: 123
releases: [005010]
fragment_on: AB
heading: [{segment: ST}, {loop: AB, max: many, contains: [{segment: AB}]}, {segment: SE}]
segments:
  AB:
    repeats: [08, 09]
    elements: {1: AN A, 2: R B, 3: N0 C, 4: N2 D, 5: DT E, 6: TM F, 7: C001, 8: R G, 9: C001}
"""
values = (
    st.text("0019-+.E :^", max_size=6)
    | st.text('a"\\é\x7f\t/\u2028😀', max_size=3)
    | st.from_regex(r"(0000|1900|2000|2023|2024|68|69)?[012][0-4][0-6][0189][0-9]{0,2}", fullmatch=True)
)


@fuzz(60, st.lists(st.tuples(st.integers(1, 10), values), min_size=10, max_size=40), accepted=0.5)
def test_values_of_every_type(pairs):
    data = interchange(transaction("123", ["AB" + "*" * at + value for at, value in pairs])).encode()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "values.yaml").write_text(VALUES_GUIDE)
        agree(data.replace(b"AB*", b"AB~CD*"), "--guide", Path(folder, "values.yaml"), "--lenient")
        agree(data)  # with no guide
        return agree(data, "--guide", Path(folder, "values.yaml"))


@pytest.mark.parametrize("odd", ["", '"', "\\", "é", "\r\n", "\t"])
def test_separators_and_odd_bytes_at_every_place_in_a_segment(tmp_path, odd):
    (tmp_path / "values.yaml").write_text(VALUES_GUIDE)
    segments = [f"AB*{'a' * length}{odd}{rest}" for length in range(1, 100) for rest in ("", "*1.5")]
    share = agree(interchange(transaction("123", segments)).encode(), "--guide", tmp_path / "values.yaml")
    assert share > 0.9 or odd == "\r\n"


def test_a_transaction_of_several_blocks_keeps_its_keys_when_it_is_wrapped_anew():
    data = b"".join(samples.inventory(int(2.2 * limits.MB)))
    assert agree(data) > 0.99

    def keys(text):
        return result(text, [], pure=False)[2]

    assert keys(data.replace(b"~", b"~\r\n")) == keys(data)
    for place in (limits.MB // 2, limits.MB, 2 * limits.MB):
        at = data.index(b"*SK*", place) + 4
        assert set(keys(data[:at] + b"Z" + data[at + 1 :])).isdisjoint(keys(data))


@pytest.mark.parametrize("qualifier", ["D8", "RD8", " D8", "D6", ""])
def test_dates_under_a_format_qualifier(tmp_path, qualifier):
    (tmp_path / "dates.yaml").write_text(VALUES_GUIDE.replace("1: AN A, 2: R B", "1: ID Date Format, 2: AN B"))
    days = ["20240229", "20230229", "20241301", "00000101", "2024010", "NOTADATE", " 20240101", " "]
    texts = days + [f"20240101{mark}{day}" for day in days for mark in "-/"]
    segments = [each for text in texts for each in (f"AB*{qualifier}*{text}", "AB*D8*20240101", "AB*D8*20240102")]
    assert agree(interchange(transaction("123", segments)).encode(), "--guide", tmp_path / "dates.yaml") > 0.4
