"""Small transactions go through the kernel many at a time, and come out as Python gives them one by one."""

import os
import re
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import strategies as st

from bytesaw import kernel, samples
from bytesaw.jobs.fragment import processing
from bytesaw.x12.grammar import bulk, whole
from tests.fragment.test_properties import GUIDE, loops, sources
from tests.fuzz.support import damaged, fuzz
from tests.fuzz.test_parsers import X12_SCRAPS
from tests.support import interchange, inventory, run_job, transaction

pytestmark = pytest.mark.skipif(kernel.library() is None, reason="the kernel is not built")

FORMATS = ["json", "jsonl"]
OF_THE_RUN = re.compile(r"[0-9a-f]{20}|[0-9a-f-]{36}|\d{4}-\d\d-\d\dT[\d:.]+Z|file:[^']*?/out/")


def result(source, options, pure):
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, BYTESAW_PURE_PYTHON=str(int(pure))):
        ran = run_job("fragment", source, Path(folder, "out"), *options)
        files = {name: re.sub(rb"\*\d{6,8}\*\d{4}\*", b"", text) for name, text in ran.files.items()}  # an ack's time
        events = [
            OF_THE_RUN.sub("", str(event["detail"])) for event in ran.events[:-1] if "ack" not in event["detail-type"]
        ]
        return ran.status, files, events, ran.manifest["findings"], ran.manifest["totals"]


def agree(data, *options):
    """Gives the share of transactions that Python did not have to translate."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.edi")
        source.write_bytes(data)
        expected = result(source, options, pure=True)
        with mock.patch.object(processing, "_write_part", wraps=processing._write_part) as one_by_one:
            assert result(source, options, pure=False) == expected
    count = expected[3]["counts"]["transactions"]
    return 1 - one_by_one.call_count / count if expected[1] and count else 0


def shipments(count):
    body = "BSN*00*S1*20240101*1200~HL*1**S~TD1*CTN*1~HL*2*1*O~PRF*P1~HL*3*2*I~LIN**UP*123456789012~SN1**1*EA~CTT*3"
    return interchange(*(transaction("856", body, f"{n:04}") for n in range(1, count + 1))).encode()


def inventories(count):
    return interchange(*(inventory(n % 4, f"{n:04}") for n in range(1, count + 1))).encode()


ORDERS = b"".join(samples.orders(40))
SAMPLES = {
    "orders": ORDERS,
    "claims": b"".join(samples.single_claims(40)),
    "shipments": shipments(40),
    "some with no item": inventories(40),
    "an interchange each": b"".join(interchange(inventory(2), control=n).encode() for n in range(1, 20)),
}


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("sample", SAMPLES)
def test_the_kernel_takes_small_transactions_however_they_are_framed(sample, to):
    data = SAMPLES[sample].replace(b"*0*T*", b"*0*P*")
    wrapped = b"\r\n".join(data[start : start + 80] for start in range(0, len(data), 80))
    for framed in (data, data.replace(b"~", b"~\r\n"), data.replace(b"~", b"\n"), wrapped):
        assert agree(framed, "--to", to) == 1


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize(
    "options",
    [["--validate"], ["--ack"], ["--strict"], ["--no-fragments"], ["--loop", "heading/N1"], ["--range-size", 1000]],
    ids=str,
)
def test_under_each_option(options, to):
    assert agree(ORDERS, "--to", to, *options) == 1


@pytest.mark.parametrize("to", FORMATS)
def test_one_that_needs_a_cut_ends_the_bundle(to):
    assert 0.1 < agree(ORDERS, "--to", to, "--batch-size", 7 if to == "json" else 30) < 1


WARNED = {
    "an unknown segment in an item": (b"~PID*F****Cotton", b"~ZZZ*1~PID*F****Cotton"),
    "an unknown segment in the heading": (b"~N1*ST*Store*92*00", b"~ZZZ*1~N1*ST*Store*92*00"),
    "a value that does not fit": (b"~PO1*2*", b"~PO1*2*N/A"),
    "a wrong count": (b"~CTT*3", b"~CTT*30"),
    "a second count": (b"~CTT*3", b"~CTT*30~CTT*4"),
}


def mended(data):
    """With each SE01 right."""
    return re.sub(rb"(~ST\*.*?~SE\*)\d+", lambda found: b"%b%d" % (found[1], found[1].count(b"~")), data)


@pytest.mark.parametrize("to", FORMATS)
@pytest.mark.parametrize("oddity", WARNED)
def test_a_warning_keeps_its_place_and_does_not_slow_the_rest(oddity, to):
    data = mended(ORDERS.replace(*WARNED[oddity]))
    assert data != ORDERS and agree(data, "--to", to) > 0.7
    for option in ("--strict", "--validate", "--ack"):
        assert 0 < agree(data, "--to", to, option) < 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (rb"~SE\*\d+\*0007", b"~SE*99*0007"),
        (rb"(~SE\*\d+)\*0007", rb"\1*0008"),
        (rb"(~SE\*\d+)\*0007", rb"\1*7"),
        (rb"~SE\*\d+\*0007", b""),
        (rb"~ST\*850\*0007", b""),
        (rb"~ST\*850\*0007", b"~ST*855*0007"),
        (rb"\*0007~", b'*A%"7~'),
        (rb"~SE\*", b"~SE*00"),
    ],
)
@pytest.mark.parametrize("to", FORMATS)
def test_an_envelope_that_is_not_plain_is_left_to_the_scan(old, new, to):
    data = re.sub(old, new, ORDERS)
    assert data != ORDERS
    agree(data, "--to", to)
    agree(data, "--to", to, "--lenient", "--ack")


def test_a_level_that_is_lost_from_a_shipment_is_still_seen():
    data = shipments(3).replace(b"HL*3*2*I", b"HL*3*2*P")  # a pack with an item's segments
    assert agree(data) == 1
    assert agree(data.replace(b"CTT*3", b"CTT*4")) == 0


@pytest.mark.parametrize("to", FORMATS)
def test_small_buffers_only_hand_more_back(to):
    with (
        mock.patch.multiple(whole, _VIEW=1500, _MARGIN=300, _MOST_ROWS=3),
        mock.patch.multiple(bulk, _OUT=3000, _NOTES=2),
    ):
        assert 0 < agree(mended(ORDERS.replace(b"~PID", b"~ZZZ*1~PID")), "--to", to) < 1


@fuzz(60, sources(), loops, st.sampled_from(FORMATS), st.sampled_from([2, 800]), accepted=0.3)
def test_any_shape_of_guide(text, loop, to, batch):
    return agree(text.encode(), "--guide", GUIDE, "--loop", loop, "--to", to, "--batch-size", batch)


SEEDS = [b"".join(samples.orders(4)), b"".join(samples.single_claims(3)), shipments(3)]
OPTIONS = st.sampled_from([[], ["--validate"], ["--ack"]])


@fuzz(80, damaged(SEEDS, X12_SCRAPS), st.sampled_from(FORMATS), OPTIONS, accepted=0.15)
def test_damaged_input(data, to, options):
    return agree(data, "--lenient", "--to", to, *options)
